"""`softmeans signal`."""

from pathlib import Path
from typing import Any

import click

import softmeans
from softmeans.cli.options import analyzer_options, column_options, output_options, reading_options
from softmeans.cli.running import run


@click.command()
@click.argument("file")
@analyzer_options
@click.option(
    "--window",
    metavar="LENGTH",
    default="auto",
    help="Samples to judge at once, or a time like 0.5s.  [default: chosen from the data]",
)
@column_options
@click.option("--time", metavar="COLUMN", help="The time column.  [default: recognized]")
@reading_options
@output_options
def signal(file: str, out: Path | None, as_json: bool, force: bool, **settings: Any) -> None:
    """Divide a signal or a sound into segments.

    FILE is a WAV file, or a table with a row for each sample and a column for each channel.
    """
    run(lambda: softmeans.cluster_signal(file, **settings), out=out, as_json=as_json, force=force)
