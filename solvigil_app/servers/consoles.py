"""Dagster's servers and MLflow's. None opens a port: each listens on a Unix socket in a private folder."""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import dagster as dg
import yaml

from solvigil.config import settings
from solvigil.home.folder import Home
from solvigil.tracking import paths, store
from solvigil_app.errors import explanation

START_SECONDS, STOP_SECONDS = 300, 15
LOCATION = "solvigil"


class Consoles:
    def __init__(self, home: Home, instance: dg.DagsterInstance, folder: Path) -> None:
        self.home, self.folder, self.settings = home, folder, settings.read(home)
        self.instance = dg.serialize_value(instance.get_ref())
        self.failure = ""
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._stopping = threading.Event()
        self._starting = threading.Lock()

    def socket(self, name: str) -> Path:
        return self.folder / name

    @property
    def mlflow_server(self) -> str:
        """The address of the team's own, if the settings name one."""
        uri = self.settings.tracking.uri
        return uri if uri.startswith("http") else ""

    def start(self, on_failure: Callable[[], None]) -> None:
        """In the background, so that the desk opens at once."""

        def supervise() -> None:
            try:
                self._start_all()
                self._watch(until=self._stopping.is_set)
            except Exception as error:
                self.failure = explanation(error) or str(error)
                on_failure()

        threading.Thread(target=supervise, daemon=True).start()

    def _start_all(self) -> None:
        (self.home / "logs").mkdir(exist_ok=True)
        code = ["--module-name", "dagster_project.definitions", "--location-name", LOCATION]
        self._start("code", ["dagster", "code-server", "start", *code, "--socket", str(self.socket("code"))])
        if not self.mlflow_server:
            self._start_mlflow()
        # The daemon looks for its code only once a minute, so that must be there first.
        self._watch(until=self.socket("code").exists)
        workspace = self.folder / "workspace.yaml"
        server = {"socket": str(self.socket("code")), "location_name": LOCATION}
        workspace.write_text(yaml.safe_dump({"load_from": [{"grpc_server": server}]}), encoding="utf-8")
        location = ["--workspace", str(workspace), "--instance-ref", self.instance]
        place = ["--host", str(self.socket("dagster")), "--port", "1", "--path-prefix", "/dagster"]
        self._start(
            "webserver", [sys.executable, str(Path(__file__).with_name("dagster_socket.py")), *location, *place]
        )
        self._start("daemon", ["dagster-daemon", "run", *location])

    def _start_mlflow(self) -> None:
        command = ["mlflow", "server", "--no-serve-artifacts", "--workers", "1", "--static-prefix", "/mlflow"]
        self._start(
            "mlflow",
            [*command, "--uvicorn-opts", shlex.join(["--uds", str(self.socket("mlflow"))])],
            # Every account can read a command line, and this address may hold a password.
            MLFLOW_BACKEND_STORE_URI=store.uri(self.home, self.settings),
            MLFLOW_DEFAULT_ARTIFACT_ROOT=paths.artifacts(self.home),
            MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
        )

    def _start(self, name: str, command: list[str], **variables: str) -> None:
        environment = os.environ | {
            "SOLVIGIL_HOME": str(self.home.root),
            "DAGSTER_HOME": str(self.home / "dagster"),
            "DAGSTER_INSTANCE_REF": self.instance,
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")]),
            "TMPDIR": str(self.folder),  # where Dagster puts the sockets that it makes for itself
        }
        with self._starting, (self.home / "logs" / f"{name}.log").open("wb") as log:
            if not self._stopping.is_set():
                self._processes[name] = subprocess.Popen(
                    command,
                    cwd=self.home / "logs",
                    env=environment | variables,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )

    def _watch(self, until: Callable[[], bool]) -> None:
        while not until() and not self._stopping.wait(0.2):
            for name, process in self._processes.items():
                if process.poll() is not None and not self._stopping.is_set():
                    raise RuntimeError(
                        f"A server stopped. Its reason is at the end of {self.home / 'logs' / name}.log."
                    )

    def stop(self) -> None:
        with self._starting:
            self._stopping.set()
        for how in (signal.SIGTERM, signal.SIGKILL):
            for process in self._processes.values():
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, how)
            deadline = time.monotonic() + STOP_SECONDS
            for process in self._processes.values():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(max(0, deadline - time.monotonic()))


@contextlib.contextmanager
def running(home: Home, instance: dg.DagsterInstance) -> Iterator[Consoles]:
    # Not in the home, because a socket's path may have only about a hundred characters.
    with tempfile.TemporaryDirectory(prefix="solvigil-", ignore_cleanup_errors=True) as folder:
        consoles = Consoles(home, instance, Path(folder))
        try:
            yield consoles
        finally:
            consoles.stop()
