"""What the experiment `peer-groups` records."""

from solvigil.config.settings import Grouping
from solvigil.returns.sectors import GENERAL
from solvigil.stages.outcome import Outcome
from solvigil.tracking import models
from solvigil.tracking.tracker import Link, Tracker


def _name(stage: str, sector: str) -> str:
    return stage if sector == GENERAL else f"{stage} ({sector})"


def log_fusion(tracker: Tracker, fusion: Outcome, options: Grouping, sector: str = GENERAL) -> Link:
    model = fusion.work.model
    return tracker.log(
        "peer-groups",
        _name("fusion", sector),
        parameters=options.model_dump() | model.architecture,
        metrics={name: fusion.notes[name] for name in ("explained_variance", "pca_explained_variance", "epochs")},
        curves={"loss": list(enumerate(model.losses, 1))},
        pictures=fusion.pictures,
        model=models.network(model),
    )


def log_clustering(
    tracker: Tracker, groups: Outcome, matrix: Outcome, options: Grouping, sector: str = GENERAL
) -> Link:
    sweep = groups.tables["group_sweep"]
    return tracker.log(
        "peer-groups",
        _name("clustering", sector),
        parameters=options.model_dump(),
        metrics={name: groups.notes[name] for name in ("k", "silhouette", "inertia", "stability")},
        curves={f"{name}_by_k": zip(sweep["k"], sweep[name], strict=True) for name in ("silhouette", "inertia")},
        tables={"search": sweep, "groups": groups.tables["groups"]},
        pictures=matrix.pictures | groups.pictures,
        model=models.centres(groups.work.clustering.centres[list(groups.work.names)]),
    )
