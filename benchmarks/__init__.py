"""Solvigil against the same analysis written plainly with the same libraries. Run with `make bench`."""
