"""A Word letter to each insurer that has something to answer. The watchlist is no input, so none can give it away."""

import re
from datetime import timedelta

import pandas as pd

from solvigil.home import files
from solvigil.letters.requests import requests
from solvigil.letters.template import Template
from solvigil.plan import LETTER, Plan
from solvigil.report.names import ordinary_case
from solvigil.returns.register import STATUTORY_MANAGEMENT
from solvigil.returns.sectors import split, split_frame
from solvigil.watchlist.wording import long_date

_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # names that Windows keeps for itself


def file_name(insurer: str) -> str:
    """The insurer's name, with a digest where any of it had to be left out, so that no two share a file."""
    name = ordinary_case(insurer)
    plain = " ".join(re.sub(r"[^\w&'(),.-]", " ", name).split()).lstrip(". ")[:60]
    if plain != name or _DEVICES.fullmatch(plain.partition(".")[0]):
        plain = f"{plain.replace('.', '')} {files.digest(insurer)[:6]}".strip()
    return f"letters/{plain}.docx"


def write_letters(standing: pd.DataFrame, panel: pd.DataFrame, queries: pd.DataFrame, plan: Plan) -> dict[str, bytes]:
    template, today = Template(plan.market.letter, plan.home / LETTER), plan.market.today
    managed = {
        split(business)[0]
        for business in standing["insurer"].unique()
        if plan.register.condition(business, plan.as_of) == STATUTORY_MANAGEMENT
    }
    common = {
        "period": plan.period,
        "date": long_date(today),
        "reply_by": long_date(today + timedelta(plan.settings.letters.reply_days)),
        "market": plan.settings.market,
        "currency": plan.currency or "currency units",
        "marking": "Simulated data: this insurer is not real" if plan.simulated else "Confidential",
    }
    written = {}
    for insurer, asked in requests(split_frame(standing), split_frame(panel), split_frame(queries), plan).items():
        addressee = "The Statutory Manager" if insurer in managed else "The Chief Executive"
        numbered = [{"number": str(number), **request._asdict()} for number, request in enumerate(asked, 1)]
        own = {"insurer": ordinary_case(insurer), "addressee": addressee}
        written[file_name(insurer)] = template.fill(common | own, numbered)
    return written
