"""The pack's sections. Each has a `TITLE`, a template of its own name, and a `context` that is None to leave it out."""

from solvigil.report.sections import (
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
)

SECTIONS = [decisions, record, exposures, filing, market, ladder, ranking, heatmap, forecasts, reserves, peers]
