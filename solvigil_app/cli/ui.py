import click

from solvigil_app.cli.options import current_home, home_option
from solvigil_app.servers import serve


@click.command("ui")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True, help="For Dagster.")
@click.option("--mlflow-port", type=click.IntRange(1, 65535), default=5000, show_default=True)
@home_option
def command(port: int, mlflow_port: int) -> None:
    serve(current_home(), port, mlflow_port, click.echo)
