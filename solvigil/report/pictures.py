"""Still pictures, drawn once and shown in Dagster, MLflow and the report on the published methods."""

import io
from collections.abc import Sequence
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


styled = matplotlib.rc_context(_STYLE)  # a decorator for each function that draws


def panels(
    size: tuple[float, float], rows: int = 1, columns: int = 1, left: float = 0.75, bottom: float = 0.55, **grid: Any
) -> Any:
    """A new figure's axes. Margins are given in inches, since working them out would double the drawing time."""
    width, height = size
    margins = {"left": left / width, "bottom": bottom / height, "right": 1 - 0.25 / width, "top": 1 - 0.35 / height}
    spacing = margins | {"wspace": 0.28, "hspace": 0.5} | grid
    return Figure(size, dpi=110).subplots(rows, columns, squeeze=False, gridspec_kw=spacing).ravel()


def png(axes: Any) -> bytes:
    content = io.BytesIO()
    axes.figure.savefig(content, format="png", pil_kwargs={"compress_level": 1})
    return content.getvalue()


def short(names: Sequence[str]) -> list[str]:
    return [name if len(name) <= 24 else f"{name[:23]}…" for name in names]


def period_axis(axes: Any, quarters: Sequence[int], ticks: int = 4) -> None:
    positions = np.unique(np.linspace(0, len(quarters) - 1, ticks).round().astype(int))
    axes.set_xticks(positions, [label(quarters[position]) for position in positions])
