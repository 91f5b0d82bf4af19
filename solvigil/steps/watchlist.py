"""The watchlist, with its memory recomputed from what was known in each earlier quarter."""

import pandas as pd

from ml import NotEnoughData
from solvigil.config import quarters
from solvigil.plan import Plan
from solvigil.returns.items import name_key
from solvigil.steps import Output, Run, step
from solvigil.steps.solvency import prospects
from solvigil.steps.warehouse import evidence
from solvigil.watchlist import ranking
from solvigil.watchlist.reasons import explain
from solvigil.watchlist.scoring import Evidence, assess


def _evidence(run: Run) -> Evidence:
    known, forecast = evidence(run), run.get(prospects)
    status, latest, panel = (known.read(name) for name in ("_status", "_latest", "_panel"))
    return Evidence.of(status, latest, panel, None if forecast.skipped else forecast.read("_champion"))


@step(depends=lambda plan: plan.inputs["settings"])
def assessment(run: Run, out: Output) -> None:
    known = _evidence(run)
    if known.status.empty:
        raise NotEnoughData("no insurer writes this line")
    out.write("_assessment", assess(known, run.plan.regime, run.plan.settings.watchlist).reset_index())


def _earlier(plan: Plan, reach: int) -> list[int]:
    return sorted(
        (quarter for quarter, is_full in plan.calendar.items() if is_full and 0 < plan.as_of - quarter <= reach),
        reverse=True,
    )


def under_current_names(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    """An earlier quarter's table, for insurers that have since been renamed or merged."""
    names = evidence(run).read("_lineage").set_index("filer")["insurer"]
    return table.assign(insurer=table["insurer"].map(names).fillna(table["insurer"]))


def ranked(run: Run) -> pd.DataFrame:
    memories = {
        quarter: under_current_names(run, found.read("_assessment"))
        for quarter in _earlier(run.plan, run.plan.settings.watchlist.memory)
        if not (found := run.at(quarter).get(assessment)).skipped
    }
    return ranking.rank(run.need(assessment).read("_assessment"), memories)


@step("watchlist", "reasons")
def watchlist(run: Run, out: Output) -> None:
    plan = run.plan
    if plan.method == "published":
        raise NotEnoughData("the published methods rank nobody")
    table, known = ranked(run), _evidence(run)
    before = next((quarter for quarter in _earlier(plan, 4) if not run.at(quarter).get(assessment).skipped), None)
    table = ranking.compare(table, None if before is None else under_current_names(run, ranked(run.at(before))))

    names = {name_key(filer): insurer for filer, insurer in evidence(run).read("_lineage").itertuples(index=False)}
    names |= {name_key(insurer): insurer for insurer in table["insurer"]}
    overrides = [
        (names.get(name_key(plan.register.name(each.insurer) or each.insurer)), each) for each in plan.overrides
    ]
    table = ranking.override(table, [(name, each) for name, each in overrides if name and each.expires >= plan.as_of])

    reasons = explain(table, known, plan.regime, plan.settings.watchlist)
    table = table.merge(reasons.groupby("insurer")["reason"].agg(" | ".join).rename("reasons"), on="insurer")
    out.write("watchlist", ranking.for_committee(table, known))
    out.write("reasons", reasons)
    out.notes["statuses"] = table["status"].value_counts(sort=False).to_dict()
    out.notes["previous"] = None if before is None else quarters.label(before)
    out.notes["remarks"] = [
        f"The override for '{each.insurer}' matches no insurer." for name, each in overrides if not name
    ]
