"""Publication and repair, on editions made by hand so that no test waits for a run."""

import json
import shutil
import stat
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

from solvigil import UserError
from solvigil.home.folder import Home
from solvigil.home.scratch import workspace
from solvigil.plan import Market, software
from solvigil.publication import editions, recovery, results
from solvigil.publication.views import VIEWS
from solvigil.returns.load import withdraw
from solvigil_app import runs
from tests.helpers import cli, exported, plan, put

HEADER = "insurer,period,available_capital,required_capital\n"


def publish(wanted, status="clear"):
    table = pd.DataFrame({"insurer": ["Wren"], "status": [status]})
    edition = editions.Edition("supervisory", wanted.key, {"watchlist": table}, {"report.html": b"pack"}, {}, [])
    with workspace(wanted.home) as scratch:
        return editions.publish(edition, wanted, scratch, "a run")


@pytest.fixture
def loaded(home):
    put(home, HEADER + "Wren,2023Q3,300,100\n", "third.csv")
    put(home, HEADER + "Wren,2023Q4,310,100\n", "fourth.csv")
    return home


def correct(home):
    put(home, HEADER + "Wren,2023Q4,40,100\n", "correction.csv")


def test_a_slow_older_run_leaves_a_newer_result_standing(loaded):
    slow = plan(loaded)
    assert slow.key
    correct(loaded)
    publish(plan(loaded), "act")
    assert publish(slow, "clear") is None
    assert exported(loaded, "watchlist")["status"].tolist() == ["act"]


def test_an_older_run_that_nothing_overtook_is_published_as_stale(loaded):
    slow = plan(loaded)
    correct(loaded)
    assert publish(slow).staleness(Market.read(loaded)) == "the returns changed"


def test_a_clock_that_ran_ahead_does_not_block_fresh_results(loaded):
    ahead = plan(loaded)
    publish(replace(ahead, market=replace(ahead.market, read_at="2999")))
    correct(loaded)
    assert publish(plan(loaded), "act")


def test_withdrawing_a_quarter_takes_down_its_results_and_keeps_the_edition(loaded):
    slow = plan(loaded)
    publish(plan(loaded, "2023Q3"))
    fourth = publish(slow)
    assert "Took down 2023Q4" in cli(loaded, "withdraw", "fourth.csv").stderr
    assert publish(slow) is None
    assert [result["as_of"] for result in results.every(loaded)] == ["2023Q3"]
    assert fourth.report.exists()
    withdraw(loaded, "third.csv")
    recovery.settle(loaded)
    assert not results.every(loaded) and not (loaded / VIEWS).exists()


def test_a_new_version_or_library_makes_results_stale(loaded, monkeypatch):
    result = publish(plan(loaded))
    assert {"tslearn", "numba", "scipy", "boruta", "dbt-core", "duckdb", "torch"} <= set(software._libraries())
    with monkeypatch.context() as patch:
        patch.setattr(software, "version", lambda name: "99")
        software.software_digest.cache_clear()
        assert result.staleness(Market.read(loaded)) == "the software changed"
    software.software_digest.cache_clear()
    result.path.write_text(json.dumps(result.manifest | {"version": "0.1.0"}))
    assert "stale, as version 0.1.0 made it" in cli(loaded, "status").stdout


def test_a_regime_inside_the_home_moves_with_it(loaded, tmp_path):
    (loaded / "ours.toml").write_text("minimum = 120\n")
    publish(Market.read(loaded).plan(runs.request(loaded, regime=str(loaded / "ours.toml"))))
    moved = Home.at(shutil.move(loaded.root, tmp_path / "elsewhere"))
    assert "up to date" in cli(moved, "status").stdout


def test_a_stale_workbook_opens_on_its_notice(loaded, tmp_path):
    publish(plan(loaded))
    cli(loaded, "export", "watchlist", "-o", tmp_path / "fresh.xlsx")
    correct(loaded)
    cli(loaded, "export", "watchlist", "-o", tmp_path / "stale.xlsx")
    assert openpyxl.load_workbook(tmp_path / "fresh.xlsx").sheetnames == ["watchlist"]
    assert "stale: the returns changed" in openpyxl.load_workbook(tmp_path / "stale.xlsx").active["A1"].value
    assert pd.read_excel(tmp_path / "stale.xlsx", engine="calamine")["insurer"].tolist() == ["Wren"]


@pytest.mark.parametrize("lost", ["report.html", "watchlist.parquet", ".", "../manifest.json", "../../../.."])
def test_what_was_tidied_away_is_noticed_and_put_back(loaded, lost):
    path = (publish(plan(loaded)).folder / lost).resolve()
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert "up to date" not in cli(loaded, "status").stdout
    assert not results.is_published(plan(loaded))
    assert not publish(plan(loaded)).missing


def test_a_lost_table_is_named_with_its_cure(loaded):
    shutil.rmtree(publish(plan(loaded)).folder)
    assert "solvigil run --method supervisory --quarter 2023Q4" in cli(loaded, "export", "watchlist", ok=False).stderr


def test_prune_deletes_only_superseded_editions(loaded):
    old, other = publish(plan(loaded)), publish(plan(loaded, "2023Q3"))
    correct(loaded)
    new = publish(plan(loaded))
    assert cli(loaded, "prune", "--dry-run").stdout.splitlines() == [str(old.folder)]
    assert not cli(loaded, "prune", "--older-than", 30).stdout and old.folder.exists()
    cli(loaded, "prune")
    assert not old.folder.exists() and not new.missing and not other.missing


def test_status_and_export_leave_a_read_only_home_untouched(loaded):
    publish(plan(loaded))
    for name in ("cache", "locks", "scratch"):
        shutil.rmtree(loaded / name)
    paths = sorted(loaded.root.rglob("*"))
    for path in [loaded.root, *paths]:
        path.chmod(path.stat().st_mode & ~0o222)
    assert "up to date" in cli(loaded, "status").stdout
    assert exported(loaded, "watchlist")["insurer"].tolist() == ["Wren"]
    assert "read-only" in cli(loaded, "run", ok=False).stderr
    assert sorted(loaded.root.rglob("*")) == paths


def test_an_opened_home_is_made_private_and_a_lost_marker_is_rewritten(loaded):
    loaded.root.chmod(0o755)
    (loaded / "home.json").unlink()
    cli(loaded, "status")
    assert stat.S_IMODE(loaded.root.stat().st_mode) == 0o700 and (loaded / "home.json").exists()


def test_somebody_elses_folder_is_not_taken_over(home):
    home.root.mkdir(mode=0o755)
    (home / "thesis.docx").write_text("mine")
    with pytest.raises(UserError, match=r"already holds 'thesis\.docx'"):
        put(home, HEADER + "Wren,2023Q4,310,100\n")
    assert stat.S_IMODE(home.root.stat().st_mode) == 0o755
    assert [path.name for path in home.root.iterdir()] == ["thesis.docx"]


@pytest.mark.parametrize("mark", ["?", "%20"])
def test_a_path_that_reads_as_a_url_is_refused_and_nothing_lands_outside(loaded, tmp_path, mark):
    with pytest.raises(UserError, match="Rename the folder"):
        put(Home.at(tmp_path / f"new{mark}"), HEADER + "Wren,2023Q4,310,100\n")
    moved = Home.at(shutil.move(loaded.root, tmp_path / f"which{mark}"))
    before = set(tmp_path.iterdir())
    (message,) = cli(moved, "run", ok=False).stderr.splitlines()
    assert "Rename the folder" in message and set(tmp_path.iterdir()) == before
