"""The marts as they leave the warehouse."""

from solvigil.returns.figures import PERIOD

# What scoring a quarter needs. A run takes these for the quarters before its own, too.
EVIDENCE_MODELS = ["ratios", "capital", "flows", "filing_status", "latest_ratios"]
EVIDENCE = {
    "panel": """
        with wide as (
            pivot (select insurer, quarter, ratio, value from ratios where ratio != 'solvency_ratio')
            on ratio using first(value) group by insurer, quarter
        ),
        premiums as (
            select insurer, quarter, arg_min(coalesce(year_to_date, twelve_months, single_quarter), item) as premium
            from flows semi join inputs.run using (line)
            where item in ('gross_written_premium', 'net_earned_premium')
            group by all
        )
        select * from wide full join capital using (insurer, quarter) full join premiums using (insurer, quarter)
        order by insurer, quarter
    """,
    "status": "from filing_status order by insurer",
    "latest": "from latest_ratios order by insurer, ratio",
    "lineage": "select filer, insurer from int_lineage order by filer",
}

PUBLISHED = {
    "ratios": "select * exclude (quarter) from ratios order by insurer, quarter, line, ratio",
    "queries": "from queries order by insurer, period, line, item, rule, message, source",
    "flows": f"select insurer, {PERIOD} as period, * exclude (insurer, quarter) from flows order by all",
    "market": f"select {PERIOD} as period, * exclude (quarter) from market order by quarter",
    "filings": "select * replace ((last_return // 4) || 'Q' || (last_return % 4 + 1) as last_return) "
    "from filing_status order by insurer",
}
