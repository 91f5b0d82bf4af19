"""The clustering paper's figures."""

import textwrap
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ml.peers.window import Window
from solvigil.config import definitions
from solvigil.report.pictures import COLOURS, MAX_NAMED, period_axis, picture, short

MAX_LINES, MAX_CELLS = 60, 400


def _name_rows(axes: Any, names: list[str]) -> None:
    if len(names) <= MAX_NAMED:
        axes.set_yticks(range(len(names)), short(names), fontsize=7)
    else:
        axes.set(yticks=[], ylabel="Insurers")


def ratio_series(path: Path, window: Window) -> None:
    with picture(path, (10, 7), 3, 3) as grid:
        for axes, ratio, values in zip(grid, window.ratios, window.values.transpose(2, 1, 0), strict=False):
            usual = definitions.RATIOS[ratio]
            axes.axhspan(
                float(usual["usual_low"]), float(usual["usual_high"]), color=COLOURS[1], alpha=0.35, linewidth=0
            )
            axes.plot(values[:, :MAX_LINES], color=COLOURS[0], alpha=0.3, linewidth=0.7)
            axes.plot(np.median(values, axis=1), color="black", linewidth=1.5)
            low, high = np.percentile(values, [1, 99])
            axes.set(
                title=usual["label"], ylabel="%", ylim=(low - 0.05 * (high - low) - 1, high + 0.05 * (high - low) + 1)
            )
            period_axis(axes, window.quarters, 3)
        for axes in grid[len(window.ratios) :]:
            axes.remove()


def fused(path: Path, window: Window, channels: np.ndarray, losses: list[float]) -> None:
    with picture(path, (10, 5.4), 1, 2, left=1.5, width_ratios=[3, 1], wspace=0.5) as (heat, curve):
        image = heat.imshow(channels[:, :, 0], aspect="auto", cmap="cividis_r", interpolation="nearest")
        heat.figure.colorbar(image, ax=heat, label="First fused channel (no unit)", fraction=0.04, pad=0.02)
        heat.set(title="Fused ratios", xlabel="Period")
        _name_rows(heat, window.insurers)
        period_axis(heat, window.quarters, 6)
        curve.plot(range(1, len(losses) + 1), losses)
        curve.set(title="LSTM training", xlabel="Epoch", ylabel="Mean squared error of scaled ratios")


def distances(path: Path, names: list[str], matrix: np.ndarray, order: np.ndarray) -> None:
    orders = {"DTW distance, by name": np.arange(len(names)), "In complete-linkage order": order}
    with picture(path, (10, 4.6), 1, 2, left=1.5, bottom=0.4, wspace=0.5) as grid:
        for axes, (title, rows) in zip(grid, orders.items(), strict=True):
            rows = rows[:: -(-len(rows) // MAX_CELLS)]
            image = axes.imshow(matrix[np.ix_(rows, rows)], cmap="cividis", aspect="auto", interpolation="nearest")
            axes.set(title=title, xticks=[], xlabel="The same insurers, in the same order")
            _name_rows(axes, [names[row] for row in rows])
        axes.figure.colorbar(image, ax=list(grid), fraction=0.03, pad=0.02).ax.set_title("DTW", fontsize=8)


def sweep(path: Path, table: pd.DataFrame) -> None:
    curves = {
        "silhouette": ("Silhouette", "Mean silhouette (-1 to 1)"),
        "inertia": ("Elbow", "Mean squared DTW distance"),
    }
    with picture(path, (10, 3), 1, 2) as grid:
        for axes, (column, (title, unit)) in zip(grid, curves.items(), strict=True):
            axes.plot(table["k"], table[column], marker="o")
            axes.axvline(table.loc[table["chosen"], "k"].iloc[0], color=COLOURS[3], linestyle="--")
            axes.set(title=title, xlabel="Number of groups (dashed: the one taken)", ylabel=unit, xticks=table["k"])


def clusters(
    path: Path, window: Window, channels: np.ndarray, labels: np.ndarray, centres: np.ndarray, names: dict[int, str]
) -> None:
    rows = -(-len(names) // 2)
    with picture(path, (10, 3.1 * rows), rows, 2, hspace=0.35) as grid:
        for number, (axes, (group, name)) in enumerate(zip(grid, names.items(), strict=False), 1):
            members = channels[labels == group, :, 0]
            axes.plot(members[:MAX_LINES].T, color=COLOURS[(number - 1) % 6], alpha=0.55, linewidth=0.8)
            axes.plot(centres[group, :, 0], color="black", linewidth=2)
            title = textwrap.shorten(f"{number} ({len(members)} insurers): {name}", 62, placeholder="…")
            axes.set(
                title=title,
                ylabel="First fused channel (no unit)",
                ylim=(np.nanmin(channels[:, :, 0]), np.nanmax(channels[:, :, 0])),
            )
            period_axis(axes, window.quarters)
        for axes in grid[len(names) :]:
            axes.remove()
