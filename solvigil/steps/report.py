"""The report, and the publication of a quarter."""

from solvigil import tracking
from solvigil.publication import results
from solvigil.steps import Output, Run, Step, step
from solvigil.steps.peers import dtw_matrix, fusion, peer_groups
from solvigil.steps.solvency import forecasts, selection
from solvigil.steps.warehouse import ratios
from solvigil.steps.watchlist import watchlist

STAGES: list[Step] = [ratios, fusion, dtw_matrix, peer_groups, selection, forecasts, watchlist]
_TITLES = {"peer_groups": "Peer groups were", "selection": "Boruta was", "forecasts": "Solvency models were"}


def _remarks(outputs: dict[str, Output]) -> list[str]:
    skips = [f"{title} skipped: {outputs[name].skipped}." for name, title in _TITLES.items() if outputs[name].skipped]
    return [*skips, *(remark for output in outputs.values() for remark in output.notes.get("remarks", []))]


@step()
def report(run: Run, out: Output) -> None:
    outputs = {stage.name: run.get(stage) for stage in STAGES}
    if run.plan.method == "published":
        from solvigil.report.study import write_study

        write_study(out.folder / "report.html", run.plan, outputs, _remarks(outputs))
    else:
        from solvigil.report.material import Material
        from solvigil.report.pack import write_pack
        from solvigil.report.workbook import write_workbook

        material = Material(run.plan, outputs, _remarks(outputs))
        write_pack(out.folder / "report.html", material)
        write_workbook(out.folder / "report.xlsx", material)


def publish(run: Run) -> results.Result:
    outputs = {stage.name: run.get(stage) for stage in STAGES}
    parts = [
        *(table for output in outputs.values() for table in output.tables),
        *run.need(report).folder.glob("report.*"),
    ]
    if champion := outputs["forecasts"].notes.get("champion_run"):
        tracking.crown(run, champion)
    return results.publish(
        run.plan,
        run.scratch,
        run.plan.method,
        run.plan.key,
        parts,
        skipped={
            table: outputs[each.name].skipped for each in STAGES if outputs[each.name].skipped for table in each.tables
        },
        remarks=_remarks(outputs),
        statuses=outputs["watchlist"].notes.get("statuses", {}),
        dagster_run=run.id,
    )
