"""Runs, models and champions in MLflow."""

import math
import os
import shutil
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from solvigil import __version__
from solvigil.home import files
from solvigil.home.scratch import fresh
from solvigil.tracking import store
from solvigil.tracking.models import Saver, centres, learner, network

if TYPE_CHECKING:
    import pandas as pd

    from solvigil.steps import Run

__all__ = ["centres", "crown", "learner", "log", "network", "url"]


def log(
    run: "Run",
    experiment: str,
    name: str,
    *,
    parameters: Mapping[str, Any],
    metrics: Mapping[str, Any],
    curves: Mapping[str, Iterable[tuple[int, float]]] | None = None,
    tables: Mapping[str, "pd.DataFrame"] | None = None,
    pictures: Sequence[Path] = (),
    model: Saver | None = None,
    tags: Mapping[str, Any] | None = None,
) -> dict[str, str]:
    """Record one model as one run, and return where to find it."""
    from mlflow.entities import Metric, Param

    plan, folder, now = run.plan, fresh(run.scratch), int(time.time() * 1000)
    client = store.client(plan.home, plan.settings, run.scratch)
    labels = {
        "quarter": plan.period,
        "method": plan.method,
        "line": plan.line,
        "regime": plan.regime.name,
        "input_hash": plan.ratios_key,
        "dagster_run": run.id,
        "simulated": plan.simulated,
        "solvigil": __version__,
        **(tags or {}),
    }
    for title, table in (tables or {}).items():
        table.to_json(folder / f"{title}.json", orient="split", index=False)
    for picture in pictures:
        shutil.copyfile(picture, folder / picture.name)
    if model:
        model(folder / "model")
    points = [(key, 0, value) for key, value in metrics.items()]
    points += [(key, position, value) for key, curve in (curves or {}).items() for position, value in curve]

    experiment_id = store.experiment(client, plan.home, experiment)
    title = f"{plan.period} {name}" + " (simulated)" * plan.simulated
    run_id = client.create_run(
        experiment_id, tags={key: str(value) for key, value in labels.items()}, run_name=title
    ).info.run_id
    client.log_batch(
        run_id,
        metrics=[
            Metric(key, float(value), now, int(position)) for key, position, value in points if not math.isnan(value)
        ],
        params=[Param(key, str(value)) for key, value in {**parameters, "seed": plan.seed}.items()],
    )
    client.log_artifacts(run_id, str(folder))
    client.set_terminated(run_id)
    shutil.rmtree(folder)
    return {"name": name, "experiment": experiment_id, "run": run_id}


def crown(run: "Run", run_id: str) -> None:
    """Point the registry's alias for this quarter, such as `champion-2023Q4`, at a run's model."""
    plan = run.plan
    client, name = store.client(plan.home, plan.settings, run.scratch), f"solvency-{files.slug(plan.line)}"
    with plan.home.lock("mlflow"):
        if not client.search_registered_models(f"name = '{name}'"):
            client.create_registered_model(name, description="Predicts the change in the log solvency ratio.")
        versions = client.search_model_versions(f"run_id = '{run_id}'")
        version = (
            versions[0]
            if versions
            else client.create_model_version(name, f"runs:/{run_id}/model", run_id, {"quarter": plan.period})
        )
        client.set_registered_model_alias(name, f"champion-{plan.period}", version.version)


def url(link: Mapping[str, str]) -> str:
    address = os.environ.get("SOLVIGIL_MLFLOW_URL", "http://127.0.0.1:5000")
    return f"{address}/#/experiments/{link['experiment']}/runs/{link['run']}"
