import shlex

import click

from solvigil import UserError
from solvigil.home import files
from solvigil.returns import ledger
from solvigil.returns.decisions import read_events
from solvigil.returns.load import Options, load, withdraw
from solvigil.simulation import simulate
from solvigil_app.cli import options, run


@click.command("demo")
@click.option("--insurers", type=click.IntRange(10, 20_000), default=40, show_default=True)
@click.option("--quarters", type=click.IntRange(4, 200), default=32, show_default=True)
@options.method_option
@options.seed_option
@options.home_option
@click.pass_context
def command(context: click.Context, insurers: int, quarters: int, method: str | None, seed: int | None) -> None:
    home = options.current_home()
    earlier = ledger.standing(ledger.read(home))
    if earlier and not earlier[0].simulated:
        raise UserError(f"{home.root} holds real returns. Give the demo a folder of its own with --home.")
    events, last_events = home.create() / "events.csv", home / "simulated" / "simulated-events.csv"
    is_unedited = not read_events(events) or (last_events.exists() and events.read_bytes() == last_events.read_bytes())
    paths = simulate(insurers, quarters, seed or 0, with_triangles=True).write(home / "simulated")
    if is_unedited:
        files.write_bytes(events, paths["events"].read_bytes())
    simulated = Options(basis="ytd", register=paths["register"], simulated=True)
    receipts = load(home, [paths["returns"], paths["triangles"]], simulated)
    for receipt in receipts:
        options.say(receipt)
    for other in earlier:
        if other.simulated and other.key not in [receipt.load.key for receipt in receipts]:
            withdraw(home, str(other.number))
    context.invoke(run.command, method=method)
    options.say(f"To work on it in a browser, open the desk: solvigil ui --home {shlex.quote(str(home.root))}")
