"""`softmeans playground`."""

import contextlib
import os
import sys
import threading
import webbrowser

import click

from softmeans.cli.running import mention_compiling
from softmeans.extras import require


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    help="The port to use.  [default: a free one]",
)
@click.option("--no-browser", is_flag=True, help="Print the address, but open no browser.")
def playground(port: int, no_browser: bool) -> None:
    """Watch fuzzy c-means work, step by step, in a browser.

    The page is served to this machine only. Ctrl-C stops it.
    """
    for module in ("contourpy", "pydantic", "starlette", "uvicorn"):
        require(module, extra="playground", purpose="The playground")
    from softmeans.playground import listen, serve

    try:
        listener = listen(port)
    except OSError as error:
        raise OSError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Give another --port, or leave it out to take a free one."
        ) from None

    def announce(address: str) -> None:
        click.echo(f"The playground is at {address}")
        if sys.stderr.isatty():
            click.echo("Press Ctrl-C to stop it.", err=True)
        if not no_browser:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    mention_compiling()
    with contextlib.suppress(KeyboardInterrupt):
        serve(listener, announce)
