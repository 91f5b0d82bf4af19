"""The stages of a run, as functions from frames to frames. They neither plot, store nor log."""

import lazy_loader

# The module named in __init__.pyi loads at first use, so a run on this machine's cores never imports Dask.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
