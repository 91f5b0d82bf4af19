"""The peer groups' models for MLflow. Neither is a pickle, so each opens safely and outlives changes to this code."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from mlflow.models import Model

from ml import peers
from solvigil.tracking.tracker import Saver


def _arrays(arrays: dict[str, Any]) -> Saver:
    def save(path: Path) -> None:
        path.mkdir()
        np.savez(path / "arrays.npz", **arrays)
        flavour = {"loader_module": __name__, "data": "arrays.npz"}
        Model().add_flavor("python_function", **flavour).save(str(path / "MLmodel"))

    return save


def network(fusion: Any) -> Saver:
    weights = {name: tensor.numpy() for name, tensor in fusion.network.state_dict().items()}
    return _arrays({"architecture": json.dumps(fusion.architecture), **weights})


def centres(series: np.ndarray) -> Saver:
    return _arrays({"centres": series})


class _Saved:
    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self.arrays = arrays

    def predict(self, panel: np.ndarray, params: Any = None) -> np.ndarray:
        """Group numbers from fused channels, or fused channels from scaled ratios."""
        if "centres" in self.arrays:
            series = peers.dtw.Packed.of(peers.dtw.close_gaps(panel))
            return 1 + peers.dtw.distances_to(self.arrays["centres"], series).argmin(axis=1)
        return peers.network.fuse_with_saved(json.loads(str(self.arrays["architecture"])), self.arrays, panel)


def _load_pyfunc(path: str) -> _Saved:
    """MLflow calls this by name."""
    return _Saved(dict(np.load(path)))
