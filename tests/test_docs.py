"""The docs' commands run as they are written, and their links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

from solvigil.home.folder import Home
from solvigil.simulation import simulate
from tests.helpers import ROOT, SOLVIGIL, put, ui

PAGES = {path.name: path for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]}
REAL_FILES = {
    "quarter.md": {
        "Quarter 1 2025.xlsx": "kenya-ira/Quarter-1_2025__Industry_Statistics.xlsx",
        "Quarter 4 2025.xlsx": "kenya-ira/Quarter-4_2025__Industry_Statistics.xlsx",
    },
    "reproduction.md": {
        name: f"kenya-medical/{name}" for name in ("Medical_quarterly.xls", "quarterly_labels.xls", "register.csv")
    },
}


def commands(page):
    lines = re.findall(r"(?m)^(?: {4}|)(?:\$ )?solvigil (.+)$", PAGES[page].read_text())
    return [shlex.split(line, comments=True) for line in lines]


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.+)$", path.read_text())
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for target in re.findall(r"\]\((?!https:)([^)]+)\)", PAGES[page].read_text()):
        name, _, anchor = target.partition("#")
        path = PAGES[page].parent / name if name else PAGES[page]
        assert path.exists() and (not anchor or anchor in anchors(path)), target


def write_examples(folder):
    """A small simulated market, under each name that the docs give to a reader's own file."""
    market = simulate(insurers=20, quarters=8, seed=1, with_triangles=True)
    for name, path in market.write(folder).items():
        path.rename(folder / f"{name}.csv")
    market.returns.to_excel(folder / "returns.xlsx", index=False)
    market.returns.tail(20).to_csv(folder / "corrected.csv", index=False)
    market.triangles.to_excel(folder / "triangles.xlsx", index=False)
    yearly = simulate(insurers=20, quarters=8, seed=2, eventful=False).returns.query("period.str.endswith('Q4')")
    (folder / "netherlands").mkdir()
    yearly.replace({"2024Q4": "2017", "2025Q4": "2018"}).to_csv(folder / "netherlands" / "returns.csv", index=False)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_commands_run_in_the_order_shown(page, tmp_path, request):
    write_examples(tmp_path)
    for name, source in REAL_FILES.get(page, {}).items():
        shutil.copyfile(request.getfixturevalue("real") / source, tmp_path / name)
    home = Home.at(tmp_path / "home")
    if not any(command[0] == "load" for command in commands(page)):
        shutil.copytree(request.getfixturevalue("finished").root, home.root)
    if page == "loading.md":  # it speaks of a third load
        for equity in (1, 2):
            put(home, f"insurer,period,equity\nSimulated Elm,2025Q4,{equity}\n", "earlier.csv")

    for command, *arguments in commands(page):
        if command == "ui":
            with ui(home, *arguments, cwd=tmp_path) as served:
                assert "/?token=" in served.link
            continue
        environment = os.environ | {"SOLVIGIL_HOME": str(home.root)}
        done = subprocess.run([SOLVIGIL, command, *arguments], cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, (command, arguments, done.stderr)
