"""Where `ui` listens, the names by which it may be reached, and the token that opens it."""

import os
import secrets
import socket
from dataclasses import dataclass, field
from urllib.parse import quote, urlsplit

from solvigil import UserError

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
EVERY_INTERFACE = ("0.0.0.0", "::")
MIN_TOKEN_LENGTH = 20


def take_token() -> str:
    """A new one for each start, unless it is set. It is taken out of the environment, which the consoles inherit."""
    token = os.environ.pop("SOLVIGIL_TOKEN", "") or secrets.token_urlsafe(32)
    if len(token) < MIN_TOKEN_LENGTH:
        raise UserError(f"SOLVIGIL_TOKEN is short enough to guess. Give it {MIN_TOKEN_LENGTH} characters or more.")
    return token


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    mlflow_port: int | None
    public_url: str  # of a proxy in front, if there is one
    token: str = field(repr=False)

    def __post_init__(self) -> None:
        if self.port == self.mlflow_port:
            raise UserError("--port and --mlflow-port must differ.")
        public = urlsplit(self.public_url)
        if self.public_url and (
            public.scheme not in ("http", "https") or not public.hostname or public.path.strip("/")
        ):
            raise UserError("--public-url takes an address with no path, such as https://solvigil.example.org.")

    @property
    def ports(self) -> dict[str, int]:
        if self.mlflow_port:
            return {"--port": self.port, "--mlflow-port": self.mlflow_port}
        return {"--port": self.port}

    @property
    def name(self) -> str:
        if self.host in EVERY_INTERFACE:
            return socket.gethostname()
        return f"[{self.host}]" if ":" in self.host else self.host

    @property
    def names(self) -> list[str]:
        """What a request's Host may say. Any other name is somebody's attempt to borrow the analyst's browser."""
        public = urlsplit(self.public_url).hostname
        return [*LOOPBACK, self.name, public] if public else [*LOOPBACK, self.name]

    @property
    def origin(self) -> str:
        return self.public_url.rstrip("/").lower() or f"http://{self.name}:{self.port}"

    @property
    def link(self) -> str:
        return f"{self.origin}/?token={quote(self.token, safe='')}"

    def listen(self, option: str) -> socket.socket:
        port = self.ports[option]
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server((self.host, port), family=family)
        except OSError as error:
            cause = str(error.strerror).partition(" (")[0]
            raise UserError(
                f"Port {port} is busy or out of reach on {self.host} ({cause}). "
                f"Stop what uses it, or pick another with {option}."
            ) from None
