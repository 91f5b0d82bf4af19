"""The clustering paper's figures."""

import math
import textwrap
from typing import Any

import numpy as np
import pandas as pd

from ml import peers
from ml.peers.window import Window
from solvigil.config import definitions
from solvigil.report.pictures import COLOURS, MAX_NAMED, panels, period_axis, png, short, styled
from solvigil.stages.peers import Fused, Grouped

MAX_LINES, MAX_CELLS = 60, 400


def _name_rows(axes: Any, names: list[str]) -> None:
    if len(names) <= MAX_NAMED:
        axes.set_yticks(range(len(names)), short(names), fontsize=7)
    else:
        axes.set(yticks=[], ylabel="Insurers")


@styled
def ratio_series(window: Window) -> bytes:
    grid = panels((10, 7), 3, 3)
    for axes, ratio, values in zip(grid, window.ratios, window.values.transpose(2, 1, 0), strict=False):
        usual = definitions.RATIOS[ratio]
        axes.axhspan(float(usual["usual_low"]), float(usual["usual_high"]), color=COLOURS[1], alpha=0.35, linewidth=0)
        axes.plot(values[:, :MAX_LINES], color=COLOURS[0], alpha=0.3, linewidth=0.7)
        axes.plot(np.median(values, axis=1), color="black", linewidth=1.5)
        low, high = np.percentile(values, [1, 99])
        axes.set(title=usual["label"], ylabel="%", ylim=(low - 0.05 * (high - low) - 1, high + 0.05 * (high - low) + 1))
        period_axis(axes, window.quarters, 3)
    for axes in grid[len(window.ratios) :]:
        axes.remove()
    return png(grid[0])


@styled
def fusion(fused: Fused) -> bytes:
    window, channels, losses = fused.window, fused.channels, fused.model.losses
    (heat, curve) = panels((10, 5.4), 1, 2, left=1.5, width_ratios=[3, 1], wspace=0.5)
    image = heat.imshow(channels[:, :, 0], aspect="auto", cmap="cividis_r", interpolation="nearest")
    heat.figure.colorbar(image, ax=heat, label="First fused channel (no unit)", fraction=0.04, pad=0.02)
    heat.set(title="Fused ratios", xlabel="Period")
    _name_rows(heat, window.insurers)
    period_axis(heat, window.quarters, 6)
    curve.plot(range(1, len(losses) + 1), losses)
    curve.set(title="LSTM training", xlabel="Epoch", ylabel="Mean squared error of scaled ratios")
    return png(heat)


@styled
def distances(names: list[str], matrix: np.ndarray) -> bytes:
    order = peers.clustering.linkage_order(matrix)
    orders = {"DTW distance, by name": np.arange(len(names)), "In complete-linkage order": order}
    grid = panels((10, 4.6), 1, 2, left=1.5, bottom=0.4, wspace=0.5)
    for axes, (title, rows) in zip(grid, orders.items(), strict=True):
        rows = rows[:: math.ceil(len(rows) / MAX_CELLS)]
        image = axes.imshow(matrix[np.ix_(rows, rows)], cmap="cividis", aspect="auto", interpolation="nearest")
        axes.set(title=title, xticks=[], xlabel="The same insurers, in the same order")
        _name_rows(axes, [names[row] for row in rows])
    axes.figure.colorbar(image, ax=list(grid), fraction=0.03, pad=0.02).ax.set_title("DTW", fontsize=8)
    return png(grid[0])


@styled
def sweep(table: pd.DataFrame) -> bytes:
    curves = {
        "silhouette": ("Silhouette", "Mean silhouette (-1 to 1)"),
        "inertia": ("Elbow", "Mean squared DTW distance"),
    }
    grid = panels((10, 3), 1, 2)
    for axes, (column, (title, unit)) in zip(grid, curves.items(), strict=True):
        axes.plot(table["k"], table[column], marker="o")
        axes.axvline(table.loc[table["chosen"], "k"].iloc[0], color=COLOURS[3], linestyle="--")
        axes.set(title=title, xlabel="Number of groups (dashed: the one taken)", ylabel=unit, xticks=table["k"])
    return png(grid[0])


@styled
def clusters(fused: Fused, grouped: Grouped) -> bytes:
    window, channels, names = fused.window, fused.channels, grouped.names
    labels, centres = grouped.clustering.labels, grouped.clustering.centres
    rows = math.ceil(len(names) / 2)
    grid = panels((10, 3.1 * rows), rows, 2, hspace=0.35)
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
    return png(grid[0])


def of_groups(fused: Fused, grouped: Grouped) -> dict[str, bytes]:
    return {"4-sweep": sweep(grouped.clustering.sweep), "5-clusters": clusters(fused, grouped)}
