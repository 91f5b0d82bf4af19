"""The pack's sections. Each has a `TITLE`, a template of its own name, and a `context` that is None to leave it out."""

from solvigil.report.sections import (
    asset_quality,
    decisions,
    exposures,
    filing,
    forecasts,
    heatmap,
    ladder,
    market,
    peers,
    ranking,
    record,
    reserves,
    stress,
)

SECTIONS = [
    decisions,
    record,
    exposures,
    filing,
    market,
    ladder,
    ranking,
    heatmap,
    stress,
    asset_quality,
    forecasts,
    reserves,
    peers,
]
