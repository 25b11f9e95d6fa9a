"""Rendering a report: one HTML page that holds its own styles and pictures."""

import base64
import io
import re
import warnings
from functools import cache
from typing import Any

import jinja2
import matplotlib
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from PIL import Image

from softmeans.analyzer.search.structure import COUNTS
from softmeans.report.numbers import counted, format_number
from softmeans.report.palette import cluster_colors
from softmeans.report.plots import plot_selection

_LARGE_BITMAP = re.compile(rb"data:image/png;base64,([\sA-Za-z0-9+/=]{30000,})")
INK, FAINT = "#1f2933", "#cbd2d9"
STYLE: dict[Any, Any] = {
    "axes.edgecolor": FAINT,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",  # The browser draws the text, in any script.
    "svg.hashsalt": "softmeans",  # The same result gives the same page.
    "text.color": INK,
    "text.parse_math": False,
    "text.usetex": False,
    "xtick.color": FAINT,
    "xtick.labelcolor": INK,
    "ytick.color": FAINT,
    "ytick.labelcolor": INK,
}


def render(template: str, result: Any, **context: Any) -> str:
    """Fill a template that extends `base.html`.

    Pass each figure as a function that draws on an empty `Figure`, and place it with the macro
    `figure`, so that it is drawn in the page's style.
    """
    analyzer = result.pipeline.analyzer
    colors = [to_hex(color) for color in cluster_colors(analyzer.n_clusters_)]
    if (selection := result.selection) is not None:
        context["draw_selection"] = lambda figure: plot_selection(selection, ax=figure.subplots())
    page = _environment().get_template(template)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        return page.render(
            result=result, analyzer=analyzer, selection=selection, colors=colors, **context
        )


def data_uri(content: bytes, media_type: str) -> str:
    """Return an address that holds `content` itself."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _drawing(draw: Any, width: float, height: float) -> str:
    """Return a figure as SVG; artists with `rasterized=True` become one bitmap within it."""
    figure = Figure(figsize=(width, height))
    draw(figure)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", dpi=130, metadata={"Date": None})
    return data_uri(_LARGE_BITMAP.sub(_as_webp, buffer.getvalue()), "image/svg+xml")


def _as_webp(match: re.Match[bytes]) -> bytes:
    """Repack a PNG, which takes several times the space for thousands of thin lines."""
    buffer = io.BytesIO()
    picture = Image.open(io.BytesIO(base64.b64decode(match[1])))
    picture.save(buffer, "webp", quality=80, alpha_quality=40, method=1)
    return data_uri(buffer.getvalue(), "image/webp").encode()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("softmeans.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["MOST_TESTED"] = max(COUNTS)
    environment.filters |= {
        "number": format_number,
        "counted": counted,
        "thousands": "{:,}".format,
        "percent": "{:.0%}".format,
        "drawing": _drawing,
    }
    return environment
