"""The analyst's pages."""

import dagster as dg
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from solvigil.home.folder import Home


def desk(home: Home, instance: dg.DagsterInstance) -> Starlette:
    links = HTMLResponse('<a href="/dagster">Dagster</a> <a href="/mlflow">MLflow</a>')
    return Starlette(routes=[Route("/", links), Mount("/packs", StaticFiles(directory=home / "results"))])
