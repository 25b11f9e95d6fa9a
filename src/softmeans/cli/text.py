"""`softmeans text`."""

from pathlib import Path
from typing import Any

import click

import softmeans
from softmeans.cli.options import analyzer_options, output_options
from softmeans.cli.running import run


@click.command()
@click.argument("path")
@analyzer_options
@click.option("--column", metavar="NAME", help="A table's texts.  [default: the longest cells]")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--header/--no-header", default=None, help="Whether a row names the columns.")
@output_options
def text(path: str, out: Path | None, as_json: bool, force: bool, **settings: Any) -> None:
    """Group documents by topic.

    PATH is a folder of text files, a table with a column of texts, or a text file with a document
    on each line.
    """
    run(lambda: softmeans.cluster_text(path, **settings), out=out, as_json=as_json, force=force)
