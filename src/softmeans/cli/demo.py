"""`softmeans demo`."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import softmeans
from softmeans.cli.running import mention_compiling
from softmeans.io.folder import check_folder, fresh_folder, output_folder

if TYPE_CHECKING:
    from softmeans.models.image import ImageResult

PICTURE = "photograph.png"
KINDS = ("table", "image", "signal", "text")


@click.command()
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Folder for the results.  [default: a new one, softmeans-demo]",
)
@click.option("--force", is_flag=True, help="Replace an earlier demo in the --out folder.")
def demo(out: Path | None, force: bool) -> None:
    """Cluster flowers, a photograph, a signal and some documents."""
    folder = out or fresh_folder("softmeans-demo")
    check_folder(folder, [PICTURE, *(f"{kind}/report.html" for kind in KINDS)], force=force)

    import pandas as pd
    from sklearn.datasets import load_iris, load_sample_image

    from softmeans.models import samples

    mention_compiling()

    iris = load_iris(as_frame=True).data
    model, took = _timed(lambda: softmeans.FuzzyCMeans(3, random_state=0).fit(iris))
    centers = pd.DataFrame(model.cluster_centers_, columns=iris.columns)
    click.secho(f"Iris: {len(iris)} flowers in 3 clusters, in {took}", bold=True)
    click.echo(f"{centers.round(2)}\n")

    photograph = load_sample_image("flower.jpg")
    image, took = _timed(lambda: softmeans.cluster_image(photograph, 6))
    click.secho(f"A photograph: {image.labels.size:,} pixels in 6 clusters, in {took}", bold=True)
    click.echo(f"{image.centers.round().astype(int).rename_axis(None)}\n")

    results = {
        "Iris": softmeans.cluster_table(iris, 3),
        "The photograph": image,
        "A made-up machine": softmeans.cluster_signal(samples.machine_log(), 3),
        "SciPy's manual": softmeans.cluster_text(samples.manual_pages(), 4),
    }
    with output_folder(folder, force=force) as staged:
        _draw(image, staged / PICTURE)
    click.echo(f"The photograph, its clusters and their memberships: {folder / PICTURE}\n")
    click.secho("The four ready-made models, and their reports", bold=True)
    for kind, (name, result) in zip(KINDS, results.items(), strict=True):
        result.name = name
        report = result.write(folder / kind, force=force) / "report.html"
        click.echo(f"softmeans {kind:7} {name:20} {report}")


def _timed(work: Callable[[], Any]) -> tuple[Any, str]:
    """Time the second of two runs, since the first loads or compiles the kernels."""
    work()
    start = time.perf_counter()
    result = work()
    return result, f"{1000 * (time.perf_counter() - start):,.0f} ms (second run)"


def _draw(result: "ImageResult", path: Path) -> None:
    from matplotlib.figure import Figure

    views, k = result.views(), len(result.centers)
    figure = Figure(figsize=(12, 4.6), layout="constrained")
    rows = figure.add_gridspec(2, height_ratios=(1.85, 1))
    panels = {
        "Photograph (flickr.com/photos/vultilion, CC BY 2.0)": views.original(),
        f"In the colors of its {k} centers": views.painted(result.colors),
        "Clusters": views.painted(),
    } | {f"Membership in cluster {cluster}": views.membership(cluster) for cluster in range(k)}
    rows[0].subgridspec(1, 3).subplots()
    rows[1].subgridspec(1, k).subplots()
    for ax, (title, view) in zip(figure.axes, panels.items(), strict=True):
        ax.imshow(view)
        ax.set(xticks=[], yticks=[])
        ax.set_title(title, fontsize=10, loc="left")
        ax.spines[:].set_color("#cbd2d9")
    figure.savefig(path, dpi=130)
