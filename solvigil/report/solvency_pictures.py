"""The solvency paper's figures."""

from typing import Any

import numpy as np
import pandas as pd

from ml.solvency.published import Fitted
from solvigil.config.regimes import Regime
from solvigil.report.pictures import COLOURS, panels, png, styled


def _title(fit: Fitted) -> str:
    return f"{fit.learner.replace('_', ' ').capitalize()}, {fit.features}"


def _by_feature_set(fits: list[Fitted]) -> list[Fitted]:
    return sorted(fits, key=lambda fit: fit.features)


def _panel_for_each(fits: list[Fitted]) -> tuple[Any, int]:
    """A row for each set of ratios and a column for each learner."""
    rows, columns = len({fit.features for fit in fits}), len({fit.learner for fit in fits})
    return panels((2.4 * columns, 2.7 * rows + 0.3), rows, columns, wspace=0.38), columns


@styled
def decisions(selection: pd.DataFrame) -> bytes:
    table = selection.dropna(subset="importance").sort_values("importance", ignore_index=True)
    (axes,) = panels((10, 1.2 + 0.2 * len(table)), left=2.9)
    for decision, colour in {"confirmed": COLOURS[0], "tentative": COLOURS[1], "rejected": COLOURS[7]}.items():
        if len(rows := table[table["decision"] == decision]):
            axes.barh(rows.index, 100 * rows["importance"], color=colour, label=decision)
    names = table["ratio"].str.replace("_", " ")
    if "paper_name" in table:
        names += (" (" + table["paper_name"].astype("str") + ")").fillna("")
    axes.set_yticks(table.index, names)
    axes.set(title="Boruta's decisions", xlabel="Median share of the forest's importance, %", ylim=(-1, len(table)))
    axes.legend(loc="lower right")
    return png(axes)


@styled
def curves(fits: list[Fitted]) -> bytes:
    grid, columns = _panel_for_each(fits)
    for axes, fit in zip(grid, _by_feature_set(fits), strict=True):
        axes.plot(fit.curve["size"], fit.curve["train"], label="train")
        axes.plot(fit.curve["size"], fit.curve["test"], label="test", linestyle="--")
        axes.set(title=_title(fit), xlabel=fit.curve["unit"].iloc[0].capitalize())
    for axes in grid[::columns]:
        axes.set_ylabel("RMSE (1.0 is 100%)")
    grid[0].legend()
    return png(grid[0])


@styled
def stages(fits: list[Fitted], actual: np.ndarray, regime: Regime) -> bytes:
    rungs = len(regime.ladder)
    grid, columns = _panel_for_each(fits)
    for axes, fit in zip(grid, _by_feature_set(fits), strict=True):
        cells = rungs * (regime.stage(actual) - 1) + regime.stage(fit.predicted) - 1
        counts = np.bincount(cells, minlength=rungs**2).reshape(rungs, rungs)
        axes.imshow(np.log1p(counts), cmap="Blues", aspect="auto", extent=(0.5, rungs + 0.5, rungs + 0.5, 0.5))
        for row, column in np.argwhere(counts):
            colour = "white" if counts[row, column] > counts.max() ** 0.6 else "black"
            axes.text(column + 1, row + 1, counts[row, column], ha="center", va="center", color=colour)
        axes.set(title=_title(fit), xlabel="Predicted stage", xticks=range(1, rungs + 1), yticks=range(1, rungs + 1))
    for axes in grid[::columns]:
        axes.set_ylabel("Actual stage")
    return png(grid[0])
