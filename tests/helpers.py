import io
import os
import signal
import socket
import subprocess
import sysconfig
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import psutil
import requests

import solvigil_app
from solvigil.config import quarters
from solvigil.home import database
from solvigil.home.folder import Home
from solvigil.plan import Market, Request
from solvigil.publication import results
from solvigil.returns import figures, ledger
from solvigil.returns.load import Options, load
from solvigil.stages import papers, peers, reserves, watchlist
from solvigil.stages.history import History
from solvigil.stages.memo import Memo
from solvigil.warehouse import inputs, project
from solvigil.warehouse.outputs import ASSESSED, DESCRIBED
from solvigil.warehouse.quarter import replayed
from solvigil.warehouse.replay import replay
from solvigil.watchlist.evidence import Evidence, Particulars

ROOT = Path(__file__).parent.parent
SOLVIGIL = Path(sysconfig.get_path("scripts")) / "solvigil"


def cli(home, *arguments, ok=True):
    done = subprocess.run(
        [SOLVIGIL, *map(str, arguments), "--home", home.root], capture_output=True, text=True, timeout=900
    )
    assert (done.returncode == 0) == ok, done.stderr
    assert "Traceback" not in done.stderr
    return done


def exported(home, table, *arguments):
    return pd.read_csv(io.StringIO(cli(home, "export", table, *arguments).stdout), dtype={"insurer": str})


def put(home, content, name="returns.csv", **options):
    """Load text, bytes or a frame as a file."""
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    path = home.root.parent / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load(home, [path], Options(**options))[0]


def put_market(home, market, returns=None):
    paths = market.write(home.root.parent)
    table = market.returns if returns is None else returns
    return put(home, table, paths["returns"].name, basis="ytd", register=paths["register"], simulated=True)


def standing_figures(home):
    loads, connection = ledger.standing(ledger.read(home)), database.connect()
    figures.define(connection, home, loads, ledger.register(home, loads))
    query = f"select insurer, {figures.PERIOD} as period, line, item, value, is_nil, source from figures order by all"
    return connection.sql(query).df()


def plan(home, quarter=None, **choices):
    return Market.read(home).plan(Request(**choices), quarter and quarters.parse(quarter))


def marts(home, quarter=None, **choices):
    """Run dbt's compiled SQL, and return a reader of its tables."""
    connection = database.connect(home / "warehouse.duckdb", in_memory=True)
    inputs.write(connection, plan(home, quarter, **choices))
    replay(
        connection, [node["name"] for node in project.manifest()["nodes"].values() if node["resource_type"] == "model"]
    )
    return lambda table: connection.sql(f"from {table} order by all").df()


def history(home, quarter=None, **choices):
    """The quick way to a stage's inputs, with neither Dagster nor dbt's own process."""
    scratch = home.root.parent / "test-scratch"
    scratch.mkdir(exist_ok=True)
    return History(plan(home, quarter, **choices), Memo(home), scratch)


def own_tables(known):
    """All that the stages read of the history's own quarter."""
    return known.memo.get(known.plan.ratios_key, lambda: replayed(known.plan, known.scratch, ASSESSED | DESCRIBED))


def rank(known, tables, forecasts=None, reviewed=None):
    evidence = Evidence.of(tables, forecasts, reviewed)
    particulars = Particulars(tables["latest_ratios"], tables["int_findings"])
    return watchlist.rank(evidence, particulars, watchlist.look_back(known, None).work, known.plan)


def grouped(home, quarter=None, **choices):
    """The outcomes of fusion and of clustering."""
    known = history(home, quarter, **choices)
    tables = own_tables(known)
    panel, status = tables["panel"], tables["filing_status"]
    if known.plan.method == "published":
        fusion, cluster = papers.fuse(papers.seven_ratios(panel).work, known.plan), papers.cluster
    else:
        fusion, cluster = peers.fuse(panel, status, tables["standing"], known.plan), peers.group
    return fusion, cluster(fusion.work, peers.distances(fusion.work).work, status, known.plan)


def ranked(home, quarter=None, forecasts=None, **choices):
    """The watchlist's outcome, with no model fitted."""
    known = history(home, quarter, **choices)
    tables = own_tables(known)
    development, cells = tables["reserve_development"], tables["triangles"]
    warned = reserves.warn(development, cells, known.plan, known.memo.spread)
    reviewed = reserves.review(development, cells, tables["panel"], warned, known.memo.spread)
    return rank(known, tables, forecasts, reviewed.work)


def publish(home, quarter=None, **choices):
    """Run the real job in this process."""
    wanted = plan(home, quarter, **choices)
    solvigil_app.launch.publish(wanted.market, [wanted])
    return results.find(wanted)


def published(home, quarter=None, **choices):
    result = results.find(plan(home, quarter, **choices))
    return {name: pd.read_parquet(result.table(name)) for name in result["tables"]}


def assert_same_tables(one, other):
    assert one.keys() == other.keys()
    for name in one:
        pd.testing.assert_frame_equal(one[name], other[name], check_exact=True, obj=name)


def new_home(folder):
    folder.mkdir(parents=True, exist_ok=True)
    return Home.at(folder / "home")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.3)
    return found


class Served(requests.Session):
    """A script's view of `solvigil ui`: paths are relative, and the token goes in a header."""

    def __init__(self, link, pid):
        super().__init__()
        self.link, self.pid, self.trust_env = link, pid, False
        self.origin, _, self.token = link.partition("/?token=")
        self.headers["Authorization"] = f"Bearer {self.token}"

    def request(self, method, path, **options):
        return super().request(method, self.origin + path, **options)

    def graphql(self, query):
        return self.post("/dagster/graphql", json={"query": query}).json()["data"]


@contextmanager
def ui(home, *options, command=SOLVIGIL, **popen):
    """Start `solvigil ui`, and at the end stop it as Ctrl-C does."""
    arguments = [command, "ui", "--port", str(free_port()), *map(str, options), "--home", home.root]
    process = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **popen)
    try:
        yield Served(process.stdout.readline().strip(), process.pid)
    finally:
        children = psutil.Process(process.pid).children(recursive=True)
        os.kill(process.pid, signal.SIGINT)
        assert process.wait(60) == 0
        _, alive = psutil.wait_procs(children, 20)
        assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
