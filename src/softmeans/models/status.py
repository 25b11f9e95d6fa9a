"""Telling the command what a long run is busy with. In Python nobody listens."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[str], None]] = ContextVar("listener", default=lambda work: None)


def show_status(work: str) -> None:
    """Name the work in hand."""
    listener.get()(work)
