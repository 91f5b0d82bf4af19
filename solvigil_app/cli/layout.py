from pathlib import Path

import click

from solvigil import UserError
from solvigil.home import files
from solvigil.returns.readers.draft import draft_layout
from solvigil.returns.readers.sheets import File
from solvigil_app.cli.options import FILE, home_option, say


@click.command("layout")
@click.argument("file", type=FILE)
@click.option("-o", "--output", type=FILE, metavar="FILE", help="A new file to write. Default: standard output.")
@home_option
def command(file: Path, output: Path | None) -> None:
    if output and output.exists():
        raise UserError(f"{output} exists, and may hold your corrections. Name another file.")
    draft = draft_layout(File.at(file)).encode()
    if output:
        files.write_bytes(output, draft)
        say(f"Wrote {output}. Correct it, then try it with `solvigil load --layout {output} --dry-run`.")
    else:
        click.echo(draft, nl=False)
