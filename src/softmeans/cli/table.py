"""`softmeans table`."""

from pathlib import Path
from typing import Any

import click

import softmeans
from softmeans.cli.options import analyzer_options, output_options
from softmeans.cli.running import run


@click.command()
@click.argument("file")
@analyzer_options
@output_options
def table(file: str, out: Path | None, as_json: bool, force: bool, **settings: Any) -> None:
    """Cluster the rows of a table."""
    run(lambda: softmeans.cluster_table(file, **settings), out=out, as_json=as_json, force=force)  # type: ignore[attr-defined]
