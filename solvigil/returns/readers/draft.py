"""A commented draft of a layout, from a file's own headings."""

import json

from solvigil import UserError
from solvigil.returns.readers import guesses, units
from solvigil.returns.readers.gridding import grid_of
from solvigil.returns.readers.guesses import Guess
from solvigil.returns.readers.locate import title_period
from solvigil.returns.readers.sheets import File

_MOST_LABELS = 200


def draft_layout(file: File) -> str:
    sheets = [sheet for sheet in file.sheets() if not sheet.hidden]
    found = [guess for sheet in sheets if (guess := guesses.guess(grid_of(sheet)))]
    if not found:
        raise UserError(
            f"{file.name} has no table with a header, names and figures, so there is nothing to draft from."
        )
    lines = [
        f"# A draft layout for {_quoted(file.name)}. Every line is a guess: correct it, and try it with",
        "#   solvigil load FILE --layout THIS.toml --dry-run",
        "",
        '# basis = "ytd"      # what a flow covers: "ytd" (the year to date), "period" (the quarter alone) or "year"',
        '# currency = "USD"',
        "# unit = 1000        # what to multiply amounts by, if the file's title or footer does not say",
        "# year_end = 3       # the month in which the market's year ends, if not December",
    ]
    drafts = [_table_lines(guess) for guess in found]
    if all(draft == drafts[0] for draft in drafts):
        return "\n".join([*lines, *drafts[0], ""])
    for guess in found:
        sheet = _quoted(guess.table.grid.sheet.name)
        lines += ["", "[[tables]]", f"sheet = {sheet}", *_table_lines(guess, "tables.")]
    return "\n".join([*lines, ""])


def _quoted(text: str) -> str:
    """JSON's strings are TOML's too."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "")


def _term(label: str) -> str:
    """A label that starts with a minus would subtract, and matches as well without it."""
    return _quoted(label.lstrip("- "))


def _table_lines(guess: Guess, parent: str = "") -> list[str]:
    table, lines = guess.table, []
    if table.grid.transposed:
        lines.append("transposed = true    # each insurer has a column")
    if not guess.has_periods:
        if period := next(filter(None, map(title_period, table.titles)), ""):
            lines.append(f"period = {_quoted(period)}    # from the title, so change it for the next file")
        else:
            lines.append('# period = "2023Q4"    # needed, as no column or heading gives it')
    for title in table.titles:
        if units.read_statement(title).is_unclear:
            lines.append(f"# Give a unit, since {_quoted(title)} leaves it in doubt.")
    item = ""
    if not guess.items and "item" not in table.roles:
        item = guesses.item_in_title(table.titles)
        remark = "if the whole table is one item, with a column for each class or period"
        lines.append(
            f'item = "{item}"    # from the title' if item else f'# item = "gross_written_premium"    # {remark}'
        )
    lines += ["", f"[{parent}columns]", *(f"{role} = {_quoted(label)}" for role, label in table.shape.columns.items())]
    if not item:
        lines += [
            "",
            f"[{parent}items]",
            '# A list is a sum, and a minus subtracts: equity = ["Assets", "-Liabilities"]',
        ]
        lines += [f"{name} = {_term(label)}" for name, label in guess.items.items()]
        others = [label for label in guess.labels if label not in guess.items.values()]
        if others:
            lines.append("# Not matched. To use one, put an item's name before it:")
            lines += [f"#  = {_term(label)}" for label in others[:_MOST_LABELS]]
    return lines
