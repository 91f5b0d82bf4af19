"""On PYTHONPATH, this makes every Python process refuse and record any attempt to leave the machine."""

import os
import socket
import sys

LOCAL = {None, "", "localhost", "127.0.0.1", "::1", socket.gethostname()}


def _guard(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.bind"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
        host = host or ("every interface" if event == "socket.bind" and host == "" else None)
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in LOCAL:
        with open(os.environ["GUARD_LOG"], "a") as log:  # noqa: PTH123
            log.write(f"{event} {host} by {sys.orig_argv[:4]}\n")
        raise PermissionError(f"refused: {host}")


sys.addaudithook(_guard)
