"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

# Not "nnan" or "ninf": NaN is a missing value, and a far row's distance may overflow.
# Not "arcp": a reciprocal can overflow where the ratio cannot.
FAST_MATH = {"contract", "nsz", "reassoc"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function on first use, to run without the GIL, and cache it on disk."""
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=FAST_MATH)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return compiled
    return compiled


class _FirstCompilation(event.Listener):
    def __init__(self, callback: Callable[[], object]) -> None:
        self._pending = [callback]

    def on_start(self, _: event.Event) -> None:
        if self._pending:
            self._pending.pop()()

    def on_end(self, _: event.Event) -> None:
        pass


def announce_compiling(callback: Callable[[], object]) -> None:
    """Call `callback` once, when a kernel is first missing from the cache."""
    event.register("numba:compile", _FirstCompilation(callback))
