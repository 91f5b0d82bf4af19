"""Past quarters replayed with only what was known in each."""

from collections.abc import Iterable

import pandas as pd
from tqdm import tqdm

from ml import NotEnoughData
from solvigil import UserError, tracking
from solvigil.config import quarters
from solvigil.home import files
from solvigil.publication import results
from solvigil.returns.decisions import Event
from solvigil.returns.items import name_key
from solvigil.steps import Output, Run, Step
from solvigil.steps.solvency import prospects, recipe, solvency_panel
from solvigil.steps.warehouse import evidence
from solvigil.steps.watchlist import assessment, ranked, under_current_names
from solvigil.watchlist import events as warnings

COLUMNS = ["insurer", "origin", "target", "model", "current", "predicted", "low", "high"]
COLUMNS += ["q05", "q25", "q50", "q75", "q95", "breach_probability", "actual", "chosen"]


def _progress(origins: list[int], label: str) -> Iterable[int]:
    return tqdm(origins, desc=label, unit="quarter", leave=False, disable=None)


def _replay(run: Run, origin: int, target: int) -> pd.DataFrame | None:
    """Each model's forecasts at one origin, beside the ratio as it was reported at the target."""
    from ml.solvency.backtest import published_forecast

    then, later = run.at(origin), run.at(target)
    found = then.get(prospects)
    if found.skipped or found.read("_persistence")["low"].isna().all():
        return None
    models = {name: found.read(f"_{name}") for name in ("champion", "persistence")}
    if (published := published_forecast(solvency_panel(then), origin, recipe(run.plan), run.spread)) is not None:
        models["published"] = published
    rows = pd.concat([table.assign(model=name) for name, table in models.items()])
    # After a merger the ratio is another company's, so the forecast has no outcome.
    rows = under_current_names(later, rows[rows["origin"] == origin]).drop_duplicates(["insurer", "model"], keep=False)
    outcomes = evidence(later).read("_panel").query("quarter == @target").dropna(subset="solvency_ratio")
    return rows.merge(outcomes[["insurer", "solvency_ratio"]].rename(columns={"solvency_ratio": "actual"}))


def _forecasts(run: Run, out: Output, start: int) -> None:
    plan, horizon = run.plan, run.plan.settings.forecast.horizon
    solvency_panel(run)

    from ml.solvency import backtest

    origins = [quarter for quarter in plan.calendar if quarter >= start and quarter + horizon in plan.calendar]
    # The latest first: it needs several years' fits at once, and they then run side by side.
    parts = [_replay(run, origin, origin + horizon) for origin in _progress(origins[::-1], "Backtest")]
    if not any(part is not None and len(part) for part in parts):
        raise NotEnoughData(
            f"no origin has both past outcomes to learn from and its own outcome {horizon} quarters later"
        )
    rows = pd.concat(parts, ignore_index=True).sort_values(["origin", "insurer", "model"], ignore_index=True)
    tables = {
        "backtest_scores": backtest.score(rows, plan.regime.minimum, plan.seed),
        "calibration": backtest.calibration(rows, plan.regime.minimum),
    }
    rows[["origin", "target"]] = rows[["origin", "target"]].map(quarters.label)
    for name, table in (tables | {"backtest": rows[COLUMNS]}).items():
        out.write(name, table)
    origins_scored = {"first_origin": rows["origin"].min(), "last_origin": rows["origin"].max()}
    out.notes |= origins_scored
    out.notes["mlflow"] = [
        tracking.log(
            run,
            "backtest",
            str(model),
            parameters={"model": model, "horizon": horizon, **origins_scored},
            metrics=dict(zip(scores["metric"], scores["value"], strict=True)),
            tables={name: table[table["model"] == model] for name, table in tables.items()},
        )
        for model, scores in tables["backtest_scores"].groupby("model")
    ]


def _lead_times(run: Run, out: Output, start: int, events: list[Event]) -> None:
    plan, lineage = run.plan, evidence(run).read("_lineage")
    names = {name_key(name): insurer for filer, insurer in lineage.itertuples(index=False) for name in (filer, insurer)}
    rows = [(names.get(name_key(plan.register.name(e.insurer) or e.insurer)), e.quarter, e.event) for e in events]
    if strangers := [event.insurer for event, row in zip(events, rows, strict=True) if row[0] is None]:
        raise UserError(
            f"The events file names '{strangers[0]}', who has no returns here. Add the spelling to the register."
        )
    replayed = [quarter for quarter, is_full in plan.calendar.items() if is_full and quarter >= start]
    lists = {
        quarter: under_current_names(run, ranked(run.at(quarter))).drop_duplicates("insurer")
        for quarter in _progress(replayed, "Watchlists")
        if not run.at(quarter).get(assessment).skipped
    }
    if not lists:
        raise UserError("No quarter from --from on has a watchlist to replay. Give an earlier one.")
    befell = pd.DataFrame(rows, columns=["insurer", "quarter", "event"])
    lead_times, summary = warnings.evaluate(lists, befell, plan.settings.watchlist.worst_share)
    out.write("lead_times", lead_times)
    out.write("warning_scores", summary)


def backtest_step(start: int, events: list[Event]) -> Step:
    def backtest(run: Run, out: Output) -> None:
        out.notes["missing"] = {} if events else dict.fromkeys(["lead_times", "warning_scores"], "it needs --events")
        try:
            _forecasts(run, out, start)
        except NotEnoughData as reason:
            out.notes["missing"] |= dict.fromkeys(["backtest", "backtest_scores", "calibration"], str(reason))
            out.notes["remarks"] = [f"Forecasts were not backtested: {reason}."]
        if events:
            _lead_times(run, out, start, events)

    return Step(backtest, (), lambda plan: (plan.key, start, events))


def publish(run: Run, start: int, events: list[Event]) -> tuple[Output, results.Result]:
    out, edition = run.get(backtest_step(start, events)), files.digest(run.plan.key, start, events)
    record = {"skipped": out.notes["missing"], "remarks": out.notes.get("remarks", []), "dagster_run": run.id}
    return out, results.publish(run.plan, run.scratch, results.BACKTEST, edition, out.tables, **record)
