"""Self-contained HTML pages from templates, in which all text is escaped."""

from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from solvigil import __version__
from solvigil.config import definitions
from solvigil.plan import Plan
from solvigil.report.names import anchor, ordinary_case, title
from solvigil.watchlist import wording

TEMPLATES = Path(__file__).parent / "templates"


def number(value: Any, digits: int = 0, unit: str = "") -> str:
    return "–" if pd.isna(value) else f"{round(value, digits) + 0:,.{digits}f}{unit}".replace("-", "−")


def money(value: Any, currency: str) -> str:
    return "–" if pd.isna(value) else wording.money(value, currency).replace("-", "−").replace(" ", "\xa0")


def chance(probability: float | None) -> str:
    """Never 0% or 100%: no forecast is that sure."""
    if probability is None:
        return "–"
    return "under 1%" if probability < 0.01 else "over 99%" if probability > 0.99 else f"{probability:.0%}"


def passing_range(bounds: Any) -> str:
    if bounds is None or bounds[0] is None:
        return "–"
    low, high = sorted(bounds)
    if low == -float("inf"):
        return f"≤ {high:g}".replace("-", "−")
    return (f"≥ {low:g}" if high == float("inf") else f"{low:g} to {high:g}").replace("-", "−")


def records(table: pd.DataFrame | None) -> list[dict[str, Any]]:
    """Rows with None for whatever is undefined."""
    if table is None:
        return []
    columns = list(table.columns)
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return [dict(zip(columns, row, strict=True)) for row in rows]


def market_name(plan: Plan) -> str:
    name = plan.settings.market
    return (f"{name} (simulated)" if name else "Simulated market") if plan.simulated else name


class _Templates(Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Jinja would try each row's attributes before its keys, which takes much of a large pack's time."""
        return obj[attribute] if type(obj) is dict and attribute in obj else super().getattr(obj, attribute)


def environment(plan: Plan) -> Environment:
    templates = _Templates(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    currency = plan.currency
    templates.filters |= {
        "number": number,
        "money": lambda value: money(value, currency),
        "chance": chance,
        "passing_range": passing_range,
        "short": "{:g}".format,
        "words": wording.words,
        "heading": lambda name: wording.words(name[:1].upper() + name[1:]),
        "counted": lambda figure, noun: f"{figure:,} {noun}{'' if figure == 1 else 's'}",
        "period": wording.period,
        "percent": wording.percent,
        "label": definitions.label,
        "anchor": anchor,
        "name": title,
        "ordinary_case": ordinary_case,
    }
    templates.globals |= {"plan": plan, "market": market_name(plan), "version": __version__}
    return templates


def render(template: str, plan: Plan, **context: Any) -> bytes:
    return environment(plan).get_template(template).render(context).encode()
