"""The contest that a learner must win to replace a simple rule: Boruta, the learners, rolling origins and noise."""

import lazy_loader

# The module named in __init__.pyi loads at first use, so a run whose fits are all memoised never imports Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
