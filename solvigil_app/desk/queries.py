"""Working through a quarter's queries: deciding on figures, and confirming what the register should say."""

import math
from dataclasses import replace
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from solvigil import UserError
from solvigil.home.folder import Home
from solvigil.returns.items import IS_FLOW, name_key
from solvigil_app.desk import edits, pages
from solvigil_app.desk.edits import Edit, Row, Table
from solvigil_app.desk.pages import Form, desk_of, posted

PAGE = 25
FIGURE = ("insurer", "sector", "period", "line", "item")

Query = dict[str, Any]


def _most_material(query: Query) -> tuple[Any, ...]:
    """A query with no amount is about a whole return or a quarantined figure, and comes first.

    Results of release 0.1 have neither amounts nor suggestions.
    """
    amount = query.get("materiality")
    return not query["quarantined"], -(math.inf if amount is None else amount), query["severity"] != "error"


def _suggestion(query: Query) -> Edit | None:
    """What the register would say if the analyst agreed."""
    insurer, other, period = query["insurer"], query.get("suggested_insurer"), query["period"]
    if query["rule"] == "possible_successor" and other:
        return Edit("register.csv", {"insurer": insurer}, {"continues_as": other, "from": period})
    if query["rule"] == "similar_name" and other:
        return Edit("register.csv", {"insurer": other}, {"aliases": insurer})
    if query["rule"] == "stopped_filing":
        return Edit("register.csv", {"insurer": insurer}, {"exited": period})
    return None


def index(request: Request) -> Response:
    result, heading = pages.chosen(request)
    if not result:
        return pages.render(request, "queries.html")
    home, asked = desk_of(request).home, request.query_params
    words, show_decided = name_key(asked.get("search", "")).split(), asked.get("show") == "decided"
    found = [
        query
        for query in sorted(pages.rows(result, "queries"), key=lambda query: query["period"], reverse=True)
        if bool(query["decision"]) == show_decided and _mentions(query, words)
    ]
    found.sort(key=_most_material)
    start = int(asked["start"]) if asked.get("start", "").isdecimal() else 0
    decisions, register = Table(home, "decisions.csv"), Table(home, "register.csv")
    shown = [_with_forms(query, decisions, register) for query in found[start : start + PAGE]]
    facts = {"queries": shown, "count": len(found), "start": start, "page": PAGE, "asked": asked, "items": IS_FLOW}
    return pages.render(request, "queries.html", **heading | facts)


def _mentions(query: Query, words: list[str]) -> bool:
    text = name_key(" ".join(query[name] or "" for name in ("insurer", "period", "rule", "message"))) if words else ""
    return all(word in text for word in words)


def _with_forms(query: Query, decisions: Table, register: Table) -> Query:
    key = {name: query.get(name) or "" for name in FIGURE}
    query |= {"key": key, "seen": decisions.seen(key), "decided": decisions.rows(key)[-1:]}
    if suggestion := _suggestion(query):
        query |= {"suggestion": suggestion, "register_seen": register.seen(suggestion.key)}
        own_rows = (replace(suggestion, key=suggestion.key | {"sector": each}) for each in ("", key["sector"]))
        query["is_confirmed"] = any(map(register.holds, own_rows))
    return query


def decide(request: Request, form: Form) -> Response:
    value = form["value"] if form["action"] == "correct" else ""
    cells = {"action": form["action"], "value": value, "reason": form["reason"]}
    edit = Edit("decisions.csv", {name: form[name] for name in FIGURE}, cells)
    edits.save(desk_of(request).home, edit, form["seen"])
    return pages.back(request, form, f"Saved for {form['insurer']}, {form['period']}.")


def confirm(request: Request, form: Form) -> Response:
    home = desk_of(request).home
    if not (edit := _suggestion(form)):
        raise UserError("That query suggests nothing for the register.")
    register = Table(home, "register.csv")
    if form["seen"] != register.seen(edit.key):
        raise edits.Conflict(edit.table, register.rows(edit.key), register.seen(edit.key))
    key = edit.key if "aliases" in edit.cells else _business(home, form)
    register, cells = Table(home, "register.csv"), dict(edit.cells)  # it may have gained a composite's rows
    if "aliases" in cells and (standing := register.rows(key)) and "aliases" in standing[-1]:
        cells["aliases"] = f"{standing[-1]['aliases']}; {cells['aliases']}"
    edits.save(home, Edit(edit.table, key, cells), register.seen(key))
    return pages.back(request, form, f"The register now has it for {form['insurer']}.")


def _business(home: Home, form: Form) -> Row:
    """A composite needs a row for each business, or what one of them did would hold for all."""
    insurer = form["insurer"]
    filings = [row for result in pages.supervisory(home)[:1] for row in pages.rows(result, "filings")]
    sectors = {row.get("sector", "") for row in filings if row["insurer"] == insurer} | {form["sector"]}
    if len(sectors) == 1:
        return {"insurer": insurer}
    for sector in sorted(sectors):
        edits.save(home, Edit("register.csv", {"insurer": insurer, "sector": sector}, {}))
    return {"insurer": insurer, "sector": form["sector"]}


ROUTES = [
    Route("/queries", index),
    Route("/queries/decide", posted(decide), methods=["POST"]),
    Route("/queries/confirm", posted(confirm), methods=["POST"]),
]
