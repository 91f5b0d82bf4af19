import pandas as pd
import pytest

from solvigil.config import regimes
from solvigil.watchlist.events import evaluate
from tests.helpers import new_home, put, ranked

PERIODS = [f"{year}Q{quarter}" for year in (2022, 2023) for quarter in (1, 2, 3, 4)]
RATIOS = {
    "Short": [300] * 7 + [99.7],
    "Thin": [300] * 5 + [140] * 3,
    "Recovered": [300] * 5 + [140, 300, 300],
    "Released": [300] * 3 + [140] + [300] * 4,
    "Silent": [300] * 6,
    "Gone": [300] * 2,
    "New": [None] * 7 + [300],
    "Misfiled": [300] * 8,
    "Insolvent": [300] * 7 + [-20],
    **{f"Sound {n}": [300] * 8 for n in range(6)},
}


@pytest.fixture(scope="module")
def ranking(tmp_path_factory):
    home = new_home(tmp_path_factory.mktemp("watchlist"))
    rows = [
        (name, period, ratio * (100 + n), ratio * (100 + n), 100 * (100 + n), 100_000 + n)
        for name, ratios in RATIOS.items()
        for n, (period, ratio) in enumerate(zip(PERIODS, ratios, strict=False))
        if ratio is not None
    ]
    table = pd.DataFrame(
        rows, columns=["insurer", "period", "equity", "available_capital", "required_capital", "total_assets"]
    )
    table.loc[(table["insurer"] == "Misfiled") & (table["period"] == "2023Q4"), table.columns[2:]] *= 1000
    put(home, table)
    (home / "settings.toml").write_text("[watchlist]\nworst_share = 0\nact_probability = 1\n")
    (home / "overrides.csv").write_text(
        "insurer,status,reason,owner,from,expires\nthin,clear,Parent's guarantee,Supervision,2023Q3,2024Q2\n"
        "Short,clear,Lapsed,Supervision,2022Q1,2023Q3\nSilent,act,Not yet,Supervision,2024Q1,2024Q4\n"
    )
    now, before = (ranked(home, quarter).tables for quarter in ("2023Q4", "2023Q3"))
    return now["watchlist"].set_index("insurer"), before["watchlist"].set_index("insurer"), now["reasons"]


def test_statuses(ranking):
    assert ranking[0]["status"].drop([f"Sound {n}" for n in range(1, 6)]).to_dict() == {
        "Insolvent": "act",
        "Short": "act",
        "Thin": "watch",
        "Recovered": "watch",
        "Silent": "watch",
        "New": "unknown",
        "Misfiled": "unknown",
        "Released": "clear",
        "Sound 0": "clear",
        "Gone": "exited",
    }
    assert ranking[0].index[-1] == "Gone"


def test_reasons_are_in_words_and_numbers_and_trace_to_cells(ranking):
    reasons = ranking[0]["reasons"]
    assert reasons["Short"].startswith("Solvency ratio 99.7%, under the minimum of 100%")
    assert "under 150% for three quarters" in reasons["Thin"]
    assert reasons["Recovered"].startswith("Kept on watch: under the watch level in 2023Q2")
    assert reasons["Silent"].startswith("No return since 2023Q2: two returns overdue")
    assert ranking[2].query("insurer == 'Short'")["source"].iloc[0] == "returns.csv!D9; returns.csv!E9"
    assert ranking[2]["source"].str.startswith("returns.csv!").all()


def test_memory_agrees_with_the_earlier_quarters_own_run(ranking):
    now, before, _ = ranking
    assert now["previous_rank"].dropna().to_dict() == before["rank"].to_dict()
    assert (now.at["Short", "change"], now.at["Released", "change"]) == ("entered", "left")


def test_an_override_stands_beside_the_status_while_it_lasts(ranking):
    assert ranking[0]["override_status"].dropna().to_dict() == {"Thin": "clear"}
    assert ranking[0].at["Thin", "status"] == "watch"


def test_the_score_and_headroom_can_be_recomputed_by_hand(ranking):
    thin = ranking[0].loc["Thin"]
    assert (thin["capital_points"], thin["earnings_points"], thin["conduct_points"]) == (60, 100, 0)
    assert thin["score"] == pytest.approx((25 * 60 + 25 * 100 + 15 * thin["forecast_points"]) / 75)
    assert thin["confidence"] == 0.75 > ranking[0].at["New", "confidence"]
    assert thin["asset_headroom"] == pytest.approx(100 * 40 * 107 / 100_007)


def test_lead_time_counts_only_the_unbroken_spell():
    statuses = {"Fails": "wcwwww" + "a" * 6, "Surprise": "c" * 12, "Survives": "ww" + "c" * 10}
    names = {"w": "watch", "c": "clear", "a": "act"}
    lists = {
        quarter: pd.DataFrame(
            {"insurer": list(statuses), "status": [names[each[quarter]] for each in statuses.values()]}
        ).assign(rank=[1, 2, 3], is_active=True, solvency_ratio=[1.0, 2.0, 3.0], combined_ratio=float("nan"))
        for quarter in range(12)
    }
    events = pd.DataFrame({"insurer": ["Fails", "Surprise"], "quarter": [6, 6], "event": "closed"})
    lead_times, summary = evaluate(lists, events, 0.34)
    assert lead_times["quarters_ahead"].tolist() == [4, pd.NA]
    assert summary.iloc[0][["ranking", "missed", "false_alarms"]].tolist() == ["watchlist", 1, 2]


@pytest.mark.parametrize("name", ["generic", "iran", "kenya", "solvency-ii", "us-rbc", "india"])
def test_a_boundary_belongs_to_the_better_stage(name):
    regime = regimes.read(name)
    floors = pd.Series([float(rung.floor) for rung in regime.ladder[:-1]]).to_numpy()
    assert regime.stage(floors).tolist() == list(range(1, len(regime.ladder)))
    assert regime.stage(floors - 0.01).tolist() == list(range(2, len(regime.ladder) + 1))
    assert regime.source
