"""Listening on the loopback address, warming up, and serving."""

import gc
import socket
import warnings
from collections.abc import Callable

import uvicorn
from pydantic_core import from_json, to_json
from sklearn.exceptions import ConvergenceWarning

from softmeans.playground.app import answer, create_app
from softmeans.playground.questions import MAX_POINTS, MAX_ROUNDS
from softmeans.playground.variants import VARIANTS

HEADERS = [
    ("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'"),
    ("X-Content-Type-Options", "nosniff"),
    # After an upgrade, a browser must not mix old modules with new ones.
    ("Cache-Control", "no-cache"),
]


def listen(port: int = 0) -> socket.socket:
    """Open a port that only this machine can reach.

    Parameters
    ----------
    port : int, default=0
        The port; 0 takes a free one.

    Returns
    -------
    socket.socket
        The listener to give to `serve`.
    """
    listener = socket.create_server(("127.0.0.1", port))
    # asyncio leaves Nagle's algorithm on for a socket made this way, which costs 40 ms an answer.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(listener: socket.socket, on_ready: Callable[[str], object] = print) -> None:
    """Serve the playground until the process is interrupted.

    Parameters
    ----------
    listener : socket.socket
        The result of `listen`.
    on_ready : callable, default=print
        Called with the page's address, once a click will be answered at full speed.
    """
    host, port = listener.getsockname()
    config = uvicorn.Config(
        create_app(port), headers=HEADERS, log_level="warning", lifespan="off", ws="none"
    )
    with listener, warnings.catch_warnings():
        # Means that merge or fail to settle are the lesson here, and the board shows them.
        warnings.simplefilter("ignore", ConvergenceWarning)
        _warm_up()
        on_ready(f"http://{host}:{port}/")
        uvicorn.Server(config).run([listener])


def _warm_up() -> None:
    """Load or compile every kernel that a step can need, so that no click waits for one."""
    # Past a size, the searches work on a weighted sample, which has kernels of its own.
    for n in (40, MAX_POINTS):
        points = from_json(answer("scatter", to_json({"n": n, "seed": 0})))["points"]
        for name, variant in VARIANTS.items():
            for m in (variant.least_m or 1, 2):
                run = {"points": points, "start": points[:3], "variant": name, "m": m}
                last = 2 * MAX_ROUNDS if n == 40 else 1  # some variants have a second stage
                answer("step", to_json(run | {"step": last, "selected": 0}))
    # A full collection over the libraries' objects takes longer than a whole step may.
    gc.freeze()
