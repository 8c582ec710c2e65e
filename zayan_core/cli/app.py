"""`zayan app`: the launcher."""

import os
import socket

import click

from zayan_core.errors import ZayanError
from zayan_core.files import APP_FOLDER


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8501, or the next free one.")
@click.option(
    "--host", default="127.0.0.1", help="The address to listen on; 0.0.0.0 shares the app on your network."
)
@click.option("--url", envvar="ZAYAN_URL", help="The address that people type, if a proxy stands in front.")
@click.option("--new-link", is_flag=True, help="Replace the owner's secret link, and sign its browsers out.")
def app(port: int | None, host: str, url: str | None, new_link: bool) -> None:
    """Open the app in a browser.

    Only this computer can reach it, unless you give --host or --url. Then everyone needs a secret link, and
    yours is printed at start.
    """
    from streamlit.web.cli import main

    from zayan_core.ui.address import public_url
    from zayan_core.workspace.owner import forget_owner_secret

    os.environ["ZAYAN_URL"] = url or ""
    public_url()  # refuses a mistyped address before the server starts
    _check_host(host)
    if new_link:
        forget_owner_secret()
    # As flags, these also win over any Streamlit settings in the user's environment.
    flags = [f"--server.address={host}", "--browser.gatherUsageStats=false"]
    main(
        ["run", str(APP_FOLDER / "app.py"), *flags, *([f"--server.port={port}"] if port else [])], "streamlit"
    )


def _check_host(host: str) -> None:
    try:
        socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError, UnicodeError) as error:
        raise ZayanError(f"{host!r} is not an address of this computer; 0.0.0.0 stands for all.") from error
