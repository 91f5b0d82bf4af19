import io

import openpyxl
import pandas as pd
import pytest

from solvigil import UserError
from solvigil.returns import sectors
from solvigil.returns.options import Question
from tests.helpers import new_home, put, standing_figures

LONG = """insurer,period,line,accident_year,paid,incurred
Acacia,2021,Motor,2021,100,300
Acacia,2022,Motor,2021,160,310
Acacia,2023,Motor,2021,180,305
Acacia,2022,Motor,2022,110,320
Acacia,2023,Motor,2022,170,350
Acacia,2023,Motor,2023,120,330
"""
PAID = [[2021, 100, 160, 180], [2022, 110, 170], [2023, 120]]
INCURRED = [[2021, 300, 310, 305], [2022, 320, 350], [2023, 330]]
INCREMENTS = [[2021, 100, 60, 20], [2022, 110, 60], [2023, 120]]
NAMES = [["Insurer: Acacia"], ["Line", "Motor"]]
HEADER = ["Accident year", 1, 2, 3]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def figures(home):
    return standing_figures(home)[["insurer", "period", "line", "item", "value"]]


def tabs(header, paid=PAID, incurred=INCURRED, titles=NAMES):
    return {"Paid": [*titles, *header, *paid], "Incurred": [*titles, *header, *incurred]}


def padded(rows, filler=None):
    return [row + [filler] * (4 - len(row)) for row in rows]


def by_calendar_year(rows):
    return [[row[0], *[None] * (4 - len(row)), *row[1:]] for row in rows]


SHAPES = {
    "a tab for each measure": tabs([HEADER]),
    "development from 0": tabs([["AY", 0, 1, 2]]),
    "months": tabs([["Accident year / Development", "12m", "24m", "36m"]]),
    "a header of two rows": tabs([["Accident year", "Development year"], [None, 1, 2, 3]]),
    "calendar years": tabs([["Accident year", 2021, 2022, 2023]], by_calendar_year(PAID), by_calendar_year(INCURRED)),
    "zeros under the diagonal": tabs([HEADER], padded(PAID, 0), padded(INCURRED, 0)),
    "a projected square": tabs([HEADER], padded(PAID, 400), padded(INCURRED, 400), [*NAMES, ["As at: 31/12/2023"]]),
    "one under the other, with a total and factors": {
        "Sheet1": [
            *(*NAMES, ["Cumulative paid"], HEADER, *PAID, ["Total", 330, 330, 180], []),
            *(["Incurred, including IBNR"], HEADER, *INCURRED, []),
            *(["Paid link ratios"], HEADER, [2021, 1.6, 1.125]),
        ],
        "Notes": [["Prepared for the board"]],
    },
    "side by side": {
        "Sheet1": [
            *NAMES,
            ["Paid", None, None, None, None, "Incurred"],
            [*HEADER, None, *HEADER],
            *([*paid, None, *incurred] for paid, incurred in zip(padded(PAID), INCURRED, strict=True)),
        ]
    },
    "incremental paid": {
        "Incremental paid": [*NAMES, HEADER, *INCREMENTS],
        "Incurred": [*NAMES, HEADER, *INCURRED],
    },
    "columns for the names": {
        "Sheet1": [
            ["Company", "Class", "Measure", *HEADER],
            *(["Acacia", "Motor", "Paid", *row] for row in PAID),
            *(["Acacia", "Motor", "Incurred", *row] for row in INCURRED),
        ]
    },
    "long, by lag": {
        "Sheet1": [
            ["insurer", "line", "accident_year", "development year", "paid", "incurred"],
            *(
                ["Acacia", "Motor", paid[0], lag, paid[lag], incurred[lag]]
                for paid, incurred in zip(PAID, INCURRED, strict=True)
                for lag in range(1, len(paid))
            ),
        ]
    },
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    home = new_home(tmp_path_factory.mktemp("clean"))
    put(home, LONG, "triangles.csv")
    return home


def test_a_cell_is_a_figure_with_its_source(clean):
    found = standing_figures(clean).set_index(["period", "item"])
    assert len(found) == 12
    assert found.loc[("2023Q4", "incurred_2022"), ["line", "value", "source"]].tolist() == [
        *("motor", 350, "triangles.csv!F6")
    ]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_figures(shape, clean, home):
    put(home, workbook(**SHAPES[shape]), "book.xlsx")
    pd.testing.assert_frame_equal(figures(home), figures(clean))


def test_increments_that_do_not_say_so_are_asked_about_and_cite_their_sum(home):
    book = workbook(Paid=[*NAMES, HEADER, *INCREMENTS])
    with pytest.raises(Question, match="--triangles incremental"):
        put(home, book, "book.xlsx")
    put(home, book, "book.xlsx", triangles="incremental")
    found = standing_figures(home).set_index(["period", "item"]).loc["2023Q4", "paid_2021"]
    assert [found["value"], found["source"]] == [180, "book.xlsx!Paid!B4+C4+D4"]


def test_a_missing_increment_leaves_later_totals_unknown(home):
    put(home, workbook(Paid=[["Incremental"], *NAMES, HEADER, [2021, 100, None, 20], *INCREMENTS[1:]]), "book.xlsx")
    assert figures(home).query("item == 'paid_2021'")["value"].tolist() == [100]


def test_units_a_premium_and_a_year_end_in_june(home):
    titles = [*NAMES, ["Valued at", "2023-06-30"], ["KES thousands"]]
    rows = [[year, 500, *paid] for year, *paid in PAID]
    put(home, workbook(Paid=[*titles, ["Accident year", "Earned premium", 1, 2, 3], *rows]), "book.xlsx")
    found = figures(home).set_index(["period", "item"])["value"]
    assert [found["2023Q2", "paid_2021"], found["2022Q2", "earned_premium_2022"]] == [180_000, 500_000]


def test_returns_and_triangles_share_a_workbook(home):
    returns = [["insurer", "period", "equity"], ["Acacia", "2023Q4", 900]]
    put(home, workbook(Returns=returns, **tabs([HEADER])), "book.xlsx")
    assert figures(home)["item"].value_counts()[["equity", "paid_2021"]].tolist() == [1, 3]


def test_a_sector_column_names_the_business(home):
    put(home, LONG.replace("insurer,", "sector,insurer,").replace("Acacia,", "Health,Acacia,"), "triangles.csv")
    assert set(figures(home)["insurer"]) == {sectors.label("Acacia", "health")}


def test_a_restated_cell_is_a_new_version(home):
    put(home, LONG, "first.csv")
    receipt = put(home, LONG.replace("170,350", "170,390"), "second.csv")
    assert receipt.changes == [("Acacia", "2023Q4", "motor", "incurred_2022", 350, 390)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("accident_year,1,2\n2021,1,2\n", "nothing says whether"),
        ("Paid\naccident_year,1,2\n2021,1,2\n", "A3: this triangle has no insurer"),
        ("Paid\ninsurer,accident_year,3,6,9\nAcacia,2021,1,2,3\n", "not in whole years"),
        (LONG.replace("170,350", "170,soon"), "F6: 'soon' is not an amount"),
        (LONG.replace("2023,Motor,2023", "2022,Motor,2023"), "E7: these claims are valued before"),
        ("insurer,period,accident_year,incremental paid\nAcacia,2023,2020,5\n", "cannot be added up"),
    ],
)
def test_bad_triangles_are_refused_with_their_cause(home, content, message):
    with pytest.raises(UserError, match=message):
        put(home, content, "file.csv")


def test_years_saved_with_a_decimal_point_are_years(home):
    put(home, "insurer,accident_year,development,paid\nAcacia,2022.0,1.0,100.0\nAcacia,2022.0,2.0,160.0\n")
    read = standing_figures(home)[["period", "item", "value"]].to_numpy().tolist()
    assert read == [["2022Q4", "paid_2022", 100], ["2023Q4", "paid_2022", 160]]
