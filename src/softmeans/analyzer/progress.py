"""What a long fit shows on standard error while it works."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Progress:
    """A line for each phase of the work. Without a display, it does nothing."""

    def __init__(self, display: Any = None) -> None:
        self._display = display
        self._task: Any = None

    def begin(self, phase: str, total: int | None = None) -> None:
        if self._display is not None:
            self.finish()
            self._task = self._display.add_task(phase, total=total, note="")

    def advance(self, change: float = math.nan) -> None:
        if self._task is not None:
            note = "" if math.isnan(change) else f"change {change:.1e}"
            self._display.update(self._task, advance=1, note=note)

    def finish(self) -> None:
        if self._task is not None:
            done = max(self._display.tasks[-1].completed, 1)
            self._display.update(self._task, total=done, completed=done)


SILENT = Progress()


@contextmanager
def showing_progress(verbose: int) -> Iterator[Progress]:
    if not verbose:
        yield SILENT
        return
    from rich import console, progress

    columns = (
        "{task.description}",
        progress.BarColumn(bar_width=20),
        "{task.completed:.0f}",
        progress.TimeElapsedColumn(),
        "{task.fields[note]}",
    )
    stderr = console.Console(stderr=True)
    with progress.Progress(*columns, console=stderr, redirect_stdout=False) as display:
        shown = Progress(display)
        yield shown
        shown.finish()
