"""What is known of a market as of one quarter."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from solvigil.watchlist import reserves

OUTLOOK = ["target", "low", "high", "breach_probability"]


def probabilities_count(forecasts: pd.DataFrame | None) -> bool:
    """Whether the breach probabilities have beaten the base rate, and so may move a score or a status."""
    if forecasts is None or "breach_probability_counts" not in forecasts:
        return False
    return bool(forecasts["breach_probability_counts"].any())


@dataclass(frozen=True)
class Particulars:
    """What reasons quote. No score or status rests on them."""

    latest: pd.DataFrame  # the latest usable value of each ratio, with its test and its cells
    findings: pd.DataFrame


@dataclass(frozen=True)
class Evidence:
    standing: pd.DataFrame  # each insurer's filing record and capital, in each quarter up to this one
    panel: pd.DataFrame  # every return's ratios
    lineage: pd.DataFrame
    forecasts: pd.DataFrame | None = None
    reserves: pd.DataFrame | None = None

    @classmethod
    def of(
        cls,
        tables: Mapping[str, pd.DataFrame],
        forecasts: pd.DataFrame | None = None,
        reserves: pd.DataFrame | None = None,
    ) -> "Evidence":
        """From the warehouse's tables, by the names of their models."""
        return cls(tables["standing"], tables["panel"], tables["int_lineage"], forecasts, reserves)

    @property
    def as_of(self) -> int:
        return int(self.standing["quarter"].max())

    def with_outlook(self) -> pd.DataFrame:
        """The standing, with each insurer's forecast and reserves beside it in this quarter."""
        columns = ["insurer", "origin", *OUTLOOK, "breach_probability_counts"]
        forecasts = (pd.DataFrame() if self.forecasts is None else self.forecasts).reindex(columns=columns)
        # A forecast from an older ratio must not stand in for one that a later return has overtaken.
        outlook = forecasts.rename(columns={"origin": "capital_quarter"}).assign(quarter=self.as_of)
        outlook = outlook.astype({"insurer": "str", "capital_quarter": float} | dict.fromkeys(OUTLOOK, float))
        rows = self.standing.astype({"capital_quarter": float}).merge(outlook, how="left")
        rows = rows.merge(reserves.beside_standing(self.reserves, self.as_of), how="left", on=["insurer", "quarter"])
        return rows.assign(breach_probability_counts=rows["breach_probability_counts"].eq(True))

    def under_current_names(self, table: pd.DataFrame) -> pd.DataFrame:
        """An earlier quarter's table, for insurers since renamed or merged. `name_then` keeps the name it had."""
        names = table["insurer"].map(self.lineage.set_index("filer")["insurer"])
        return table.assign(insurer=names.fillna(table["insurer"]), name_then=table["insurer"])
