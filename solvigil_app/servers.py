"""Dagster's webserver and daemon and MLflow's UI, started together on loopback and stopped together."""

import contextlib
import os
import signal
import socket
import subprocess
import sysconfig
import time
from collections.abc import Callable

from dagster import serialize_value
from filelock import Timeout

from dagster_project.instance import open_instance, recover
from solvigil import UserError
from solvigil.config import settings
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.tracking import paths, store
from solvigil.warehouse import project

HOST = "127.0.0.1"
START_SECONDS, STOP_SECONDS = 180, 15
WORKSPACE = """\
load_from:
  - python_module:
      module_name: dagster_project.definitions
      location_name: solvigil
"""


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _require_free(port: int, option: str) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise UserError(
            f"Port {port} is busy ({os.strerror(error.errno or 0)}). Stop what uses it, or pick another with {option}."
        ) from None


def _stop(processes: list["subprocess.Popen[bytes]"]) -> None:
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.SIG_IGN)  # a second Ctrl-C must not leave servers behind
    for how in (signal.SIGTERM, signal.SIGKILL):
        for process in processes:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, how)
        deadline = time.monotonic() + STOP_SECONDS
        for process in processes:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))


def serve(home: Home, port: int, mlflow_port: int, say: Callable[[str], None]) -> None:
    address = settings.read(home).tracking.uri
    ports = {"--port": port} | ({} if address.startswith("http") else {"--mlflow-port": mlflow_port})
    if len(set(ports.values())) < len(ports):
        raise UserError("--port and --mlflow-port must differ.")
    for option, number in ports.items():
        _require_free(number, option)
    mlflow_url = address if address.startswith("http") else f"http://{HOST}:{mlflow_port}"

    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(home.create().lock("ui").acquire(timeout=0))
        except Timeout:
            raise UserError(
                f"`solvigil ui` is already running for {home.root}. Use that one, or stop it first."
            ) from None
        with open_instance(home) as instance:
            recover(home, instance)
            reference = serialize_value(instance.get_ref())
        project.manifest()  # compiled once here, and not by each server
        files.write_bytes(home / "dagster" / "workspace.yaml", WORKSPACE.encode())
        location = ["--workspace", str(home / "dagster" / "workspace.yaml"), "--instance-ref", reference]
        commands = {
            "webserver": ["dagster-webserver", *location, "--host", HOST, "--port", str(port)],
            "daemon": ["dagster-daemon", "run", *location],
        }
        if "--mlflow-port" in ports:
            places = [
                "--backend-store-uri",
                store.uri(home, settings.read(home)),
                "--default-artifact-root",
                paths.artifacts(home),
            ]
            commands["mlflow"] = [
                "mlflow",
                "server",
                *places,
                "--no-serve-artifacts",
                "--workers",
                "1",
                "--host",
                HOST,
                "--port",
                str(mlflow_port),
            ]
        environment = os.environ | {
            "SOLVIGIL_HOME": str(home.root),
            "SOLVIGIL_MLFLOW_URL": mlflow_url,
            "DAGSTER_HOME": str(home / "dagster"),
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")]),
        }
        processes: dict[str, subprocess.Popen[bytes]] = {}
        stack.callback(lambda: _stop(list(processes.values())))
        for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if each != signal.SIGHUP or signal.getsignal(each) != signal.SIG_IGN:  # nohup is obeyed
                signal.signal(each, signal.default_int_handler)
        (home / "logs").mkdir(exist_ok=True)
        with contextlib.suppress(KeyboardInterrupt):
            for name, command in commands.items():
                log = stack.enter_context((home / "logs" / f"{name}.log").open("wb"))
                processes[name] = subprocess.Popen(
                    command,
                    cwd=home / "logs",
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            _watch(
                home,
                processes,
                list(ports.values()),
                lambda: say(
                    f"Dagster: http://{HOST}:{port}\nMLflow:  {mlflow_url}\n"
                    f"Inbox:   {home / 'inbox'}\nCtrl-C stops them."
                ),
            )


def _watch(
    home: Home, processes: dict[str, "subprocess.Popen[bytes]"], ports: list[int], announce: Callable[[], None]
) -> None:
    deadline, is_up = time.monotonic() + START_SECONDS, False
    while True:
        for name, process in processes.items():
            if process.poll() is not None:
                raise UserError(f"The {name} stopped. Its reason is at the end of {home / 'logs' / name}.log.")
        if not is_up and (is_up := all(map(_answers, ports))):
            announce()
        if not is_up and time.monotonic() > deadline:
            raise UserError(f"The servers did not start in {START_SECONDS} seconds. Their logs are in {home / 'logs'}.")
        time.sleep(0.3)
