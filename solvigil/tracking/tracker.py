"""Recording a model as an MLflow run, and registering a quarter's champion."""

import math
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow import MlflowClient
from mlflow.entities import Metric, Param

from solvigil import __version__
from solvigil.home import files
from solvigil.home.scratch import fresh
from solvigil.plan import Plan
from solvigil.tracking import owner, store

Saver = Callable[[Path], None]  # writes a model into a new folder


@dataclass(frozen=True)
class Link:
    name: str
    experiment: str
    run: str

    @property
    def url(self) -> str:
        """With no host or port, so that it holds wherever `solvigil ui` is started next."""
        return f"/mlflow/{store.page(self.experiment, self.run)}"


@dataclass
class Tracker:
    plan: Plan
    dagster_run: str
    scratch: Path
    _experiments: dict[str, str] = field(default_factory=dict)  # each name's id

    @cached_property
    def client(self) -> MlflowClient:
        return store.client(self.plan.home, self.plan.settings)

    def log(
        self,
        experiment: str,
        name: str,
        *,
        parameters: Mapping[str, Any],
        metrics: Mapping[str, Any],
        curves: Mapping[str, Iterable[tuple[int, float]]] | None = None,
        tables: Mapping[str, pd.DataFrame] | None = None,
        pictures: Mapping[str, bytes] | None = None,
        model: Saver | None = None,
        tags: Mapping[str, Any] | None = None,
    ) -> Link:
        plan, folder = self.plan, fresh(self.scratch)
        for title, table in (tables or {}).items():
            table.to_json(folder / f"{title}.json", orient="split", index=False)
        for title, picture in (pictures or {}).items():
            (folder / f"{title}.png").write_bytes(picture)
        if model:
            model(folder / "model")
        points = [(key, 0, value) for key, value in metrics.items()]
        points += [(key, step, value) for key, curve in (curves or {}).items() for step, value in curve]

        if experiment not in self._experiments:
            self._experiments[experiment] = store.experiment(self.client, plan.home, experiment)
        experiment_id, now = self._experiments[experiment], int(time.time() * 1000)
        title = f"{plan.period} {name} (simulated)" if plan.simulated else f"{plan.period} {name}"
        labels = {key: str(value) for key, value in {**self._tags, **(tags or {})}.items()}
        run_id = self.client.create_run(experiment_id, tags=labels, run_name=title).info.run_id
        self.client.log_batch(
            run_id,
            metrics=[Metric(key, float(value), now, int(step)) for key, step, value in points if not math.isnan(value)],
            params=[Param(key, str(value)) for key, value in {**parameters, "seed": plan.seed}.items()],
        )
        self.client.log_artifacts(run_id, str(folder))
        self.client.set_terminated(run_id)
        shutil.rmtree(folder)
        return Link(name, experiment_id, run_id)

    @property
    def _tags(self) -> dict[str, Any]:
        return {
            "quarter": self.plan.period,
            "method": self.plan.method,
            "line": self.plan.line,
            "regime": self.plan.regime.name,
            "input_hash": self.plan.ratios_key,
            "dagster_run": self.dagster_run,
            "simulated": self.plan.simulated,
            "solvigil": __version__,
        }

    def register_champion(self, run_id: str) -> None:
        """Make a run the quarter's only champion, and point an alias such as `champion-2023Q4` at its model."""
        plan, client = self.plan, self.client
        experiment = client.get_experiment(client.get_run(run_id).info.experiment_id)
        identity = owner.identity(plan.home)
        name = f"solvency-{files.slug(plan.line)}"
        if experiment.name.endswith(identity):
            name = f"{name}-{identity}"
        with plan.home.lock("mlflow"):
            reigning = f"tags.champion = 'True' and tags.quarter = '{plan.period}'"
            for run in client.search_runs([experiment.experiment_id], reigning):
                if run.data.tags["line"] == plan.line and run.info.run_id != run_id:
                    client.set_tag(run.info.run_id, "champion", "False")
                    client.update_run(run.info.run_id, name=f"{run.info.run_name}, superseded")
            client.set_tag(run_id, "champion", "True")

            if not client.search_registered_models(f"name = '{name}'"):
                client.create_registered_model(name, description="Predicts the change in the log solvency ratio.")
            versions = client.search_model_versions(f"run_id = '{run_id}'")
            if not versions:
                versions = [
                    client.create_model_version(name, f"runs:/{run_id}/model", run_id, {"quarter": plan.period})
                ]
            client.set_registered_model_alias(name, f"champion-{plan.period}", versions[0].version)
