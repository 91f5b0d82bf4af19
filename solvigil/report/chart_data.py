"""The figures that the pack's script draws charts and insurers' pages from, kept small."""

from typing import Any

import numpy as np
import pandas as pd

from solvigil.config import definitions, quarters
from solvigil.report.contents import PackContents
from solvigil.report.page import chance, records
from solvigil.watchlist.signals import PILLARS

HISTORY, MAX_QUERIES = 20, 6
CHARTED = ["solvency_ratio", "combined_ratio", "change_in_equity", "loss_ratio", "premium_growth", "market_share"]
TABLED = [
    "solvency_ratio",
    "combined_ratio",
    "loss_ratio",
    "expense_ratio",
    "market_share",
    "premium_growth",
    "return_on_equity",
]


def _plain(values: Any, digits: int = 1) -> list[Any]:
    array = np.asarray(values, dtype=float).round(digits)
    return np.where(np.isnan(array), None, array).tolist()  # type: ignore[call-overload]


def _by_insurer(
    table: pd.DataFrame | None, columns: list[str], key: str = "insurer"
) -> dict[str, list[dict[str, Any]]]:
    grouped: dict[str, list[dict[str, Any]]] = {}
    for row in records(None if table is None else table[[key, *columns]].round(3)):
        grouped.setdefault(row.pop(key), []).append(row)
    return grouped


def chart_data(contents: PackContents) -> dict[str, Any]:
    plan, watchlist, panel = contents.plan, contents.watchlist, contents.warehouse("panel")
    names, market = watchlist["insurer"], contents.market
    step = contents.quarters_apart
    start = min(plan.calendar) + (plan.as_of - min(plan.calendar)) % step
    # Every period has a place on the axis, so one with no return is drawn as a gap.
    axis = list(range(start, plan.as_of + 1, step))
    recent = axis[-HISTORY:]
    panel = panel.assign(slot=panel["quarter"] + (plan.as_of - panel["quarter"]) % step)
    panel = panel[panel["slot"] >= recent[0]].drop_duplicates(["insurer", "slot"], keep="last")
    charted = [name for name in CHARTED if name in panel and panel[name].notna().any()][:4]
    series = {
        name: panel.pivot(index="insurer", columns="slot", values=name).reindex(names, columns=recent)
        for name in charted
    }
    tabled = [name for name in dict.fromkeys([*TABLED, *plan.regime.tests]) if name in set(contents.latest["ratio"])]
    latest = contents.latest.pivot(index="insurer", columns="ratio", values="raw_value").reindex(names, columns=tabled)
    failed = contents.latest[contents.latest["fails_test"].eq(True)].groupby("insurer")["ratio"].agg(list).to_dict()

    forecast = [
        "origin",
        "target",
        "current",
        "predicted",
        "q05",
        "low",
        "q25",
        "q75",
        "high",
        "q95",
        "breach_probability",
        "drivers",
    ]
    groups = contents.table("peer_groups", "groups")
    parts = {
        "reasons": _by_insurer(contents.table("watchlist", "reasons"), ["reason", "source"]),
        "forecast": _by_insurer(contents.table("forecasts", "forecasts"), forecast),
        "signals": _by_insurer(contents.signals, ["pillar", "signal", "position", "size"]),
        "peers": _by_insurer(groups, ["group", "label", "stability", "nearest_peers"]),
        "queries": _by_insurer(
            contents.open_queries.groupby("current_name").head(MAX_QUERIES),
            ["period", "line", "message"],
            "current_name",
        ),
    }
    for (row,) in parts["forecast"].values():
        row["chance"] = chance(row.pop("breach_probability"))
    open_counts = contents.open_queries["current_name"].value_counts().to_dict()
    facts = ["insurer", "rank", "status", "score", "previous_rank", "confidence", "claims_headroom", "asset_headroom"]
    facts += ["quarters_listed", "shortfall", "market_share", "figures_period", "figures_age", "is_awaited"]
    facts += ["override_status", "override_reason", "override_owner", "override_expires"]
    histories = {name: _plain(table) for name, table in series.items()}
    points, ratios = _plain(watchlist[[f"{pillar}_points" for pillar in PILLARS]]), _plain(latest)
    insurers = [
        {key: value for key, value in row.items() if value is not None}
        | {name: part.get(row["insurer"], []) for name, part in parts.items()}
        | {
            "series": [histories[name][index] for name in charted],
            "ratios": ratios[index],
            "points": points[index],
            "failed": failed.get(row["insurer"], []),
            "open": open_counts.get(row["insurer"], 0),
        }
        for index, row in enumerate(records(watchlist[facts].round(2)))
    ]
    market = market.set_index("period").drop(columns=["gross_premium", "is_annualised", "is_provisional"])
    market = market.reindex(map(quarters.label, axis))
    return {
        "periods": list(map(quarters.label, recent)),
        "charted": [
            {"ratio": name, "label": definitions.label(name), "median": _plain(series[name].median())}
            for name in charted
        ],
        "tabled": [
            {"ratio": name, "label": definitions.label(name), "median": _plain([latest[name].median()])[0]}
            for name in tabled
        ],
        "pillars": [[pillar, plan.settings.watchlist.weights[pillar]] for pillar in PILLARS],
        "market": {"periods": list(market.index), **{name: _plain(market[name]) for name in market}},
        "regime": {
            "minimum": plan.regime.minimum,
            "watch": plan.regime.watch,
            "proxy": bool(watchlist["is_proxy"].any()),
        },
        "currency": plan.currency or "currency units",
        "insurers": insurers,
    }
