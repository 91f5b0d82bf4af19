"""The signals behind the score: which one each pillar uses, and the points that each insurer earns on it.

Everything that compares an insurer with its market is here, and goes through `by_market`.
"""

from typing import Any

import numpy as np
import pandas as pd

from solvigil.config.regimes import Regime
from solvigil.config.watchlist import Watchlist
from solvigil.returns.sectors import LIFE
from solvigil.watchlist import reserves

# Best first. A pillar takes the first signal that half of the market reports.
RANKED_PILLARS = {
    "capital": ["capital_cover"],
    "earnings": ["return_on_assets", "return_on_equity", "combined_ratio", "change_in_equity", "loss_ratio"],
    "liquidity": ["liquid_assets_to_provisions", "liabilities_to_liquid_assets", "current_ratio"],
    "leverage": ["equity_to_assets", "net_premium_to_equity"],
    "assets": ["illiquid_assets_to_equity"],
    "shrinkage": ["premium_fall"],
    "growth": ["premium_growth"],
    "expenses": ["operating_expense_ratio", "expense_ratio"],
    "reinsurance": ["receivables_to_assets", "receivables_to_equity", "reinsurers_share_to_equity"],
    "reserves": ["strengthening_probability", "development_to_reserves"],
}
# A life insurer holds far more assets for each unit of capital, and no loss ratio describes it.
LIFE_PILLARS = {
    "earnings": ["return_on_equity", "change_in_equity"],
    "liquidity": ["life_liquidity", "surrender_ratio", "current_ratio"],
    "leverage": ["capital_to_liabilities"],
    "shrinkage": ["net_cash_flow_ratio", "premium_fall"],
}
# A pillar's second signal, which counts beside the first wherever half of the market reports it.
SECOND_SIGNALS = {"reserves": ["reserve_deficiency"]}
# Most insurers have nothing to show on these, so a position would mean little. They go in a straight line.
STRAIGHT_PILLARS = {"forecast": ["breach_probability"], "conduct": ["missed_returns", "faulty_returns"]}
PILLARS = RANKED_PILLARS | STRAIGHT_PILLARS

OVER_EQUITY = ["return_on_equity", "net_premium_to_equity", "receivables_to_equity", "reinsurers_share_to_equity"]
OVER_EQUITY += ["illiquid_assets_to_equity"]
_RATIOS = {
    "capital_cover": "solvency_ratio",
    "premium_fall": "premium_growth",
    "life_liquidity": "liquid_assets_to_provisions",
}

REPORTED_SHARE = 0.5
CAPITAL_REPORTED_SHARE = 0.25  # capital matters too much to go unasked because many omit it


def ratio_of(signal: str) -> str:
    """The ratio that a signal is read from."""
    return _RATIOS.get(signal, signal)


def by_market(rows: pd.DataFrame, values: pd.Series) -> Any:
    """Values grouped by the market within which insurers are compared, which is a sector in a quarter."""
    return values.groupby([rows["quarter"], rows["sector"]])


def carried(rows: pd.DataFrame, panel: pd.DataFrame, ratio: str) -> pd.DataFrame:
    """For each row, the latest usable value of a ratio and its quarter."""
    if ratio not in panel:
        return pd.DataFrame(np.nan, rows.index, ["value", "value_quarter"])
    known = panel.loc[panel[ratio].notna(), ["insurer", "quarter", ratio]].sort_values("quarter")
    known = known.rename(columns={ratio: "value"}).assign(value_quarter=known["quarter"])
    found = pd.merge_asof(rows[["insurer", "quarter"]], known, on="quarter", by="insurer")
    return found[["value", "value_quarter"]].astype(float).set_axis(rows.index)


def _values(rows: pd.DataFrame, panel: pd.DataFrame, signal: str, regime: Regime) -> pd.DataFrame:
    """A signal's value and quarter. Where capital has gone, the value is infinitely bad."""
    if signal == "capital_cover":
        cover = 100 * rows["solvency_ratio"] / regime.minimum
        has_gone = rows["under_minimum"] & cover.isna() & by_market(rows, cover).transform("count").gt(0)
        return pd.DataFrame({"value": cover.mask(has_gone, -np.inf), "value_quarter": rows["capital_quarter"]})
    if signal in reserves.SIGNALS:
        return pd.DataFrame({"value": rows[signal], "value_quarter": rows["reserves_quarter"]})
    ratio = ratio_of(signal)
    found = carried(rows, panel, ratio)
    if signal == "premium_fall":
        found["value"] = -found["value"]
    if signal in OVER_EQUITY and ratio in panel:
        found.loc[rows["no_equity"], "value"] = -np.inf if signal == "return_on_equity" else np.inf
        found["value_quarter"] = found["value_quarter"].mask(rows["no_equity"], rows["equity_quarter"])
    return found


def _ranked(rows: pd.DataFrame, found: pd.DataFrame, scale: list[float]) -> pd.DataFrame:
    """Failing insurers are in the tail of a few signals, so points grow with the logarithm of the position.

    They stop growing in the worst tenth, where the extremes of very small insurers would drown the other signals.
    In a sector too small for a position to mean much, they go in a straight line from sound to alarming.
    """
    sound, alarming = scale
    concern = (found["value"] - sound) / (alarming - sound)
    # Those in breach would fill the tail and flatter everybody else, so the others are placed without them.
    in_breach = rows["breach_quarter"].notna()
    everybody, others = by_market(rows, concern), by_market(rows, concern.mask(in_breach))
    position = others.rank(ascending=False).mask(in_breach, everybody.rank(ascending=False))
    size = others.transform("count").mask(in_breach, everybody.transform("count"))
    points = (100 * np.log10(size / (position - 0.5))).clip(upper=100)
    points = points.mask(rows["is_small_sector"], 100 * concern.clip(upper=1))
    points = points.mask(concern <= 0, 0).mask(np.isposinf(concern), 100)
    return found.assign(position=position, size=size, points=points, is_alarming=concern >= 1)


def _straight(rows: pd.DataFrame, signal: str, scale: list[float]) -> pd.DataFrame:
    sound, alarming = scale
    value = rows[signal].astype(float)
    if signal == "breach_probability":
        value = 100 * value.where(rows["breach_probability_counts"])
    points = (100 * (value - sound) / (alarming - sound)).clip(0, 100)
    return pd.DataFrame({"value": value, "points": points, "is_alarming": points >= 100}).dropna(subset="value")


def _ranked_signals(
    rows: pd.DataFrame, pillars: dict[str, list[str]], panel: pd.DataFrame, regime: Regime, settings: Watchlist
) -> list[pd.DataFrame]:
    is_filing = rows["last_return"].notna() & ~rows["is_silent"]
    parts = []
    for pillar, names in [*pillars.items(), *SECOND_SIGNALS.items()]:
        needed = CAPITAL_REPORTED_SHARE if pillar == "capital" else REPORTED_SHARE
        is_open = pd.Series(True, rows.index)
        for signal in names:
            found = _values(rows, panel, signal, regime)
            reporting = by_market(rows, found["value"].notna().astype(float).where(is_filing)).transform("mean")
            is_used = is_open & (reporting >= needed)
            scored = _ranked(rows, found, settings.scales[signal])
            if signal == "capital_cover":
                scored["is_alarming"] |= rows["solvency_ratio"].round(9) < regime.watch
            parts.append(scored[is_used].assign(pillar=pillar, signal=signal))
            is_open &= ~is_used
            if not is_open.any():
                break
    return parts


def signals(rows: pd.DataFrame, panel: pd.DataFrame, regime: Regime, settings: Watchlist) -> pd.DataFrame:
    """A row for each signal in use for each of `rows`, under that row's index. One that is missing has no points.

    `rows` is the standing of active insurers, in order of quarter.
    """
    parts = []
    for is_life, own in rows.groupby(rows["sector"] == LIFE):
        pillars = RANKED_PILLARS | LIFE_PILLARS if is_life else RANKED_PILLARS
        parts += _ranked_signals(own, pillars, panel, regime, settings)
    for pillar, names in STRAIGHT_PILLARS.items():
        parts += [_straight(rows, name, settings.scales[name]).assign(pillar=pillar, signal=name) for name in names]
    return pd.concat(parts)
