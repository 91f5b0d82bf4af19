"""The solvency forecast at one origin, by whichever candidates had earned it by then."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ml import NotEnoughData
from ml.contest import rolling
from ml.contest.probability import base_rate
from ml.contest.rolling import Candidate, Task, YearFit, year_end
from ml.parallel import Spread, spread
from ml.solvency import distribution as dist
from ml.solvency import history
from ml.solvency.champion import Champion, tabulate
from ml.solvency.choice import PERSISTENCE, Choice, choose, recent
from ml.solvency.drivers import drivers

MAX_AGE = 4


@dataclass(frozen=True)
class Recipe:
    ratios: Sequence[str]
    minimum: float
    watch: float
    horizon: int = 4
    boruta_iterations: int = 30
    seed: int = 0

    @property
    def task(self) -> Task:
        inputs = list(dict.fromkeys([*history.LABELS, *self.ratios, *history.LEADING_RATIOS]))
        return Task("change", inputs, False, self.boruta_iterations, self.seed)


@dataclass(frozen=True)
class Outlook:
    champion: Candidate  # of the point forecast
    model: Champion
    note: str
    inputs: pd.DataFrame  # all that `model` needs to make `forecasts` again
    forecasts: pd.DataFrame
    persistence: pd.DataFrame  # the baseline for the point
    table: pd.DataFrame  # the baseline for the interval
    scores: pd.DataFrame  # every candidate's out-of-time record
    fit: YearFit | None  # of the latest year end

    @property
    def learned_interval(self) -> bool:
        return self.model.forests is not None


def fit_years(panel: pd.DataFrame, origin: int, recipe: Recipe, run: Spread = spread) -> dict[int, YearFit]:
    """The fits that the forecast at `origin` rests on, by year end. There are none while the history is short."""
    return _fit_years(_rows(panel, origin, recipe), origin, recipe, run)


def _fit_years(rows: pd.DataFrame, origin: int, recipe: Recipe, run: Spread) -> dict[int, YearFit]:
    record = recent(recipe.task.known_at(rows, origin), origin)
    return rolling.fit_years(rows, recipe.task, [year_end(origin), *year_end(record["quarter"])], run)


def outlook(
    panel: pd.DataFrame,
    origin: int,
    recipe: Recipe,
    fits: dict[int, YearFit] | None = None,
    run: Spread = spread,
    explain: bool = False,
) -> Outlook:
    """Forecast each insurer from its latest return, using nothing reported after `origin`."""
    rows = _rows(panel, origin, recipe)
    fits = _fit_years(rows, origin, recipe, run) if fits is None else fits
    latest = rows[rows["quarter"] >= origin - MAX_AGE].drop_duplicates("insurer", keep="last").sort_values("insurer")
    known = recipe.task.known_at(rows, origin)
    choice = choose(known, origin, recipe.task, fits, (recipe.minimum, recipe.watch), run)

    forecasts = labelled(latest, choice.model.predict(latest)).assign(
        breach_probability_counts=choice.breach_probability_counts,
        base_rate=base_rate(known["breached"]) if len(known) >= dist.MIN_ERRORS else np.nan,
        trend=100 * np.expm1(latest["trend"].to_numpy()),
        drivers=drivers(choice.model, latest, known) if explain else history.LABELS["level"],
    )
    forecasts = forecasts.join(_like(latest, choice))
    changes = known["change"].to_numpy()
    scores = pd.Series(choice.scores, dtype=float).rename_axis(["model", "features", "metric"])
    return Outlook(
        choice.point,
        choice.model,
        _note(choice, len(known)),
        latest[["insurer", *choice.model.inputs]].reset_index(drop=True),
        forecasts,
        _unchanged(latest, dist.past_errors(changes), recipe),
        _unchanged(latest, dist.fit_table(known, changes).quantiles(latest), recipe),
        scores.reset_index(name="value").assign(split="out_of_time"),
        fits.get(year_end(origin)),
    )


def labelled(rows: pd.DataFrame, forecasts: pd.DataFrame) -> pd.DataFrame:
    """Forecast columns behind the insurer, quarters and ratio that they start from."""
    names = {"insurer": "insurer", "quarter": "origin", "target": "target", "solvency_ratio": "current"}
    return rows[list(names)].rename(columns=names).reset_index(drop=True).join(forecasts)


def _rows(panel: pd.DataFrame, origin: int, recipe: Recipe) -> pd.DataFrame:
    panel = panel[(panel["quarter"] <= origin) & panel["solvency_ratio"].notna()]
    if not (panel["quarter"] >= origin - MAX_AGE).any():
        raise NotEnoughData("no insurer has reported available and required capital in the last year")
    rows = history.build(panel, recipe.horizon)
    return rows.assign(in_breach=rows["solvency_ratio"] < recipe.minimum, breached=rows["actual"] < recipe.minimum)


def _unchanged(rows: pd.DataFrame, changes: np.ndarray, recipe: Recipe) -> pd.DataFrame:
    current = rows["solvency_ratio"].to_numpy()
    return labelled(rows, tabulate(current, history.moved(current[:, None], changes), recipe.minimum, recipe.watch))


def _like(rows: pd.DataFrame, choice: Choice) -> pd.DataFrame:
    """How past forecasts fared for insurers in the same fifth of the market by solvency ratio."""
    edges, record = choice.model.table.level_edges, choice.record
    fifths = record.groupby(dist.band(record["level"], edges)).agg(
        like_outcomes=("error", "size"), like_error=("error", "median"), like_coverage=("covered", "mean")
    )
    like = fifths.reindex(dist.band(rows["level"], edges)).reset_index(drop=True)
    return like.fillna({"like_outcomes": 0}).astype({"like_outcomes": int})


def _note(choice: Choice, outcomes: int) -> str:
    if not choice.was_contested:
        point = 'The history is too short to validate a learner, so the forecast is "no change".'
    elif choice.point == PERSISTENCE:
        point = 'No learner beat "no change" by more than noise, so the central forecast is the current ratio.'
    else:
        learner = choice.point.model.replace("_", " ")
        point = f'The {learner} on {choice.point.features} inputs beat "no change" and gives the forecast.'
    if outcomes < dist.MIN_ERRORS:
        return f"{point} An interval needs {dist.MIN_ERRORS} past outcomes, and there are {outcomes}."

    if choice.model.forests:
        interval = "Intervals come from quantile forests, which beat a table of past errors."
    else:
        interval = "Intervals come from a table of past errors, by level and volatility."
    if choice.breach_probability_counts:
        breach = "Breach probabilities have beaten the base rate, so they count in the watchlist."
    else:
        breach = "Breach probabilities have not shown that they beat the base rate, so the watchlist ignores them."
    return f"{point} {interval} {breach}"
