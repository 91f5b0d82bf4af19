import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from ml import NotEnoughData
from ml.failures import forecast, lead_times, rankings, validation
from ml.failures.outcomes import follow_up, yearly
from ml.parallel import in_turn

TASK = forecast.task(["hidden"], 12, 0)


def market(risk, years=14, insurers=300):
    """Fresh insurers at each year end, and the events that `risk` brings on them a year later."""
    random, count = np.random.default_rng(0), years * insurers
    rows = pd.DataFrame({"insurer": np.arange(count).astype(str), "quarter": np.arange(count) // insurers * 4 + 3})
    rows = rows.assign(score=random.uniform(0, 100, count), hidden=random.random(count))
    rows = rows.assign(is_overdue=random.random(count) < 0.1, is_silent=False, in_breach=False)
    rows["truth"] = risk(rows)
    events = rows.loc[random.random(count) < rows["truth"], ["insurer", "quarter"]]
    return rows, events.assign(quarter=events["quarter"] + 4)


def by_score(rows):
    return expit(-5 + 0.04 * rows["score"] + 2 * rows["is_overdue"])


def estimate(rows, events, origin):
    rows = follow_up(rows[rows["quarter"] <= origin], events, origin)
    return forecast.estimate(rows, origin, TASK, forecast.fit_years(rows, origin, TASK, in_turn))


def test_an_outcome_is_unknown_until_its_two_years_are_over():
    rows = pd.DataFrame({"insurer": "A", "quarter": [0, 1, 2, 8, 9, 16, 17, 22, 23]})
    events = pd.DataFrame({"insurer": "A", "quarter": [9, 31]})
    np.testing.assert_array_equal(follow_up(rows, events, 30)["failed"], [0, 1, 1, 1, np.nan, np.nan, 0, 0, np.nan])
    np.testing.assert_array_equal(follow_up(rows, events, 9)["failed"][:3], [0, 1, np.nan])
    assert yearly(rows)["quarter"].tolist() == [2, 9, 17, 23]


def test_the_calibrated_score_finds_the_true_chances_and_keeps_its_place():
    rows, events = market(by_score)
    found = estimate(rows, events, 55)
    stated = found.probabilities.merge(rows)
    assert found.champion == forecast.CALIBRATED_SCORE and "No learner beat it" in found.note
    assert (stated["failure_probability"] - stated["truth"]).abs().mean() < 0.01


def test_a_learner_wins_with_what_the_score_misses():
    rows, events = market(lambda rows: np.where(rows["hidden"] > 0.85, 0.6, 0.01))
    found = estimate(rows, events, 55)
    stated = found.probabilities.merge(rows)
    assert found.champion != forecast.CALIBRATED_SCORE
    assert stated["failure_probability"].corr(stated["truth"]) > 0.9


def test_later_events_change_nothing():
    rows, events = market(by_score, years=6)
    doom = rows[["insurer"]].assign(quarter=20)
    one, other = estimate(rows, events, 19), estimate(rows, pd.concat([events, doom]), 19)
    pd.testing.assert_frame_equal(one.probabilities, other.probabilities, check_exact=True)


def test_too_few_failures_give_a_reason():
    rows, events = market(by_score, years=6)
    with pytest.raises(NotEnoughData, match="has 4"):
        estimate(rows, events.head(4), 23)


def lists(quarters):
    """Ten insurers in rank order. A and B are listed, B only from quarter 5, and A alone has negative equity."""
    rows = pd.DataFrame(
        [(name, quarter) for quarter in quarters for name in "ABCDEFGHIJ"], columns=["insurer", "quarter"]
    )
    rows = rows.reindex(columns=[*rows, *rankings.RATIOS]).assign(place=rows.index % 10 + 1, is_overdue=False)
    is_listed = rows["insurer"].eq("A") | (rows["insurer"].eq("B") & (rows["quarter"] >= 5))
    return rows.assign(
        is_listed=is_listed,
        status=np.where(is_listed, "watch", "clear"),
        equity_to_assets=-rows["place"],
        no_equity=rows["insurer"].eq("A"),
        looked_sound=rows["insurer"].ne("A"),
        failure_probability=np.where(is_listed, 0.4, 0.1),
    )


def warned(quarters, events, known_to):
    events = pd.DataFrame(events, columns=["insurer", "quarter"])
    rows = follow_up(lists(quarters), events, known_to)
    ranked = rankings.rank(rows)
    warnings = lead_times.warnings(rows, ranked, events)
    return rows, warnings, lead_times.summary(rows, ranked, warnings).set_index("ranking")


def test_validation_matches_a_hand_calculation():
    rows, warnings, summary = warned(range(8), [("B", 9), ("D", 10)], 15)
    tables = validation.validate(rows[rows["quarter"] == 7], warnings, 0)
    scores = tables["failure_scores"].set_index(["population", "ranking", "metric"])["value"]
    # B is ranked as worse than seven of the eight survivors, and D than six.
    assert scores["all", "watchlist", "auc"] == pytest.approx(13 / 16)
    assert scores["looked_sound", "watchlist", "auc"] == pytest.approx(13 / 14)
    assert scores["all", "equity_to_assets", "watchlist_auc_gain"] == pytest.approx(10 / 16)
    assert scores["all", rankings.RULE, "auc"] == pytest.approx(roc_auc_score([0, 1, 0, 1, *[0] * 6], [1, *[0] * 9]))
    assert (scores["all", "watchlist", "share_listed"], scores["all", "watchlist", "share_caught"]) == (20, 50)
    assert scores["all", "watchlist", "mean_quarters_ahead"] == 2
    assert scores["all", "failure_probability", "brier_skill"] == pytest.approx(1 - (0.16 + 0.36 + 0.81 + 0.07) / 1.6)
    assert ("looked_sound", rankings.RULE, "auc") not in scores and ("all", "solvency_ratio", "auc") not in scores
    rates = tables["failure_rates"].query("population == 'all'").set_index("status")
    assert rates["rate"].to_dict() == {"watch": 50, "clear": 12.5}
    counts = ["events", "missed", "median_quarters_ahead", "alarms", "false_alarms", "insurers_falsely_listed"]
    assert summary.loc["watchlist", counts].tolist() == [2, 1, 4, 11, 8, 1]


def test_lead_time_counts_only_the_unbroken_spell():
    rows = follow_up(lists(range(8)), events := pd.DataFrame({"insurer": ["A"], "quarter": [8]}), 15)
    rows.loc[rows["insurer"].eq("A") & rows["quarter"].eq(3), "is_listed"] = False
    warnings = lead_times.warnings(rows, rankings.rank(rows), events)
    assert warnings.query("ranking == 'watchlist'")["quarters_ahead"].tolist() == [4]


def test_too_early_to_tell_is_never_zero():
    _, warnings, summary = warned(range(2), [("B", 7)], 7)
    assert warnings.empty
    assert summary.drop(columns="events").isna().all(axis=None)


def test_no_failures_give_no_auc_and_a_rate_with_room_for_doubt():
    rows, warnings, _ = warned(range(4), [("B", 30)], 30)
    tables = validation.validate(yearly(rows), warnings, 0)
    assert tables["failure_scores"].query("metric in ['auc', 'share_caught', 'brier_skill']")["value"].isna().all()
    assert (tables["failure_rates"]["high"] > 20).all()


def test_a_rule_that_catches_nobody_earns_nothing_from_how_many_it_lists_each_year():
    rows, warnings, _ = warned([3, 15], [("B", 9), ("D", 10)], 30)
    rows["no_equity"] = rows["quarter"].eq(15) & rows["insurer"].eq("A")
    scores = validation.validate(rows.dropna(subset="failed"), warnings, 0)["failure_scores"].set_index(
        ["population", "ranking", "metric"]
    )
    assert scores.at[("all", rankings.RULE, "auc"), "value"] < 0.5
    assert scores.at[("all", rankings.RULE, "share_caught"), "high"] > 50
