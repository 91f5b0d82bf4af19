"""The front page: running a quarter, and opening what has been published."""

import io
import zipfile
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import Route

from solvigil import UserError, plan
from solvigil.config import quarters
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.publication import results
from solvigil.publication.results import Result
from solvigil.returns import inbox, ledger
from solvigil.returns.decisions import STATUSES
from solvigil_app import runs
from solvigil_app.desk import edits, pages
from solvigil_app.desk.pages import Form, desk_of, posted
from solvigil_app.desk.progress import under_way

PACK_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"


def front(request: Request) -> Response:
    home = desk_of(request).home
    published = [result for result in results.every(home) if result["kind"] != results.BACKTEST]
    published.sort(key=lambda result: (-result.quarter, result["kind"] != "supervisory"))
    facts: dict[str, Any] = {"published": published, "refusals": inbox.refusals(home), "stale": {}}
    try:
        if ledger.standing(ledger.read(home)):
            market = plan.Market.read(home)
            facts["stale"] = {each.name: _outdated(each, market) for each in published}
            facts["quarters"] = [quarters.label(quarter) for quarter in sorted(market.calendar, reverse=True)]
            facts["lines"] = sorted({line for load in market.loads for line in load.lines})
    except UserError as fault:
        facts["fault"] = str(fault)
    return pages.render(request, "quarters.html", statuses=STATUSES, **facts)


def _outdated(result: Result, market: plan.Market) -> str:
    return f"{result.missing[0]} is missing" if result.missing else result.staleness(market)


def _named(home: Home, name: str) -> Result:
    for result in results.every(home):
        if result.name == name:
            return result
    raise HTTPException(404, f"There is no result for {name}.")


def run(request: Request, form: Form) -> Response:
    desk = desk_of(request)
    if form["result"]:  # a renewal keeps the regime and seed that the result had
        result = _named(desk.home, form["result"])
        wanted, quarter = result.request, result.quarter
    else:
        wanted, quarter = plan.Request(line=form["line"]), quarters.parse(form["quarter"])
    runs.plans(plan.Market.read(desk.home), wanted, quarter)  # what cannot start is refused at once
    desk.worker.run(wanted, quarter)
    return pages.back(request, form, "")


def progress(request: Request) -> Response:
    desk = desk_of(request)
    work = under_way(desk.instance, desk.worker)
    return Response(pages.TEMPLATES.get_template("progress.html").render(work=work), media_type="text/html")


def report(request: Request) -> Response:
    """Only what an edition lists is served. A link to one that has been pruned leads to its successor."""
    home, parts = desk_of(request).home, request.path_params
    folder = home / "results" / parts["kind"] / parts["line"] / parts["quarter"]
    current = next((result for result in results.every(home) if result.path.parent == folder), None)
    if current and parts["edition"].isalnum():
        record = folder / parts["edition"] / "record.json"
        edition = Result(current.path, files.read_json(record)) if record.exists() else current
        if edition["edition"] != parts["edition"]:
            return RedirectResponse(current.link(parts["report"]))
        if parts["report"] in edition.reports and (path := edition.folder / parts["report"]).is_file():
            name = None if path.suffix == ".html" else f"{edition['as_of']} {path.name}"
            return FileResponse(path, headers=pages.HEADERS | {"Content-Security-Policy": PACK_POLICY}, filename=name)
    raise HTTPException(404, "That file is no longer there. Run its quarter again.")


def _letters(request: Request) -> tuple[Result, list[str]]:
    result = _named(desk_of(request).home, request.query_params.get("result", ""))
    return result, [name for name in result.reports if name.startswith("letters/")]


def letters(request: Request) -> Response:
    result, names = _letters(request)
    return pages.render(request, "letters.html", letters=names, **pages.chosen(request)[1] | {"result": result})


def all_letters(request: Request) -> Response:
    result, names = _letters(request)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in names:
            archive.write(result.folder / name, name)
    attachment = {"Content-Disposition": f'attachment; filename="{result["as_of"]} letters.zip"'}
    return Response(content.getvalue(), headers=pages.HEADERS | attachment, media_type="application/zip")


def dismiss(request: Request, form: Form) -> Response:
    inbox.dismiss(desk_of(request).home, form["name"])
    return pages.go(request, "/", f"{form['name']} is now in inbox/refused/seen.")


def settle_lost(request: Request, form: Form) -> Response:
    if form["choice"] == "put back":
        edits.put_back(desk_of(request).home, form["edit"])
        return pages.back(request, form, "Put back. If the file is open in Excel, close it without saving.")
    edits.let_go(desk_of(request).home, form["edit"])
    return pages.back(request, form, "Left as the file has it.")


ROUTES = [
    Route("/", front),
    Route("/run", posted(run), methods=["POST"]),
    Route("/progress", progress),
    Route("/packs/{kind}/{line}/{quarter}/{edition}/{report:path}", report),
    Route("/letters", letters),
    Route("/letters.zip", all_letters),
    Route("/inbox/dismiss", posted(dismiss), methods=["POST"]),
    Route("/lost", posted(settle_lost), methods=["POST"]),
]
