import pytest

from solvigil import UserError
from tests.helpers import put, standing_figures

FIRM = '[columns]\ninsurer = "Firm"\n'
YEAR = 'period = "2023"\n'
LONG = "Firm,Year,Code,Sum\nAsh,2023,P1,70\nAsh,2023,P2,5\nAsh,2023,C1,-40\n"
CODES = FIRM + 'item = "Code"\nvalue = "Sum"\n'
TIERED = "Firm,Profit,,,Commission,,\n,Fire,Motor,All,Fire,Motor,All\nAsh,10,25,35,1,3,4\n"
PROFIT = YEAR + 'item = "net_profit"\n'

# Each is a file, its layout, and Ash's figures as "period line item value".
SHAPES = {
    "sums, signs and lines in a long table": (
        LONG,
        CODES + '[items]\nnet_profit = ["P1", "P2"]\nnet_claims_paid = "-C1"\n[lines.fire]\nnet_profit = "P2"\n',
        ["2023Q4 fire net_profit 5", "2023Q4 total net_claims_paid 40", "2023Q4 total net_profit 75"],
    ),
    "a heading of two rows": (
        TIERED,
        YEAR + FIRM + '[items]\nnet_profit = "Profit > All"\n',
        ["2023Q4 total net_profit 35"],
    ),
    "items over classes": (
        TIERED,
        YEAR + 'across = ["item", "line"]\nskip_classes = ["Motor"]\n' + FIRM + '[items]\nnet_profit = "Profit"\n',
        ["2023Q4 fire net_profit 10", "2023Q4 total net_profit 35"],
    ),
    "columns by letter": (
        TIERED,
        YEAR + '[columns]\ninsurer = "$A"\n[items]\nnet_profit = ["$B", "-$E"]\n',
        ["2023Q4 total net_profit 9"],
    ),
    "a blank heading": (
        "Profit by firm,\n,Profit\nAsh,8\n",
        YEAR + '[columns]\ninsurer = ""\n[items]\nnet_profit = "Profit"\n',
        ["2023Q4 total net_profit 8"],
    ),
    "one heading twice": (
        "Firm,Net,X,Net\nAsh,8,1,8\n",
        YEAR + FIRM + '[items]\nnet_profit = "Net"\n',
        ["2023Q4 total net_profit 8"],
    ),
    "row numbers, shares and a subtotal among classes": (
        "No.,Firm,Fire,Hull,Cargo,Marine total,Share\n1,Ash,9,2,3,5,60\n",
        PROFIT + FIRM,
        ["2023Q4 cargo net_profit 3", "2023Q4 fire net_profit 9", "2023Q4 hull net_profit 2"],
    ),
    "a named total class and skipped rows": (
        "Firm,Fire,Book\nAsh,9,20\nOf which abroad,1,2\nPool,3,3\n",
        PROFIT + 'total_class = "Book"\nskip_rows = ["Of which *", 4]\n' + FIRM,
        ["2023Q4 fire net_profit 9", "2023Q4 total net_profit 20"],
    ),
    "years across": (
        "Firm,2022,2023,Change\nAsh,8,9,1\n",
        PROFIT + FIRM,
        ["2022Q4 total net_profit 8", "2023Q4 total net_profit 9"],
    ),
    "years over quarters": (
        "Firm,item,2022,,2023\n,,Q3,Q4,Q1\nAsh,equity,1,2,3\n",
        FIRM,
        ["2022Q3 total equity 1", "2022Q4 total equity 2", "2023Q1 total equity 3"],
    ),
    "transposed": (
        "Firm,Ash\nAssets,9\nDebts,2\nIn thousands\n",
        YEAR + "transposed = true\n" + FIRM + '[items]\nequity = ["Assets", "-Debts"]\n',
        ["2023Q4 total equity 7000"],
    ),
    "titled tables of different shapes on one sheet": (
        "Profit for Q3 2023\nFirm,Fire\nAsh,8\n\nCapital at 30.09.2023\nFirm,Funds\nAsh,50\n",
        'basis = "ytd"\n' + FIRM + '[[tables]]\ntitle = "profit"\nitem = "net_profit"\n'
        '[[tables]]\ntitle = "capital"\nitems = {equity = "Funds"}\n',
        ["2023Q3 fire net_profit 8", "2023Q3 total equity 50"],
    ),
    "tables side by side": (
        "Firm,equity,,Firm,cash\nAsh,8,,Box,\nBox,,,Ash,3\n",
        YEAR + FIRM,
        ["2023Q4 total cash 3", "2023Q4 total equity 8"],
    ),
    "a range": ("Firm,equity\nAsh,8\nNotes,9\n", YEAR + 'range = "A1:B2"\n' + FIRM, ["2023Q4 total equity 8"]),
    "one insurer's return, with a pattern and a year end": (
        "Item,Yr 23,Yr 24\nequity,8,9\n",
        'insurer = "Ash"\nperiod_pattern = "Yr {fiscal_year}"\nyear_end = 6\n',
        ["2023Q2 total equity 8", "2024Q2 total equity 9"],
    ),
    "names written once, under numbered columns": (
        "Firm,Year,equity\n1,2,3\nAsh,2022,8\n,2023,9\n",
        "fill_down = true\n" + FIRM,
        ["2022Q4 total equity 8", "2023Q4 total equity 9"],
    ),
}
REFUSED = {
    "an absent code": (LONG, CODES + '[items]\nnet_profit = "P9"\n', "no 'P9'"),
    "an absent column": (TIERED, YEAR + FIRM + '[items]\nnet_profit = "Loss"\n', "no 'Loss'"),
    "an absent row": (TIERED, PROFIT + 'skip_rows = ["Pool"]\n' + FIRM, "no 'Pool'"),
    "an absent table": (LONG, '[[tables]]\ntitle = "claims"\n', "no table titled 'claims'"),
    "an upper heading alone": (TIERED, YEAR + FIRM + '[items]\nnet_profit = "Profit"\n', "'Profit > Fire'"),
    "one heading over two values": ("Firm,equity,equity\nAsh,8,9\n", YEAR + FIRM, r"\$B.*\$C"),
    "a part of a sum twice": (LONG + "Ash,2023,P1,71\n", CODES + '[items]\nnet_profit = ["P1", "P2"]\n', "two values"),
    "a misspelt key": (LONG, "skip_row = []\n", "Did you mean 'skip_rows'"),
    "a unit of nothing": (LONG, "unit = 0\n", "unit must be a number over 0"),
    "a pattern with no year": (LONG, 'period_pattern = "{month}"\n', "one year"),
}


def put_with(home, table, layout):
    path = home.root.parent / "layout.toml"
    path.write_text(layout)
    return put(home, table, layout=str(path))


@pytest.mark.parametrize("case", SHAPES)
def test_a_layout_describes(home, case):
    table, layout, expected = SHAPES[case]
    put_with(home, table, layout)
    figures = standing_figures(home)
    assert set(figures["insurer"]) == {"Ash"}
    assert [f"{row.period} {row.line} {row.item} {row.value:g}" for row in figures.itertuples()] == expected


@pytest.mark.parametrize("case", REFUSED)
def test_a_layout_that_does_not_fit_is_refused(home, case):
    table, layout, cause = REFUSED[case]
    with pytest.raises(UserError, match=cause):
        put_with(home, table, layout)


def test_an_optional_label_may_be_absent(home):
    receipt = put_with(home, LONG, 'optional = ["P9"]\n' + CODES + '[items]\nnet_profit = "P1"\nequity = "P9"\n')
    assert receipt.load.figures == 1
