"""One self-contained HTML page from a template, in which all text is escaped."""

from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from solvigil import __version__
from solvigil.plan import Plan

TEMPLATES = Path(__file__).parent / "templates"


def number(value: Any, digits: int = 0, unit: str = "") -> str:
    return "–" if pd.isna(value) else f"{round(value, digits) + 0:,.{digits}f}{unit}".replace("-", "−")


def amount(value: float) -> str:
    """To three figures or so, as a committee would say it."""
    for size, unit in ((1e9, "bn"), (1e6, "m")):
        if abs(value) >= size:
            return number(value / size, 1, unit)
    return number(value)


def chance(probability: float | None) -> str:
    """Never 0% or 100%: no forecast is that sure."""
    if probability is None:
        return "–"
    return "under 1%" if probability < 0.01 else "over 99%" if probability > 0.99 else f"{probability:.0%}"


def words(name: Any) -> str:
    return "" if pd.isna(name) else str(name).replace("_", " ")


def records(table: pd.DataFrame | None) -> list[dict[str, Any]]:
    """Rows with None for whatever is undefined."""
    return [] if table is None else table.astype(object).where(table.notna(), None).to_dict("records")


def market_name(plan: Plan) -> str:
    name = plan.settings.market
    return (f"{name} (simulated)" if name else "Simulated market") if plan.simulated else name


def render(template: str, plan: Plan, **context: Any) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": number,
        "amount": amount,
        "chance": chance,
        "words": words,
        "short": "{:g}".format,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    page = environment.get_template(template).render(
        plan=plan, market=market_name(plan), version=__version__, **context
    )
    return page.encode()
