"""Passing requests and websockets on to a console's socket, once the door has let them in."""

import asyncio
import contextlib
from pathlib import Path

import aiohttp
from starlette.requests import Request
from starlette.responses import PlainTextResponse, StreamingResponse
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect
from yarl import URL

from solvigil_app.servers.consoles import START_SECONDS

BEHIND = "http://localhost"
# What describes one hop, and what only the door should see.
_NOT_PASSED_IN = {"host", "connection", "transfer-encoding", "expect", "authorization", "cookie", "origin", "referer"}
_NOT_PASSED_OUT = {"connection", "transfer-encoding", "date", "server"}


class Relay:
    def __init__(self, socket: Path, prefix: str = "") -> None:
        self.socket, self.prefix = socket, prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._await_start()
        url = URL(f"{BEHIND}{self.prefix}{scope['raw_path'].decode()}?{scope['query_string'].decode()}", encoded=True)
        async with aiohttp.ClientSession(
            connector=aiohttp.UnixConnector(str(self.socket)),
            auto_decompress=False,
            skip_auto_headers=["accept-encoding", "content-type"],
            timeout=aiohttp.ClientTimeout(),
        ) as client:
            if scope["type"] == "websocket":
                await _converse(client, url, WebSocket(scope, receive, send))
            else:
                await _forward(client, url, Request(scope, receive), send)

    async def _await_start(self) -> None:
        for _ in range(START_SECONDS * 5):
            if self.socket.exists():
                return
            await asyncio.sleep(0.2)


async def _forward(client: aiohttp.ClientSession, url: URL, request: Request, send: Send) -> None:
    headers = [(name, value) for name, value in request.headers.items() if name not in _NOT_PASSED_IN]
    body = None if request.method in ("GET", "HEAD") else request.stream()
    try:
        answer = await client.request(request.method, url, headers=headers, data=body, allow_redirects=False)
    except aiohttp.ClientError:
        silence = PlainTextResponse("This console does not answer. Its log is in the home's logs folder.", 502)
        await silence(request.scope, request.receive, send)
        return
    async with answer:
        kept = {name.lower(): value for name, value in answer.headers.items() if name.lower() not in _NOT_PASSED_OUT}
        if "location" in kept:
            kept["location"] = kept["location"].removeprefix(BEHIND)
        await StreamingResponse(answer.content.iter_any(), answer.status, kept)(request.scope, request.receive, send)


async def _converse(client: aiohttp.ClientSession, url: URL, browser: WebSocket) -> None:
    """Dagster streams a run's events over a websocket, as text."""
    async with client.ws_connect(url, protocols=browser.scope["subprotocols"], max_msg_size=0) as console:
        await browser.accept(console.protocol)

        async def inward() -> None:
            async for text in browser.iter_text():
                await console.send_str(text)
            await console.close()

        listening = asyncio.create_task(inward())
        with contextlib.suppress(WebSocketDisconnect):
            async for message in console:
                await browser.send_text(message.data)
        listening.cancel()
