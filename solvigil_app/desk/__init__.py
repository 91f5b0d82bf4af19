"""The analyst's pages. They call what the command line calls, and keep everything in the home's own files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from solvigil import UserError
from solvigil.home.folder import Home
from solvigil.home.scratch import workspace
from solvigil_app.desk import committee, pages, quarters, queries, returns
from solvigil_app.desk.worker import Worker


@contextmanager
def desk(home: Home, instance: dg.DagsterInstance) -> Iterator[Starlette]:
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app = Starlette(
        routes=[*quarters.ROUTES, *returns.ROUTES, *queries.ROUTES, *committee.ROUTES, static],
        exception_handlers=dict.fromkeys([UserError, OSError, 400, 404], pages.refusal),
    )
    with workspace(home) as uploads, Worker(home) as worker:
        app.state.desk = pages.Desk(home, instance, worker, uploads)
        yield app
