"""The insurers whose equity rests most on assets that are hard to sell."""

from typing import Any

from solvigil.report.contents import PackContents, by_sector
from solvigil.report.names import key_columns
from solvigil.report.page import records

TITLE = "Assets"
MOST_ROWS = 12

# The first that a market reports puts its insurers in order.
TO_EQUITY = {
    "illiquid_assets_to_equity": "All illiquid assets",
    "property_to_equity": "Property",
    "related_parties_to_equity": "Related parties",
    "intangibles_to_equity": "Intangibles",
    "unquoted_shares_to_equity": "Unquoted shares",
    "receivables_to_equity": "Premium receivables",
    "other_receivables_to_equity": "Other receivables",
    "reinsurers_share_to_equity": "Reinsurance assets",
    "other_assets_to_equity": "Other assets",
}
BESIDE = {
    "liabilities_to_liquid_assets": "Liabilities to liquid assets",
    "claims_payout_ratio": "Paid to incurred claims",
}


def context(contents: PackContents) -> dict[str, Any] | None:
    latest = contents.tables["latest_ratios"]
    markets = []
    for sector, rows in by_sector(latest[latest["ratio"].isin([*TO_EQUITY, *BESIDE])]):
        wide = rows.pivot(index=key_columns(rows), columns="ratio", values="raw_value").dropna(axis=1, how="all")
        if to_equity := [ratio for ratio in TO_EQUITY if ratio in wide]:
            highest = wide.dropna(subset=to_equity[0]).nlargest(MOST_ROWS, to_equity[0])
            markets.append(
                {
                    "sector": sector,
                    "to_equity": to_equity,
                    "beside": [ratio for ratio in BESIDE if ratio in wide],
                    "rows": records(highest.reset_index()),
                }
            )
    return {"markets": markets, "headings": TO_EQUITY | BESIDE} if markets else None
