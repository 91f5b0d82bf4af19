"""The watchlist as the committee sees it: ranked, explained, and beside the analyst's overrides."""

import pandas as pd

from ml import NotEnoughData
from ml.failures.forecast import Estimate
from solvigil.config import definitions, quarters
from solvigil.plan import Plan
from solvigil.plan.calendar import previous_quarter
from solvigil.returns.items import name_key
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


def _overrides(table: pd.DataFrame, evidence: Evidence, plan: Plan) -> tuple[pd.DataFrame, list[str]]:
    """Each insurer's latest override, and a remark on any that matches nobody."""
    names = {name_key(filer): insurer for filer, insurer in evidence.lineage[["filer", "insurer"]].to_numpy()}
    names |= {name_key(insurer): insurer for insurer in table["insurer"]}
    rows, remarks = [], []
    for each in plan.overrides:
        insurer = names.get(name_key(plan.register.name(each.insurer) or each.insurer))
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


def _provisional(table: pd.DataFrame, plan: Plan) -> list[str]:
    if not table["is_provisional"].any():
        return []
    filed, awaited = (table["last_return"] == plan.as_of).sum(), table["is_awaited"].sum()
    return [
        f"{plan.period} is provisional: {filed} of {filed + awaited} returns due are in, and the rest are awaited. "
        "Those insurers are judged on their earlier figures."
    ]


def _failed_by_most(latest: pd.DataFrame) -> list[str]:
    return [
        f"{results.sum()} of {len(results)} insurers fail the test of {definitions.label(str(ratio)).lower()}, "
        "so it lists nobody. Set a range that suits this market under [tests]."
        for ratio, results in latest[latest["most_fail_test"].eq(True)].groupby("ratio")["fails_test"]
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
    overrides, remarks = _overrides(table, evidence, plan)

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
    return Outcome(None, tables, notes, [*_provisional(table, plan), *_failed_by_most(evidence.latest), *remarks])
