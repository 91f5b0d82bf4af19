"""Replaying past origins, and scoring the champion against "no change" and the published recipe."""

from itertools import pairwise

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ml.parallel import Spread
from ml.solvency import distribution as dist
from ml.solvency import history
from ml.solvency.contest import MAX_LEARNER_ROWS, in_turn, year_end
from ml.solvency.forecast import QUANTILES, Recipe, tabulate
from ml.solvency.published import MIN_TRAINING_ROWS
from ml.solvency.search import fit, five_folds, search
from ml.solvency.selection import varying

RESAMPLES = 500
ALARM = 0.5


def fit_published(inputs: np.ndarray, level: np.ndarray, seed: int) -> tuple[Pipeline, np.ndarray]:
    """The paper's learner with the best cross-validated RMSE, and the quantiles of its held-out errors."""
    folds = five_folds(len(level), seed)
    searches = search(inputs, level, folds, grid="compact", metric="rmse", seed=seed, run=in_turn)
    learner = min(searches, key=lambda name: searches[name].error)
    actual = np.concatenate([level[test] for _, test in folds])
    errors = history.log_ratio(100 * actual) - history.log_ratio(100 * searches[learner].held_out)
    return fit(learner, searches[learner].parameters, inputs, level, seed), dist.past_errors(errors)


def published_forecast(panel: pd.DataFrame, origin: int, recipe: Recipe, run: Spread) -> pd.DataFrame | None:
    """The published recipe asked to look ahead: the level from the 22 ratios alone, refitted each year end."""
    rows = panel[panel["quarter"] <= origin].dropna(subset="solvency_ratio").sort_values(["quarter", "insurer"])
    rows = rows.assign(target=rows["quarter"] + recipe.horizon)
    outcomes = rows[["insurer", "quarter", "solvency_ratio"]].set_axis(["insurer", "target", "outcome"], axis=1)
    known = rows.merge(outcomes[outcomes["target"] <= year_end(origin)], on=["insurer", "target"])
    known, latest = history.sample(known, MAX_LEARNER_ROWS, recipe.seed), rows[rows["quarter"] == origin]
    inputs = varying(known, recipe.ratios)
    if len(known) < MIN_TRAINING_ROWS or not inputs or latest.empty:
        return None
    job = np.ascontiguousarray(known[inputs].to_numpy(float)), known["outcome"].to_numpy() / 100, recipe.seed
    pipeline, errors = run(fit_published, [job], "Published recipe")[0]
    predicted = 100 * pipeline.predict(latest[inputs].to_numpy(float)).astype(float)
    return tabulate(latest, predicted, history.moved(predicted[:, None], errors), recipe)


def _terms(rows: pd.DataFrame, minimum: float) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each metric as a numerator and a denominator for every row, so that any resample is two sums."""
    actual = history.log_ratio(rows["actual"].to_numpy())
    every, ranged = np.ones(len(rows), bool), rows["low"].notna().to_numpy()
    breached, probability = (rows["actual"] < minimum).to_numpy(), rows["breach_probability"].to_numpy()
    sound = ranged & (rows["current"] >= minimum).to_numpy()
    alarmed = sound & (probability >= ALARM)
    # The tenth of sound insurers that each origin ranked likeliest to breach.
    riskiest = sound & (rows[sound].groupby("origin")["breach_probability"].rank(pct=True).reindex(rows.index) > 0.9)
    terms = {
        "mae": (np.abs(history.log_ratio(rows["predicted"].to_numpy()) - actual), every),
        "pinball": (dist.pinball(history.log_ratio(rows[QUANTILES].to_numpy()), actual), ranged),
        "coverage": (100 * rows["actual"].between(rows["low"], rows["high"]).to_numpy(), ranged),
        "brier": ((probability - breached) ** 2, ranged),
        "new_breach_precision": (100 * breached, alarmed),
        "new_breach_recall": (100 * alarmed, sound & breached),
        "top_tenth_precision": (100 * breached, riskiest.to_numpy()),
        "top_tenth_recall": (100 * riskiest.to_numpy(), sound & breached),
    }
    return {name: (np.where(counted, values, 0.0), counted.astype(float)) for name, (values, counted) in terms.items()}


def score(forecasts: pd.DataFrame, minimum: float, seed: int) -> pd.DataFrame:
    """Every model's metrics with 95% bootstrap intervals by insurer.

    `mae_ratio` and `pinball_ratio` compare a model with "no change" on the very same rows.
    """
    rows = forecasts.dropna(subset="actual").sort_values(["origin", "insurer"])
    insurers = pd.Index(rows["insurer"].unique())
    draws = np.random.default_rng(seed).multinomial(len(insurers), np.ones(len(insurers)) / len(insurers), RESAMPLES)
    weights = np.vstack([np.ones(len(insurers)), draws])
    benchmark = rows[rows["model"] == "persistence"]
    results = []
    for model, own in rows.groupby("model"):
        own = own.reset_index(drop=True)
        terms = _terms(own, minimum)
        matched = _terms(own[["insurer", "origin"]].merge(benchmark, how="left"), minimum)
        for name in ("mae", "pinball"):
            both = terms[name][1] * matched[name][1]
            terms[f"{name}_ratio"] = terms[name][0] * both, matched[name][0] * both
        codes = insurers.get_indexer(own["insurer"])
        for metric, (numerator, denominator) in terms.items():
            above, below = (pd.Series(weights @ np.bincount(codes, x, len(insurers))) for x in (numerator, denominator))
            estimates = above / below.where(below > 0)
            results.append(
                (model, metric, estimates[0], *estimates[1:].quantile([0.025, 0.975]), (denominator > 0).sum())
            )
    return pd.DataFrame(results, columns=["model", "metric", "value", "low", "high", "rows"])


def calibration(forecasts: pd.DataFrame, minimum: float) -> pd.DataFrame:
    """How often breaches followed, by band of stated probability."""
    rows = forecasts.dropna(subset=["actual", "breach_probability"])
    edges = [0, 2, 5, 10, 25, 50, 100]
    labels = [f"{low}-{high}%" for low, high in pairwise(edges)]
    rows = rows.assign(
        band=pd.cut(100 * rows["breach_probability"], edges, labels=labels), breached=rows["actual"] < minimum
    )
    table = rows.groupby(["model", "band"], observed=True).agg(
        rows=("breached", "size"), stated=("breach_probability", "mean"), observed=("breached", "mean")
    )
    return table.reset_index().astype({"band": str})
