"""What every page shares: its frame, its messages, and the way that a form is taken or refused."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dagster as dg
import jinja2
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from solvigil import UserError
from solvigil.config import quarters
from solvigil.home import database
from solvigil.home.folder import Home
from solvigil.plan import Market
from solvigil.publication import results
from solvigil.publication.results import Result
from solvigil_app.desk import edits, progress
from solvigil_app.desk.worker import Worker
from solvigil_app.errors import explanation

Form = dict[str, str]  # a field that was not sent reads as empty

POLICY = "default-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
HEADERS = {"Content-Security-Policy": POLICY, "Referrer-Policy": "same-origin", "Cache-Control": "private, no-cache"}
MAX_MESSAGE = 1500  # it travels in a cookie
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("solvigil_app.desk"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
TEMPLATES.filters["quarter"] = quarters.label


@dataclass(frozen=True)
class Desk:
    home: Home
    instance: dg.DagsterInstance
    worker: Worker
    uploads: Path


def desk_of(request: Request) -> Desk:
    return request.app.state.desk


def render(request: Request, template: str, status: int = 200, **facts: Any) -> Response:
    desk = desk_of(request)
    frame = {
        "path": request.url.path,
        "here": f"{request.url.path}?{request.url.remove_query_params('token').query}",
        "home": desk.home,
        "status": status,
        "message": request.session.pop("message", ""),
        "lost": edits.lost(desk.home),
        "work": progress.under_way(desk.instance, desk.worker),
        "failure": desk.worker.failure,
    }
    return HTMLResponse(TEMPLATES.get_template(template).render(frame | facts), status, HEADERS)


def go(request: Request, path: str, message: str = "") -> Response:
    if message:
        request.session["message"] = message[:MAX_MESSAGE]
    return RedirectResponse(path, 303)


def back(request: Request, form: Form, message: str) -> Response:
    """To the page that the form was on."""
    return go(request, "/" + form["back"].lstrip("/\\ \t\r\n"), message)


def refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return render(request, "refusal.html", error.status_code, reason=error.detail)
    return render(request, "refusal.html", 400, reason=explanation(error) or str(error))


def posted(action: Callable[[Request, Form], Response]) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint for a form of text fields. The action runs in a thread, since it waits on locks and files."""

    def act(request: Request, form: Form) -> Response:
        try:
            return action(request, form)
        except edits.Conflict as conflict:
            return render(request, "conflict.html", 409, conflict=conflict, form=form | {"seen": conflict.seen})

    async def endpoint(request: Request) -> Response:
        async with request.form(max_files=0) as sent:
            form = defaultdict(str, {name: str(value).strip() for name, value in sent.items()})
        return await run_in_threadpool(act, request, form)

    return endpoint


def supervisory(home: Home) -> list[Result]:
    """The latest first, and the whole business before any one line."""
    found = [result for result in results.every(home) if result["kind"] == "supervisory"]
    return sorted(found, key=lambda result: (-result.quarter, result["line"] != "total"))


def chosen(request: Request) -> tuple[Result | None, dict[str, Any]]:
    """The result that a page is about, and what the page's heading says of it."""
    home = desk_of(request).home
    if not (choices := supervisory(home)):
        return None, {}
    result = next((each for each in choices if each.name == request.query_params.get("result")), choices[0])
    try:
        stale = result.staleness(Market.read(home))
    except UserError as fault:
        stale = str(fault)
    return result, {"result": result, "choices": choices, "stale": stale}


def rows(result: Result, table: str) -> list[dict[str, Any]]:
    with database.cursor() as connection:
        return connection.sql(f"from {database.parquet(result.table(table))}").to_arrow_table().to_pylist()
