"""The market's trend and concentration."""

from typing import Any

import pandas as pd

from solvigil.config import quarters
from solvigil.report.charts import AMBER, BLUE, GREY, Chart, limits, line, plain
from solvigil.report.contents import PackContents, by_sector
from solvigil.report.page import records
from solvigil.report.series import FEWEST_FOR_A_TREND, axis
from solvigil.watchlist.wording import words

TITLE = "Market"
PERIODS_TABLED = 5


def _charts(market: pd.DataFrame, contents: PackContents) -> dict[str, Chart]:
    plan, periods, has, found = contents.plan, list(market.index), market.notna().any(), {}
    if has["twelve_month_premium"]:
        size, unit = (1e9, "bn") if market["twelve_month_premium"].max() > 5e9 else (1e6, "m")
        bars = plain(market["twelve_month_premium"] / size)
        found["Direct insurers' twelve-month premium, without the overdue"] = Chart(
            periods, f"{plan.currency} {unit}", bars=bars
        )
        lines = [line("Five largest", plain(market["top_five_share"]), BLUE)]
        found["Share of the five largest"] = Chart(periods, "% of gross premium", lines)
    if has["combined_ratio"]:
        lines = [line("Combined ratio", plain(market["combined_ratio"]), BLUE)]
        lines.append(line("Loss ratio", plain(market["loss_ratio"]), AMBER))
        found[f"Underwriting, over {words(contents.premium_base)}"] = Chart(periods, "% of premium", lines)
    if has["solvency_median"]:
        colours = {"upper_quartile": GREY, "median": BLUE, "lower_quartile": GREY}
        lines = [line(words(name).capitalize(), plain(market[f"solvency_{name}"]), colours[name]) for name in colours]
        caption = "Solvency ratio (proxy)" if contents.is_proxy else "Solvency ratio"
        found[caption] = Chart(periods, "% of required capital", lines, limits=limits(plan.regime))
    if len(found) < 4:
        found["Returns filed"] = Chart(periods, "Insurers", bars=plain(market["filers"]))
    return found


def context(contents: PackContents) -> dict[str, Any]:
    periods, markets = list(map(quarters.label, axis(contents))), []
    for sector, market in by_sector(contents.tables["market"]):
        trend = records(market[market["period"].isin(periods)].tail(PERIODS_TABLED))
        charts = _charts(market.set_index("period").reindex(periods), contents)
        markets.append((sector, charts if len(trend) >= FEWEST_FOR_A_TREND else {}, trend))
    return {"markets": markets}
