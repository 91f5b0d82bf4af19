"""The process that runs dbt. It answers one request for each line of input, and ends when its parent does."""

import gc
import json
import os
import sys
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner
from dbt.contracts.graph.manifest import Manifest
from dbt.parser.manifest import extended_mashumaro_encoder, extended_mashumuro_decoder

from solvigil import shipped
from solvigil.home import files


def invoke(command: list[str], folder: Path, manifest: Any = None) -> Any:
    """Run dbt on the warehouse in `folder`, where all that it writes goes too."""
    project = str(shipped("dbt_models"))
    os.environ["SOLVIGIL_WAREHOUSE"] = str(folder / "warehouse.duckdb")
    places = [
        "--project-dir",
        project,
        "--profiles-dir",
        project,
        "--target-path",
        str(folder),
        "--log-path",
        str(folder),
    ]
    quiet = ["--log-level", "none", "--log-level-file", "none", "--no-write-json", "--no-partial-parse"]
    try:
        outcome = dbtRunner(manifest=manifest).invoke([*command, *places, *quiet])
    finally:
        DuckDBConnectionManager.close_all_connections()  # or the file would stay locked
        gc.collect()
    if outcome.exception:
        raise outcome.exception
    return outcome.result


def parse(folder: Path, cache: Path) -> None:
    """Keep the parsed project, and a plain summary of it for those who should not have to import dbt."""
    manifest = invoke(["parse"], folder)
    files.write_bytes(cache / "manifest.msgpack", manifest.to_msgpack(extended_mashumaro_encoder))
    compiled = [result.node for result in invoke(["compile"], folder, manifest).results]
    nodes = [
        {
            "name": node.name,
            "kind": str(node.resource_type),
            "layer": Path(node.original_file_path).parts[0],
            "description": node.description.strip(),
            "materialized": node.config.materialized,
            "parents": [parent.split(".")[-1] for parent in node.depends_on_nodes if not parent.startswith("source")],
            "reads_figures": any(parent.endswith(".figures") for parent in node.depends_on_nodes),
            "source": node.raw_code,
            "sql": getattr(node, "compiled_code", ""),
        }
        for node in compiled
        if node.resource_type in ("model", "seed", "test")
    ]
    files.write_json(cache / "nodes.json", nodes)


def build(folder: Path, cache: Path, unit_tests: bool) -> list[dict[str, Any]]:
    manifest = Manifest.from_msgpack((cache / "manifest.msgpack").read_bytes(), decoder=extended_mashumuro_decoder)
    manifest.build_flat_graph()
    command = ["build"] if unit_tests else ["build", "--exclude-resource-type", "unit_test"]
    return [
        {"name": each.node.name, "status": str(each.status), "seconds": each.execution_time, "message": each.message}
        for each in invoke(command, folder, manifest).results
    ]


def serve() -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    gc.freeze()
    for line in sys.stdin:
        action, folder, cache, *options = json.loads(line)
        try:
            task: Any = parse if action == "parse" else build
            answer = {"result": task(Path(folder), Path(cache), *options)}
        except Exception as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve()
    os._exit(0)  # nothing is left to save, and unloading dbt takes a second
