"""The pack's workbook. It is as confidential as the pack: nothing in it is for sending to an insurer."""

import io

import pandas as pd

from solvigil import __version__
from solvigil.config import definitions
from solvigil.report.contents import PackContents
from solvigil.report.names import key_columns
from solvigil.report.page import market_name
from solvigil.report.workbook import MAX_ROWS, book
from solvigil.watchlist.wording import words

# Each sheet's table. One that is absent has no sheet.
SHEETS = {
    "Reasons": "reasons",
    "Cited figures": "citations",
    "Signals": "signals",
    "Stress": "stress",
    "Stress summary": "stress_summary",
    "Actions": "actions",
    "Overrides": "overrides",
    "Exposures": "exposures",
    "Forecasts": "forecasts",
    "Forecast record": "scores",
    "Reserves": "reserves",
    "Reserves by line": "reserve_lines",
    "Peer groups": "groups",
    "Market": "market",
    "Filing": "filings",
    "All queries": "queries",
}


def _watchlist(contents: PackContents) -> pd.DataFrame:
    table = contents.watchlist.rename(columns={"confidence": "data_coverage"})
    first = ["rank", *key_columns(table), "decided_status", "status"]
    return table[[*first, *table.columns.drop(first)]]


def _ratios(contents: PackContents) -> pd.DataFrame:
    latest = contents.tables["latest_ratios"]
    keys, own = key_columns(latest), [ratio.name for ratio in contents.plan.settings.own_ratios]
    wide = latest.pivot(index=keys, columns="ratio", values="value")
    wide = wide[[name for name in [*definitions.RATIOS, *own] if name in wide]]
    return contents.watchlist[keys].merge(wide.reset_index())


def _about(contents: PackContents) -> pd.DataFrame:
    plan = contents.plan
    units = "Ratios are in percent, probabilities from 0 to 1, and amounts in currency units. Empty is undefined."
    about = [
        ("Regime", f"{plan.regime.name}. {plan.regime.source}"),
        *([("Solvency ratio", contents.proxy_note)] if plan.regime.proxy else []),
        ("Units", units),
        *(("Note", remark) for remark in contents.remarks),
        *((load.file, f"SHA-256 {load.sha256}") for load in plan.loads),
        ("Made by", f"Solvigil {__version__}, seed {plan.seed}"),
    ]
    return pd.DataFrame(about, columns=["subject", "detail"])


def workbook(contents: PackContents) -> bytes:
    plan, content = contents.plan, io.BytesIO()
    banner = ["Confidential", market_name(plan), f"{words(plan.line)} as of {plan.period}"]
    if contents.notes["watchlist"]["is_provisional"]:
        banner.append("provisional")
    with book(content, ", ".join(filter(None, banner))) as sheets:
        sheets.add("Watchlist", _watchlist(contents))
        sheets.add("Latest ratios", _ratios(contents))
        for sheet, name in SHEETS.items():
            if (table := contents.table(name)) is not None and len(table):
                sheets.add(sheet, table.tail(MAX_ROWS))
        sheets.add("About", _about(contents))
    return content.getvalue()
