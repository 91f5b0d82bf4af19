"""The chance of failing within two years: the calibrated score, unless a learner has beaten it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from ml import NotEnoughData
from ml.contest import rolling
from ml.contest.probability import base_rate, fit_logistic
from ml.contest.rolling import BASE_RATE, Candidate, Task, YearFit, year_end
from ml.failures.outcomes import yearly
from ml.parallel import Spread

CALIBRATED_SCORE = Candidate("calibrated_score", "none")
MIN_FAILURES = 5
RECORD_QUARTERS = 20
BOUNDS = 0.001, 0.99
# Each term of the calibrated score, and the precision of the prior that draws its weight towards zero.
TERMS = {"score": 1_000.0, "is_overdue": 1.0, "is_silent": 1.0, "in_breach": 1.0}


@dataclass(frozen=True)
class Estimate:
    champion: Candidate
    failures: int
    note: str
    probabilities: pd.DataFrame  # insurer, failure_probability
    scores: pd.DataFrame  # every candidate's out-of-time record, and the calibrated score's weights in log odds
    fit: YearFit | None


def task(ratios: list[str], boruta_iterations: int, seed: int) -> Task:
    """`ratios` name whatever the learners may see beside the calibrated score's own terms."""
    return Task("failed", list(dict.fromkeys([*TERMS, *ratios])), True, boruta_iterations, seed)


def fit_years(rows: pd.DataFrame, origin: int, task: Task, run: Spread) -> dict[int, YearFit]:
    """The challengers of each recent year end. `rows` come from `follow_up`."""
    _count_failures(task.known_at(rows, origin))
    record = _record(rows, origin, task)
    return rolling.fit_years(yearly(rows), task, [year_end(origin), *year_end(record["quarter"])], run)


def estimate(rows: pd.DataFrame, origin: int, task: Task, fits: dict[int, YearFit]) -> Estimate:
    """A probability for each of the rows at `origin`, from the outcomes known by then."""
    known, now = task.known_at(rows, origin), rows[(rows["quarter"] == origin) & ~rows["has_failed"]]
    failures, weights, fit = _count_failures(known), _calibrate(known), fits.get(year_end(origin))
    champion, probability, losses = CALIBRATED_SCORE, _calibrated(weights, now), {}
    verdict_words = "The history is too short for a learner to challenge it."

    record = _record(rows, origin, task)
    record = record[year_end(record["quarter"]).isin(fits)]
    if fit and len(record):
        baselines = _replay_baselines(rows, record, task)
        verdict = rolling.judge(record, baselines[CALIBRATED_SCORE], task, fits)
        losses = {name: task.losses(each, record).mean() for name, each in baselines.items()} | verdict.losses
        verdict_words = "No learner beat it by more than noise."
        if verdict.winner:
            champion, probability = verdict.winner, rolling.predict(fit.learners[verdict.winner], now, True)

    if champion == CALIBRATED_SCORE:
        note = f"Failure probabilities are the score, calibrated on {failures} failures. {verdict_words}"
    else:
        learner = f"{champion.model.replace('_', ' ')} on {champion.features} inputs"
        note = f"Failure probabilities come from the {learner}, which beat the score calibrated on {failures} failures."
    probabilities = now[["insurer"]].assign(failure_probability=probability.clip(*BOUNDS))
    scores = [(*candidate, "brier", loss) for candidate, loss in losses.items()]
    scores += [(*CALIBRATED_SCORE, "rows", len(record))] if losses else []
    scores += [(*CALIBRATED_SCORE, f"weight_{term}", weight) for term, weight in weights.items()]
    table = pd.DataFrame(scores, columns=["model", "features", "metric", "value"])
    return Estimate(champion, failures, note, probabilities, table, fit)


def _count_failures(known: pd.DataFrame) -> int:
    failures = known.loc[known["failed"] == 1, "insurer"].nunique()
    if failures < MIN_FAILURES:
        raise NotEnoughData(
            f"there are too few events. It takes {MIN_FAILURES} failed insurers with scores at least two years old, "
            f"and this market has {failures}"
        )
    return failures


def _record(rows: pd.DataFrame, origin: int, task: Task) -> pd.DataFrame:
    known = task.known_at(yearly(rows), origin)
    return known[known["target"] > origin - RECORD_QUARTERS]


def _calibrate(known: pd.DataFrame) -> pd.Series:
    prior, precisions = np.zeros(1 + len(TERMS)), np.array([0, *TERMS.values()])
    weights = fit_logistic(known[list(TERMS)].to_numpy(float), known["failed"].to_numpy(), prior, precisions)
    return pd.Series(weights, ["intercept", *TERMS])


def _calibrated(weights: pd.Series, rows: pd.DataFrame) -> np.ndarray:
    return expit(weights["intercept"] + rows[list(TERMS)].to_numpy(float) @ weights[list(TERMS)].to_numpy())


def _replay_baselines(rows: pd.DataFrame, record: pd.DataFrame, task: Task) -> dict[Candidate, np.ndarray]:
    stated = {CALIBRATED_SCORE: np.empty(len(record)), BASE_RATE: np.empty(len(record))}
    for quarter, places in record.groupby("quarter").indices.items():
        then = task.known_at(rows, quarter)
        stated[CALIBRATED_SCORE][places] = _calibrated(_calibrate(then), record.iloc[places])
        stated[BASE_RATE][places] = base_rate(then["failed"])
    return stated
