"""The figures of the backtest's page."""

from typing import Any

import numpy as np
import pandas as pd

from solvigil.report.pictures import COLOURS, panels, png, styled

SIZE = 4.6, 3.3
LEGEND_HEIGHT = 0.7
MOST_QUARTERS = 12
SHARPNESS = 2  # so that the page prints well
RANKINGS = {
    "watchlist": "The watchlist",
    "overdue_then_four_ratios": "Overdue, then four ratios",
    "equity_to_assets": "Equity to assets",
    "solvency_ratio": "Solvency ratio",
    "combined_ratio": "Combined ratio",
    "overdue_or_negative_equity": "Overdue or negative equity",
}
_COLOUR = dict(zip(RANKINGS, [*COLOURS[:5], COLOURS[6]], strict=True))


def _finish(axes: Any) -> bytes:
    axes.figure.set_dpi(SHARPNESS * axes.figure.dpi)
    return png(axes)


def _errors(table: pd.DataFrame, column: str) -> np.ndarray:
    return np.array([table[column] - table["low"], table["high"] - table[column]]).clip(0)


@styled
def capture(curves: pd.DataFrame, scores: pd.DataFrame) -> bytes:
    (axes,) = panels((SIZE[0], SIZE[1] + LEGEND_HEIGHT), bottom=0.55 + LEGEND_HEIGHT)
    axes.plot([0, 100], [0, 100], color=COLOURS[7], linestyle=":", label="Chance")
    for ranking, curve in curves.groupby("ranking", sort=False):
        own = ranking == "watchlist"
        style = {"color": _COLOUR[ranking], "linewidth": 2.2 if own else 1.2, "zorder": 3 if own else 2}
        axes.plot(curve["share_listed"], curve["share_caught"], label=RANKINGS[ranking], **style)
        if own:
            axes.fill_between(curve["share_listed"], curve["low"], curve["high"], color=_COLOUR[ranking], alpha=0.15)
    shares = scores.pivot(index="ranking", columns="metric", values="value")
    for ranking, (label, marker) in {
        "watchlist": ("The list itself", "o"),
        "overdue_or_negative_equity": ("", "D"),
    }.items():
        if ranking in shares.index:
            style = {"color": _COLOUR[ranking], "markeredgecolor": "white", "markersize": 7, "zorder": 4}
            point = shares.loc[ranking, ["share_listed", "share_caught"]]
            axes.plot(*point, marker, label=label or RANKINGS[ranking], clip_on=False, **style)
    axes.set(xlabel="Insurers listed, worst first, %", ylabel="Failures caught, %", xlim=(0, 100), ylim=(0, 101))
    axes.figure.legend(loc="lower center", fontsize=7.5, ncols=2)
    return _finish(axes)


@styled
def rates(table: pd.DataFrame) -> bytes:
    (axes,) = panels(SIZE)
    names = table["status"] + "\n" + table["failures"].astype(str) + " of " + table["rows"].map("{:,}".format)
    axes.bar(names, table["rate"], 0.6, yerr=_errors(table, "rate"), capsize=3, color=COLOURS[5])
    axes.set(ylabel="Failed within two years, %")
    return _finish(axes)


@styled
def calibration(table: pd.DataFrame) -> bytes:
    (axes,) = panels(SIZE)
    reach = 1.05 * max(table["stated"].max(), table["high"].max())
    axes.plot([0, reach], [0, reach], color=COLOURS[7], linestyle=":", label="As stated")
    axes.errorbar(table["stated"], table["rate"], _errors(table, "rate"), fmt="o", capsize=3, clip_on=False)
    axes.set(xlabel="Stated chance, %", ylabel="Failed within two years, %", xlim=(0, reach), ylim=(0, reach))
    axes.legend(loc="lower right")
    return _finish(axes)


@styled
def lead_times(events: pd.DataFrame) -> bytes:
    (axes,) = panels((2 * SIZE[0], 3.2), bottom=0.95)
    columns = {name: "quarters_ahead" if name == "watchlist" else f"{name}_quarters_ahead" for name in RANKINGS}
    ahead = {name: events[column].fillna(0).to_numpy(int) for name, column in columns.items() if column in events}
    steps = np.arange(1, np.clip(np.max(list(ahead.values())), 2, MOST_QUARTERS) + 1)
    for ranking, quarters in ahead.items():
        style = {"color": _COLOUR[ranking], "linewidth": 2.2 if ranking == "watchlist" else 1.2}
        axes.plot(steps, 100 * (quarters[:, None] >= steps).mean(axis=0), label=RANKINGS[ranking], **style)
    axes.set(xlabel="Quarters of unbroken warning, at least", ylabel="Events, %", xticks=steps, ylim=(0, 101))
    axes.figure.legend(loc="lower center", fontsize=7.5, ncols=3)
    return _finish(axes)
