"""Reserves: an independent estimate from claims triangles, and a warning of who will strengthen them.

`cells` has a row for each insurer, line, accident year and valuation, as the dbt model `triangles` gives it.
"""

import lazy_loader

# The module named in __init__.pyi loads at first use, so a market with no triangles never imports chainladder.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
