"""A solvency history as rows to learn from: what was known at each origin, and what followed."""

import numpy as np
import pandas as pd

# Ratios can be negative or huge. Inside these bounds, in percent, they are modelled and scored as logarithms.
FLOOR, CEILING = 10.0, 5000.0

LABELS = {
    "level": "current solvency ratio",
    "change_1q": "last quarter's change in solvency",
    "change_2q": "half-year change in solvency",
    "change_4q": "last year's change in solvency",
    "gap_recent": "distance from its two-year median",
    "gap_long": "distance from its long-run median",
    "volatility_1q": "quarterly volatility of solvency",
    "volatility_4q": "yearly volatility of solvency",
    "size": "size",
    "required_1q": "last quarter's change in required capital",
    "required_4q": "last year's change in required capital",
    "available_1q": "last quarter's change in available capital",
    "available_4q": "last year's change in available capital",
    "required_volatility": "volatility of required capital",
    "available_volatility": "volatility of available capital",
    "admissible_share": "available capital against equity",
    "returns_filed": "length of history",
}
# Not among the paper's 22 ratios, but they move before capital does.
LEADING_RATIOS = ["loss_ratio", "combined_ratio", "premium_growth"]


def log_ratio(ratio: np.ndarray) -> np.ndarray:
    return np.log(np.clip(ratio, FLOOR, CEILING))


def moved(current: np.ndarray, change: np.ndarray) -> np.ndarray:
    """The ratio after a change in its logarithm. Below the floor it moves as a ratio at the floor would."""
    return current + np.maximum(current, FLOOR) * np.expm1(change)


def build(panel: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """Add the history's inputs to a panel of insurer, quarter, solvency_ratio, capital, equity and ratios.

    Every input looks backward only. `change` and `actual` are the outcome, and are known from quarter `target`.
    """
    rows = panel.dropna(subset="solvency_ratio").sort_values(["quarter", "insurer"]).reset_index(drop=True)
    quarters = pd.RangeIndex(rows["quarter"].min(), rows["quarter"].max() + 1)

    def by_quarter(values: pd.Series) -> pd.DataFrame:
        return rows.assign(value=values).pivot(index="quarter", columns="insurer", values="value").reindex(quarters)

    def logged(values: pd.Series) -> pd.DataFrame:
        return by_quarter(np.log(values.where(values > 0)))

    def volatility(changes: pd.DataFrame, halflife: int) -> pd.DataFrame:
        return changes.abs().ewm(halflife=halflife).mean()

    level = logged(rows["solvency_ratio"].clip(FLOOR, CEILING))
    required, available = logged(rows["required_capital"]), logged(rows["available_capital"])
    # Both in a year's terms, from whichever changes the insurer's own filing calendar gives.
    quarterly, yearly = 2 * volatility(level.diff(), 4), volatility(level.diff(4), 6)
    columns = {
        "level": level,
        "change_1q": level.diff(),
        "change_2q": level.diff(2),
        "change_4q": level.diff(4),
        "gap_recent": level - level.rolling(8, min_periods=2).median(),
        "gap_long": level - level.expanding(2).median(),
        "volatility_1q": quarterly,
        "volatility_4q": yearly,
        "size": required.sub(required.ffill(limit=3).median(axis=1), axis=0),
        "required_1q": required.diff(),
        "required_4q": required.diff(4),
        "available_1q": available.diff(),
        "available_4q": available.diff(4),
        "required_volatility": volatility(required.diff(), 4),
        "available_volatility": volatility(available.diff(), 4),
        "admissible_share": available - logged(rows["equity"]),
        "returns_filed": level.notna().cumsum().clip(upper=8),
        "volatility": (quarterly.fillna(yearly) + yearly.fillna(quarterly)) / 2,
        "trend": level.diff(4),
        "change": level.shift(-horizon) - level,
        "actual": by_quarter(rows["solvency_ratio"]).shift(-horizon),
    }
    cells = (rows["quarter"] - quarters[0]).to_numpy(), level.columns.get_indexer(rows["insurer"])
    return rows.assign(
        target=rows["quarter"] + horizon, **{name: table.to_numpy(float)[cells] for name, table in columns.items()}
    )
