"""`dagster-webserver`, with `--host` read as the path of a Unix socket, for which it has no option.

A path is no host name. So if Dagster ever stops calling `uvicorn.run`, it fails to start, and opens no port.
"""

from typing import Any

import uvicorn
from dagster_webserver.cli import main

run = uvicorn.run


def run_on_socket(app: Any, host: str, port: int, **options: Any) -> None:
    run(app, uds=host, **options)


if __name__ == "__main__":
    uvicorn.run = run_on_socket  # type: ignore[assignment]
    main()
