"""From what was read to the tables that a load stores, in DuckDB."""

from dataclasses import astuple

from solvigil import UserError
from solvigil.home import database, files
from solvigil.home.database import Connection
from solvigil.returns import figures, months
from solvigil.returns.items import TRIANGLE_ITEM
from solvigil.returns.ledger import Load
from solvigil.returns.readers import limits
from solvigil.returns.readers.batch import Batch
from solvigil.returns.register import Register

FIGURE = "filed_as text, quarter int, line text, item text"
SIDE_TABLES = {
    "totals": f"{FIGURE}, printed double, parts double, source text",
    "errors": f"{FIGURE}, error text, source text",
}
TABLES = ("figures", *SIDE_TABLES)


def stage(connection: Connection, file: str, batch: Batch, basis: str, register: Register, year_end: int) -> None:
    """Create `filed` with one row for each figure, `versions` with the insurers' names, and the side tables."""
    connection.register("batch", batch.to_arrow())
    connection.execute("""
        create view dated as
        select filed_as, month, (month // 3)::int as quarter, line, item, amount + 0.0 as value,
            amount = 0 and signbit(amount) as is_nil, source_start || source_end as source, written, rank
        from batch where not isnan(amount)
    """)
    is_monthly = months.roll_up(connection, batch, basis, register, year_end)
    database.insert(connection, "totals", SIDE_TABLES["totals"], [astuple(each) for each in batch.totals])
    database.insert(
        connection, "errors", SIDE_TABLES["errors"], [astuple(each) for each in dict.fromkeys(batch.errors)]
    )

    names = figures.name_insurers(connection, "select *, rank as load from quarterly", register)
    if not names:
        raise UserError(f"{file} has no whole quarter. Load a quarter's months in one file, once the last is in.")
    if len(names) > limits.MAX_INSURERS:
        raise UserError(
            f"{file} names {len(names):,} insurers, over the limit of {limits.MAX_INSURERS:,}. Check its columns."
        )
    if is_monthly or batch.has_repeats(lambda spelling: names.get(spelling, spelling)):
        _keep_first_statements(connection)
    else:
        connection.execute("create view filed as from quarterly")


def _keep_first_statements(connection: Connection) -> None:
    """One kind of table may not disagree with itself. A later kind checks the first that gave the figure."""
    figures.refuse_conflicts(connection)
    connection.execute(f"""
        create table repeated as
        select *, min(rank) over figure as first_rank, arg_min(value, rank) over figure as first_value
        from versions window figure as (partition by {figures.KEY});

        insert into totals
        select filed_as, quarter, line, item, value, first_value, source from repeated
        where rank > first_rank order by all;

        create view filed as
        select * from repeated where rank = first_rank
        qualify row_number() over (partition by filed_as, quarter, line, item order by source) = 1
    """)


def summarise(connection: Connection, load: Load) -> None:
    """Create `figures` as it will be stored, and give the load its counts and digests."""
    is_year = ", written = 'year' as is_year" if load.has_whole_years else ""
    connection.execute(
        f"create view figures as select filed_as, quarter, line, item, value, is_nil, source {is_year} from filed"
    )
    # Hashed twice, since sums of a single hash would not change if two insurers swapped figures.
    sums = connection.execute(f"""
        with items as (
            select quarter, line, item, count(*) as figures, bit_xor(hash(hash(filed_as, item, source))) as cells,
                bit_xor(hash(hash(filed_as, item, value, is_nil {is_year and ", is_year"}))) as amounts
            from figures group by all
        )
        select quarter, line, sum(figures), bit_xor(amounts), bit_xor(cells),
            bool_and(regexp_full_match(item, '{TRIANGLE_ITEM}'))
        from items group by all order by all
    """).fetchall()
    beside = connection.execute("""
        select quarter, list(row order by row) from (
            select quarter, concat_ws('|', filed_as, line, item, printed, parts, source) as row from totals
            union all
            select quarter, concat_ws('|', filed_as, line, item, error, source) from errors
        ) group by quarter
    """).fetchall()
    for quarter, line, count, values, cells, is_triangle in sums:
        key = str(quarter)
        earlier = load.periods.get(key) or files.digest(load.basis, dict(beside).get(quarter))
        load.periods[key] = files.digest(earlier, line, values)
        load.cells[key] = files.digest(load.cells.get(key), line, cells)
        if not is_triangle:  # reserves are the whole company's, so its lines are no choice for a run
            load.lines.setdefault(line, quarter)
        load.figures += count
