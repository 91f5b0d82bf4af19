"""A quarter launched through the UI's own API, from the request to the finished run, beside the command line."""

import json
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

from benchmarks.timing import SOLVIGIL, command, compare, timed
from solvigil.simulation import simulate

PORTS = ["--port", "38300", "--mlflow-port", "38500"]
LAUNCH = """mutation { launchRun(executionParams: {
    selector: {repositoryLocationName: "solvigil", repositoryName: "__repository__", jobName: "quarter"},
    executionMetadata: {tags: [{key: "dagster/partition", value: "2025Q4"}]}
}) { ... on LaunchRunSuccess { run { id } } } }"""


def ask(address: str, query: str) -> Any:
    request = Request(f"{address}/graphql", json.dumps({"query": query}).encode(), {"Content-Type": "application/json"})
    return json.load(urlopen(request))["data"]


def launch(address: str) -> None:
    run = ask(address, LAUNCH)["launchRun"]["run"]["id"]
    progress = f'{{ runOrError(runId: "{run}") {{ ... on Run {{ status }} }} }}'
    while (status := ask(address, progress)["runOrError"]["status"]) != "SUCCESS":
        assert status != "FAILURE"
        time.sleep(0.5)


for insurers, length in ((40, 8), (3000, 8)):
    with tempfile.TemporaryDirectory() as scratch:
        paths, homes = simulate(insurers, length, seed=201).write(Path(scratch)), [f"{scratch}/ui", f"{scratch}/cli"]
        for home in homes:
            command(SOLVIGIL, "load", paths["returns"], "--basis", "ytd", "--home", home)
        by_command, _ = timed(lambda home=homes[1]: command(SOLVIGIL, "run", "--home", home))
        with subprocess.Popen([SOLVIGIL, "ui", *PORTS, "--home", homes[0]], stdout=subprocess.PIPE, text=True) as ui:
            try:
                address = ui.stdout.readline().split()[-1]
                time.sleep(20)  # until the daemon has started and has added the partitions
                by_ui, _ = timed(lambda address=address: launch(address))
            finally:
                ui.send_signal(signal.SIGINT)
        compare(f"A run from the UI, {insurers} x {length}", by_ui, by_command, "solvigil run")
