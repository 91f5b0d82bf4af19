"""Whether a file belongs with the loads that a home already holds."""

import re
from datetime import date

from solvigil import UserError
from solvigil.config import quarters, settings
from solvigil.home.database import Connection
from solvigil.home.folder import Home
from solvigil.returns import figures
from solvigil.returns.ledger import Load
from solvigil.returns.options import Question

FAR = 16  # quarters


def ask_about_periods(connection: Connection, load: Load, standing: list[Load]) -> None:
    """A mistyped year would otherwise become the market's latest quarter, or its first."""
    known = {quarter for each in standing for quarter in each.quarters}
    today = quarters.of_date(date.today())
    if future := [quarter for quarter in load.quarters if quarter > today and quarter not in known]:
        quarter, doubt = future[0], "is in the future"
    elif stray := _strays(connection, load, known):
        quarter, doubt = stray[0], f"is over {FAR // 4} years from the other periods"
    else:
        return
    (source,) = connection.execute("select min(source) from versions where quarter = ?", [quarter]).fetchall()[0]
    raise Question(
        f"{source}: this figure's period, {quarters.label(quarter)}, {doubt}. "
        "Correct it or, if it is right, load again with --accept-periods.",
        option="accept_periods",
        choices=[True],
    )


def _strays(connection: Connection, load: Load, known: set[int]) -> list[int]:
    """New periods that span under a year, with no other near them."""
    runs: list[list[int]] = []
    for quarter in sorted(known | set(load.quarters)):
        if not runs or quarter - runs[-1][-1] > FAR:
            runs.append([])
        runs[-1].append(quarter)
    if not known:
        counts = dict(connection.execute("select quarter, count(*) from versions group by all").fetchall())
        runs.remove(max(runs, key=lambda run: sum(counts.get(quarter, 0) for quarter in run)))
    return [run[0] for run in runs if run[-1] - run[0] < 4 and known.isdisjoint(run)]


def ask_about_currency(home: Home, load: Load, standing: list[Load]) -> None:
    held = next((each.currency for each in standing if each.currency), "")
    if not held and home.exists:
        label = settings.read(home).currency
        held = label if re.fullmatch("[A-Z]{3}", label) else ""  # any other text there is only a caption
    if load.currency and held and load.currency.upper() != held.upper():
        raise Question(
            f"{load.file} is in {load.currency}, and this home is in {held}. Convert the file, or load it into "
            f"another home with --home. If it is in {held} after all, say so with --currency {held}.",
            option="currency",
            choices=[held],
        )


def refuse_mixing_simulated(connection: Connection, home: Home, load: Load, stored: list[Load]) -> None:
    """A file that names the home's insurers is a resubmission, whichever kind the home is."""
    if stored and stored[0].simulated != load.simulated:
        held = f"select count(*) from names semi join ({figures.stored(home, stored[:1])}) using (filed_as)"
        if not connection.execute(held).fetchall()[0][0]:
            raise UserError(f"Simulated and real returns cannot share {home.root}. Name another folder with --home.")
