"""How early the watchlist would have warned of known events, beside ranking by one ratio alone."""

import numpy as np
import pandas as pd

from solvigil.config.quarters import label
from solvigil.watchlist.ranking import LISTED

LEAD = 4
FOLLOW_UP = 8  # a listing is a false alarm if no event follows within this many quarters


def _positions(lists: dict[int, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Under each ranking, every active insurer's position as a share of the market, by quarter."""
    rows = pd.concat(lists, names=["quarter"]).reset_index("quarter").query("is_active").reset_index(drop=True)
    size = rows.groupby("quarter")["insurer"].transform("size")
    orders = {
        "watchlist_rank": rows["rank"],
        "solvency_ratio": rows["solvency_ratio"],
        "combined_ratio": -rows["combined_ratio"],
    }
    columns = {
        name: order.groupby(rows["quarter"]).rank() / size for name, order in orders.items() if order.notna().any()
    }
    columns["watchlist"] = rows["status"].isin(LISTED).astype(float)
    return {
        name: rows.assign(value=values).pivot(index="quarter", columns="insurer", values="value")
        for name, values in columns.items()
    }


def _first_flagged(listed: pd.DataFrame, insurer: str, quarter: int) -> float:
    """The start of the unbroken spell on the list that ran up to the event."""
    if insurer not in listed:
        return np.nan
    spell = listed.loc[: quarter - 1, insurer].dropna()[::-1].cumprod()
    return spell[spell > 0].index.min()


def evaluate(lists: dict[int, pd.DataFrame], events: pd.DataFrame, share: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each event, and a row for each way of ranking. A single ratio lists its worst `share`."""
    positions = _positions(lists)
    lead_times, summary = events.assign(date=events["quarter"].map(label)), []
    for name in sorted(positions, key=lambda name: (not name.startswith("watchlist"), name)):
        position = positions[name]
        listed = position if name == "watchlist" else (position <= share + 1e-9).astype(float).where(position.notna())
        cases = list(zip(events["insurer"], events["quarter"], strict=True))
        first = pd.Series([_first_flagged(listed, *case) for case in cases], dtype=float)
        ahead = (events["quarter"] - first).astype("Int64")
        # Where it stood in the latest list at least a year before.
        then = pd.Series(
            [
                position.loc[: quarter - LEAD, insurer].tail(1).mean() if insurer in position else np.nan
                for insurer, quarter in cases
            ]
        )
        foretold = pd.DataFrame(False, listed.index, listed.columns)
        for insurer, quarter in cases:
            if insurer in foretold:
                foretold.loc[quarter - FOLLOW_UP :, insurer] = True
        alarms = listed.eq(1).loc[: listed.index.max() - FOLLOW_UP]
        false = alarms & ~foretold.loc[alarms.index]
        if name == "watchlist":
            lead_times["first_flagged"] = first.dropna().astype(int).map(label).astype("str")
            lead_times["quarters_ahead"] = ahead
        else:
            lead_times[f"{name}_quarters_ahead"], lead_times[f"{name}_position"] = ahead, 100 * then
        summary.append(
            {
                "ranking": name,
                "events": len(events),
                "missed": int(first.isna().sum()),
                "median_quarters_ahead": ahead.astype(float).median(),
                "listed_a_year_ahead": 100 * (then if name == "watchlist" else then.dropna() <= share + 1e-9).mean(),
                "mean_position_a_year_ahead": np.nan if name == "watchlist" else 100 * then.mean(),
                "alarms": int(alarms.sum().sum()),
                "false_alarms": int(false.sum().sum()),
                "insurers_falsely_listed": int(false.any().sum()),
            }
        )
    return lead_times.drop(columns="quarter"), pd.DataFrame(summary)
