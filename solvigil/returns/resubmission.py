"""What a file changes among the figures that stand, and what it leaves standing."""

from solvigil.home.database import Connection
from solvigil.home.folder import Home
from solvigil.returns import figures
from solvigil.returns.examine import Examined
from solvigil.returns.figures import KEY, PERIOD
from solvigil.returns.ledger import Load
from solvigil.returns.receipt import CHANGES_SHOWN
from solvigil.returns.register import Register
from solvigil.returns.wording import some


def compare(home: Home, new: Examined, stored: list[Load], pending: list[Examined], register: Register) -> bool:
    """Complete the receipt. `pending` are the command's earlier files. Returns whether any figure would change."""
    receipt, connection = new.receipt, new.connection
    touched = set(receipt.load.quarters)
    stored = [load for load in stored if not touched.isdisjoint(load.quarters)]
    pending = [each for each in pending if not touched.isdisjoint(each.receipt.load.quarters)]
    if not stored and not pending:
        return True
    parts = [figures.numbered(receipt.load, "figures")]  # as load 0, since it has no number yet
    if stored:
        parts.append(figures.stored(home, stored))
    for each in pending:
        load = each.receipt.load
        connection.register(f"pending_{load.number}", each.connection.table("figures").to_arrow_table())
        parts.append(figures.numbered(load, f"pending_{load.number}"))
    figures.name_insurers(connection, " union all ".join(parts), register)
    connection.execute(f"""
        create view compared as
        select {KEY}, max(load) as load, arg_max(value, load) filter (load > 0) as old_value,
            any_value(value) filter (load = 0) as new_value,
            arg_max((value, is_nil, basis), load) filter (load > 0)
                is distinct from any_value((value, is_nil, basis)) filter (load = 0) as differs
        from versions group by all
    """)
    receipt.changed, differing = connection.execute(
        "select count(*) filter (old_value != new_value), count(new_value) filter (differs) from compared"
    ).fetchall()[0]
    if receipt.changed:
        receipt.changes = connection.execute(f"""
            select insurer, {PERIOD}, line, item, old_value, new_value from compared
            where old_value != new_value order by all limit {CHANGES_SHOWN}
        """).fetchall()
    receipt.notes += _left_standing(connection, stored)
    return bool(differing)


def _left_standing(connection: Connection, stored: list[Load]) -> list[str]:
    """A line for each load that the file overlaps without covering, in the file's own periods."""
    rows = connection.execute("""
        with restated as (select distinct load from versions semi join (from versions where load = 0)
            using (insurer, quarter, line, item)),
        left_out as (
            select load, insurer, count(*) as figures from compared
            where new_value is null and load in (from restated)
                and quarter in (select quarter from versions where load = 0)
            group by all
        )
        select load, sum(figures), list(insurer order by insurer) from left_out group by load order by load
    """).fetchall()
    names = {load.number: load.file for load in stored}
    return [
        f"{count:,} figures of load {number} ({names[number]}) are not in this file and still stand, for "
        f"{some(insurers)}. To replace that load whole, load this file with --replace {number}"
        for number, count, insurers in rows
        if number in names
    ]
