"""The pack and the letters of a home, made in this process with no model fitted."""

import io

import docx

from solvigil.home import database
from solvigil.letters import write_letters
from solvigil.report.contents import PackContents
from solvigil.stages.citations import cited_figures
from solvigil.stages.outcome import Outcome
from solvigil.warehouse import inputs, outputs
from solvigil.warehouse.replay import replay
from tests.helpers import history, rank


def contents(home, quarter=None, **choices):
    known, figures = history(home, quarter, **choices), home.root.parent / "figures.parquet"
    with database.connect(home / "warehouse.duckdb", in_memory=True) as connection:
        inputs.write(connection, known.plan)
        replay(connection, outputs.QUERIES)
        connection.sql(outputs.CITED["int_figures"]).write_parquet(str(figures))
        queries = outputs.ASSESSED | outputs.DESCRIBED | outputs.PUBLISHED
        tables = {name: outputs.frame(connection.sql(query)) for name, query in queries.items()}
    ranked = rank(known, tables)
    outcomes = dict.fromkeys(["fusion", "peer_groups", "selection", "forecasts"], Outcome(skipped="none was fitted"))
    outcomes |= {"watchlist": ranked, "citations": Outcome(tables={"citations": cited_figures(ranked.work, figures)})}
    return PackContents(known.plan, tables | outcomes, ranked.remarks)


def letters(shown, plan=None):
    return write_letters(*(shown.tables[name] for name in ("standing", "panel", "queries")), plan or shown.plan)


def requests(letter):
    """The subject and the words of each."""
    return [(row.cells[1].text, row.cells[2].text) for row in docx.Document(io.BytesIO(letter)).tables[0].rows[1:]]
