"""`softmeans image`."""

from pathlib import Path
from typing import Any

import click

import softmeans
from softmeans.cli.options import analyzer_options, output_options
from softmeans.cli.running import run


@click.command()
@click.argument("file")
@analyzer_options
@click.option(
    "--features",
    type=click.Choice(["auto", "color", "intensity", "texture"], case_sensitive=False),
    default="auto",
    help="What sets the regions apart.  [default: color if there is any, else intensity]",
)
@click.option("--mask", metavar="FILE", help="Cluster only where this picture is not zero.")
@click.option("--denoise", is_flag=True, help="For noisy scans: let each pixel's neighbors count.")
@click.option(
    "--channel-axis",
    type=click.Choice(["auto", "first", "last", "none"], case_sensitive=False),
    default="auto",
    callback=lambda ctx, param, value: {"first": 0, "last": -1, "none": None}.get(value, value),
    help="Where a TIFF stack has its bands; none makes it a volume.  [default: as the file says]",
)
@output_options
def image(file: str, out: Path | None, as_json: bool, force: bool, **settings: Any) -> None:
    """Divide a picture or volume into regions.

    FILE is a PNG, JPEG, TIFF or NIfTI file. Transparent and NaN pixels are left out.
    """
    run(lambda: softmeans.cluster_image(file, **settings), out=out, as_json=as_json, force=force)
