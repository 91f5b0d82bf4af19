import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from solvigil import RARE_SWEEPS
from solvigil.home.folder import Home
from solvigil.simulation import simulate
from solvigil.warehouse import runner
from tests.helpers import ROOT, cli, new_home, put_market

gc.set_threshold(*RARE_SWEEPS)
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def guard_log(tmp_path_factory):
    """Every process that any test starts runs under the guard, and none may trip it."""
    log = tmp_path_factory.mktemp("guard") / "refused.log"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT / "tests" / "guard"))
        patch.setenv("GUARD_LOG", str(log))
        for name in ("SOLVIGIL_HOME", "CI"):  # some libraries behave better when they see CI
            patch.delenv(name, raising=False)
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each process would compile all that it imports
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")  # the tests run side by side, and so already fill the cores
        with runner.kept_loaded():
            yield log
    assert not log.exists(), log.read_text()


@pytest.fixture
def all_cores(monkeypatch):
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT")


@pytest.fixture
def home(tmp_path):
    return new_home(tmp_path)


@pytest.fixture(scope="session")
def market():
    """Small, and too short for the learners, so that a run is quick."""
    return simulate(insurers=20, quarters=8, seed=1, models=3)


@pytest.fixture(scope="session")
def finished(tmp_path_factory, market):
    """A home whose latest quarter has been run. Tests that write take `copied` instead."""
    home = new_home(tmp_path_factory.mktemp("finished"))
    put_market(home, market)
    cli(home, "run")
    return home


@pytest.fixture
def copied(finished, tmp_path):
    return Home.at(shutil.copytree(finished.root, tmp_path / "a [copy] é" / "home"))


@pytest.fixture(scope="session")
def real():
    if not (folder := os.environ.get("SOLVIGIL_REAL_DATA")):
        pytest.skip("SOLVIGIL_REAL_DATA names no folder of real returns")
    return Path(folder)


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    offline = [
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=offline)
        opened = browser.new_page(viewport={"width": 1500, "height": 1000})
        opened.set_default_timeout(60_000)
        yield opened
        browser.close()
