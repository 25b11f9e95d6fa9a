"""`softmeans predict`."""

import inspect
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from softmeans.cli.options import output_options, reading_options
from softmeans.cli.running import run
from softmeans.models.catalog import PREDICTORS

if TYPE_CHECKING:
    from softmeans.models.result import Result


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--mask", metavar="FILE", help="For a picture: use only where this one is not zero.")
@click.option("--column", metavar="NAME", help="For a table of texts: where they are.")
@reading_options
@output_options
def predict(
    model: str, file: str, out: Path | None, as_json: bool, force: bool, **options: Any
) -> None:
    """Apply a saved model to new input.

    MODEL is the model.npz of an earlier run, or that run's folder. FILE is of the kind that the
    model was fitted on.
    """
    given = {name: value for name, value in options.items() if value is not None}
    run(lambda: _apply(Path(model), file, given), out=out, as_json=as_json, force=force)


def _apply(model: Path, file: str, options: dict[str, Any]) -> "Result":
    from softmeans.models.storage import load

    pipeline = load(model / "model.npz" if model.is_dir() else model)
    # An estimator that was saved alone takes rows of numbers, which a table has.
    kind = getattr(getattr(pipeline, "extractor", None), "kind", "table")
    predictor = pkgutil.resolve_name(PREDICTORS[kind])
    for name in options.keys() - inspect.signature(predictor).parameters.keys():
        raise ValueError(f"--{name} does not apply to {model}, a model of the kind {kind!r}.")
    return predictor(pipeline, file, **options)
