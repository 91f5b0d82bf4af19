"""What a dry run shows of the figures, so that they can be held against the file."""

from solvigil.home.database import Connection
from solvigil.returns.figures import PERIOD
from solvigil.returns.wording import some


def describe(connection: Connection) -> list[str]:
    """The insurers and lines of the staged `figures`, and each item with one figure as an example."""
    lines = []
    for column, noun in (("filed_as", "insurers"), ("line", "lines")):
        names = connection.execute(f"select distinct {column} from figures order by all").fetchall()
        lines.append(f"{noun} ({len(names):,}): {some([name for (name,) in names], 8)}")
    examples = connection.execute(f"""
        select item, count(*), unnest(arg_min(
            (filed_as, {PERIOD}, line, value, source), (value = 0, line != 'total', filed_as, quarter, line)
        ))
        from figures group by item order by item
    """).fetchall()
    width = max(len(item) for item, *_ in examples)
    for item, count, insurer, period, line, value, source in examples:
        lines.append(f"{item:<{width}} {count:>6,} figures, as {insurer} {period} {line} {value:,.2f} from {source}")
    return lines
