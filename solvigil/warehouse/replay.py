"""The SQL that dbt compiled, run without dbt. It rebuilds an earlier quarter in a fraction of dbt's time."""

from collections.abc import Iterable
from graphlib import TopologicalSorter

from solvigil import shipped
from solvigil.home import database
from solvigil.home.database import Connection
from solvigil.warehouse.project import manifest


def replay(connection: Connection, models: Iterable[str], after_each: str = "") -> None:
    """Create these models and their ancestors, with a statement to run after each."""
    nodes, parents = manifest()["nodes"], {}
    waiting = [f"model.solvigil.{name}" for name in models]
    while waiting:
        if (node_id := waiting.pop()) not in parents:
            parents[node_id] = [parent for parent in manifest()["parent_map"][node_id] if parent in nodes]
            waiting += parents[node_id]
    for node_id in TopologicalSorter(parents).static_order():
        node = nodes[node_id]
        if node["resource_type"] == "seed":
            seed = database.csv(shipped("dbt_models") / node["original_file_path"])
            connection.execute(f"create table {node['name']} as from {seed}")
        else:
            connection.execute(f"create {node['config']['materialized']} {node['name']} as {node['compiled_code']}")
            connection.execute(after_each)
