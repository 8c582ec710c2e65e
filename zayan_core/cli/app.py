"""`zayan app`: the launcher."""

import click

from zayan_core.files import APP_FOLDER


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8501, or the next free one.")
def app(port: int | None) -> None:
    """Open the app in a browser. Only this computer can reach it."""
    from streamlit.web.cli import main

    # As flags, these also win over any Streamlit settings in the user's environment.
    private = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    main(
        ["run", str(APP_FOLDER / "app.py"), *private, *([f"--server.port={port}"] if port else [])],
        "streamlit",
    )
