"""The chance that next year's development exceeds a tenth of reserves, and its likely size, from the contest."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ml import NotEnoughData
from ml.contest import rolling
from ml.contest.probability import fit_logistic
from ml.contest.rolling import Candidate, Task, YearFit, year_end
from ml.contest.selection import confirmed, varying
from ml.parallel import Spread
from ml.reserves.distribution import LocationScale, fit_entrant, training_weights
from ml.reserves.inputs import last_development

LAST_DEVELOPMENT, NO_DEVELOPMENT = Candidate("last_development", "none"), Candidate("no_development", "none")
LOCATION_SCALE = "location_scale"
FIRST_CHALLENGER = Candidate(LOCATION_SCALE, "all")
RECORD_YEARS = 3
# Triangles give one outcome a year, and a 5% test on two or three of them would turn any model away. This one still
# needs a gain in both years of two. The test across insurers keeps its 5%.
ACROSS_YEARS = 0.25
SMALLEST = 0.25  # this share of the market is forecast but does not judge, since one claim decides its outcomes
MIN_OUTCOMES = 20
COVERAGE = 0.8
SIZE_BANDS, ROWS_FOR_A_BAND = 4, 100
# Before any evidence one insurer in six strengthens, and one in three of those that have just done so by a fifth.
PRIOR, PRIOR_WEIGHTS = np.array([logit(1 / 6), 4.5]), np.array([1.0, 0.1])


@dataclass(frozen=True)
class Contest:
    champion: Candidate
    scores: pd.DataFrame  # model, features, metric, value
    fit: YearFit | None  # the latest, if the history allowed one
    forecasts: np.ndarray
    replayed: np.ndarray  # the champion's forecasts of the record


@dataclass(frozen=True)
class Outlook:
    forecasts: pd.DataFrame  # sizes are shares of booked reserves
    inputs: pd.DataFrame  # the rows that were forecast
    chance: Contest
    size: Contest


def _chance_by_last_development(known: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    shift, slope = fit_logistic(
        last_development(known)[:, None], known["strengthened"].to_numpy(), PRIOR, PRIOR_WEIGHTS
    )
    return expit(shift + slope * last_development(rows))


def baseline_chance(known: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    """Last year's development as a probability, by the outcomes known at each row's own date."""
    chances = np.empty(len(rows))
    for quarter, places in rows.groupby("quarter").indices.items():
        chances[places] = _chance_by_last_development(known[known["target"] <= quarter], rows.iloc[places])
    return chances


def _fit(rows: pd.DataFrame, task: Task, years: list[int], run: Spread) -> dict[int, YearFit]:
    """The contest's learners, joined by the location-scale model with and without Boruta."""
    fits = rolling.fit_years(rows, task, years, run)
    jobs = {}
    for year, fit in fits.items():
        known = rolling.sample(task.known_at(rows, year), rolling.MAX_ROWS, task.seed)
        for features, inputs in {"all": varying(known, task.inputs), "boruta": confirmed(fit.selection)}.items():
            if inputs:
                arrays = [np.array(known[columns], float, order="C") for columns in (inputs, "actual")]
                jobs[year, features] = *arrays, training_weights(known), inputs, task.is_yes_no, task.seed
    for (year, features), entrant in zip(jobs, run(fit_entrant, list(jobs.values()), "Reserves"), strict=True):
        fits[year] = replace(fits[year], learners=fits[year].learners | {Candidate(LOCATION_SCALE, features): entrant})
    return fits


def _only(fit: YearFit, candidates: set[Candidate]) -> YearFit:
    return replace(fit, learners={each: learner for each, learner in fit.learners.items() if each in candidates})


def _contest(
    task: Task,
    fits: dict[int, YearFit],
    record: pd.DataFrame,
    current: pd.DataFrame,
    rules: dict[Candidate, tuple[np.ndarray, np.ndarray]],
) -> Contest:
    """`rules` has each simple rule's forecasts of the record and of the current rows. The best is the one to beat."""
    counts = (record["size"] >= min(SMALLEST, record["size"].max())).to_numpy()
    losses = {rule: float(task.losses(replayed, record)[counts].mean()) for rule, (replayed, _) in rules.items()}
    champion = min(losses, key=lambda rule: losses[rule])
    replayed, forecasts = rules[champion]
    fit = fits[max(fits)] if fits else None
    if fit:
        # The model made for this task challenges first, and any other must then beat the holder. Taking the lowest
        # loss of twelve would hand the title to whichever was luckiest.
        for challengers in (fit.learners.keys() & {FIRST_CHALLENGER}, fit.learners.keys() - {FIRST_CHALLENGER}):
            entered = {year: _only(each, challengers) for year, each in fits.items()}
            verdict = rolling.judge(record, replayed, task, entered, counts)
            losses |= verdict.losses
            if verdict.winner:
                champion = verdict.winner
                replayed = verdict.forecasts[champion]
                forecasts = rolling.predict(fit.learners[champion], current, task.is_yes_no)
    metric = "brier" if task.is_yes_no else "mae"
    scores = [(*candidate, metric, loss) for candidate, loss in losses.items()]
    return Contest(
        champion, pd.DataFrame(scores, columns=["model", "features", "metric", "value"]), fit, forecasts, replayed
    )


def _location_scale(fit: YearFit) -> LocationScale:
    return fit.learners[FIRST_CHALLENGER].model


def _interval(size: Contest, fits: dict[int, YearFit], record: pd.DataFrame, current: pd.DataFrame) -> np.ndarray:
    """The champion's own out-of-time errors, in units of each insurer's spread where there was a model of it."""
    past, now = np.ones(len(record)), np.ones(len(current))
    years = record.groupby(year_end(record["quarter"])).indices
    if years.keys() <= fits.keys():
        for year, places in years.items():
            past[places] = _location_scale(fits[year]).spread(record.iloc[places])
        now = _location_scale(fits[max(fits)]).spread(current)
    errors = (record["actual"].to_numpy() - size.replayed) / past
    tails, weights = [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], training_weights(record)
    # Small insurers have longer tails than any spread allows for, so each band of size has its own errors.
    bands = int(np.clip(len(record) // ROWS_FOR_A_BAND, 1, SIZE_BANDS))
    edges = np.unique(np.quantile(record["size"], np.arange(1, bands) / bands, method="lower"))
    past_band, band = np.digitize(record["size"], edges, right=True), np.digitize(current["size"], edges, right=True)
    bounds = np.empty((len(current), 2))
    for each in np.unique(band):
        alike = past_band == min(each, past_band.max())
        low, high = np.quantile(errors[alike], tails, weights=weights[alike], method="inverted_cdf")
        bounds[band == each] = min(low, 0), max(high, 0)
    return size.forecasts[:, None] + now[:, None] * bounds


def outlook(
    rows: pd.DataFrame, inputs: list[str], origin: int, boruta_iterations: int, seed: int, run: Spread
) -> Outlook:
    """A forecast from each insurer's latest row. Nothing after `origin` is read."""
    rows = rows[rows["quarter"] <= origin]
    size_task = Task("actual", inputs, False, boruta_iterations, seed, ACROSS_YEARS)
    chance_task = replace(size_task, outcome="strengthened", is_yes_no=True)
    known, current = size_task.known_at(rows, origin), rows.groupby("insurer").tail(1)
    if len(known) < MIN_OUTCOMES:
        raise NotEnoughData(f"it needs {MIN_OUTCOMES} past years of development across insurers, and has {len(known)}")

    # A quarter with no new outcome keeps the fits of the last one that had any.
    latest = min(year_end(origin), year_end(known["target"].max() + 3))
    years = [latest - 4 * back for back in range(RECORD_YEARS + 1)]
    chance_fits, size_fits = _fit(rows, chance_task, years, run), _fit(rows, size_task, years, run)
    record = known[known["target"] > known["target"].max() - 4 * RECORD_YEARS]
    is_fitted = year_end(record["quarter"]).isin(size_fits)
    record = record[is_fitted] if is_fitted.any() else known

    chance_rules = {LAST_DEVELOPMENT: (baseline_chance(known, record), _chance_by_last_development(known, current))}
    size_rules = {
        NO_DEVELOPMENT: (np.zeros(len(record)), np.zeros(len(current))),
        LAST_DEVELOPMENT: (last_development(record), last_development(current)),
    }
    chance = _contest(chance_task, chance_fits, record, current, chance_rules)
    size = _contest(size_task, size_fits, record, current, size_rules)
    low, high = _interval(size, size_fits, record, current).T
    forecasts = current[["insurer", "quarter", "booked", "last_development"]].assign(
        probability=chance.forecasts, predicted=size.forecasts, low=low, high=high
    )
    return Outlook(forecasts.reset_index(drop=True), current[["insurer", *inputs]], chance, size)
