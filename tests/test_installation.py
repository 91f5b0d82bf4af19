import os
import subprocess
import sys
from pathlib import Path

import pytest

from solvigil.home.folder import Home
from tests.helpers import ROOT, ui

pytestmark = pytest.mark.slow


def run_unguarded(*command):
    """Installing may use the network. Running may not, so only the product is under the guard."""
    subprocess.run(command, env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"}, check=True)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """The first installation brings the dependencies, and the second finds them there."""
    folder = tmp_path_factory.mktemp("installed")
    run_unguarded(sys.executable, "-m", "venv", folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works_from_an_empty_folder(environment, tmp_path, source, all_cores):
    target, scripts, empty = f"git+{ROOT.as_uri()}", environment / "bin", tmp_path / "empty"
    if source == "wheel":
        run_unguarded(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
        (target,) = tmp_path.glob("*.whl")
    run_unguarded(scripts / "pip", "uninstall", "--quiet", "--yes", "solvigil")
    run_unguarded(scripts / "pip", "install", "--quiet", "--no-compile", "-c", ROOT / "constraints.txt", target)

    empty.mkdir()
    bare = {"cwd": empty, "env": os.environ | {"PATH": os.defpath, "XDG_CACHE_HOME": str(environment / "cache")}}
    size = [] if source == "wheel" else ["--insurers", "12", "--quarters", "8"]
    demo = subprocess.run([scripts / "solvigil", "demo", *size], capture_output=True, text=True, **bare)
    assert demo.returncode == 0, demo.stderr
    assert "Simulated market" in Path(demo.stdout.strip()).read_text()
    with ui(Home.at(empty / "solvigil-home"), command=scripts / "solvigil", **bare) as served:
        assert "Open the pack" in served.get("/").text and served.get("/static/desk.css").ok
        assert served.get("/mlflow/health").ok and "watchlist" in str(served.graphql("{assetNodes {id}}"))
    assert [path.name for path in empty.iterdir()] == ["solvigil-home"]
