"""What each insurer is asked: about capital, then missing returns, then its figures, the most material first."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from solvigil.plan import Plan
from solvigil.report.names import Row, key_columns
from solvigil.report.queries import open_queries
from solvigil.watchlist.wording import exact_money, percent, period, words

PLAN = "your board's plan to restore capital, with its amounts, sources and dates"


class Request(NamedTuple):
    subject: str
    request: str


def _cover(row: Row, plan: Plan) -> str:
    """Where the insurer stands against the minimum, and on whose figures."""
    regime, when = plan.regime, period(row["capital_quarter"])
    if row["has_wrong_unit"]:
        return f"In whichever unit it was filed, your return for {when} shows capital under the minimum."
    available = exact_money(row["available_capital"], plan.currency)
    if pd.isna(row["solvency_ratio"]):
        return f"Your return for {when} shows available capital of {available}."
    required = exact_money(row["required_capital"], plan.currency)
    if row["is_proxy"] is True:
        facts = f"equity of {available}. We estimate your required capital at {required}, which gives"
    else:
        facts = f"available capital of {available} and required capital of {required}. That is"
    ratio = percent(row["solvency_ratio"], regime.minimum)
    return (
        f"Your return for {when} shows {facts} a solvency ratio of {ratio}, against a minimum of {regime.minimum:g}%."
    )


def _breach(row: Row, plan: Plan) -> Request:
    said = [_cover(row, plan)] if row["under_minimum"] else []
    is_equity_told = (
        row["under_minimum"] and row["is_proxy"] is True and row["equity_quarter"] == row["capital_quarter"]
    )
    if row["no_equity"] and not is_equity_told:
        equity = "under zero" if row["has_wrong_unit"] else f"of {exact_money(row['equity'], plan.currency)}"
        said.append(f"Your return for {period(row['equity_quarter'])} shows equity {equity}.")
    if row["shortfall"] > 0:
        said.append(f"The shortfall is {exact_money(row['shortfall'], plan.currency)}.")
    if row["is_proxy"] is True and not row["no_equity"]:
        said.append(f"Please send your own calculation of capital and, if it confirms a shortfall, {PLAN}.")
    else:
        said.append(f"Please confirm these figures, and send {PLAN}.")
    return Request(f"Capital, {period(row['breach_quarter'])}", " ".join(said))


def _capital(row: Row, plan: Plan) -> Iterator[Request]:
    regime = plan.regime
    is_thin = regime.watch_is_binding and round(row["solvency_ratio"], 9) < regime.watch
    if row["under_minimum"] or row["no_equity"]:
        yield _breach(row, plan)
    elif is_thin or row["loss_exceeds_surplus"]:
        said = [_cover(row, plan)]
        if row["loss_exceeds_surplus"]:
            loss = exact_money(-row["twelve_month_profit"], plan.currency)
            said.append(f"Another year's loss like the last, of {loss}, would take you under that minimum.")
        said.append("Please tell us how you will keep your margin over the next twelve months.")
        yield Request(f"Capital, {period(row['capital_quarter'])}", " ".join(said))


def _query(query: Row) -> Request:
    """It names no cell: that is in the supervisor's file, whose name or sheets may tell of other insurers."""
    topic = "missing return" if query["is_missing_return"] else words(query["item"]) or "the whole return"
    details = [topic.capitalize(), query["period"]]
    if words(query["line"]) not in ("", "total"):
        details.insert(1, f"{words(query['line'])} class")
    if query["filer"] != query["insurer"]:
        details.append("filed by your predecessor")
    return Request(", ".join(details), query["message"])


def _of_business(request: Request, row: Row, composites: set[str]) -> Request:
    if row.get("sector", "general") == "general" and row["insurer"] not in composites:
        return request
    return request._replace(subject=f"{request.subject} ({words(row['sector'])} business)")


def requests(
    standing: pd.DataFrame, panel: pd.DataFrame, queries: pd.DataFrame, plan: Plan
) -> dict[str, list[Request]]:
    """By the insurer's name, so that a composite gets one letter."""
    trading = standing[(standing["quarter"] == plan.as_of) & standing["is_active"]]
    required = panel[[*key_columns(panel), "quarter", "required_capital"]].rename(
        columns={"quarter": "capital_quarter"}
    )
    composites = set(trading.loc[trading["insurer"].duplicated(), "insurer"])
    asked: dict[str, list[Request]] = defaultdict(list)
    for row in trading.merge(required, how="left").to_dict("records"):
        asked[row["insurer"]] += [_of_business(request, row, composites) for request in _capital(row, plan)]

    rows = open_queries(queries, plan).merge(trading[key_columns(queries)].drop_duplicates())
    rows = rows[rows["is_for_insurer"] & ~(rows["materiality"] < plan.settings.letters.materiality)]
    for query in rows.sort_values("is_missing_return", ascending=False, kind="stable").to_dict("records"):
        asked[query["insurer"]].append(_of_business(_query(query), query, composites))
    return {insurer: own for insurer, own in asked.items() if own}
