"""Sectors, and the label under which one business of an insurer goes through the models.

What the models call an insurer is a business: a name in one sector. General business goes under the bare name, and any
other as "NAME (life)" with a no-break space, which `tidy` leaves in no name. Readers get the two parts as two columns.
"""

from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyRelation

from solvigil.config.words import WORDS

if TYPE_CHECKING:  # `export` starts without it
    import pandas as pd
from solvigil.returns.items import label_key

GENERAL, LIFE = "general", "life"
_SPACE = "\u00a0"
_SECTOR = _SPACE + r"\(([^)]*)\)"
_SYNONYMS = {label_key(label): sector for sector, labels in WORDS["sectors"].items() for label in labels}
_LABEL_COLUMNS = ["insurer", "filed_as", "current_name", "suggested_insurer", "nearest_peers"]

# Of the column `insurer`, in SQL.
NAME, IS_GENERAL = f"split_part(insurer, '{_SPACE}', 1)", f"not contains(insurer, '{_SPACE}')"


def sector_key(written: Any) -> str:
    """Empty where nothing is written."""
    key = label_key(written)
    return _SYNONYMS.get(key, key)


def as_filed(name: str, sector: str) -> str:
    """A name with the sector that its file states, if any. The register decides for a bare name."""
    return f"{name}{_SPACE}({sector})" if name and sector else name


def label(name: str, sector: str) -> str:
    return name if sector == GENERAL else as_filed(name, sector)


def split(business: str, default: str = GENERAL) -> tuple[str, str]:
    """The name and the sector."""
    name, _, sector = business.partition(_SPACE)
    return name, sector[1:-1] or default


def split_frame(table: "pd.DataFrame") -> "pd.DataFrame":
    """With plain names, and `sector` beside `insurer`."""
    if "insurer" not in table:
        return table
    labels = {column: table[column].astype("str") for column in _LABEL_COLUMNS if column in table}
    shown = table.assign(**{column: each.str.replace(_SECTOR, "", regex=True) for column, each in labels.items()})
    if "sector" not in table:
        sectors = labels["insurer"].map(lambda business: split(business)[1], na_action="ignore")
        shown.insert(table.columns.get_loc("insurer") + 1, "sector", sectors.astype("str"))
    return shown


def split_relation(table: DuckDBPyRelation) -> DuckDBPyRelation:
    """As `split_frame`, for a table too large to read into memory."""
    columns = []
    for column in table.columns:
        plain = f"regexp_replace({column}::text, '{_SECTOR}', '', 'g') as {column}"
        columns.append(plain if column in _LABEL_COLUMNS else f'"{column}"')
        if column == "insurer" and "sector" not in table.columns:
            sector = f"regexp_extract(insurer::text, '{_SECTOR}', 1)"
            columns.append(f"if({sector} = '', '{GENERAL}', {sector}) as sector")
    return table.select(", ".join(columns))
