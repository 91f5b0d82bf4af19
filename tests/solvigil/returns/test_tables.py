import io
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from solvigil import UserError
from solvigil.config import quarters
from solvigil.returns import ledger
from tests.helpers import put, standing_figures

CLEAN = "insurer,period,net_profit,equity\nMútua,2023Q4,-1234.5,2000000\n007,2023Q4,0,\n"
EXPECTED = [
    ("007", "2023Q4", "net_profit", 0),
    ("Mútua", "2023Q4", "equity", 2e6),
    ("Mútua", "2023Q4", "net_profit", -1234.5),
]


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


SAVED = {
    "clean.csv": CLEAN,
    "european.csv": "Insurer;Period;Net profit;Equity\r\nMútua;31.12.2023;-1.234,5;2.000.000\r\n007;31.12.2023;0;\r\n",
    "accounting.csv": 'INSURER,PERIOD,NET_PROFIT,EQUITY\nMútua,Q4 2023,"(1,234.50)","€ 2,000,000"\n'
    "007,Q4_2023, - ,n/a\n",
    "spaced.csv": "insurer;period;net_profit;equity\n Mútua ;2023;−1\u202f234,5;2 000 000\n007;2023;0\n",
    "dressed.csv": "Returns, as filed\n\n"
    + CLEAN.replace("\n007", "\n,,,\n007")
    + "Total,,-1234.5,2000000\nSource: us\n",
    "windows.csv": CLEAN.encode("cp1252"),
    "marked.csv": CLEAN.encode("utf-8-sig"),
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "thousands.csv": "insurer,period,net_profit,equity\nMútua,2023Q4,-1.2345,2000\n"
    "007,2023Q4,0,\nAmounts in thousands\n",
    "long.csv": "insurer,period,item,value\nMútua,2023Q4,Net profit,-1234.5\nMútua,2023Q4,equity,2e6\n"
    "007,2023Q4,net_profit,0\n007,2023Q4,auditor,Someone\n",
    "excel.xlsx": workbook(
        [
            ["A title"],
            [],
            ["insurer", "period", "net_profit", "equity"],
            ["Mútua", datetime(2023, 12, 31), -1234.5, "2,000,000"],
            ["007", 45291, 0],
        ]
    ),
    "columnar.parquet": pd.read_csv(io.StringIO(CLEAN), dtype={"insurer": str}).to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_figures(home, name):
    put(home, SAVED[name], name)
    assert list(standing_figures(home)[["insurer", "period", "item", "value"]].itertuples(index=False)) == EXPECTED


def test_each_figure_keeps_its_cell(home):
    put(home, SAVED["excel.xlsx"], "excel.xlsx")
    assert standing_figures(home)["source"].tolist() == [f"excel.xlsx!Sheet!{cell}" for cell in ("C5", "D4", "C4")]


def test_not_filed_nil_and_zero_stay_apart(home):
    put(home, "insurer,period,equity,cash\nBlank,2023,5,\nNil,2023,5,-\nZero,2023,5,-0\n")
    cash = standing_figures(home).query("item == 'cash'")
    assert cash[["insurer", "value", "is_nil"]].to_numpy().tolist() == [["Nil", 0, True], ["Zero", 0, False]]


@pytest.mark.parametrize(
    "text",
    [
        "2023Q4",
        "2023-q4",
        "4Q23",
        "FY2023",
        "31/12/2023",
        "12/31/23",
        "31-Dec-23",
        "December 31, 2023",
        "202312",
        "2023-12-31 00:00:00",
    ],
)
def test_periods(text):
    assert quarters.label(quarters.parse(text)) == "2023Q4"


REFUSED = {
    "two values": ("a.csv", "insurer,period,equity\nA,2023,1\na,2023,2\n", "two values.*C2.*C3"),
    "either mark": ("a.csv", "insurer;period;equity\nA;2023;1.234\n", "C2.*--decimal"),
    "both marks": ("a.csv", "insurer;period;equity\nA;2023;1,5\nB;2023;2.5\n", "C3.*decimal mark"),
    "either order": ("a.csv", "insurer,period,equity\nA,01/04/2023,1\n", "B2.*day/month"),
    "words": ("a.csv", "insurer,period,equity\nA,2023,about 5\n", "C2.*not an amount"),
    "no period": ("a.csv", "insurer,period,equity\nA,,5\n", "B2.*no period"),
    "shifted": ("a.csv", "insurer,period,equity\nA,2023,1,234\n", "more cells"),
    "cut short": ("a.csv", "insurer,period,equity,cash\nA,2023,1,2\nB,2023,1", "cut short"),
    "cut in a period": ("a.csv", "insurer,period,equity,cash\nA,2023Q4,1,2\nB,2023Q", "cut short"),
    "no items": ("a.csv", "insurer,period,colour\nA,2023,1\n", "colour.*--layout"),
    "no header": ("a.csv", "A,2023,1\n", "no header"),
    "no rows": ("a.csv", "insurer,period,equity\n", "no figures"),
    "empty": ("a.csv", "", "empty"),
    "wrong type": ("a.pdf", "%PDF", "not a type"),
    "binary": ("a.csv", SAVED["excel.xlsx"], "not text"),
    "truncated workbook": ("a.xlsx", SAVED["excel.xlsx"][:2000], "cut short"),
    "text as workbook": ("a.xlsx", CLEAN, "not a workbook"),
    "encrypted": ("a.xlsx", bytes.fromhex("d0cf11e0a1b11ae1") + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    "truncated parquet": ("a.parquet", SAVED["columnar.parquet"][:200], "cut short"),
    "no basis": (
        "a.csv",
        "insurer,period,net_earned_premium\nA,2023Q1,10\nA,2023Q2,21\n",
        "look year to date: --basis ytd",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_file_is_refused_with_its_cause_and_leaves_no_trace(home, case):
    name, content, cause = REFUSED[case]
    with pytest.raises(UserError, match=cause):
        put(home, content, name)
    assert not home.root.exists()


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("readers.limits.MAX_FILE_BYTES", "MB"),
        ("readers.limits.MAX_UNPACKED_BYTES", "unpacks"),
        ("readers.limits.MAX_CELLS", "cells"),
        ("readers.limits.MAX_INSURERS", "insurers"),
    ],
)
def test_limits(home, monkeypatch, limit, cause):
    monkeypatch.setattr(f"solvigil.returns.{limit}", 1)
    with pytest.raises(UserError, match=cause):
        put(home, SAVED["excel.xlsx"], "excel.xlsx")


def test_year_ends_may_differ_without_a_basis(home):
    put(
        home,
        "insurer,period,net_profit\nA,2022-12-31,1\nA,2023-12-31,2\nB,2022-12-31,1\nC,2022-04-30,3\nC,2023-04-30,4\n",
    )
    assert ledger.read(home)[0].basis == "year"


def test_a_layout_renames_scales_and_sums(home, tmp_path):
    layout = tmp_path / "own.toml"
    layout.write_text(
        'unit = 1000\n[columns]\ninsurer = "Firm"\nperiod = "FY"\n'
        '[items]\ntotal_liabilities = ["Assets", "-Capital"]\n[lines.Medical]\nnet_claims_paid = "Paid (med)"\n'
    )
    receipt = put(
        home, "Firm,FY,Assets,Capital,Paid (med),Staff\nA,2023,10,4,2,7\nB,2023,10,,3,7\n", layout=str(layout)
    )
    assert standing_figures(home)[["insurer", "line", "value", "source"]].to_numpy().tolist() == [
        ["A", "medical", 2000, "returns.csv!E2"],
        ["A", "total", 6000, "returns.csv!C2-D2"],
        ["B", "medical", 3000, "returns.csv!E3"],
    ]
    assert receipt.notes == [
        "ignored columns: Staff",
        "amounts multiplied by 1,000, as given",
        "flows read as whole years",
    ]


def test_a_layouts_mistake_is_named(home, tmp_path):
    (tmp_path / "own.toml").write_text('[items]\nequty = "Capital"\n')
    with pytest.raises(UserError, match="Did you mean 'equity'"):
        put(home, CLEAN, layout=str(tmp_path / "own.toml"))
