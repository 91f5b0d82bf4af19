"""The watchlist as the committee sees it: ranked, explained, and beside the analyst's overrides."""

from contextlib import AbstractContextManager, nullcontext

import pandas as pd

from ml import NotEnoughData
from ml.failures.forecast import Estimate
from solvigil.config import definitions
from solvigil.plan import Plan
from solvigil.plan.calendar import previous_quarter
from solvigil.returns.businesses import Businesses
from solvigil.stages.compute import has_spare_core
from solvigil.stages.history import History
from solvigil.stages.outcome import Outcome
from solvigil.watchlist import record
from solvigil.watchlist.evidence import Evidence, Particulars, probabilities_count
from solvigil.watchlist.ranking import follow
from solvigil.watchlist.reasons import explain
from solvigil.watchlist.scoring import Assessment, assess
from solvigil.watchlist.signals import PILLARS
from solvigil.watchlist.wording import period

COLUMNS = [
    *("rank", "insurer", "status", "score", "previous_rank", "reasons", "confidence", "previous_status", "change"),
    *("rule", "quarters_listed", "shortfall", "market_share", "figures_period", "figures_age", "is_awaited"),
    *record.COLUMNS,
    *("solvency_ratio", "is_proxy", "breach_probability", "claims_headroom", "asset_headroom"),
    *("combined_ratio", "tests_failed", "failure_probability"),
    *(f"{pillar}_points" for pillar in PILLARS),
]
SIGNAL_COLUMNS = ["insurer", "pillar", "signal", "period", "value", "position", "size", "points", "is_alarming"]


def look_back(history: History, forecasts: pd.DataFrame | None) -> Outcome:
    """The list of the quarter before, as it stood at the time, if there was one."""
    before = previous_quarter(history.plan.calendar, history.plan.as_of)
    if before is None:
        return Outcome()
    return Outcome(history.ranking(before, probabilities_count(forecasts)))


def looking_back(history: History) -> AbstractContextManager[None]:
    """Begin the work of `look_back` on a spare core. The yearly fits that it makes serve this quarter too."""
    before = previous_quarter(history.plan.calendar, history.plan.as_of)
    if before is None or not has_spare_core(history.plan.settings.compute):
        return nullcontext()
    return history.ahead([(History.forecasts, before), (History.reserves, before)])


def _periods(quarter: pd.Series) -> pd.Series:
    return quarter.map(period, na_action="ignore").astype("str")


def _signals(assessment: Assessment, weights: dict[str, float]) -> pd.DataFrame:
    found = assessment.signals.join(assessment.table["insurer"]).reset_index(drop=True)
    sharing = found.groupby(["insurer", "pillar"])["signal"].transform("size")
    found["share_of_score"] = found["points"] * found["pillar"].map(weights) / sharing
    found["value"] = found["value"].mask(found["value"].abs() == float("inf"))
    return found.assign(period=_periods(found["value_quarter"])).sort_values("insurer", kind="stable")


def _of_sector(sector: str, table: pd.DataFrame) -> str:
    """A word to put before "insurers", where there are several sectors."""
    return f"{sector.replace('_', ' ')} " if table["sector"].nunique() > 1 else ""


def _provisional(table: pd.DataFrame, plan: Plan) -> list[str]:
    remarks = []
    for sector, rows in table[table["is_provisional"]].groupby("sector"):
        filed, awaited = (rows["last_return"] == plan.as_of).sum(), rows["is_awaited"].sum()
        remarks.append(
            f"{plan.period} is provisional: {filed} of {filed + awaited} {_of_sector(sector, table)}returns due are "
            "in, and the rest are awaited. Those insurers are judged on their earlier figures."
        )
    return remarks


def _failed_by_most(table: pd.DataFrame, latest: pd.DataFrame) -> list[str]:
    tested = latest[latest["most_fail_test"].eq(True)].merge(table[["insurer", "sector"]])
    return [
        f"{results.sum()} of {len(results)} {_of_sector(sector, table)}insurers fail the test of "
        f"{definitions.label(str(ratio)).lower()}, so it lists nobody. "
        "Set a range that suits this market under [tests]."
        for (sector, ratio), results in tested.groupby(["sector", "ratio"])["fails_test"]
    ]


def rank(
    evidence: Evidence,
    particulars: Particulars,
    previous: pd.DataFrame | None,
    plan: Plan,
    failures: Estimate | None = None,
) -> Outcome:
    if evidence.standing.empty:
        raise NotEnoughData("no insurer writes this line")
    settings = plan.settings.watchlist
    assessment = assess(evidence, plan.regime, settings, since=plan.as_of)
    before = None if previous is None else evidence.under_current_names(previous)
    table = follow(assessment.table, before, settings.memory)
    signals = _signals(assessment, settings.weights)
    reasons = explain(table, signals, evidence, particulars, plan)
    previous_period = None if previous is None else period(previous["quarter"].max())
    names = record.Names(Businesses(evidence.lineage[["filer", "insurer"]].to_numpy(), plan.register))
    overrides, actions = record.overrides(names, plan), record.actions(names, plan)
    table = record.decided(table, overrides, previous_period, plan)
    exposures = record.exposures(table, names, plan)

    ratios = particulars.latest.pivot(index="insurer", columns="ratio", values="value")
    table = (
        table.join(ratios.reindex(columns=["market_share"]), on="insurer")
        .join(reasons.groupby("insurer")["reason"].agg(" | ".join).rename("reasons"), on="insurer")
        .join(exposures.set_index("insurer")["exposure"], on="insurer")
    )
    chances = failures.probabilities.set_index("insurer")["failure_probability"] if failures else {}
    table["failure_probability"] = table["insurer"].map(chances).astype(float)
    table["figures_period"] = _periods(table["figures_quarter"])
    table["figures_age"] = (plan.as_of - table["figures_quarter"]).astype("Int64")
    # A later return has shown a breach, so the ratio before it would mislead.
    is_overtaken = table["breach_quarter"] > table["capital_quarter"]
    capital = ["solvency_ratio", "claims_headroom", "asset_headroom", "breach_probability"]
    table.loc[is_overtaken | ~table["is_active"], capital] = None
    table.loc[~table["is_active"], ["shortfall", "combined_ratio"]] = None
    notes = {
        "statuses": table["decided_status"].value_counts(sort=False).to_dict(),
        "previous": previous_period,
        "is_provisional": bool(table["is_provisional"].any()),
        "proxy_premiums": table.loc[table["is_active"], "proxy_premium"].value_counts().to_dict(),
    }
    tables = {
        "watchlist": table[COLUMNS].astype({"is_proxy": "boolean"}),
        "reasons": reasons.drop(columns="quarters"),
        "signals": signals[SIGNAL_COLUMNS],
        "overrides": overrides,
        "actions": actions,
        "exposures": exposures,
    }
    return Outcome(
        reasons,
        tables,
        notes,
        [*_provisional(table, plan), *_failed_by_most(table, particulars.latest), *names.remarks],
    )
