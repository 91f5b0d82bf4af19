"""The checks that every request and websocket passes before anything answers it."""

import secrets

from starlette.authentication import AuthCredentials, AuthenticationBackend, AuthenticationError, BaseUser, SimpleUser
from starlette.middleware import Middleware
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response

from solvigil_app.servers.address import Address


class NoToken(AuthenticationError):
    status = 401
    advice = (
        "Solvigil needs its token. Open the link that `solvigil ui` printed when it last started.\n"
        "A script sends the header `Authorization: Bearer TOKEN`."
    )


class CrossSite(AuthenticationError):
    status = 403
    advice = "Another site sent this request, so Solvigil refused it. To open this page, type its address yourself."


class TokenBackend(AuthenticationBackend):
    def __init__(self, address: Address) -> None:
        self.address = address

    async def authenticate(self, conn: HTTPConnection) -> tuple[AuthCredentials, BaseUser]:
        origin = conn.headers.get("origin")
        if origin and origin not in (self.address.origin, f"http://{conn.headers['host']}"):
            raise CrossSite
        if self._is_token(conn.query_params.get("token", "")):
            conn.session["has_token"] = True
        elif not self._is_token(conn.headers.get("authorization", "").partition(" ")[2]):
            self._check_session(conn)
        return AuthCredentials(), SimpleUser("analyst")

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self.address.token.encode())

    def _check_session(self, conn: HTTPConnection) -> None:
        """A browser also sends its cookie for pages on this machine's other ports, and Dagster mutates on a GET."""
        if not conn.session.get("has_token"):
            raise NoToken
        if conn.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            raise CrossSite
        if conn.scope.get("method") not in ("GET", "HEAD") and "origin" not in conn.headers:
            raise CrossSite


def _refuse(conn: HTTPConnection, error: AuthenticationError) -> Response:
    assert isinstance(error, NoToken | CrossSite)
    return PlainTextResponse(error.advice, error.status)


def guards(address: Address) -> list[Middleware]:
    return [
        Middleware(TrustedHostMiddleware, allowed_hosts=address.names, www_redirect=False),
        Middleware(
            SessionMiddleware,
            secret_key=address.token,
            session_cookie=f"solvigil-{address.port}",  # a browser keeps one jar for all of a machine's ports
            same_site="strict",
            https_only=address.origin.startswith("https:"),
        ),
        Middleware(AuthenticationMiddleware, backend=TokenBackend(address), on_error=_refuse),
    ]
