import pytest

from tests.helpers import marts, ranked

NEW_BREACHES = {
    "claims_up_15": {"AAR": 98.6, "CANNON": 92.0, "OCCIDENTAL": 99.5, "STAR": 74.0},
    "property_down_30": {"CANNON": 85.4, "OCCIDENTAL": 86.0},
    "reinsurers_pay_half": {"BUPA": -28.8, "CANNON": 42.0, "GEMINIA": 28.4, "OCCIDENTAL": 12.8, "PACIS": 62.8},
}


@pytest.fixture(scope="module")
def kenya(loaded):
    return loaded("kenya-ira/*.xlsx")


def test_the_new_breaches_among_kenyas_general_insurers(kenya):
    falling = marts(kenya)("stress").query("outcome == 'falls short' and sector == 'general'")
    for scenario, expected in NEW_BREACHES.items():
        rows = falling[falling["scenario"] == scenario]
        found = sorted(zip(rows["insurer"].str.split().str[0], rows["stressed_ratio"].round(1), strict=True))
        assert found == list(expected.items())


def test_asset_quality_shows_in_the_reasons(kenya):
    listed = ranked(kenya).tables["watchlist"].set_index("insurer")
    pacis = listed.loc["PACIS INSURANCE COMPANY"]
    assert pacis["status"] == "watch" and "liabilities 236% of liquid assets" in pacis["reasons"]
    assert "Paid 238% of its incurred claims" in listed.at["KENYA ORIENT INSURANCE", "reasons"]
