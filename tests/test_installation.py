import os
import subprocess
import sys
from pathlib import Path

import pytest

from solvigil.home.folder import Home
from tests.helpers import ROOT, ui

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works_from_an_empty_folder(tmp_path, source):
    # Installing may use the network. Running may not, so only the product is under the guard.
    unguarded = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    target, scripts, empty = f"git+{ROOT.as_uri()}", tmp_path / "env" / "bin", tmp_path / "empty"
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT], env=unguarded, check=True
        )
        (target,) = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], env=unguarded, check=True)
    subprocess.run(
        [scripts / "pip", "install", "--quiet", "-c", ROOT / "constraints.txt", target], env=unguarded, check=True
    )

    empty.mkdir()
    bare = {"cwd": empty, "env": os.environ | {"PATH": os.defpath, "XDG_CACHE_HOME": str(tmp_path / "cache")}}
    demo = subprocess.run([scripts / "solvigil", "demo"], capture_output=True, text=True, **bare)
    assert demo.returncode == 0, demo.stderr
    assert "Simulated market" in Path(demo.stdout.strip()).read_text()
    with ui(Home.at(empty / "solvigil-home"), command=scripts / "solvigil", **bare) as served:
        assert served.get("/").ok and served.get("/mlflow/health").ok
        assert "watchlist" in str(served.graphql("{assetNodes {id}}"))
    assert [path.name for path in empty.iterdir()] == ["solvigil-home"]
