"""The lecture's exercises, live in a browser. Python does the mathematics and `static/` draws it.

The server keeps no session: each request names its points, its start and its step.
"""

from softmeans.playground.server import listen, serve

__all__ = ["listen", "serve"]
