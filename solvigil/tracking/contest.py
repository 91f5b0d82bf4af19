"""A contest's candidates as MLflow runs."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ml.contest.rolling import Candidate, YearFit
from solvigil.tracking.learners import saved
from solvigil.tracking.tracker import Link, Tracker


def log_contest(
    tracker: Tracker,
    experiment: str,
    scores: pd.DataFrame,
    fit: YearFit | None,
    pictures: Mapping[str, bytes],
    tags: Mapping[Candidate, Mapping[str, Any]] | None = None,
) -> list[Link]:
    """A run for each baseline and learner, with its out-of-time scores. `pictures` show Boruta's decisions."""
    learners, searches = (fit.learners, fit.searches) if fit else ({}, {})
    scored = map(Candidate, scores["model"], scores["features"])
    links = []
    for candidate in dict.fromkeys([*scored, *learners]):
        model, features = candidate
        own, search = scores[scores["model"].eq(model) & scores["features"].eq(features)], searches.get(model)
        link = tracker.log(
            experiment,
            f"{model} on {features}" if search else model,
            parameters={"learner": model, "features": features, **(search.parameters if search else {})},
            metrics=dict(zip(own["metric"], own["value"], strict=True)),
            tables={"search": search.table} if search else {},
            pictures=pictures if features == "boruta" else {},
            model=saved(learners[candidate]) if candidate in learners else None,
            tags=(tags or {}).get(candidate),
        )
        links.append(link)
    return links
