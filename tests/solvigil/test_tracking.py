import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

from solvigil.home.folder import Home
from solvigil.tracking import store
from solvigil.tracking.tracker import Tracker
from tests.helpers import new_home, plan, put

MODEL = "solvency-total"


@pytest.fixture
def database(tmp_path):
    """A tracking database outside any of the test's homes."""
    other = small_home(tmp_path / "database")
    return store.uri(other, plan(other).settings)


def small_home(folder, database=""):
    home = new_home(folder)
    put(home, "insurer,period,equity\nElm,2025Q4,5\n")
    (home / "settings.toml").write_text(f'[tracking]\nuri = "{database}"\n')
    return home


def champion(home):
    tracker = Tracker(plan(home), "run", home / "scratch")
    link = tracker.log("solvency-forecast", "champion", parameters={}, metrics={}, pictures={"plot": b"png"})
    tracker.register_champion(link.run)
    return tracker.client, tracker.client.get_run(link.run).info


def folder(run):
    return Path(unquote(run.artifact_uri.removeprefix("file://")))


def test_a_quarter_has_one_champion_after_a_refresh(tmp_path):
    home = small_home(tmp_path)
    (_, old), (client, new) = champion(home), champion(home)
    assert [run.info.run_id for run in client.search_runs([new.experiment_id], "tags.champion = 'True'")] == [
        new.run_id
    ]
    assert client.get_model_version_by_alias(MODEL, "champion-2025Q4").run_id == new.run_id
    assert "superseded" in client.get_run(old.run_id).info.run_name


@pytest.mark.parametrize("is_copy", [False, True])
def test_two_homes_on_one_database_stay_apart(tmp_path, database, is_copy):
    first = small_home(tmp_path / "first", database)
    client, mine = champion(first)
    second = Home.at(shutil.copytree(first.root, tmp_path / "copy")) if is_copy else small_home(tmp_path, database)
    _, theirs = champion(second)
    assert theirs.experiment_id != mine.experiment_id and folder(theirs).is_relative_to(second.root)
    assert client.get_model_version_by_alias(MODEL, "champion-2025Q4").run_id == mine.run_id
    assert client.get_run(mine.run_id).data.tags["champion"] == "True"
    assert folder(champion(first)[1]).is_relative_to(first.root)


def test_a_moved_home_keeps_its_experiments_and_artifacts_in_a_shared_database(tmp_path, database):
    home = small_home(tmp_path, database)
    _, before = champion(home)
    client, after = champion(Home.at(home.root.rename(tmp_path / "moved")))
    assert after.experiment_id == before.experiment_id
    assert (folder(client.get_run(before.run_id).info) / "plot.png").exists()


def test_a_copied_home_owns_everything_in_its_own_database(tmp_path):
    home = small_home(tmp_path)
    _, before = champion(home)
    client, after = champion(Home.at(shutil.copytree(home.root, tmp_path / "copy")))
    assert after.experiment_id == before.experiment_id
    assert client.get_model_version_by_alias(MODEL, "champion-2025Q4").run_id == after.run_id
