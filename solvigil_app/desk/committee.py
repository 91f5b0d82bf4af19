"""Recording what the committee decided: statuses, and actions with an owner and a date."""

from datetime import date
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from solvigil import UserError
from solvigil.config import quarters
from solvigil.returns.actions import read_actions
from solvigil.returns.decisions import STATUSES
from solvigil.returns.items import name_key
from solvigil_app.desk import edits, pages
from solvigil_app.desk.edits import Edit, Table
from solvigil_app.desk.pages import Form, desk_of, posted

SHOWN = 30
ACTION = ("insurer", "action", "owner")


def index(request: Request) -> Response:
    result, heading = pages.chosen(request)
    if not result:
        return pages.render(request, "committee.html")
    home, search = desk_of(request).home, request.query_params.get("search", "")
    watchlist, overrides = pages.rows(result, "watchlist"), Table(home, "overrides.csv")
    found = [row for row in watchlist if all(word in name_key(row["insurer"]) for word in name_key(search).split())]
    for row in found[:SHOWN]:
        key = {"insurer": row["insurer"], "sector": row.get("sector", "")}
        row |= {"key": key, "seen": overrides.seen(key), "recorded": overrides.rows(key)[-1:]}
    facts: dict[str, Any] = {
        "insurers": found[:SHOWN],
        "count": len(found),
        "search": search,
        "names": sorted({row["insurer"] for row in watchlist}),
        "statuses": STATUSES,
        "until": [quarters.label(result.quarter + ahead) for ahead in range(9)],
        "actions": sorted(read_actions(home / "actions.csv"), key=lambda each: (each.done is not None, each.due)),
        "today": date.today(),
    }
    return pages.render(request, "committee.html", **heading | facts)


def override(request: Request, form: Form) -> Response:
    cells = {name: form[name] for name in ("status", "reason", "owner", "from", "expires")}
    edit = Edit("overrides.csv", {"insurer": form["insurer"], "sector": form["sector"]}, cells)
    edits.save(desk_of(request).home, edit, form["seen"])
    return pages.back(request, form, f"Recorded {form['status']} for {form['insurer']}.")


def agree(request: Request, form: Form) -> Response:
    key = {name: form[name] for name in (*ACTION, "from")}
    edit = Edit("actions.csv", key, {"due": form["due"]})
    edits.save(desk_of(request).home, edit, form["seen"] or edits.NOTHING_SEEN)
    return pages.back(request, form, "Recorded the action.")


def finish(request: Request, form: Form) -> Response:
    home, key = desk_of(request).home, {name: form[name] for name in ACTION}
    unfinished = [
        row for row in Table(home, "actions.csv").rows(key) if row.get("done", "no").lower() in ("no", "false")
    ]
    if not unfinished:
        raise UserError("Somebody has already closed or changed that action. Go back and reload the page.")
    key["from"] = unfinished[0].get("from", "")
    edits.save(home, Edit("actions.csv", key, {"done": date.today().isoformat()}))
    return pages.back(request, form, "Marked as done.")


ROUTES = [
    Route("/committee", index),
    Route("/committee/status", posted(override), methods=["POST"]),
    Route("/committee/action", posted(agree), methods=["POST"]),
    Route("/committee/done", posted(finish), methods=["POST"]),
]
