"""The definitions of ratios and items, from the seeds that dbt reads too."""

import csv

from solvigil import shipped

with (shipped("dbt_models") / "seeds" / "ratio_definitions.csv").open(encoding="utf-8") as _file:
    RATIOS = {row["ratio"]: row for row in csv.DictReader(_file)}
with (shipped("dbt_models") / "seeds" / "items.csv").open(encoding="utf-8") as _file:
    ITEMS = {row["item"]: row for row in csv.DictReader(_file)}

CLUSTERING_RATIOS = [name for name, row in RATIOS.items() if row["paper_role"] == "clustering"]
SOLVENCY_INPUTS = [name for name, row in RATIOS.items() if row["paper_role"] == "solvency_input"]
_PEER_ORDER = {int(row["peer_order"]): name for name, row in RATIOS.items() if row["peer_order"]}
PEER_RATIOS = [_PEER_ORDER[place] for place in sorted(_PEER_ORDER)]


def label(ratio: str) -> str:
    """A user's own ratio goes by its name."""
    return RATIOS[ratio]["label"] if ratio in RATIOS else ratio.replace("_", " ").capitalize()


def better(ratio: str) -> int:
    """1 where higher is healthier, -1 where lower is, and 0 where neither."""
    return int(RATIOS[ratio]["better"])
