"""Which path leads where."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route, Router
from starlette.types import Receive, Scope, Send
from yarl import URL

from solvigil.home.folder import Home
from solvigil.tracking import store
from solvigil_app.servers import door
from solvigil_app.servers.address import Address
from solvigil_app.servers.consoles import Consoles
from solvigil_app.servers.relay import Relay


def site(home: Home, desk: Starlette, address: Address, consoles: Consoles) -> Starlette:
    main = Router(
        [
            Route("/dagster", RedirectResponse("/dagster/")),
            Mount("/dagster", Relay(consoles.socket("dagster"))),
            *_mlflow_routes(home, consoles),
            Mount("/", desk),
        ]
    )
    mlflow_alone = Relay(consoles.socket("mlflow"), prefix="/mlflow")

    async def by_port(scope: Scope, receive: Receive, send: Send) -> None:
        is_mlflow = scope["server"][1] == address.mlflow_port and not consoles.mlflow_server
        await (mlflow_alone if is_mlflow else main)(scope, receive, send)

    return Starlette(routes=[Mount("/", by_port)], middleware=door.guards(address))


def _mlflow_routes(home: Home, consoles: Consoles) -> list[BaseRoute]:
    def comparison(request: Request) -> Response:
        return RedirectResponse(f"/mlflow/{store.comparison_page(home, consoles.settings)}")

    if consoles.mlflow_server:
        # A browser carries the part after `#` across a redirect, so links to runs still arrive.
        elsewhere = RedirectResponse(str(URL(consoles.mlflow_server).with_user(None) / ""))
        return [Route("/mlflow", comparison), Route("/mlflow/", elsewhere)]
    return [Route("/mlflow", comparison), Mount("/mlflow", Relay(consoles.socket("mlflow")))]
