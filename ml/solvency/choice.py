"""Choosing the champion's point, interval and corrections by what each would have said in recent quarters."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ml.contest import rolling
from ml.contest.noise import beats
from ml.contest.rolling import BASE_RATE, Candidate, Task, YearFit, year_end
from ml.contest.selection import varying
from ml.parallel import Spread
from ml.solvency import calibration, history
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
    record: pd.DataFrame  # past forecasts: level, error in points of the ratio, and covered as 0 or 100


def recent(known: pd.DataFrame, origin: int) -> pd.DataFrame:
    return known[known["target"] > origin - RECORD_QUARTERS]


@dataclass(frozen=True)
class _Winners:
    """The parts that won, and the change and its quantiles that they would have given for each row of `record`."""

    table: dist.Table
    record: pd.DataFrame
    change: np.ndarray
    quantiles: np.ndarray
    scores: Scores
    point: Candidate = PERSISTENCE
    forests: Forests | None = None


def choose(
    known: pd.DataFrame, origin: int, task: Task, fits: dict[int, YearFit], limits: tuple[float, float], run: Spread
) -> Choice:
    """`known` has the rows whose outcome is in by `origin`, and `limits` the minimum and the watch level."""
    won = _baselines(known, origin)
    was_contested = year_end(origin) in fits and bool(year_end(won.record["quarter"]).isin(fits).any())
    if was_contested:
        won = _contest(won, known, origin, task, fits, run)

    widening = calibration.fit_widening(won.record, won.quantiles)
    ratios = finished(won.quantiles, won.change, widening, won.record)
    stated = dist.probability_under(ratios, limits[0])
    correction = calibration.fit_correction(stated, won.record["breached"].to_numpy())
    learner = None if won.point == PERSISTENCE else fits[year_end(origin)].learners[won.point]
    model = Champion(learner, won.table, won.forests, widening, correction, *limits)
    if won.record.empty:
        return Choice(model, won.point, was_contested, False, won.scores, _fared(known, np.zeros(len(known)), None))

    breaches = calibration.breach_record(won.record, stated, known)
    scores = won.scores | {
        (*(FORESTS if won.forests else TABLE), "brier"): calibration.brier(breaches, "probability").mean(),
        (*BASE_RATE, "brier"): calibration.brier(breaches, "base_rate").mean(),
    }
    counts = calibration.beats_base_rate(breaches)
    return Choice(model, won.point, was_contested, counts, scores, _fared(won.record, won.change, ratios))


def _baselines(known: pd.DataFrame, origin: int) -> _Winners:
    record, quantiles = _replay_table(known, recent(known, origin))
    scores = {(*PERSISTENCE, "mae"): known["change"].abs().mean(), (*PERSISTENCE, "rows"): len(known)}
    return _Winners(dist.fit_table(known, known["change"].to_numpy()), record, np.zeros(len(record)), quantiles, scores)


def _contest(
    baselines: _Winners, known: pd.DataFrame, origin: int, task: Task, fits: dict[int, YearFit], run: Spread
) -> _Winners:
    is_fitted = year_end(baselines.record["quarter"]).isin(fits).to_numpy()
    record, tabled = baselines.record[is_fitted], baselines.quantiles[is_fitted]
    actual, no_change = record["change"].to_numpy(), np.zeros(len(record))
    verdict = rolling.judge(record, no_change, task, fits)
    blended = blend(tabled, _replay_forests(known, record, task, run))
    scores = {(*PERSISTENCE, "mae"): np.abs(actual).mean(), (*PERSISTENCE, "rows"): len(actual)}
    scores |= {(*candidate, "mae"): loss for candidate, loss in verdict.losses.items()}
    scores |= _interval_scores({PERSISTENCE: _replay_errors(known, record), TABLE: tabled, FORESTS: blended}, actual)

    point, change = (verdict.winner, verdict.forecasts[verdict.winner]) if verdict.winner else (PERSISTENCE, no_change)
    if beats(_pinball(blended, actual), _pinball(tabled, actual), record, significance=INTERVAL_SIGNIFICANCE):
        (forests,) = _fit_forests(known, [origin], task, run)
        return _Winners(baselines.table, record, change, blended, scores, point, forests)
    if verdict.winner:
        # Past changes hold the drift that the learner already predicts, so the table takes its errors instead.
        table = dist.fit_table(record, actual - change)
        return _Winners(table, record, change, change[:, None] + table.quantiles(record), scores, point)
    return replace(baselines, scores=scores)


def _fared(rows: pd.DataFrame, change: np.ndarray, quantiles: np.ndarray | None) -> pd.DataFrame:
    actual = rows["actual"]
    covered = np.nan if quantiles is None else 100.0 * actual.between(dist.at(quantiles, 0.1), dist.at(quantiles, 0.9))
    error = (actual - history.moved(rows["solvency_ratio"].to_numpy(), change)).abs()
    return rows[["level"]].assign(error=error, covered=covered)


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
