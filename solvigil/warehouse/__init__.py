"""The dbt project, built in a DuckDB file that belongs to one run."""

import lazy_loader

# The modules named in __init__.pyi load at first use, so a `run` with nothing to do starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
