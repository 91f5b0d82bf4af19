"""A learner as an MLflow model of the flavour `sklearn`."""

import shutil
import tempfile
from functools import cache
from importlib.metadata import version
from pathlib import Path
from platform import python_version

import mlflow.sklearn
import xgboost
from mlflow.models import Model
from sklearn.dummy import DummyRegressor
from sklearn.pipeline import Pipeline

from solvigil import USER_CACHE
from solvigil.home import files
from solvigil.home.scratch import commit
from solvigil.tracking import parts
from solvigil.tracking.tracker import Saver


@cache
def _pattern() -> Path:
    """The files around a learner, which are alike for all. To write them, MLflow inspects every installed package."""
    needs = [*(f"{name}=={version(name)}" for name in ("scikit-learn", "skops")), f"xgboost=={xgboost.__version__}"]
    folder = USER_CACHE / "models" / files.digest(mlflow.__version__, python_version(), needs, parts.TRUSTED)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
            options = {"serialization_format": "skops", "skops_trusted_types": parts.TRUSTED, "pip_requirements": needs}
            mlflow.sklearn.save_model(DummyRegressor(), f"{draft}/model", **options)
            commit(Path(draft, "model"), folder)
    return folder


@cache
def _flavours() -> dict[str, dict[str, str]]:
    return Model.load(_pattern()).flavors


def saved(pipeline: Pipeline) -> Saver:
    def save(path: Path) -> None:
        shutil.copytree(_pattern(), path)
        parts.dump(pipeline, path / _flavours()["sklearn"]["pickled_model"])
        Model(flavors=_flavours()).save(str(path / "MLmodel"))

    return save
