"""Solvency models: the published same-period fit, and the forecast that replaces it."""

import lazy_loader

# The module named in __init__.pyi loads at first use, so a market too young for forests never imports Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
