import contextlib
import os
import random
import shutil
import signal
import subprocess
import time

import dagster as dg
import pytest

from solvigil.home.folder import Home
from solvigil.publication import results
from solvigil.returns import ledger
from tests.helpers import SOLVIGIL, assert_same_tables, cli, plan, published, standing_figures

pytestmark = pytest.mark.slow


def timed(home, *arguments):
    start = time.monotonic()
    cli(home, *arguments)
    return time.monotonic() - start


def kill_after(seconds, home, *arguments):
    process = subprocess.Popen(
        [SOLVIGIL, *arguments, "--home", home.root],
        start_new_session=True,
        stderr=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )
    with contextlib.suppress(subprocess.TimeoutExpired):
        assert process.wait(seconds) == 0
        return False
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    return True


@pytest.fixture
def resubmission(market, tmp_path):
    table = market.returns.assign(available_capital=market.returns["available_capital"] // 2)
    table.to_csv(tmp_path / "again.csv", index=False)
    return ["load", tmp_path / "again.csv", "--basis", "ytd"]


def test_twenty_kills_lose_nothing(copied, resubmission, tmp_path):
    moments, calm = random.Random(0), Home.at(shutil.copytree(copied.root, tmp_path / "calm"))
    durations = {"load": timed(calm, *resubmission), "run": timed(calm, "run")}
    old, new = published(copied), published(calm)
    figures = [standing_figures(home) for home in (copied, calm)]
    original_ledger, manifest = (copied / "ledger.json").read_bytes(), results.find(plan(copied)).path
    original_manifest, kills = manifest.read_bytes(), 0

    while kills < 7:
        (copied / "ledger.json").write_bytes(original_ledger)
        kills += kill_after(moments.uniform(0.4, 1) * durations["load"], copied, *resubmission)
        assert standing_figures(copied).equals(figures[len(ledger.read(copied)) - 1])
    cli(copied, *resubmission)
    while kills < 20:
        # Each round starts afresh, or the cache would carry it past the steps that earlier rounds finished.
        shutil.rmtree(copied / "cache")
        manifest.write_bytes(original_manifest)
        kills += kill_after(moments.uniform(0.1, 1) * durations["run"], copied, "run")
        assert_same_tables(published(copied), old if manifest.read_bytes() == original_manifest else new)

    cli(copied, "run")
    assert_same_tables(published(copied), new)
    assert not list((copied / "scratch").iterdir()) and not list(copied.root.rglob(".partial-*"))
    with dg.DagsterInstance.from_config(str(copied / "dagster")) as instance:
        assert all(run.is_finished for run in instance.get_runs())


def test_a_full_disk_leaves_the_earlier_results_whole(finished, resubmission, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if (
        not shutil.which("mount")
        or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=120m", "tmpfs", disk], capture_output=True).returncode
    ):
        pytest.skip("cannot mount a small disk")
    try:
        home = Home.at(shutil.copytree(finished.root, disk / "home"))
        old = published(home)
        for arguments, free in [
            (resubmission, 20_000),
            *((["run"], free) for free in (0, 400_000, 3_000_000, 9_000_000)),
        ]:
            (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - free))
            assert "disk is full" in cli(home, *arguments, ok=False).stderr
            assert_same_tables(published(home), old)
            (disk / "filler").unlink()
            cli(home, *resubmission)
        cli(home, "run")
        assert not published(home)["watchlist"].equals(old["watchlist"])
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
