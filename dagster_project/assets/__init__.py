"""The assets, a module for each group. Each takes its upstreams as arguments and calls one stage."""
