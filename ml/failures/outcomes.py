"""What became of each insurer in the two years after each quarter."""

import pandas as pd

HORIZON = 8


def follow_up(rows: pd.DataFrame, events: pd.DataFrame, known_to: int) -> pd.DataFrame:
    """Add `failed` to rows of insurer and quarter, from the events (insurer, quarter) up to `known_to`.

    It is undefined until the two years are over, even where the failure has come: counting early failures without
    the survivors beside them would overstate the rate. It is undefined too where `has_failed` in the two years before.
    """
    rows = rows.reset_index(drop=True)
    known = events.loc[events["quarter"] <= known_to, ["insurer", "quarter"]].rename(columns={"quarter": "event"})
    pairs = rows[["insurer", "quarter"]].reset_index().merge(known)
    wait = pairs["event"] - pairs["quarter"]
    will_fail = rows.index.isin(pairs.loc[wait.between(1, HORIZON), "index"])
    has_failed = rows.index.isin(pairs.loc[wait.between(1 - HORIZON, 0), "index"])
    target = rows["quarter"] + HORIZON
    failed = pd.Series(will_fail, dtype=float).where((target <= known_to) & ~has_failed)
    return rows.assign(target=target, failed=failed, has_failed=has_failed)


def yearly(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of each year's last quarter. Those between would count the same failures again."""
    return rows[rows["quarter"] == rows.groupby(rows["quarter"] // 4)["quarter"].transform("max")]
