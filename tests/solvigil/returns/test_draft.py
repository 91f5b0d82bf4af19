import re

import pytest

from solvigil.returns.load import dry_run
from solvigil.returns.options import Options
from solvigil.returns.readers.draft import draft_layout
from solvigil.returns.readers.sheets import File
from tests.helpers import ROOT, cli, put, standing_figures

FILES = {
    "wide": "Undertaking,As at,Shareholders' Funds,Unearned premium,Total Asets\nAsh,2023Q4,4,1,9\n",
    "long": "Undertaking,As at,Account,Sum\nAsh,2023Q4,Net worth,4\nAsh,2023Q4,Assets,9\nAsh,2023Q4,Staff,1\n",
    "transposed": "Position at 31.12.2023\nUndertaking,Ash\nTotal equity,4\nTotal assets,9\n",
    "periods across": 'Undertaking,Own "funds",Equity,Assets\n,2023,2023,2023\nAsh,,4,9\n',
}


@pytest.mark.parametrize("shape", FILES)
def test_a_draft_loads_the_items_that_it_could_tell(home, tmp_path, shape):
    layout = tmp_path / "draft.toml"
    layout.write_text(draft_layout(File("returns.csv", FILES[shape].encode())))
    put(home, FILES[shape], layout=str(layout))
    assert standing_figures(home)[["insurer", "period", "item", "value"]].to_numpy().tolist() == [
        ["Ash", "2023Q4", "equity", 4],
        ["Ash", "2023Q4", "total_assets", 9],
    ]


def test_from_draft_to_dry_run_nothing_is_overwritten_or_loaded(home, tmp_path):
    table, layout = tmp_path / "returns.csv", tmp_path / "draft.toml"
    table.write_text(FILES["wide"])
    cli(home, "layout", table, "-o", layout)
    assert '#  = "Unearned premium"' in layout.read_text()
    assert "exists" in cli(home, "layout", table, "-o", layout, ok=False).stderr
    assert (
        "Ash 2023Q4 total 4.00 from returns.csv!C2" in cli(home, "load", table, "--layout", layout, "--dry-run").stderr
    )
    assert not home.root.exists()


def test_the_manuals_example_gives_the_receipt_that_it_shows(home, tmp_path):
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs" / "layouts.md").read_text(encoding="utf-8"), re.DOTALL)
    table, layout = tmp_path / "general.csv", tmp_path / "general.toml"
    table.write_text(blocks[0], encoding="utf-8")
    layout.write_text(blocks[1], encoding="utf-8")
    assert '#  = "Funds"' in draft_layout(File.at(table))
    assert f"{dry_run(home, [table], Options(layout=str(layout)))[0]}\n" == blocks[2]
