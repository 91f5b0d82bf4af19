import pytest

from solvigil.returns.load import Options, load
from solvigil.returns.sectors import split_frame
from tests.helpers import ranked, standing_figures

CORPORATE = "CORPORATE INSURANCE COMPANY"


def watchlist(home, period=None):
    return split_frame(ranked(home, period).tables["watchlist"]).set_index(["sector", "insurer"])


def test_kenyas_life_and_micro_insurers(loaded):
    home = loaded("kenya-ira/*.xlsx")
    figures = split_frame(standing_figures(home)).query("sector == 'life' and period == '2025Q4' and line == 'total'")
    life = figures.pivot(index="insurer", columns="item", values="value") / 1000
    names = ["BRITAM LIFE ASSURANCE", CORPORATE, "MADISON INSURANCE COMPANY", "THE KENYAN ALLIANCE INSURANCE"]
    assert life.loc[names, "equity"].tolist() == pytest.approx([17_925_414, -308_997, -1_681_906, -120_250], abs=0.5)
    direct = life[~life.index.str.contains("REINSURANCE")]
    assert (len(direct), len(life)) == (24, 27)
    assert direct["gross_written_premium"].sum() == pytest.approx(235_389_849, abs=0.5)
    for period in ("2025Q1", "2025Q4"):
        table = watchlist(home, period)
        assert table.loc[("life", CORPORATE), "status"] == "act"
        assert "Its life business has no positive equity" in table.loc[("general", CORPORATE), "reasons"]
        assert len(table.loc["micro"]) == 6


def test_dutch_life_insurers_leave_the_others_as_they_were(real, loaded):
    home = loaded("netherlands/returns.csv", basis="year")
    alone = watchlist(home).loc["general", ["rank", "score"]]
    load(home, [real / "netherlands" / "life.csv"], Options(basis="year"))
    together = watchlist(home)
    assert together.loc["general", ["rank", "score"]].equals(alone)
    assert together.loc["life", "rank"].tolist() == list(range(1, 33))
