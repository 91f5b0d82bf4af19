import click

from solvigil_app.cli.options import current_home, home_option, say
from solvigil_app.servers import serve
from solvigil_app.servers.address import LOOPBACK, Address, take_token

PORT = click.IntRange(1, 65535)


@click.command("ui")
@click.option("--port", type=PORT, default=3000, show_default=True)
@click.option("--mlflow-port", type=PORT, help="Also serve MLflow alone on this port, behind the same token.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The interface to listen on.")
@click.option("--public-url", default="", metavar="URL", help="The address of the TLS proxy in front.")
@home_option
def command(port: int, mlflow_port: int | None, host: str, public_url: str) -> None:
    home, address = current_home(), Address(host, port, mlflow_port, public_url, take_token())

    def announce() -> None:
        say("Open this link. Whoever has it can read and change the home, so keep it to yourself. Ctrl-C stops.")
        if address.name not in LOOPBACK and not address.origin.startswith("https:"):
            say("Other machines can reach this port, and nothing is encrypted. Put a TLS proxy in front.")
        click.echo(address.link)

    serve(home, address, announce)
