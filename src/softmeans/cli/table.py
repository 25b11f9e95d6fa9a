"""`softmeans table`."""

import sys
from pathlib import Path
from typing import Any

import click

import softmeans
from softmeans.cli.options import analyzer_options, column_options, output_options, reading_options
from softmeans.cli.running import run


@click.command()
@click.argument("file", default="-")
@analyzer_options
@column_options
@click.option(
    "--scale",
    type=click.Choice(["columns", "rows", "none"], case_sensitive=False),
    default="columns",
    show_default=True,
    help="What to standardize. Take rows for profiles, such as genes over time.",
)
@reading_options
@click.option(
    "--scheduler", metavar="ADDRESS", help="Fit .npy or Parquet on the workers of a Dask scheduler."
)
@output_options
def table(file: str, out: Path | None, as_json: bool, force: bool, **settings: Any) -> None:
    """Cluster the rows of a table.

    FILE is CSV, TSV, Excel, Parquet or .npy; without it, or with -, standard input is read. The
    results are memberships.csv, centers.csv, model.npz and report.html. A .npy file, a large
    Parquet file and a folder of Parquet files are streamed, into memberships.parquet.
    """
    if file == "-" and sys.stdin.isatty():
        raise click.UsageError("Name a FILE, or pipe a table in.")
    run(lambda: softmeans.cluster_table(file, **settings), out=out, as_json=as_json, force=force)
