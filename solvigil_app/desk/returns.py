"""Uploading returns, answering what they leave in doubt, confirming them, and withdrawing a load."""

import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from pydantic import TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from solvigil import UserError, shipped
from solvigil.home.folder import Home
from solvigil.publication import recovery
from solvigil.returns import ledger
from solvigil.returns.load import dry_run, load, withdraw
from solvigil.returns.options import BASES, SUMS_ARE, TRIANGLE_FORMS, Options, Question
from solvigil.returns.readers import limits
from solvigil_app.desk import pages
from solvigil_app.desk.pages import Form, desk_of, posted

# The options of `load` that a page may set, in the analyst's words.
ASKED = {
    "layout": "Layout",
    "basis": "What flows cover",
    "unit": "Multiply amounts by",
    "currency": "Currency",
    "decimal": "Decimal mark",
    "year_end": "Month in which the year ends",
    "period_pattern": "How periods are written",
    "sums_are": "Rows that equal the sum of others are",
    "triangles": "Triangles are",
    "accept_periods": "The periods are right",
    "replace": "Take the place of load number",
}
CHOICES = {
    "basis": BASES,
    "decimal": ".,",
    "sums_are": SUMS_ARE,
    "triangles": TRIANGLE_FORMS,
    "accept_periods": ["yes"],
}
WORDS = {"ytd": "The year to date", "period": "Each period alone", "year": "Whole years", ".": "Point", ",": "Comma"}
SIDE_FILES = ("periods", "register")


def _layouts(home: Home) -> list[str]:
    own = {str(path.relative_to(home.root)) for path in [*home.root.glob("*.toml"), *home.root.glob("layouts/*.toml")]}
    return sorted(path.stem for path in (shipped("data") / "layouts").glob("*.toml")) + sorted(own - {"settings.toml"})


def index(request: Request, status: int = 200, refusal: str = "") -> Response:
    loads = ledger.read_unchecked(desk_of(request).home)
    facts = {"loads": loads[::-1], "limit": limits.MAX_FILE_BYTES, "refusal": refusal}
    return pages.render(request, "returns.html", status, **facts)


async def upload(request: Request) -> Response:
    size = request.headers.get("content-length", "")
    if not size.isdigit() or int(size) > limits.MAX_FILE_BYTES:
        async for _ in request.stream():  # a browser shows no answer until it has sent everything
            pass
        fault = f"is over the limit of {limits.MAX_FILE_BYTES >> 20} MB" if size.isdigit() else "states no size"
        return await run_in_threadpool(index, request, 413, f"The upload {fault}. Send fewer or smaller files.")
    async with request.form() as sent:
        name = await run_in_threadpool(_keep, desk_of(request).uploads, sent)
    return pages.go(request, f"/returns/{name}")


def _keep(uploads: Path, sent: FormData) -> uuid.UUID:
    """Until they are confirmed, the files lie in the desk's scratch folder."""
    name = uuid.uuid4()
    given = [(field, file) for field, file in sent.multi_items() if isinstance(file, UploadFile) and file.filename]
    if not any(field == "files" for field, _ in given):
        raise UserError("No file arrived. Choose the returns first.")
    for position, (field, file) in enumerate(given):
        file_name = PureWindowsPath(str(file.filename)).name
        if field not in ("files", *SIDE_FILES) or not file_name.strip(".") or not file_name.isprintable():
            raise UserError(f"{file.filename!r} is no name for a file. Rename it.")
        path = uploads / str(name) / field / f"{position:04}" / file_name
        path.parent.mkdir(parents=True)
        with path.open("wb") as kept:
            shutil.copyfileobj(file.file, kept)
    return name


def _folder(request: Request) -> Path:
    folder = desk_of(request).uploads / str(request.path_params["upload"])
    if not folder.is_dir():
        raise HTTPException(404, "That upload has been confirmed or discarded. Its loads, if any, are under Returns.")
    return folder


def _options(home: Home, folder: Path, answers: Mapping[str, str]) -> Options:
    given: dict[str, Any] = {name: answers[name] for name in ASKED if answers.get(name)}
    if layout := given.get("layout"):
        if layout not in _layouts(home):
            raise Question(f"There is no layout '{layout}'.", "layout")
        given["layout"] = str(home / layout) if layout.endswith(".toml") else layout
    for name, choices in CHOICES.items():
        if name in given and given[name] not in list(choices):
            raise Question(f"'{given[name]}' is not one of the choices.", name)
    given |= {name: path for name in SIDE_FILES for path in folder.glob(f"{name}/*/*")}
    try:
        options = TypeAdapter(Options).validate_python(given)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        raise Question(f"'{given[name]}' is not a number that fits here.", name) from None
    if "unit" in given and not 0 < options.unit <= 1e15:
        raise Question("The unit must be above zero, such as 1000.", "unit")
    if "year_end" in given and not 1 <= options.year_end <= 12:
        raise Question("Give the month as a number from 1 to 12.", "year_end")
    return options


def preview(request: Request) -> Response:
    home, folder, answers = desk_of(request).home, _folder(request), request.query_params
    paths = sorted(folder.glob("files/*/*"))
    facts: dict[str, Any] = {"paths": paths, "answers": answers, "asked": ASKED, "words": WORDS}
    facts["choices"] = CHOICES | {"layout": _layouts(home)}
    try:
        facts["receipts"] = dry_run(home, paths, _options(home, folder, answers))
    except UserError as error:
        facts["refusal"] = str(error)
        facts["question"] = error if isinstance(error, Question) and error.option in ASKED else None
    return pages.render(request, "preview.html", 400 if "refusal" in facts and not facts["question"] else 200, **facts)


def confirm(request: Request, form: Form) -> Response:
    home, folder = desk_of(request).home, _folder(request)
    if form["choice"] == "discard":
        shutil.rmtree(folder, ignore_errors=True)
        return pages.go(request, "/returns", "Discarded. Nothing was loaded.")
    receipts = load(home, sorted(folder.glob("files/*/*")), _options(home, folder, form))
    shutil.rmtree(folder, ignore_errors=True)
    recovery.settle(home)
    return pages.go(request, "/", "\n".join(str(receipt).partition("\n")[0] for receipt in receipts))


def take_back(request: Request, form: Form) -> Response:
    home = desk_of(request).home
    withdrawn = withdraw(home, form["number"])
    said = [f"Withdrew load {withdrawn.number}, {withdrawn.file}. The home keeps the file."]
    said += [f"Took down {result.name}, since that quarter now has no returns." for result in recovery.settle(home)]
    return pages.go(request, "/returns", "\n".join(said))


ROUTES = [
    Route("/returns", index),
    Route("/returns", upload, methods=["POST"]),
    Route("/returns/withdraw", posted(take_back), methods=["POST"]),
    Route("/returns/{upload:uuid}", preview),
    Route("/returns/{upload:uuid}", posted(confirm), methods=["POST"]),
]
