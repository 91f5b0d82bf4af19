"""Choosing the champion's point, interval and corrections by what each would have said in recent quarters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ml.contest import rolling
from ml.contest.noise import beats
from ml.contest.rolling import Candidate, Task, YearFit, year_end
from ml.contest.selection import varying
from ml.parallel import Spread
from ml.solvency import calibration
from ml.solvency import distribution as dist
from ml.solvency.champion import Champion, blend, finished
from ml.solvency.forests import Forests, fit_forests

PERSISTENCE = Candidate("persistence", "none")
TABLE = Candidate("table", "none")
FORESTS = Candidate("quantile_forests", "all")
RECORD_QUARTERS = 12
MAX_FOREST_ROWS = 12_000
# Laxer than for the point: the forests are blended with the table, so admitting them wrongly costs little.
INTERVAL_SIGNIFICANCE = 0.2

Scores = dict[tuple[str, str, str], float]  # by model, features and metric


@dataclass(frozen=True)
class Choice:
    model: Champion
    point: Candidate
    was_contested: bool
    breach_probability_counts: bool
    scores: Scores


def recent(known: pd.DataFrame, origin: int) -> pd.DataFrame:
    return known[known["target"] > origin - RECORD_QUARTERS]


def choose(
    known: pd.DataFrame, origin: int, task: Task, fits: dict[int, YearFit], limits: tuple[float, float], run: Spread
) -> Choice:
    """`known` has the rows whose outcome is in by `origin`, and `limits` the minimum and the watch level."""
    record, past = _replay_table(known, recent(known, origin))
    table, change = dist.fit_table(known, known["change"].to_numpy()), np.zeros(len(record))
    point, forests = PERSISTENCE, None
    scores = {(*PERSISTENCE, "mae"): known["change"].abs().mean(), (*PERSISTENCE, "rows"): len(known)}

    is_fitted = year_end(record["quarter"]).isin(fits).to_numpy()
    was_contested = year_end(origin) in fits and bool(is_fitted.any())
    if was_contested:
        contested, tabled = record[is_fitted], past[is_fitted]
        actual = contested["change"].to_numpy()
        verdict = rolling.judge(contested, np.zeros(len(contested)), task, fits)
        blended = blend(tabled, _replay_forests(known, contested, task, run))
        scores = {(*PERSISTENCE, "mae"): np.abs(actual).mean(), (*PERSISTENCE, "rows"): len(actual)}
        scores |= {(*candidate, "mae"): loss for candidate, loss in verdict.losses.items()}
        intervals = {PERSISTENCE: _replay_errors(known, contested), TABLE: tabled, FORESTS: blended}
        scores |= _interval_scores(intervals, actual)

        if beats(_pinball(blended, actual), _pinball(tabled, actual), contested, significance=INTERVAL_SIGNIFICANCE):
            (forests,) = _fit_forests(known, [origin], task, run)
            record, past, change = contested, blended, np.zeros(len(contested))
        if verdict.winner:
            point, record, change = verdict.winner, contested, verdict.forecasts[verdict.winner]
        if verdict.winner and not forests:
            # Past changes hold the drift that the learner already predicts, so the table takes its errors instead.
            table = dist.fit_table(record, actual - change)
            past = change[:, None] + table.quantiles(record)

    widening = calibration.fit_widening(record, past)
    stated = dist.probability_under(finished(past, change, widening, record), limits[0])
    correction = calibration.fit_correction(stated, record["breached"].to_numpy())
    breaches = calibration.breach_record(record, stated, known)
    if len(breaches):
        scores[*(FORESTS if forests else TABLE), "brier"] = calibration.brier(breaches, "probability").mean()
        scores["base_rate", "none", "brier"] = calibration.brier(breaches, "base_rate").mean()
    learner = None if point == PERSISTENCE else fits[year_end(origin)].learners[point]
    model = Champion(learner, table, forests, widening, correction, *limits)
    return Choice(model, point, was_contested, calibration.beats_base_rate(breaches), scores)


def _replay_table(known: pd.DataFrame, record: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows for which there was a table at the time, and its quantiles for them."""
    quantiles = np.empty((len(record), len(dist.LEVELS)))
    for quarter, places in record.groupby("quarter").indices.items():
        then = known.loc[known["target"] <= quarter, ["level", "volatility", "change"]]
        quantiles[places] = dist.fit_table(then, then["change"].to_numpy()).quantiles(record.iloc[places])
    had_table = ~np.isnan(quantiles[:, 0])
    return record[had_table], quantiles[had_table]


def _replay_errors(known: pd.DataFrame, record: pd.DataFrame) -> np.ndarray:
    quantiles = np.empty((len(record), len(dist.LEVELS)))
    for quarter, places in record.groupby("quarter").indices.items():
        quantiles[places] = dist.past_errors(known.loc[known["target"] <= quarter, "change"].to_numpy())
    return quantiles


def _replay_forests(known: pd.DataFrame, record: pd.DataFrame, task: Task, run: Spread) -> np.ndarray:
    quantiles = np.empty((len(record), len(dist.LEVELS)))
    years = record.groupby(year_end(record["quarter"])).indices
    for forests, places in zip(_fit_forests(known, list(years), task, run), years.values(), strict=True):
        quantiles[places] = forests.quantiles(record.iloc[places], dist.LEVELS)
    return quantiles


def _fit_forests(known: pd.DataFrame, quarters: list[int], task: Task, run: Spread) -> list[Forests]:
    jobs = []
    for quarter in quarters:
        then = rolling.sample(task.known_at(known, quarter), MAX_FOREST_ROWS, task.seed)
        inputs = varying(then, task.inputs)
        arrays = [np.array(then[columns], float, order="C") for columns in (inputs, "volatility", "change")]
        jobs.append((*arrays, inputs, task.seed))
    return run(fit_forests, jobs, "Intervals")


def _pinball(quantiles: np.ndarray, actual: np.ndarray) -> np.ndarray:
    return dist.pinball(dist.at(quantiles, dist.SCORED), actual)


def _interval_scores(intervals: dict[Candidate, np.ndarray], actual: np.ndarray) -> Scores:
    scores: Scores = {}
    for candidate, quantiles in intervals.items():
        covered = (dist.at(quantiles, 0.1) <= actual) & (actual <= dist.at(quantiles, 0.9))
        scores[*candidate, "pinball"] = _pinball(quantiles, actual).mean()
        scores[*candidate, "coverage"] = 100 * covered.mean()
    return scores
