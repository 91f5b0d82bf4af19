"""Runs, models and champions in MLflow."""

import lazy_loader

# The modules named in __init__.pyi load at first use. They take seconds, which a run spends while dbt works.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def warm_up() -> object:
    return [__getattr__(name) for name in __all__]
