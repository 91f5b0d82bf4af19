"""The solvency forecast at one origin, by whichever candidate had earned it by then."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ml import NotEnoughData
from ml.parallel import Spread, spread
from ml.solvency import distribution as dist
from ml.solvency import history
from ml.solvency.contest import Field, beats, field_job, fit_field, forest_job, year_end

PERSISTENCE = ("persistence", "none")
RECORD_QUARTERS = 12
MAX_AGE = 4
QUANTILES = ["q05", "low", "q25", "q50", "q75", "high", "q95"]


@dataclass(frozen=True)
class Recipe:
    ratios: Sequence[str]
    minimum: float
    watch: float
    horizon: int = 4
    boruta_iterations: int = 100
    seed: int = 0


@dataclass(frozen=True)
class Outlook:
    champion: tuple[str, str]
    learned_interval: bool
    note: str
    forecasts: pd.DataFrame
    persistence: pd.DataFrame
    scores: pd.DataFrame  # every candidate's out-of-time record
    field: Field | None


def tabulate(rows: pd.DataFrame, predicted: np.ndarray, quantiles: np.ndarray, recipe: Recipe) -> pd.DataFrame:
    """Forecast rows from a point and its quantiles at all of `LEVELS`, both in percent."""
    return pd.DataFrame(
        {
            "insurer": rows["insurer"].to_numpy(),
            "origin": rows["quarter"].to_numpy(),
            "target": rows["target"].to_numpy(),
            "current": rows["solvency_ratio"].to_numpy(),
            "predicted": predicted,
            **dict(zip(QUANTILES, dist.at(quantiles, dist.SCORED).T, strict=True)),
            "breach_probability": dist.probability_under(quantiles, recipe.minimum),
            "watch_probability": dist.probability_under(quantiles, recipe.watch),
        }
    )


def _rows(panel: pd.DataFrame, origin: int, recipe: Recipe) -> pd.DataFrame:
    panel = panel[(panel["quarter"] <= origin) & panel["solvency_ratio"].notna()]
    if not (panel["quarter"] >= origin - MAX_AGE).any():
        raise NotEnoughData("no insurer has reported available and required capital in the last year")
    return history.build(panel, recipe.horizon)


def fit_years(panel: pd.DataFrame, origin: int, recipe: Recipe, run: Spread = spread) -> dict[int, Field]:
    """The fits that the forecast at `origin` rests on, by year end. There are none while the history is short."""
    rows, names = _rows(panel, origin, recipe), [*history.LABELS, *recipe.ratios]
    record = history.known_at(rows, origin).query("target > @origin - @RECORD_QUARTERS")
    years = sorted({year_end(origin), *year_end(record["quarter"])})
    jobs = {year: field_job(rows, names, year, recipe.boruta_iterations, recipe.seed) for year in years}
    feasible = {int(year): job for year, job in jobs.items() if job}
    return dict(zip(feasible, run(fit_field, list(feasible.values()), "Yearly selections"), strict=True))


def outlook(
    panel: pd.DataFrame,
    origin: int,
    recipe: Recipe,
    fields: dict[int, Field],
    run: Spread = spread,
    explain: bool = False,
) -> Outlook:
    """Forecast each insurer from its latest return, using nothing reported after `origin`."""
    rows = _rows(panel, origin, recipe)
    latest = rows[rows["quarter"] >= origin - MAX_AGE].drop_duplicates("insurer", keep="last").sort_values("insurer")
    known, names = history.known_at(rows, origin), [*history.LABELS, *recipe.ratios]
    record = known[known["target"] > origin - RECORD_QUARTERS]
    field = fields.get(year_end(origin))
    record = record[year_end(record["quarter"]).isin(fields)]

    current = latest["solvency_ratio"].to_numpy()
    change = np.zeros(len(latest))
    spread_of_change = np.tile(dist.past_errors(known["change"].to_numpy()), (len(latest), 1))
    persistence = tabulate(latest, current, history.moved(current[:, None], spread_of_change), recipe)
    if field is None or record.empty:
        note = 'The history is too short to validate a learner, so the forecast is "no change".'
        if len(known) < dist.MIN_ERRORS:
            note += f" An interval needs {dist.MIN_ERRORS} past outcomes, and there are {len(known)}."
        forecasts = persistence.assign(drivers=history.LABELS["level"])
        return Outlook(PERSISTENCE, False, note, forecasts, persistence, _short_record(known), field)

    champion, widening, scores = _judge(record, rows, fields, field)
    steer: Callable[[pd.DataFrame], np.ndarray] | None = None
    inputs = field.inputs
    if widening:
        forest_inputs, job = forest_job(rows, names, origin, recipe.seed)
        forest = field.distribution if origin in fields else run(dist.fit_distribution, [job], "Intervals")[0]
        spread_of_change = dist.widened(forest.quantiles(latest[forest_inputs].to_numpy(float)), widening)
        inputs = forest_inputs
        steer = lambda table: forest.quantiles(table[forest_inputs].to_numpy(float), np.array([0.1]))[:, 0]  # noqa: E731
    if champion != PERSISTENCE:
        change, inputs = field.change(champion, latest), field.inputs
        steer = lambda table: field.change(champion, table)  # noqa: E731
        if not widening:
            # The errors of "no change" hold the drift that the champion already predicts, so take its own.
            misses = record["change"].to_numpy() - _replayed(champion, record, fields)
            spread_of_change = change[:, None] + dist.past_errors(misses)
    # The point and the distribution may come from different models, but an interval must hold its point.
    spread_of_change = np.where(dist.LEVELS <= 0.1, np.minimum(spread_of_change, change[:, None]), spread_of_change)
    spread_of_change = np.where(dist.LEVELS >= 0.9, np.maximum(spread_of_change, change[:, None]), spread_of_change)

    forecasts = tabulate(
        latest, history.moved(current, change), history.moved(current[:, None], spread_of_change), recipe
    )
    forecasts["drivers"] = history.LABELS["level"]
    if explain and steer:
        effect = "the low end" if champion == PERSISTENCE else "the forecast"
        forecasts["drivers"] = _drivers(steer, latest, known[inputs].median(), effect)
    return Outlook(champion, bool(widening), _note(champion, bool(widening)), forecasts, persistence, scores, field)


def _replayed(candidate: tuple[str, str], record: pd.DataFrame, fields: dict[int, Field]) -> np.ndarray:
    """What a candidate forecast at the time. In a year when Boruta confirmed nothing, that was no change."""
    parts = [(fields[year], part) for year, part in record.groupby(year_end(record["quarter"]))]
    return np.concatenate([f.change(candidate, p) if candidate in f.learners else np.zeros(len(p)) for f, p in parts])


def _judge(
    record: pd.DataFrame, rows: pd.DataFrame, fields: dict[int, Field], current: Field
) -> tuple[tuple[str, str], float | None, pd.DataFrame]:
    """The champion, the learned interval's widening if it has won, and the scores behind both."""
    parts = [(fields[year], part) for year, part in record.groupby(year_end(record["quarter"]))]
    actual, insurers = record["change"].to_numpy(), record["insurer"].to_numpy()
    errors = {PERSISTENCE: np.abs(actual)}
    for candidate in current.learners:
        errors[candidate] = np.abs(actual - _replayed(candidate, record, fields))
    winners = [each for each in current.learners if beats(errors[each], errors[PERSISTENCE], insurers, len(errors) - 1)]
    champion = min(winners, key=lambda each: errors[each].mean(), default=PERSISTENCE)

    past = {q: dist.past_errors(history.known_at(rows, q)["change"].to_numpy()) for q in record["quarter"].unique()}
    intervals = {
        PERSISTENCE: np.array([past[quarter] for quarter in record["quarter"]]),
        ("quantile_forests", "all"): np.vstack(
            [f.distribution.quantiles(p[f.inputs].to_numpy(float)) for f, p in parts]
        ),
    }
    losses = {name: dist.pinball(dist.at(quantiles, dist.SCORED), actual) for name, quantiles in intervals.items()}
    learned = beats(losses["quantile_forests", "all"], losses[PERSISTENCE], insurers, 1)

    scores = [(*name, "mae", error.mean()) for name, error in errors.items()] + [(*PERSISTENCE, "rows", len(actual))]
    for name, quantiles in intervals.items():
        covered = (dist.at(quantiles, 0.1) <= actual) & (actual <= dist.at(quantiles, 0.9))
        scores += [(*name, "pinball", losses[name].mean()), (*name, "coverage", 100 * covered.mean())]
    return champion, dist.widening(intervals["quantile_forests", "all"], actual) if learned else None, _scores(scores)


def _scores(rows: list[tuple[str, str, str, float]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=["model", "features", "metric", "value"])
    return table.assign(split="out_of_time").astype({"model": str, "features": str, "metric": str, "value": float})


def _short_record(known: pd.DataFrame) -> pd.DataFrame:
    return _scores([(*PERSISTENCE, "mae", known["change"].abs().mean()), (*PERSISTENCE, "rows", len(known))])


def _note(champion: tuple[str, str], learned_interval: bool) -> str:
    centre = (
        'No learner beat "no change" by more than noise, so the central forecast is the current ratio.'
        if champion == PERSISTENCE
        else f'The {champion[0].replace("_", " ")} on {champion[1]} inputs beat "no change" and gives the forecast.'
    )
    source = "quantile forests, which beat past errors" if learned_interval else 'the past errors of "no change"'
    return f"{centre} Intervals and probabilities come from {source}."


def _drivers(
    steer: Callable[[pd.DataFrame], np.ndarray], rows: pd.DataFrame, typical: pd.Series, effect: str
) -> list[str]:
    """The three inputs whose replacement by the market's median would move each forecast most."""
    variants = pd.concat([rows, *(rows.assign(**{name: value}) for name, value in typical.items())])
    outcomes = steer(variants).reshape(-1, len(rows))
    shifts = 100 * np.expm1(outcomes[0] - outcomes[1:]).T
    labels = [history.LABELS.get(name, name.replace("_", " ")) for name in typical.index]
    return [
        "; ".join(
            f"{labels[index]} {'raises' if row[index] > 0 else 'lowers'} {effect} by {abs(row[index]):.1f}%"
            for index in np.argsort(-np.abs(row), kind="stable")[:3]
            if abs(row[index]) >= 0.05
        )
        or history.LABELS["level"]
        for row in shifts
    ]
