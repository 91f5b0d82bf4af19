"""What `solvigil ui` starts: one door on one port, with the desk, Dagster and MLflow behind it."""

import contextlib
import os
import signal
from collections.abc import Callable, Iterator
from types import FrameType

import uvicorn
from filelock import Timeout

from dagster_project.instance import open_instance, recover
from solvigil import UserError
from solvigil.home.folder import Home
from solvigil_app.desk import desk
from solvigil_app.servers import consoles
from solvigil_app.servers.address import Address
from solvigil_app.servers.site import site


def serve(home: Home, address: Address, announce: Callable[[], None]) -> None:
    """Returns when it is told to stop, and raises if a console stops by itself."""
    if os.name == "nt":
        raise UserError("`solvigil ui` needs Unix sockets to keep its consoles private. On Windows, run it in WSL.")
    with contextlib.ExitStack() as stack:
        listeners = [stack.enter_context(address.listen(option)) for option in address.ports]
        stack.enter_context(_only_one(home))
        _stop_on(signal.default_int_handler)
        stack.enter_context(contextlib.suppress(KeyboardInterrupt))
        instance = stack.enter_context(open_instance(home))
        recover(home, instance, grace_seconds=0)  # whatever the last `ui` launched has stopped with it
        behind = stack.enter_context(consoles.running(home, instance))
        pages = stack.enter_context(desk(home, instance))
        stack.callback(_stop_on, signal.SIG_IGN)  # a second Ctrl-C must not leave servers behind

        app = site(home, pages, address, behind)
        # The access log would hold the link, and so the token.
        server = uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="error", timeout_graceful_shutdown=2))
        behind.start(on_failure=lambda: server.handle_exit(signal.SIGTERM, None))
        announce()
        with contextlib.suppress(KeyboardInterrupt):  # uvicorn raises the signal again once it has closed
            server.run(listeners)
        if behind.failure:
            raise UserError(behind.failure)


@contextlib.contextmanager
def _only_one(home: Home) -> Iterator[None]:
    try:
        lock = home.create().lock("ui").acquire(timeout=0)
    except Timeout:
        raise UserError(f"`solvigil ui` is already running for {home.root}. Use that one, or stop it first.") from None
    with lock:
        yield


def _stop_on(handler: Callable[[int, FrameType | None], object] | signal.Handlers) -> None:
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if each != signal.SIGHUP or signal.getsignal(each) != signal.SIG_IGN:  # nohup is obeyed
            signal.signal(each, handler)
