"""The solvency champion as an MLflow model, which makes `forecasts` again from `forecast_inputs`."""

from pathlib import Path
from platform import python_version

from mlflow.models import Model

from ml.solvency.champion import Champion
from solvigil.tracking import parts
from solvigil.tracking.tracker import Saver


def saved_champion(champion: Champion) -> Saver:
    def save(path: Path) -> None:
        path.mkdir()
        parts.dump(champion.parts(), path / parts.FILE)
        flavour = {"loader_module": __name__, "data": parts.FILE, "python_version": python_version()}
        Model().add_flavor("python_function", **flavour).save(str(path / "MLmodel"))

    return save


def _load_pyfunc(path: str) -> Champion:
    """MLflow calls this by name."""
    return Champion.from_parts(parts.load(path))
