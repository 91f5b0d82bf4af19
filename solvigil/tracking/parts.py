"""A model's parts in skops' format, which runs no code when it is opened."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from zipfile import ZIP_DEFLATED

FILE = "parts.skops"
TRUSTED = [
    "numpy.dtype",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBRegressor",
]


def _import_skops() -> ModuleType:
    """It imports all of scikit-learn, whose adapters would bring in PyTorch and Dask: two seconds and 400 MB."""
    adapters = {f"sklearn.externals.array_api_compat.{name}" for name in ("torch", "dask")} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(adapters))  # type: ignore[arg-type]  # None makes an import fail
    try:
        return import_module("skops.io")
    finally:
        for name in adapters:
            del sys.modules[name]


_skops = _import_skops()


def dump(parts: Any, path: Path) -> None:
    _skops.dump(parts, path, compression=ZIP_DEFLATED, compresslevel=1)


def load(path: str) -> Any:
    return _skops.load(path, trusted=TRUSTED)
