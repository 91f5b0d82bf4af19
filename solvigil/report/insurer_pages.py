"""A page for each insurer, made of blocks. Each block is a template that is given the insurer's `row`."""

import base64
import gzip
import io
import json

from jinja2 import Environment
from markupsafe import Markup

from solvigil.report.contents import PackContents
from solvigil.report.names import anchor
from solvigil.watchlist.ranking import LISTED

BLOCKS = ["standing", "reasons", "outlook", "charts", "figures", "stress", "reserves", "queries"]
MOST_SHOWN = 60

# On every page that has them, beside any ratio that the regime tests.
TABLED = ["solvency_ratio", "combined_ratio", "loss_ratio", "expense_ratio", "market_share", "premium_growth"]
TABLED += ["return_on_equity", "change_in_equity", "capital_to_liabilities"]


def render(contents: PackContents, templates: Environment) -> tuple[list[Markup], str]:
    """The pages that the pack opens with, and the rest compressed, for its script to unfold on demand."""
    trading = [row for row in contents.insurers if row["decided_status"] != "exited"]
    if len(trading) > MOST_SHOWN:
        trading = [row for row in trading if row["decided_status"] in LISTED][:MOST_SHOWN]
    template, tabled = (
        templates.get_template("insurer.html"),
        [*TABLED, *contents.plan.regime.tests, *contents.plan.settings.ratios],
    )
    pages = {
        anchor(row): template.render(row=row, place=place, blocks=BLOCKS, tabled=list(dict.fromkeys(tabled)))
        for place, row in enumerate(contents.insurers)
    }
    shown = [Markup(pages.pop(anchor(row))) for row in trading]
    folded = io.BytesIO()
    with io.TextIOWrapper(gzip.GzipFile(fileobj=folded, mode="wb", compresslevel=6, mtime=0), "ascii") as text:
        json.dump(pages, text)
    return shown, base64.b64encode(folded.getvalue()).decode()
