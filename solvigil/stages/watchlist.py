"""The watchlist as the committee sees it: ranked, explained, and beside the analyst's overrides."""

import pandas as pd

from ml import NotEnoughData
from ml.failures.forecast import Estimate
from solvigil.config import definitions, quarters
from solvigil.plan import Plan
from solvigil.plan.calendar import previous_quarter
from solvigil.returns.businesses import Businesses
from solvigil.stages.history import History
from solvigil.stages.outcome import Outcome
from solvigil.watchlist.evidence import Evidence, probabilities_count
from solvigil.watchlist.ranking import follow
from solvigil.watchlist.reasons import explain
from solvigil.watchlist.scoring import Assessment, assess
from solvigil.watchlist.signals import PILLARS
from solvigil.watchlist.wording import period

OVERRIDE = ["override_status", "override_reason", "override_owner", "override_expires"]
COLUMNS = [
    *("rank", "insurer", "status", "score", "previous_rank", "reasons", "confidence", "previous_status", "change"),
    *("rule", "quarters_listed", "shortfall", "market_share", "figures_period", "figures_age", "is_awaited"),
    *OVERRIDE,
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
    return Outcome(history.rankings([before], probabilities_count(forecasts)).get(before))


def _overrides(evidence: Evidence, plan: Plan) -> tuple[pd.DataFrame, list[str]]:
    """Each insurer's latest override, and a remark on any that matches nobody."""
    businesses = Businesses(evidence.lineage[["filer", "insurer"]].to_numpy(), plan.register)
    rows, remarks = [], []
    for each in plan.overrides:
        insurer = businesses.find(each.insurer, each.sector)
        if insurer is None:
            remarks.append(f"The override for '{each.insurer}' matches no insurer.")
        elif each.expires >= plan.as_of:
            rows.append((insurer, each.status, each.reason, each.owner, quarters.label(each.expires)))
    overrides = pd.DataFrame(rows, columns=["insurer", *OVERRIDE], dtype="str")
    return overrides.drop_duplicates("insurer", keep="last"), remarks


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


def rank(evidence: Evidence, previous: pd.DataFrame | None, plan: Plan, failures: Estimate | None = None) -> Outcome:
    if evidence.standing.empty:
        raise NotEnoughData("no insurer writes this line")
    settings = plan.settings.watchlist
    assessment = assess(evidence, plan.regime, settings, since=plan.as_of)
    before = None if previous is None else evidence.under_current_names(previous)
    table = follow(assessment.table, before, settings.memory)
    signals = _signals(assessment, settings.weights)
    reasons = explain(table, signals, evidence, plan.regime)
    overrides, remarks = _overrides(evidence, plan)

    ratios = evidence.latest.pivot(index="insurer", columns="ratio", values="value")
    table = (
        table.join(ratios.reindex(columns=["market_share"]), on="insurer")
        .join(reasons.groupby("insurer")["reason"].agg(" | ".join).rename("reasons"), on="insurer")
        .merge(overrides, on="insurer", how="left")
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
        "statuses": table["status"].value_counts(sort=False).to_dict(),
        "previous": None if previous is None else period(previous["quarter"].max()),
        "is_provisional": bool(table["is_provisional"].any()),
        "proxy_premiums": table.loc[table["is_active"], "proxy_premium"].value_counts().to_dict(),
    }
    tables = {
        "watchlist": table[COLUMNS].astype({"is_proxy": "boolean"}),
        "reasons": reasons,
        "signals": signals[SIGNAL_COLUMNS],
    }
    return Outcome(
        None, tables, notes, [*_provisional(table, plan), *_failed_by_most(table, evidence.latest), *remarks]
    )
