"""From one decision to a new pack: at the desk, whose worker is warm, beside the command line."""

import signal
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from benchmarks.timing import SOLVIGIL, command, compare, timed
from solvigil.simulation import simulate

DECISION = "Simulated Elm,2025Q4,,cash,correct,1000000,Confirmed\n"


def run_at_desk(link: str) -> None:
    origin, _, token = link.partition("/?token=")
    headers = {"Authorization": f"Bearer {token}"}
    urlopen(Request(f"{origin}/run", urlencode({"quarter": "2025Q4"}).encode(), headers))
    while urlopen(Request(f"{origin}/progress", headers=headers)).read().strip():
        time.sleep(0.3)
    assert b"Open the pack" in (page := urlopen(Request(origin, headers=headers)).read()) and b"Out of date" not in page


def decide(home: Path) -> None:
    with (home / "decisions.csv").open("a") as file:
        file.write(DECISION)


for insurers, length in ((40, 8), (3000, 8)):
    with tempfile.TemporaryDirectory() as scratch:
        paths = simulate(insurers, length, seed=201).write(Path(scratch))
        desk, terminal = Path(scratch, "desk"), Path(scratch, "terminal")
        for home in (desk, terminal):
            command(SOLVIGIL, "load", paths["returns"], "--basis", "ytd", "--home", home)
        command(SOLVIGIL, "run", "--home", terminal)
        decide(terminal)
        by_command, _ = timed(lambda home=terminal: command(SOLVIGIL, "run", "--home", home))
        with subprocess.Popen([SOLVIGIL, "ui", "--port", "38300", "--home", desk], stdout=subprocess.PIPE) as ui:
            try:
                link = ui.stdout.readline().decode().strip()
                run_at_desk(link)
                decide(desk)
                at_desk, _ = timed(lambda link=link: run_at_desk(link))
            finally:
                ui.send_signal(signal.SIGINT)
        compare(f"One decision to a new pack at the desk, {insurers} x {length}", at_desk, by_command, "solvigil run")
