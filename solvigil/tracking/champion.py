"""The solvency champion as an MLflow model, which makes `forecasts` again from `forecast_inputs`."""

from pathlib import Path
from platform import python_version
from zipfile import ZIP_DEFLATED

import skops.io
from mlflow.models import Model

from ml.solvency.champion import Champion
from solvigil.tracking.models import TRUSTED, Saver

PARTS = "parts.skops"


def saved_champion(champion: Champion) -> Saver:
    def save(path: Path) -> None:
        path.mkdir()
        skops.io.dump(champion.parts(), path / PARTS, compression=ZIP_DEFLATED, compresslevel=1)
        flavour = {"loader_module": __name__, "data": PARTS, "python_version": python_version()}
        Model().add_flavor("python_function", **flavour).save(str(path / "MLmodel"))

    return save


def _load_pyfunc(path: str) -> Champion:
    """MLflow calls this by name."""
    return Champion.from_parts(skops.io.load(path, trusted=TRUSTED))
