"""Each kind of fault in several forms: the file is read right, or asked about."""

import io

import openpyxl
import pytest

from solvigil import UserError
from solvigil.returns import ledger
from solvigil.returns.options import Question
from tests.helpers import marts, put, standing_figures

HEADER = "insurer,period,equity\n"
ROW = "Ash,2023Q4,12\n"


def read(home, *columns):
    table = standing_figures(home)
    return {tuple(row[:-1]) if len(row) > 2 else row[0]: row[-1] for row in table[[*columns, "value"]].to_numpy()}


def workbook(*sheets, merged=()):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(content)
    return content.getvalue()


UNITS = {
    "UGX Million": 1e6,
    "(£ thousands)": 1e3,
    "Balance sheets (Rs. in Lakhs)": 1e5,
    "₹ Cr": 1e7,
    "KShs '000": 1e3,
    "Figures in $000s": 1e3,
    "Equity by company in EUR bn": 1e9,
    "Returns for 2023 (USD m)": 1e6,
    "x 1.000 euro": 1e3,
    "TEUR": 1e3,
    "(тыс. ₽)": 1e3,
    "(단위: 백만원)": 1e6,
    "Amounts in shillings": 1,
    "en millions d'euros": 1e6,
    "Returns of 2000 insurers (m)": 1,
    "The minimum is 600 million": 1,
    "Figures in brackets are negative": 1,
}


@pytest.mark.parametrize("is_title", [True, False])
@pytest.mark.parametrize("text", UNITS)
def test_a_title_or_footer_gives_the_unit(home, text, is_title):
    table = f"{text}\n{HEADER}{ROW}" if is_title else f"{HEADER}{ROW}{text}\n"
    if not is_title and text.startswith("Equity by"):
        with pytest.raises(Question):
            put(home, table)
    else:
        put(home, table)
        assert read(home, "item") == {"equity": 12 * UNITS[text]}


@pytest.mark.parametrize(
    "table",
    [
        "insurer,period,equity,cash\n,,KES m,KES '000\nAsh,2023Q4,12,3000\n",
        "insurer,period,Equity (KES million),Cash in thousands\nAsh,2023Q4,12,3000\n",
        "insurer,period,item,value,unit\nAsh,2023Q4,equity,12,millions\nAsh,2023Q4,cash,3000,thousands\n",
        "In millions\n" + HEADER + ROW + "\nIn thousands\ninsurer,period,cash\nAsh,2023Q4,3000\n",
    ],
)
def test_a_column_a_row_or_a_table_may_have_its_own_unit(home, table):
    put(home, table)
    assert read(home, "item") == {"equity": 12e6, "cash": 3e6}


@pytest.mark.parametrize(
    "table",
    [
        HEADER + ROW + "Note: the law sets capital in millions\n",
        "Members in thousands; amounts in millions\n" + HEADER + ROW,
        "In thousands\n" + HEADER + ROW + "In millions\n",
        "Amounts in myriads\n" + HEADER + ROW,
        "in myriad euros\n" + HEADER + ROW,
        HEADER + ",,KES myriads\n" + ROW,
        "USD mil\n" + HEADER + ROW,
        "Unit: KRW 100 million\n" + HEADER + ROW,
        "insurer,period,equity (millions),cash\nAsh,2023Q4,12,\n",
    ],
)
def test_a_doubtful_unit_is_asked_about_and_a_given_one_wins(home, table):
    with pytest.raises(Question, match="--unit") as asked:
        put(home, table)
    assert asked.value.option == "unit"
    put(home, table, unit=10)
    assert read(home, "item") == {"equity": 120}


def test_a_unit_on_a_cover_sheet_is_asked_about(home):
    content = workbook([["All amounts in thousands"]], [["insurer", "period", "equity"], ["Ash", "2023Q4", 12]])
    with pytest.raises(Question, match="another sheet says"):
        put(home, content, "a.xlsx")


def test_a_currency_that_the_file_names_is_held_against_the_homes(home):
    put(home, "KES\n" + HEADER + ROW)
    with pytest.raises(Question, match="is in USD"):
        put(home, HEADER + "Ash,2024Q1,USD 5\n")
    with pytest.raises(Question, match="both EUR and KES"):
        put(home, "insurer,period,currency,equity\nAsh,2024Q1,KES,5\nBox,2024Q1,EUR,5\n")


def rows(*pairs):
    return "insurer,period,equity\n" + "".join(f"{name},2023Q4,{value}\n" for name, value in pairs)


ASH, BOX, ELM, FIR = ("Ash", 412_371), ("Box", 90_118), ("Elm", 77_025), ("Fir", 3_449)
TOTALS = {
    "labelled": [ASH, BOX, ("Private sector total", 502_489), ELM, FIR, ("Total (A+B)", 582_963)],
    "in an unknown language": [ASH, BOX, ELM, FIR, ("Kaikki", 582_963)],
    "rounded": [ASH, BOX, ELM, FIR, ("Kaikki", 582_964)],
    "on top": [("Kaikki", 582_963), ASH, BOX, ELM, FIR],
    "sorted among the names": [ASH, BOX, ("Dohromady", 582_963), ELM, FIR],
    "nested": [ASH, BOX, ("Yksityiset", 502_489), ELM, FIR, ("Julkiset", 80_474), ("Kaikki", 582_963)],
    "a breakdown": [ASH, ("of which abroad", 17), BOX, ELM, FIR],
    "nameless": [ASH, BOX, ELM, FIR, ("", 582_963)],
    "wrong, yet plainly labelled": [ASH, BOX, ELM, FIR, ("Итого", 5)],
}


@pytest.mark.parametrize("case", TOTALS)
def test_a_total_row_is_no_insurer(home, case):
    assert "total rows left out" in str(put(home, rows(*TOTALS[case])))
    assert read(home, "insurer") == dict([ASH, BOX, ELM, FIR])


@pytest.mark.parametrize("last", [("Total Insurance Ltd", 300), ("Total Cover Kenya", 70), ("Elm", 300)])
def test_a_company_stays_one_despite_its_name_or_round_figures(home, last):
    put(home, rows(("Ash", 100), ("Box", 200), last))
    assert len(read(home, "insurer")) == 3


@pytest.mark.parametrize(("answer", "insurers"), [("totals", 2), ("parts", 3)])
@pytest.mark.parametrize("last", [("Kaikki", 250), ("Total with others", 900)])
def test_a_row_that_may_be_a_total_is_asked_about(home, last, answer, insurers):
    table = rows(("Ash", 100), ("Box", 150), last)
    with pytest.raises(Question, match=f"A4: '{last[0]}'"):
        put(home, table)
    put(home, table, sums_are=answer)
    assert len(read(home, "insurer")) == insurers


@pytest.mark.parametrize("grand", ["Total", "Kaikki"])
def test_a_round_subtotal_is_confirmed_by_the_grand_total(home, grand):
    put(home, rows(("Ash", 110), ("Box", 230), ("Yksityiset", 340), ("Elm", 50), (grand, 390)))
    assert list(read(home, "insurer")) == ["Ash", "Box", "Elm"]


def test_a_registered_insurer_is_never_taken_for_a_total(home, tmp_path):
    (tmp_path / "register.csv").write_text("insurer\nElm\n")
    put(home, rows(ASH, BOX, ("Elm", 502_489)), register=tmp_path / "register.csv")
    assert len(read(home, "insurer")) == 3


@pytest.mark.parametrize(("subtotal", "total"), [("Motor total", "Total non-life"), ("Autot", "Kaikki")])
def test_a_class_that_sums_others_is_not_added_to_them(home, subtotal, total):
    classes = {"fire": 7321, "damage": 1207, "liability": 8114, subtotal: 9321, total: 16642}
    put(home, "insurer,period,line,net_profit\n" + "".join(f"Ash,2023,{c},{v}\n" for c, v in classes.items()))
    assert read(home, "line") == {"fire": 7321, "damage": 1207, "liability": 8114, "total": 16642}


PERIODS = {
    "2022.4 2023.4": ["2022Q4", "2023Q4"],
    "2023.1Q 2023.2Q": ["2023Q1", "2023Q2"],
    "4T2022 1T23": ["2022Q4", "2023Q1"],
    "20231 20232": ["2023Q1", "2023Q2"],
    "2023.03 2023.06": ["2023Q1", "2023Q2"],
    "2023-03 2023-06": ["2023Q1", "2023Q2"],
    "H1_2023 2023H2": ["2023Q2", "2023Q4"],
    "IV_квартал_2022 2023년_1분기": ["2022Q4", "2023Q1"],
    "2023-07-01 2023-10-01": ["2023Q3", "2023Q4"],
    "2022-04-30 2023-04-30": ["2022Q2", "2023Q2"],
}
FISCAL = {
    "FY2022 FY23": ["2022Q1", "2023Q1"],
    "2007-08 2008-09": ["2008Q1", "2009Q1"],
    "2021/22 2022/2023": ["2022Q1", "2023Q1"],
    "Q1_FY24 Q4_2023-24": ["2023Q2", "2024Q1"],
}


def dated(labels):
    return HEADER + "".join(f"Ash,{label},{n + 1}\n" for n, label in enumerate(labels.split()))


@pytest.mark.parametrize("labels", PERIODS)
def test_periods_as_regulators_write_them(home, labels):
    put(home, dated(labels))
    assert list(read(home, "period")) == PERIODS[labels]


@pytest.mark.parametrize("labels", FISCAL)
def test_a_fiscal_year_ends_when_the_register_says(home, tmp_path, labels):
    (tmp_path / "register.csv").write_text("insurer,year_end\nAsh,3\n")
    put(home, dated(labels), register=tmp_path / "register.csv")
    assert list(read(home, "period")) == FISCAL[labels]


def test_a_markets_year_end_is_asked_for_and_yields_to_an_insurers_own(home, tmp_path):
    table = HEADER + "Ash,2022-23,1\nBox,2022-23,2\n"
    with pytest.raises(Question, match="--year-end"):
        put(home, table)
    (tmp_path / "register.csv").write_text("insurer,year_end\nBox,12\n")
    put(home, table, year_end=6, register=tmp_path / "register.csv")
    assert list(read(home, "insurer", "period")) == [("Ash", "2023Q2"), ("Box", "2023Q4")]
    assert [entry.year_end for entry in ledger.register(home, ledger.read(home)).entries] == [6, 12]


@pytest.mark.parametrize(("label", "first"), [("2023-4", "2023Q4"), ("2011-12", "2011Q4"), ("01/04/2023", "2023Q2")])
def test_a_label_with_two_readings_is_asked_about(home, label, first):
    with pytest.raises(Question, match=r"B2.*could be") as asked:
        put(home, dated(label))
    put(home, dated(label), period_pattern=asked.value.choices[0])
    assert list(read(home, "period")) == [first]


def test_a_year_among_quarters_is_a_whole_year(home):
    put(home, "insurer,period,net_profit\nAsh,2022,40\nAsh,2023Q1,10\n", basis="period")
    assert marts(home)("stg_figures").set_index("filed_value")["basis"].to_dict() == {40: "year", 10: "period"}


@pytest.mark.parametrize(("basis", "profit"), [("period", 60), ("ytd", 30)])
def test_months_roll_up_to_whole_quarters(home, basis, profit):
    months = "".join(f"Ash,2023-{month:02},{10 * month},{100 + month}\n" for month in range(1, 6))
    receipt = put(home, "insurer,period,net_profit,equity\n" + months, basis=basis)
    assert read(home, "period", "item") == {("2023Q1", "equity"): 103, ("2023Q1", "net_profit"): profit}
    assert "missing: Ash 2023Q2" in str(receipt)


def test_a_lone_november_is_asked_about(home):
    with pytest.raises(Question, match="does not end a quarter"):
        put(home, dated("2023-11-30"))


def test_a_second_table_has_its_own_header(home):
    put(
        home,
        "Insurers\n"
        + "insurer,period,cash,equity\nAsh,2023,1,2\n\nReinsurers\nperiod,company,equity,cash\n2023,Re,4,3\n",
    )
    assert read(home, "insurer", "item") == {
        ("Ash", "cash"): 1,
        ("Ash", "equity"): 2,
        ("Re", "cash"): 3,
        ("Re", "equity"): 4,
    }
    assert ledger.register(home, ledger.read(home)).entries[0].kind == "reinsurer"


def test_a_second_table_under_other_headings_is_refused(home):
    with pytest.raises(UserError, match="A3: another table"):
        put(home, "insurer,period,cash,equity\nAsh,2023,1,2\nMutuals,period,equity,cash\nRe,2023,4,3\n")


def test_a_merged_name_belongs_to_each_of_its_rows(home):
    put(
        home,
        workbook([HEADER.strip().split(","), ["Ash", "2023Q3", 1], [None, "2023Q4", 2]], merged=["A2:A3"]),
        "a.xlsx",
    )
    assert read(home, "insurer", "period") == {("Ash", "2023Q3"): 1, ("Ash", "2023Q4"): 2}


def test_an_error_cell_is_a_query_until_its_figure_is_loaded(home):
    cells = [["insurer", "period", "equity", "cash"], ["Ash", "2023Q4", 5, "#DIV/0!"], ["Box", "2023Q4", 7, "=C3-1"]]
    put(home, workbook(cells), "a.xlsx")

    def queried():
        return marts(home)("queries").query("rule == 'error_cell'")["source"].tolist()

    assert read(home, "insurer") == {"Ash": 5, "Box": 7}
    assert queried() == ["a.xlsx!Sheet!D2", "a.xlsx!Sheet!D3"]
    put(home, "insurer,period,cash\nAsh,2023Q4,2\n")
    assert queried() == ["a.xlsx!Sheet!D3"]


def test_the_cell_limit_holds_for_text(home, monkeypatch):
    monkeypatch.setattr("solvigil.returns.readers.limits.MAX_CELLS", 50)
    with pytest.raises(UserError, match="limit of 50 cells"):
        put(home, HEADER + ROW + ",,,,,,\n" * 7)
