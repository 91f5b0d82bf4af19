"""The figures that stand: every load's, under the register's names, with the latest version of each."""

from collections import Counter
from collections.abc import Iterable

from solvigil import UserError
from solvigil.config import quarters
from solvigil.home import database
from solvigil.home.database import Connection
from solvigil.home.folder import Home
from solvigil.returns import sectors
from solvigil.returns.items import name_key
from solvigil.returns.ledger import Load
from solvigil.returns.register import Register

PERIOD = "(quarter // 4) || 'Q' || (quarter % 4 + 1)"
KEY = "insurer, quarter, line, item"


def stored(home: Home, loads: Iterable[Load], table: str = "figures") -> str:
    """SQL for one table of several loads, each row with its load's number and its basis."""
    return " union all ".join(
        numbered(load, database.parquet(load.table_path(home, table)), table) for load in loads if table in load.tables
    )


def numbered(load: Load, relation: str, table: str = "figures") -> str:
    columns, basis = "*", database.literal(load.basis)
    if load.has_whole_years and table == "figures":
        columns, basis = "* exclude (is_year)", f"if(is_year, 'year', {basis})"
    return f"select {columns}, {load.number} as load, {basis} as basis from {relation}"


def name_insurers(connection: Connection, filed: str, register: Register) -> dict[str, str]:
    """Create `versions`, the filed rows with an `insurer`, which is a business's label. Returns each by `filed_as`."""
    spellings = connection.execute(f"select filed_as from ({filed}) group by filed_as order by min(quarter), filed_as")
    first_spellings: dict[str, str] = {}
    names = {}
    for (filed_as,) in spellings.fetchall():
        spelling, sector = sectors.split(filed_as, default="")
        name = first_spellings.setdefault(name_key(spelling), register.name(spelling) or spelling)
        names[filed_as] = sectors.label(name, sector or register.sector(name))
    database.insert(connection, "names", "filed_as text, insurer text", list(names.items()))
    connection.execute(f"create or replace view versions as select * from ({filed}) join names using (filed_as)")
    return names


def refuse_conflicts(connection: Connection, where: str = "true") -> None:
    clash = connection.execute(
        f"select {KEY} from versions where {where} group by load, {KEY} "
        "having max(value) - min(value) > 1e-9 * max(abs(value)) order by all limit 1"
    ).fetchone()
    if clash:
        (low, first), *_, (high, second) = connection.execute(
            f"select value, source from versions where ({KEY}) = (?, ?, ?, ?) order by value", clash
        ).fetchall()
        insurer, quarter, line, item = clash
        raise UserError(
            f"{insurer} has two values for {item} ({line}) in {quarters.label(quarter)}: {low:,.2f} at {first} and "
            f"{high:,.2f} at {second}. Keep one or, if they are two insurers, name them apart in the register."
        )


def _loaded_twice(connection: Connection, home: Home, loads: list[Load]) -> str:
    """A condition that holds for each figure in more than one load, and may hold for others."""
    counts = Counter(quarter for load in loads for quarter in load.quarters)
    if not (overlap := [str(quarter) for quarter, count in sorted(counts.items()) if count > 1]):
        return "false"
    in_overlap = f"quarter in ({', '.join(overlap)})"
    repeated = f"select item from ({stored(home, loads)}) where {in_overlap} group by item having min(load) < max(load)"
    items = [database.literal(item) for (item,) in sorted(connection.execute(repeated).fetchall())]
    return f"{in_overlap} and item in ({', '.join(items)})" if items else "false"


def define(connection: Connection, home: Home, loads: list[Load], register: Register) -> set[str]:
    """Create the views `versions` and `figures`. Returns the businesses that they hold."""
    names = name_insurers(connection, stored(home, loads), register)
    shared = "insurer in (select insurer from names group by insurer having count(*) > 1)"
    respelt = connection.execute(f"select count(*) from names where {shared}").fetchall()[0][0]
    if respelt:
        refuse_conflicts(connection, shared)
    # Only what was loaded twice, and insurers spelt twice, can hold two versions of a figure.
    contested = f"({_loaded_twice(connection, home, loads)} or {shared if respelt else 'false'})"
    connection.execute(f"""
        create or replace view figures as
        select * from versions where not {contested}
        union all
        select * from (
            select * from versions where {contested}
            qualify (value, is_nil, basis) = first((value, is_nil, basis)) over (partition by {KEY} order by load desc)
        )
        qualify row_number() over (partition by {KEY} order by load, source) = 1
    """)
    return set(names.values())


def standing_errors(home: Home, loads: list[Load]) -> str:
    """SQL for the error cells whose figure no later load gave. It needs the views that `define` creates."""
    nothing = (
        "select '' as filed_as, 0 as quarter, '' as line, '' as item, '' as error, '' as source, 0 as load limit 0"
    )
    return f"""
        select * from (
            select coalesce(insurer, filed_as) as insurer, quarter, line, item, error, source, load
            from ({stored(home, loads, "errors") or nothing}) left join names using (filed_as)
        ) as errors
        anti join versions
            on (errors.insurer, errors.quarter, errors.line, errors.item)
                = (versions.insurer, versions.quarter, versions.line, versions.item)
            and versions.load >= errors.load
        qualify load = max(load) over (partition by {KEY})
    """


# Each figure that a later load gave another value.
CHANGES = f"""
    select insurer, {PERIOD} as period, line, item, lag(value) over history as old_value, value as new_value,
        lag(source) over history as old_source, source as new_source, load
    from versions
    window history as (partition by {KEY} order by load)
    qualify old_value != new_value and lag(load) over history < load
    order by load, insurer, period, line, item
"""
