"""The watchlist and its simple rivals, as positions in each quarter's market and as lists."""

from dataclasses import dataclass

import pandas as pd

WORST_SHARE = 0.2  # that a ranking with no list of its own is taken to list
RULE = "overdue_or_negative_equity"
# 1 where a higher value is the greater concern, and -1 where a lower one is.
RATIOS = {
    "equity_to_assets": -1,
    "solvency_ratio": -1,
    "combined_ratio": 1,
    "current_ratio": -1,
    "return_on_assets": -1,
    "premium_growth": -1,
}
SINGLE_RATIOS = ["equity_to_assets", "solvency_ratio", "combined_ratio"]
FOUR_RATIOS = ["equity_to_assets", "current_ratio", "return_on_assets", "premium_growth"]


@dataclass(frozen=True)
class Rankings:
    """A column for each ranking. A position is the share of the market ranked as bad or worse."""

    positions: pd.DataFrame
    listed: pd.DataFrame


def rank(rows: pd.DataFrame) -> Rankings:
    """`rows` have quarter, place, is_listed, is_overdue, no_equity and `RATIOS`.

    An insurer that lacks a ratio takes the middle position. A rival that tells nobody apart is left out.
    """

    def position(concern: pd.Series) -> pd.Series:
        return concern.astype(float).groupby(rows["quarter"]).rank(ascending=False, pct=True)

    ratios = pd.DataFrame({name: position(sign * rows[name]) for name, sign in RATIOS.items()})
    rule = rows["is_overdue"] | rows["no_equity"]
    # The rule is ranked over all quarters at once. Within each, its ties would tell one quarter from another.
    rivals = pd.DataFrame(
        {name: position(-ratios[name].fillna(0.5)) for name in SINGLE_RATIOS}
        | {RULE: rule.rank(ascending=False, pct=True)}
    )
    if ratios[FOUR_RATIOS].notna().any().sum() > 1:
        rivals["overdue_then_four_ratios"] = position(rows["is_overdue"] - ratios[FOUR_RATIOS].mean(axis=1).fillna(0.5))
    telling = rivals.groupby(rows["quarter"]).nunique().gt(1).any()

    own = position(-rows["place"])
    positions = pd.DataFrame({"watchlist": own, "watchlist_rank": own}).join(rivals.loc[:, telling])
    listed = (positions <= WORST_SHARE + 1e-9).assign(watchlist=rows["is_listed"])
    if RULE in listed:
        listed[RULE] = rule
    return Rankings(positions, listed)
