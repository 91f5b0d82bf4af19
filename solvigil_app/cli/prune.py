import click

from solvigil.publication import recovery
from solvigil_app.cli.options import current_home, home_option, say


@click.command("prune")
@click.option("--older-than", type=click.IntRange(0), default=0, metavar="DAYS", help="Keep editions newer than this.")
@click.option("--dry-run", is_flag=True, help="List them, and delete nothing.")
@home_option
def command(older_than: int, dry_run: bool) -> None:
    home = current_home().require()
    recovery.settle(home)
    editions = recovery.prune(home, older_than, dry_run)
    for edition in editions:
        click.echo(edition)
    say(f"Superseded editions {'to delete' if dry_run else 'deleted'}: {len(editions)}.")
