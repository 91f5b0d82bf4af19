from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from solvigil.returns.sectors import split_frame
from tests.helpers import cli, exported, grouped, marts, ranked, standing_figures


def test_the_papers_ratios(study, real):
    cli(study, "run", "--method", "published")
    expected = pd.read_csv(real / "kenya-medical" / "published_ratios.csv").melt(
        ["insurer", "period"], var_name="ratio"
    )
    both = expected.merge(exported(study, "ratios", "--method", "published"), on=["insurer", "period", "ratio"])
    assert len(both) == 8036
    assert (both["value_x"] - both["value_y"]).abs().max() < 1e-4


def groups(study, quarter, seeds, **choices):
    tables = []
    for seed in seeds:
        fusion, clusters = grouped(study, quarter, seed=seed, **choices)
        tables.append(clusters.tables["groups"].set_index("insurer").sort_index())
        assert choices or fusion.notes["explained_variance"] >= 0.7
        assert fusion.notes["channels"] <= 3
    return tables


def test_the_papers_clusters(study, real):
    table = pd.read_csv(real / "kenya-medical" / "published_clusters.csv").set_index("insurer").sort_index()
    scores = [
        adjusted_rand_score(table["cluster"], each["group"])
        for each in groups(study, None, range(5), method="published")
    ]
    assert np.mean(scores) >= 0.5


def test_supervisory_groups(study):
    tables = groups(study, "2022Q4", range(5))
    first = tables[0]
    assert first.loc[["Xplico", "Cannon General Insurance", "Corporate Insurance"], "group"].isna().all()
    assert "UAP" not in first.index and pd.notna(first.at["Old Mutual", "group"])
    assert set(first.loc[["Britam General", "Heritage Insurance", "Jubilee Health Insurance"], "filing_pattern"]) == {
        "continuous"
    }
    labels = [table["group"][first["group"].notna()].fillna(0) for table in tables]
    assert np.mean([adjusted_rand_score(*pair) for pair in combinations(labels, 2)]) >= 0.9


def test_the_studys_known_faults_and_values(study):
    read = marts(study, "2023Q4")
    queries = read("queries")
    found = set(queries[["rule", "insurer", "period"]].itertuples(index=False, name=None))
    assert {
        ("wrong_unit", "AAR insurance Kenya", "2013Q1"),
        ("wrong_unit", "APA Insurance", "2013Q2"),
        ("copied_period", "Cannon General Insurance", "2016Q2"),
        ("stale_value", "Kenya Reinsurance", "2015Q3"),
        ("year_to_date_falls", "Trident", "2018Q3"),
        ("missing_return", "AAR insurance Kenya", "2013Q2"),
        ("missing_return", "Trident", "2022Q2"),
        ("stopped_filing", "Resolution Health", "2022Q1"),
        ("activity_without_premium", "Xplico", "2017Q1"),
        ("activity_without_premium", "Corporate Insurance", "2015Q3"),
        ("activity_without_premium", "Cannon General Insurance", "2014Q2"),
        ("negative_premium", "Trident", "2019Q4"),
        ("negative_premium", "Sanlam", "2022Q1"),
        ("spike_reverts", "APA Insurance", "2021Q2"),
        ("spike_reverts", "APA Insurance", "2023Q1"),
        ("profit_above_premium", "Trident", "2018Q3"),
    } <= found
    periods = queries.groupby("rule")["period"].agg(set)
    assert periods["copied_period"] == {"2016Q2"} and periods["wrong_unit"] == {"2013Q1", "2013Q2"}
    assert periods["zero_for_whole_market"] == {"2013Q1", "2013Q2", "2013Q3", "2013Q4", "2014Q1"}
    ratios = read("ratios").set_index(["insurer", "period", "ratio"])["value"]
    assert ratios["AAR insurance Kenya", "2022Q2", "loss_ratio"] == pytest.approx(58.87, abs=0.005)


def test_the_regulators_workbooks(loaded):
    home = loaded("kenya-ira/*.xlsx")
    table = split_frame(standing_figures(home)).query("sector == 'general'")
    table = table.assign(value=table["value"] / 1000)
    values = table.set_index(["insurer", "line", "item", "period"]).sort_index()["value"]["AAR INSURANCE KENYA"]
    assert values["medical", "gross_written_premium"].tolist() == pytest.approx([3_219_842.45, 12_538_971.23], abs=0.01)
    assert values["medical", "underwriting_profit"].tolist() == pytest.approx([-35_277.94, -75_975.11], abs=0.01)
    assert values["total", "total_assets"].tolist() == pytest.approx([8_122_209.32, 8_320_706.07], abs=0.01)
    direct = table[~table["insurer"].str.contains("REINSURANCE")].query(
        "line == 'total' and item == 'gross_written_premium'"
    )
    assert direct.groupby("period")["value"].sum().tolist() == pytest.approx([75_545_500.65, 227_167_626.27], abs=0.01)
    assert direct.groupby("period").size().tolist() == [36, 37]
    assert "JUBILEE HEALTH INSURANCE" in set(
        marts(home)("queries").query("rule == 'expenses_without_premium'")["insurer"]
    )
    statuses = ranked(home).tables["watchlist"].set_index("insurer")["status"]
    assert "clear" not in set(
        statuses[["CORPORATE INSURANCE COMPANY", "THE MONARCH INSURANCE", "TRIDENT INSURANCE COMPANY"]]
    )


def test_the_analysts_tables(loaded):
    annual = standing_figures(loaded("kenya-annual/*.csv", layout="kenya-annual")).set_index(
        ["insurer", "item", "period"]
    )["value"]
    premium = annual["AAR INSURANCE KENYA LTD", "gross_direct_premium"]
    assert premium[["2013Q4", "2016Q4"]].tolist() == [2_619_915_000, 6_489_197_000]
    trend = standing_figures(loaded("kenya-ira/*.csv", layout="kenya-underwriting-by-class"))
    assert not trend["insurer"].str.contains("TOTAL|REINSURERS|Amounts").any()
    medical = trend.query("insurer == 'AAR INSURANCE KENYA' and line == 'medical' and period == '2025Q1'")
    assert medical["value"].item() == pytest.approx(-35_277_935.89)
