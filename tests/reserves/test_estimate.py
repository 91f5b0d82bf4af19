import chainladder
import numpy as np
import pandas as pd
import pytest

from ml.reserves import estimate
from tests.reserves.samples import regular, textbook

UNPAID = 700 * (0.6 + 0.3 + 0.1)


def estimated(*triangles):
    lines = estimate.by_line(pd.concat(triangles, ignore_index=True))
    return lines.set_index(["insurer", "line"]), estimate.by_insurer(lines).set_index("insurer")


def test_textbook_reserves_and_standard_errors_whatever_else_is_in_the_market():
    _, found = estimated(textbook("genins"), textbook("raa").assign(insurer="Baobab"), regular("Cedar"))
    assert found.loc["Acacia", ["estimate", "standard_error"]].astype(float).round().tolist() == [18_680_856, 2_447_095]
    assert found.loc["Baobab", ["estimate", "standard_error"]].astype(float).round().tolist() == [52_135, 26_909]


@pytest.mark.filterwarnings("ignore:Parsing integer")
def test_bornhuetter_ferguson_is_the_librarys_with_the_cape_cod_loss_ratio():
    lines, _ = estimated(textbook("raa").assign(earned_premium=30_000.0))
    raa = chainladder.load_sample("raa")
    expected = chainladder.CapeCod().fit(raa, sample_weight=raa.latest_diagonal * 0 + 30_000).ibnr_.sum()
    assert lines["paid_bornhuetter_ferguson"].item() == pytest.approx(expected)


def test_every_method_finds_the_true_reserve_of_a_regular_triangle():
    lines, _ = estimated(regular("Acacia"))
    assert lines[["booked", "estimate", *estimate.METHODS]].iloc[0].tolist() == pytest.approx([UNPAID] * 6)


def test_paid_methods_see_through_a_latest_year_booked_too_low():
    hider = regular("Acacia")
    hider.loc[hider["accident_year"] == 2023, "incurred"] = 400
    lines, _ = estimated(hider)
    assert lines[["booked", "paid_chain_ladder"]].iloc[0].tolist() == pytest.approx([UNPAID - 300, UNPAID])


def test_reserves_beyond_the_oldest_year_are_kept_as_a_tail():
    slow = regular("Acacia").assign(incurred=770.0)
    lines, _ = estimated(slow)
    assert lines["paid_chain_ladder"].item() == pytest.approx(UNPAID + 6 * 70)


def test_a_thin_triangle_borrows_its_own_lines_pattern_or_says_why_not():
    market = [regular(name) for name in ("Acacia", "Baobab", "Cedar")]
    lines, found = estimated(*market, regular("New", years=3), regular("Odd", years=3, line="marine"))
    assert lines.loc[("New", "motor"), "pattern"] == "market"
    assert found.loc["New", "estimate"] == pytest.approx(UNPAID)
    assert np.isnan(found.loc["Odd", "estimate"])
    assert found.loc["Odd", "no_estimate"] == estimate.NO_PATTERN


def test_a_small_line_without_an_estimate_counts_as_booked_and_never_as_zero():
    _, found = estimated(regular("Acacia"), regular("Acacia", years=3, scale=0.25, line="marine"))
    assert found.loc["Acacia", ["estimate", "estimated_share"]].tolist() == pytest.approx([1.25 * UNPAID, 0.8])


def test_a_line_in_run_off_and_the_last_few_diagonals_alone_are_enough():
    run_off = regular("Acacia", years=8).query("accident_year < 2022")
    recent = regular("Baobab", years=8).query("quarter >= 4 * 2021")
    _, found = estimated(run_off, recent)
    assert found["estimate"].tolist() == pytest.approx([70, UNPAID])


def test_no_estimate_without_paid_claims():
    _, found = estimated(regular("Acacia").assign(paid=np.nan))
    assert found["no_estimate"].item() == estimate.NO_PAID


def mack_by_hand(cells):
    """Mack's recursion for the total, written without the library."""
    square = cells.pivot(index="accident_year", columns="age", values="paid")
    latest = cells[cells["quarter"] == cells["quarter"].max()].set_index("age")["paid"]
    total, variance, sigmas = 0, 0, []
    for age in square.columns[:-1]:
        before, after = square[[age, age + 1]].dropna().to_numpy().T
        factor = after.sum() / before.sum()
        if len(before) > 1:
            sigmas.append((before * (after / before - factor) ** 2).sum() / (len(before) - 1))
        else:
            sigmas.append(min(sigmas[-1] ** 2 / max(sigmas[-2], 1e-300), *sigmas[-2:]))
        total += latest.get(age, 0)
        variance = variance * factor**2 + sigmas[-1] * (total + total**2 / before.sum())
        total *= factor
    return total - latest[latest.index < square.columns[-1]].sum(), variance**0.5


def test_triangles_of_many_shapes_are_each_fitted_as_if_alone():
    raa = textbook("raa")
    settled = raa.assign(paid=raa["paid"].where(raa["age"] <= 4).groupby(raa["accident_year"]).ffill())
    triangles = {
        "a rolling window": textbook("genins").query("age <= 7"),
        "b short": textbook("genins").query("accident_year > 2003"),
        "c longer window": raa.query("age <= 7"),
        "d settles early": settled,
        "e in run-off": raa.query("accident_year < 1988"),
        "f whole": raa,
    }
    lines, _ = estimated(*(cells.assign(insurer=name) for name, cells in triangles.items()))
    for name, cells in triangles.items():
        found = lines.loc[(name, "motor"), ["paid_chain_ladder", "paid_standard_error"]]
        assert found.tolist() == pytest.approx(mack_by_hand(cells)), name
