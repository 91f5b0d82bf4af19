"""The ratios' definitions, from the seed that dbt reads too."""

import csv

from solvigil import shipped

with (shipped("dbt_models") / "seeds" / "ratio_definitions.csv").open(encoding="utf-8") as _file:
    RATIOS = {row["ratio"]: row for row in csv.DictReader(_file)}

CLUSTERING_RATIOS = [name for name, row in RATIOS.items() if row["paper_name"].startswith("R")]
SOLVENCY_INPUTS = [name for name, row in RATIOS.items() if row["paper_name"].startswith("X")]
# Size is not health, so market share is not among them.
HEALTH_RATIOS = [
    "loss_ratio",
    "expense_ratio",
    "combined_ratio",
    "claims_paid_ratio",
    "underwriting_profit_ratio",
    "solvency_ratio",
    "return_on_equity",
    "net_premium_to_equity",
    "liabilities_to_liquid_assets",
]


def label(ratio: str) -> str:
    return RATIOS[ratio]["label"]


def better(ratio: str) -> int:
    """1 where higher is healthier, -1 where lower is, and 0 where neither."""
    return int(RATIOS[ratio]["better"])
