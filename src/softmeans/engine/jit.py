"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# Not "nnan" or "ninf": NaN is a missing value, and a far row's distance may overflow.
# Not "arcp": a reciprocal can overflow where the ratio cannot.
FAST_MATH = {"contract", "nsz", "reassoc"}
EXACT_ORDER: Any = {"fastmath": FAST_MATH - {"reassoc"}, "error_model": "numpy"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function on first use, to run without the GIL, and cache it on disk."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy", fastmath=FAST_MATH)(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        compiled.enable_caching()
        if isinstance(getattr(compiled, "_cache", None), FunctionCache) and _CAN_LOAD_QUICKLY:
            compiled._cache.__class__ = _QuickCache
    return compiled


class _QuickCache(FunctionCache):
    """Loads machine code without first importing all of the compiler, which takes 0.2 s."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)
        return None


# These are Numba's internals. Should they change, kernels load in the usual way.
_CAN_LOAD_QUICKLY = hasattr(FunctionCache, "_load_overload")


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
