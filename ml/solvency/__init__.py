"""Solvency models: the published same-period fit, and the forecast that replaces it."""
