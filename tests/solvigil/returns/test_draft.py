import pytest

from solvigil.returns.readers.draft import draft_layout
from solvigil.returns.readers.sheets import File
from tests.helpers import cli, put, standing_figures

FILES = {
    "wide": "Undertaking,As at,Shareholders' Funds,Intangible assets,Total Asets\nAsh,2023Q4,4,1,9\n",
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
    assert '#  = "Intangible assets"' in layout.read_text()
    assert "exists" in cli(home, "layout", table, "-o", layout, ok=False).stderr
    assert (
        "Ash 2023Q4 total 4.00 from returns.csv!C2" in cli(home, "load", table, "--layout", layout, "--dry-run").stderr
    )
    assert not home.root.exists()
