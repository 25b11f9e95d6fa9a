"""What every clustering command does around its model: check, show progress, write, print."""

import json
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from softmeans.cli.errors import one_line, printable
from softmeans.io.folder import check_folder
from softmeans.models.status import listener, show_status

if TYPE_CHECKING:
    from softmeans.models.result import Result


def run(compute: Callable[[], "Result"], *, out: Path | None, as_json: bool, force: bool) -> Path:
    """Compute a result, write it and print its summary. Return its folder."""
    if out is not None:  # Before the work, not after it.
        check_folder(out, ("memberships.csv", "model.npz", "report.html"), force=force)
    # Leave by an exception when told to stop, so that unfinished outputs are removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    with warnings.catch_warnings(record=True) as caught, _progress():
        warnings.simplefilter("default", UserWarning)
        show_status("Clustering")
        result = compute()
        notes = [*result.notes, *(str(each.message) for each in caught)]
        result.notes = list(dict.fromkeys(map(one_line, notes)))
        folder = result.write(out, force=force)
    if as_json:
        click.echo(json.dumps(result.summary() | {"folder": str(folder)}, allow_nan=False))
    else:
        click.echo(printable(f"{result}\n\nResults are in {folder} (open report.html)"))
    return folder


@contextmanager
def _progress() -> Iterator[None]:
    """Name the work in hand, beside a spinner, on a terminal only."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    mention_compiling()
    if not sys.stderr.isatty():
        yield
        return
    with Progress(
        SpinnerColumn(),
        "{task.description}",
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    ) as progress:
        task = progress.add_task("Starting")
        token = listener.set(lambda work: progress.update(task, description=work, refresh=True))
        try:
            yield
        finally:
            listener.reset(token)


@cache  # Once, however many models a command fits.
def mention_compiling() -> None:
    """Say on standard error when this process first compiles a kernel."""
    from softmeans.engine.jit import announce_compiling

    message = "Compiling for this machine, which makes a first run slower."
    announce_compiling(lambda: print(message, file=sys.stderr))
