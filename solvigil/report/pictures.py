"""Still pictures, drawn once and shown in Dagster, MLflow and the report on the published methods."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from solvigil.config.quarters import label

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#999999"]
MAX_NAMED = 45

_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # a fixed title saves measuring every tick to place it
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "legend.frameon": False,
    "text.parse_math": False,  # a name may have dollar signs in it
}


@contextmanager
def picture(
    path: Path,
    size: tuple[float, float],
    rows: int = 1,
    columns: int = 1,
    left: float = 0.75,
    bottom: float = 0.55,
    **grid: Any,
) -> Iterator[Any]:
    """Yield the axes. Margins are given in inches, since working them out would double the drawing time."""
    with matplotlib.rc_context(_STYLE):
        figure = Figure(size, dpi=110)
        margins = {
            "left": left / size[0],
            "bottom": bottom / size[1],
            "right": 1 - 0.25 / size[0],
            "top": 1 - 0.35 / size[1],
        }
        yield figure.subplots(
            rows, columns, squeeze=False, gridspec_kw=margins | {"wspace": 0.28, "hspace": 0.5} | grid
        ).ravel()
        figure.savefig(path, pil_kwargs={"compress_level": 1})


def short(names: Sequence[str]) -> list[str]:
    return [name if len(name) <= 24 else f"{name[:23]}…" for name in names]


def period_axis(axes: Any, quarters: Sequence[int], ticks: int = 4) -> None:
    positions = np.unique(np.linspace(0, len(quarters) - 1, ticks).round().astype(int))
    axes.set_xticks(positions, [label(quarters[position]) for position in positions])
