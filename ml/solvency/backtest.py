"""Replaying past origins, and scoring the champion against "no change", the table and the published recipe."""

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ml.contest import rolling
from ml.contest.noise import Bootstrap, interval
from ml.contest.probability import bands
from ml.contest.search import fit, five_folds, search
from ml.contest.selection import varying
from ml.parallel import Spread, in_turn
from ml.solvency import distribution as dist
from ml.solvency import history
from ml.solvency.champion import QUANTILES, tabulate
from ml.solvency.forecast import Recipe, labelled
from ml.solvency.published import MIN_TRAINING_ROWS

ALARM = 0.5
THIRDS = {"current": ["weak", "middle", "strong"], "trend": ["falling", "steady", "rising"]}
BASELINES = {
    "mae_ratio": ("persistence", "mae"),
    "pinball_ratio": ("persistence", "pinball"),
    "pinball_ratio_to_table": ("table", "pinball"),
}

Terms = dict[str, tuple[np.ndarray, np.ndarray]]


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
    known = rows.merge(outcomes[outcomes["target"] <= rolling.year_end(origin)], on=["insurer", "target"])
    known, latest = rolling.sample(known, rolling.MAX_ROWS, recipe.seed), rows[rows["quarter"] == origin]
    inputs = varying(known, recipe.ratios)
    if len(known) < MIN_TRAINING_ROWS or not inputs or latest.empty:
        return None
    job = np.ascontiguousarray(known[inputs].to_numpy(float)), known["outcome"].to_numpy() / 100, recipe.seed
    pipeline, errors = run(fit_published, [job], "Published recipe")[0]
    predicted = 100 * pipeline.predict(latest[inputs].to_numpy(float)).astype(float)
    quantiles = history.moved(predicted[:, None], errors)
    return labelled(latest, tabulate(predicted, quantiles, recipe.minimum, recipe.watch))


def _terms(rows: pd.DataFrame, minimum: float) -> Terms:
    """Each metric as a numerator and a denominator for every row, so that any resample is two sums."""
    actual = history.log_ratio(rows["actual"].to_numpy())
    every, ranged = np.ones(len(rows), bool), rows["low"].notna().to_numpy()
    breached, probability = (rows["actual"] < minimum).to_numpy(), rows["breach_probability"].to_numpy()
    sound = ranged & (rows["current"] >= minimum).to_numpy()
    alarmed = sound & (probability >= ALARM)
    # The tenth of sound insurers that each origin ranked likeliest to breach.
    riskiest = sound & (rows[sound].groupby("origin")["breach_probability"].rank(pct=True).reindex(rows.index) > 0.9)
    covered = 100 * rows["actual"].between(rows["low"], rows["high"]).to_numpy()
    terms = {
        "mae": (np.abs(history.log_ratio(rows["predicted"].to_numpy()) - actual), every),
        "pinball": (dist.pinball(history.log_ratio(rows[QUANTILES].to_numpy()), actual), ranged),
        "coverage": (covered, ranged),
        "brier": ((probability - breached) ** 2, ranged),
        "new_breach_precision": (100 * breached, alarmed),
        "new_breach_recall": (100 * alarmed, sound & breached),
        "top_tenth_precision": (100 * breached, riskiest.to_numpy()),
        "top_tenth_recall": (100 * riskiest.to_numpy(), sound & breached),
    }
    for column, names in THIRDS.items():
        third = dist.band(rows[column], dist.edges(rows[column], 3))
        for number, name in enumerate(names):
            terms[f"coverage_{name}"] = covered, ranged & rows[column].notna().to_numpy() & (third == number)
    return {name: (np.where(counted, values, 0.0), counted.astype(float)) for name, (values, counted) in terms.items()}


def _comparisons(own: pd.DataFrame, terms: Terms, rows: pd.DataFrame, minimum: float) -> Terms:
    """A model's losses over its baselines', on the very same rows."""
    compared = {}
    for name, (baseline, metric) in BASELINES.items():
        matched = own[["insurer", "origin"]].merge(rows[rows["model"] == baseline], how="left")
        losses, counted = _terms(matched, minimum)[metric]
        compared[name] = terms[metric][0] * counted, losses * terms[metric][1]
    losses, counted = terms["brier"]
    base_losses = ((own["base_rate"] - (own["actual"] < minimum)) ** 2 * counted).fillna(0).to_numpy()
    populations = {"brier_skill": counted > 0, "new_breach_brier_skill": (counted > 0) & (own["current"] >= minimum)}
    for name, inside in populations.items():
        # With no breach at all, skill would only say which of two small numbers is nearer zero.
        weight = np.asarray(inside & (own["actual"][inside] < minimum).any(), float)
        compared[name] = (base_losses - losses) * weight, base_losses * weight
    return compared


def score(forecasts: pd.DataFrame, minimum: float, seed: int) -> pd.DataFrame:
    """Every model's metrics, with 95% intervals from redrawing both insurers and runs of origins."""
    rows = forecasts.dropna(subset="actual").sort_values(["origin", "insurer"])
    # Only the champion's rows need carry these, since they describe the insurer and the market.
    shared = ["trend", "base_rate"]
    rows[shared] = rows.groupby(["origin", "insurer"])[shared].transform("first")
    horizon = int((rows["target"] - rows["origin"]).max())
    results = []
    for model, own in rows.groupby("model"):
        own = own.reset_index(drop=True)
        terms, bootstrap = _terms(own, minimum), Bootstrap(own["insurer"], own["origin"], horizon, seed)
        for metric, (above, below) in (terms | _comparisons(own, terms, rows, minimum)).items():
            results.append((model, metric, *interval(bootstrap.ratios(above, below)), (below > 0).sum()))
    return pd.DataFrame(results, columns=["model", "metric", "value", "low", "high", "rows"])


def calibration(forecasts: pd.DataFrame, minimum: float) -> pd.DataFrame:
    """How often breaches followed, by band of stated probability."""
    rows = forecasts.dropna(subset=["actual", "breach_probability"])
    rows = rows.assign(band=bands(rows["breach_probability"]), breached=rows["actual"] < minimum)
    table = rows.groupby(["model", "band"], observed=True).agg(
        rows=("breached", "size"), stated=("breach_probability", "mean"), observed=("breached", "mean")
    )
    return table.reset_index().astype({"band": str})
