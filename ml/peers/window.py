"""Who is grouped, over which periods, and on which ratios."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ml import NotEnoughData

MIN_INSURERS, MIN_PERIODS = 6, 3

Slots = Sequence[Sequence[int]]  # the quarters whose returns count for each period of a window


@dataclass(frozen=True)
class Window:
    insurers: list[str]
    quarters: list[int]
    ratios: list[str]
    values: np.ndarray  # (insurers, periods, ratios)


def slots(calendar: Sequence[int], as_of: int, length: int, yearly: bool) -> Slots:
    """The last `length` quarters, or years, less those that the whole market lacks."""
    step = 4 if yearly else 1
    ends = range(as_of - step * (length - 1), as_of + 1, step)
    return [range(end - step + 1, end + 1) for end in ends if any(end - step < quarter <= end for quarter in calendar)]


def cube(panel: pd.DataFrame, insurers: Sequence[str], periods: Slots, columns: Sequence[str]) -> np.ndarray:
    slot = panel["quarter"].map({quarter: index for index, each in enumerate(periods) for quarter in each})
    rows = (
        panel.assign(slot=slot)
        .dropna(subset="slot")
        .sort_values("quarter")
        .drop_duplicates(["insurer", "slot"], keep="last")
    )
    grid = pd.MultiIndex.from_product([insurers, np.arange(len(periods), dtype=float)])
    values = rows.astype({"slot": float}).set_index(["insurer", "slot"])[list(columns)].reindex(grid).to_numpy(float)
    return values.reshape(len(insurers), len(periods), len(columns))


def trading(panel: pd.DataFrame, insurers: Sequence[str], periods: Slots) -> np.ndarray:
    """Positive premium in two thirds of the window, including one of its last two periods."""
    written = cube(panel, insurers, periods, ["premium"])[:, :, 0] > 0
    return (3 * written.sum(axis=1) >= 2 * len(periods)) & written[:, -2:].any(axis=1)


def take(panel: pd.DataFrame, insurers: Sequence[str], periods: Slots, ratios: Sequence[str]) -> Window:
    """The window on those ratios that most of it reports, and that differ."""
    if len(periods) < MIN_PERIODS:
        raise NotEnoughData(
            f"a trajectory needs {MIN_PERIODS} periods, and the market has {len(periods)} in the window"
        )
    present = [ratio for ratio in ratios if ratio in panel]
    values = cube(panel, insurers, periods, present)
    observed = ~np.isnan(values)
    usable = [
        i
        for i in range(len(present))
        if observed[:, :, i].sum() > observed[:, :, i].size / 2 and np.nanstd(values[:, :, i]) > 1e-9
    ]
    reporting = observed[:, :, usable].any(axis=2).sum(axis=1) >= 2
    if len(insurers) >= MIN_INSURERS and not usable:
        raise NotEnoughData("every ratio is constant or mostly missing, so nothing tells the insurers apart")
    if reporting.sum() < MIN_INSURERS:
        count = reporting.sum() if usable else len(insurers)
        raise NotEnoughData(
            f"groups need {MIN_INSURERS} insurers with premium through the window, and there are {count}"
        )
    names = [name for name, kept in zip(insurers, reporting, strict=True) if kept]
    return Window(names, [each[-1] for each in periods], [present[i] for i in usable], values[reporting][:, :, usable])


def carried(panel: pd.DataFrame, standing: pd.DataFrame) -> pd.DataFrame:
    """The panel, with an insurer's latest return standing in wherever its next is awaited or not yet due."""
    waiting = standing[standing["is_active"] & (standing["returns_overdue"] == 0)]
    waiting = waiting.loc[waiting["last_return"] < waiting["quarter"], ["insurer", "quarter", "last_return"]]
    returns = panel.rename(columns={"quarter": "last_return"})
    return pd.concat([panel, waiting.astype({"last_return": int}).merge(returns)], ignore_index=True)


def supervisory(
    panel: pd.DataFrame, status: pd.DataFrame, standing: pd.DataFrame, ratios: Sequence[str], quarters: int, years: int
) -> tuple[Window, np.ndarray]:
    """The latest window of direct insurers, and the same insurers' one period earlier.

    Where most file yearly, a period is the twelve months in which each insurer has one year end, whenever that is.
    """
    if not (panel["premium"] > 0).any():
        raise NotEnoughData("the market reports no premium")
    active = status[status["exit"].isna()]
    yearly = active["is_yearly"].mean() > 0.5
    length, step = (years, 4) if yearly else (quarters, 1)
    if not yearly:
        panel = carried(panel, standing)
    calendar = sorted(set(standing["quarter"]))
    now, before = (slots(calendar, end, length, yearly) for end in (calendar[-1], calendar[-1] - step))
    direct = active.loc[~active["is_reinsurer"], "insurer"].to_numpy()
    window = take(panel, direct[trading(panel, list(direct), now)].tolist(), now, ratios)
    was_trading = trading(panel, window.insurers, before)
    return window, np.where(was_trading[:, None, None], cube(panel, window.insurers, before, window.ratios), np.nan)
