"""The committee pack: what each of its sections says."""

import math
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from solvigil.config import definitions
from solvigil.report.chart_data import chart_data
from solvigil.report.contents import PackContents
from solvigil.report.page import records, render
from solvigil.returns.decisions import STATUSES
from solvigil.watchlist.case import COSTLY
from solvigil.watchlist.ranking import LISTED
from solvigil.watchlist.reasons import RULE_NAMES

HEATMAP_ROWS = 40
HEATMAP = ["solvency_ratio", "combined_ratio", "loss_ratio", "expense_ratio", "return_on_equity", "change_in_equity"]
HEATMAP += ["net_premium_to_equity", "liabilities_to_liquid_assets", "receivables_to_equity", "premium_growth"]


def _decisions(contents: PackContents) -> list[dict[str, Any]]:
    """Every insurer on the list in rank order, with the step that the committee is asked to take."""
    regime, filings = contents.plan.regime, contents.warehouse("filings").set_index("insurer")
    table = contents.watchlist[contents.watchlist["status"].isin(LISTED)]
    stages = regime.stage(table["solvency_ratio"].to_numpy())
    rows = records(table)
    for row, stage in zip(rows, stages, strict=True):
        filing, rung = filings.loc[row["insurer"]], regime.ladder[stage - 1]
        is_short = row["solvency_ratio"] is not None and row["solvency_ratio"] < regime.minimum
        if row["status"] == "act":
            row["action"] = (is_short and rung.action) or "Require a capital plan."
        elif row["status"] == "silent":
            row["action"] = "Find out whether it still trades."
        elif filing["returns_overdue"]:
            row["action"] = "Demand the overdue returns."
        elif filing["is_quarantined"] or filing["impossible_returns"]:
            row["action"] = "Require corrected returns."
        else:
            row["action"] = (
                "Add to the watchlist." if row["previous_status"] not in LISTED else "Keep on the watchlist."
            )
    return rows


def _ladder(contents: PackContents) -> list[dict[str, Any]]:
    regime, table = (
        contents.plan.regime,
        contents.watchlist.dropna(subset="solvency_ratio").sort_values("solvency_ratio"),
    )
    stages = regime.stage(table["solvency_ratio"].to_numpy())
    rungs = [
        {"rung": rung, "insurers": table.loc[stages == n, "insurer"].tolist()}
        for n, rung in enumerate(regime.ladder, 1)
    ]
    return rungs if len(table) else []


def _heatmap(contents: PackContents) -> dict[str, Any]:
    """Shade is the insurer's fifth of the market, and a mark shows a broken limit."""
    plan, latest = contents.plan, contents.latest
    limits = {
        "combined_ratio": (-math.inf, COSTLY),
        "solvency_ratio": (plan.regime.watch, math.inf),
        **plan.regime.tests,
    }
    values = latest.pivot(index="insurer", columns="ratio", values="raw_value")
    columns = [name for name in HEATMAP if name in values]
    worse = pd.DataFrame({name: (values[name] * (-definitions.better(name) or 1)).rank(pct=True) for name in columns})

    def cell(insurer: str, name: str) -> dict[str, Any]:
        if insurer not in values.index or pd.isna(value := values.at[insurer, name]):
            return {"value": None, "fifth": 0, "outside": False}
        low, high = sorted(limits.get(name, (value, value)))
        return {
            "value": value,
            "fifth": min(5, int(5 * worse.at[insurer, name] - 1e-9) + 1),
            "outside": not low <= value <= high,
        }

    shown = contents.watchlist[contents.watchlist["status"] != "exited"].head(HEATMAP_ROWS)
    return {
        "columns": [
            {"label": definitions.label(name), "median": values[name].median(), "limit": _limit(limits.get(name))}
            for name in columns
        ],
        "rows": [{"insurer": name, "cells": [cell(name, column) for column in columns]} for name in shown["insurer"]],
    }


def _limit(bounds: Any) -> str:
    if bounds is None:
        return "–"
    low, high = sorted(bounds)
    text = f"≤ {high:g}" if low == -math.inf else f"≥ {low:g}" if high == math.inf else f"{low:g} to {high:g}"
    return text.replace("-", "−")


def _plotly() -> Markup:
    package = find_spec("plotly")
    assert package and package.origin
    return Markup((Path(package.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8"))


def pack(contents: PackContents) -> bytes:
    plan, watchlist, filings = contents.plan, contents.watchlist, contents.warehouse("filings")
    scores, forecasts = contents.table("forecasts", "scores"), contents.table("forecasts", "forecasts")
    if scores is not None:
        scores = scores.pivot_table("value", ["model", "features"], "metric", sort=False)
        scores = scores.reindex(columns=["mae", "pinball", "coverage", "rows"]).reset_index()
    if forecasts is not None:
        forecasts = forecasts.sort_values(["breach_probability", "predicted"], ascending=[False, True]).head(15)
    current = filings[filings["exit"].isna()]
    reported = set(contents.latest["ratio"])
    return render(
        "pack.html",
        plan,
        remarks=contents.remarks,
        notes={name: output.notes for name, output in contents.outputs.items()},
        outcomes=contents.outputs,
        counts=watchlist["status"].value_counts().reindex(STATUSES, fill_value=0).to_dict(),
        watchlist=records(watchlist),
        decisions=_decisions(contents),
        expiring=records(watchlist[watchlist["override_expires"] == plan.period]),
        filed=int(((current["returns_overdue"] == 0) & ~current["is_awaited"]).sum()),
        awaited=current.loc[current["is_awaited"] & (current["returns_overdue"] == 0), "insurer"].tolist(),
        overdue=records(current[current["returns_overdue"] > 0].sort_values("returns_overdue", kind="stable")),
        quarantined=current.loc[current["is_quarantined"], "insurer"].tolist(),
        queries=records(contents.open_queries.head(16)),
        query_counts=records(contents.open_queries.groupby(["severity", "rule"]).size().rename("count").reset_index()),
        decided=records(contents.queries[contents.queries["rule"] == "analyst_decision"].tail(15)),
        trend=records(contents.market.tail(5)),
        ladder=_ladder(contents),
        is_proxy=bool(watchlist["is_proxy"].any()),
        heatmap=_heatmap(contents),
        forecasts=records(forecasts),
        scores=records(scores),
        groups=records(contents.table("peer_groups", "groups")),
        formulas=[row for name, row in definitions.RATIOS.items() if name in reported],
        premium_base=contents.premium_base,
        tests={definitions.label(name): _limit(bounds) for name, bounds in plan.regime.tests.items()},
        pillars=contents.signals.groupby("pillar", sort=False)["signal"].unique().to_dict(),
        rule_names=RULE_NAMES,
        proxy_note=contents.proxy_note,
        data=chart_data(contents),
        plotly=_plotly(),
    )
