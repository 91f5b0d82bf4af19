import io

import openpyxl
import pytest

from solvigil import UserError
from tests.helpers import marts, plan, put, standing_figures

ENDED = "BUSINESS FOR THE PERIOD ENDED 30.06.2021"


def saved(sheets, margin=0):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name.lstrip("~"))
        sheet.sheet_state = "hidden" if name.startswith("~") else "visible"
        for row in [[]] * margin + rows:
            sheet.append([None] * margin + row)
    book.save(content)
    return content.getvalue()


def by_class(title, scale, banner="REINSURERS", total=30):
    rows = [["ONE", 10, 5, 15], ["TWO", 20, 0, 20], ["TOTAL", total, 5, total + 5], [banner], ["THREE RE", 1, 2, 3]]
    scaled = [[name, *(scale * value for value in values)] for name, *values in rows]
    return [
        [title],
        ["Company", "Medical", "Motor Private", "Total\n"],
        ["INSURERS"],
        *scaled,
        ["Amounts in Thousand Shillings"],
    ]


def statistics(total=30):
    labels = (
        "Total Assets|Total Equity|Share Capital|Cash and Cash Balances|Insurance Contract Liabilites|"
        "Reinsurance Contract Liabilites|Long-Term Liabilites|Short-Term Liabilites|Other Liabilites|Term Deposits|"
        "Government Securites|Corporate Bonds|Commercial Papers|Ordinary Shares Unquoted|Ordinary Shares Quoted|"
        "Land and Buildings|Investment Property|Fixed Assets|Reinsurance Contract Assets"
    )
    title = ["SUMMARY OF GENERAL INSURANCE BUSINESS BALANCE SHEETS AS AT 30.06.2021"]
    values = [*zip(labels.split("|"), [100, 95, *[1] * 11, 50, *[1] * 5], strict=True)]
    return {
        "Details": [["INSURANCE REGULATORY AUTHORITY"]],
        "7": by_class(f"SUMMARY OF GROSS PREMIUM INCOME UNDER MICRO INSURANCE {ENDED}", 99),
        "3": by_class(f"SUMMARY OF GROSS  PREMIUM INCOME UNDER GENERAL INSURANCE {ENDED}", 10, total=total),
        "~UWProfit": by_class("#REF!", -1, banner="THREE RE"),
        "9 i": [title, ["COMPANY", "ONE"], *([label, value] for label, value in values)],
        "9 ii": [
            ["Continued"],
            title,
            ["COMPANY", "TWO", "TOTAL"],
            *([label, 2 * value, 3 * value] for label, value in values),
        ],
    }


@pytest.mark.parametrize(("margin", "order"), [(0, 1), (3, -1)])
def test_the_regulators_workbook_is_found_by_content(home, margin, order):
    put(home, saved(dict(list(statistics().items())[::order]), margin), "ira.xlsx")
    table = standing_figures(home)
    values = table.set_index(["insurer", "line", "item"])["value"]
    assert set(table["insurer"]) == {"ONE", "TWO", "THREE RE"} and set(table["period"]) == {"2021Q2"}
    assert values["ONE", "medical", "gross_written_premium"] == 100_000
    assert values["THREE RE", "motor_private", "underwriting_profit"] == -2000
    assert values["TWO", "total", "liquid_assets"] == 12_000
    assert plan(home).regime.name == "Kenya"
    assert marts(home)("filing_status").query("is_reinsurer")["insurer"].tolist() == ["THREE RE"]


def test_a_printed_total_is_a_check(home):
    put(home, saved(statistics(total=31)), "ira.xlsx")
    assert set(marts(home)("queries").query("rule == 'printed_total_differs'")["source"]) == {
        "ira.xlsx!3!B6",
        "ira.xlsx!3!D6",
    }


def test_a_sheet_for_each_insurer_takes_its_periods_from_a_list(home, tmp_path):
    content, periods = saved({"One": [[1, 2, 3, 4], [5, 6, 7, 8]]}), tmp_path / "periods.csv"
    periods.write_text("2020Q1\n2020Q2\n2020Q3\n")
    with pytest.raises(UserError, match=r"2 rows.*3 periods"):
        put(home, content, "study.xlsx", layout="kenya-medical", periods=periods)
    periods.write_text("2020Q1\n2020Q3\n")
    put(home, content, "study.xlsx", layout="kenya-medical", periods=periods)
    last = standing_figures(home).iloc[-1].tolist()
    assert last == ["One", "2020Q3", "medical", "underwriting_profit", 8000, False, "study.xlsx!One!D2"]


def test_sheets_may_differ_in_shape_and_be_named_for_their_period(home, tmp_path):
    sheets = {
        "2023Q3": [["Company", "Fire"], ["One", 4]],
        "2023Q4": [["Company", "Fire"], ["One", 6]],
        "Balance": [["Company", "One"], ["Funds", 9]],
    }
    (tmp_path / "own.toml").write_text(
        'basis = "ytd"\n[[tables]]\nsheets_are = "period"\nitem = "net_profit"\n'
        '[[tables]]\nsheet = "Balance"\nperiod = "2023Q4"\ntransposed = true\nitems = { equity = "Funds" }\n'
    )
    put(home, saved(sheets), "a.xlsx", layout=str(tmp_path / "own.toml"))
    assert standing_figures(home)["source"].tolist() == ["a.xlsx!2023Q3!B2", "a.xlsx!2023Q4!B2", "a.xlsx!Balance!B2"]
