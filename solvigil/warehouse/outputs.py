"""The models that leave the warehouse, each with the query that puts it in order."""

from typing import Any

import pandas as pd

from solvigil.returns.figures import PERIOD

# What assessing a quarter needs. A run rebuilds these for the quarter before its own, too.
ASSESSED = {
    "panel": "from panel order by insurer, quarter",
    "standing": "from standing order by quarter, insurer",
    "triangles": "select * exclude (paid_source, incurred_source, premium_source) from triangles order by all",
    "reserve_development": "select * exclude (sources) from reserve_development order by insurer, quarter",
    "int_lineage": "select filer, insurer from int_lineage order by filer",
}
# What describing the run's own quarter needs besides.
DESCRIBED = {
    "filing_status": "from filing_status order by insurer",
    "int_findings": "select insurer, quarter, line, rule, severity, is_quarantined, is_impossible, decision, "
    "concat_ws('; ', source, activity_source) as source from int_findings join int_lineage using (filer) order by all",
    "latest_ratios": "from latest_ratios order by insurer, ratio",
}
PUBLISHED = {
    "ratios": "select * exclude (quarter, is_annualised) from ratios order by insurer, quarter, line, ratio",
    "queries": "from queries order by insurer, period, line, item, rule, message, source",
    "flows": f"select insurer, {PERIOD} as period, * exclude (insurer, quarter) from flows order by all",
    "market": f"select {PERIOD} as period, * exclude (quarter) from market order by sector, quarter",
    "filings": "from filings order by insurer",
    "stress": "from stress order by insurer, scenario",
    "stress_summary": "from stress_summary order by all",
}
CITED = {
    "int_figures": """
        select insurer, filer as filed_as, quarter, line, item, value, filed_value, is_empty is true as is_empty, source
        from int_decided_figures join int_lineage using (filer)
        left join (select filer, quarter, line, item, is_empty from int_figures) using (filer, quarter, line, item)
    """,
}
QUERIES = ASSESSED | DESCRIBED | PUBLISHED | CITED


def frame(relation: Any) -> pd.DataFrame:
    """By way of Arrow, so that a table has the same types whether or not it was stored in between."""
    return relation.to_arrow_table().to_pandas()
