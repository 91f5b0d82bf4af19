"""What a file changes among the figures that stand, and what it leaves standing."""

from solvigil.home.database import Connection
from solvigil.home.folder import Home
from solvigil.returns import figures, sectors
from solvigil.returns.examine import Examined
from solvigil.returns.figures import KEY, PERIOD
from solvigil.returns.ledger import Load
from solvigil.returns.options import Question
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
    _ask_about_moves(connection, receipt.load, register)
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


def _ask_about_moves(connection: Connection, load: Load, register: Register) -> None:
    """A return that is given again under another sector would stand twice, as two businesses of a composite."""
    moves = connection.execute(f"""
        with named as (select *, {sectors.NAME} as name from compared)
        select old.insurer, new.insurer, max(old.load)
        from named as old join named as new using (name, quarter, line, item)
        where old.new_value is null and new.old_value is null and old.insurer != new.insurer
        group by old.insurer, new.insurer
        having avg((old.old_value = new.new_value)::int) filter (old.old_value != 0) > 0.8
        order by all
    """).fetchall()
    for old, new, number in moves:
        (name, before), (_, now) = sectors.split(old), sectors.split(new)
        if not {before, now} <= set(register.sectors(name)):
            raise Question(
                f"{load.file} gives {name}'s figures as {now} business, and load {number} has them as {before}. To "
                f"move them, load it with --replace {number}. If it writes both, give the register a row for each.",
                option="replace",
                choices=[number],
            )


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
