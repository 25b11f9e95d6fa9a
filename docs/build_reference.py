"""Write `api.md` from the docstrings: `make reference`."""

import importlib
import inspect
import re
from pathlib import Path

PAGE = Path(__file__).with_name("api.md")
MODULES = ["", ".metrics", ".parts", ".extractors", ".treatments", ".compat.skfuzzy"]
# Never imported by name, but returned by what is.
RETURNED = {
    "softmeans.analyzer": ["Selection", "Step"],
    "softmeans.tools": ["Stability"],
    "softmeans.models.result": ["Result"],
}
WITH_METHODS = {"FuzzyCMeans", "PossibilisticCMeans", "FuzzyPipeline", "Step", "Result"}


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    plain = [p.replace(annotation=p.empty) for p in parameters if not re.match("_|self$", p.name)]
    return str(inspect.Signature(plain))


def as_markdown(docstring):
    """Turn numpydoc's sections into lists."""
    summary, *sections = re.split(r"^(\w+)\n-+\n", docstring, flags=re.MULTILINE)
    pieces = [summary.strip()]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            pieces.append(f"```pycon\n{body.strip()}\n```")
            continue
        entries = re.findall(r"^(\S.*?)(?: : (.*))?$((?:\n +.*)*)", body, flags=re.MULTILINE)
        lines = [
            f"- `{name}`"
            + (f" ({kind})" if kind else "")
            + (":" + re.sub(r"\s+", " ", text) if text else "")
            for name, kind, text in entries
        ]
        pieces.append(f"**{title}**\n\n" + "\n".join(lines))
    return "\n\n".join(pieces)


def describe(name, value, level, shown):
    yield f"{'#' * level} {name}"
    if shown and not inspect.isabstract(value) and not name.endswith("Warning"):
        yield f"`{name.split('.')[-1]}{signature(value)}`"
    yield as_markdown(inspect.getdoc(value))


def methods(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("softmeans")]
    names = dict.fromkeys(name for base in reversed(ours) for name in vars(base) if name[0] != "_")
    for name in names:
        method = getattr(kind, name, None)
        if (
            inspect.isfunction(method)
            and method.__doc__
            and method.__module__.startswith("softmeans")
        ):
            yield name, method


def blocks():
    yield "# API reference\n\n`make reference` builds this page from the docstrings."
    listed = {f"softmeans{suffix}": None for suffix in MODULES} | RETURNED
    described = set()
    for path, names in listed.items():
        module = importlib.import_module(path)
        if names is None or path == next(iter(RETURNED)):
            yield f"## {'What they return' if names else path}"
        for name in names or sorted(module.__all__):
            value = getattr(module, name)
            if not (inspect.isfunction(value) or inspect.isclass(value)):
                continue
            yield from describe(name, value, 3, shown=names is None)
            for method_name, method in methods(value) if name in WITH_METHODS else ():
                if method.__qualname__ not in described:
                    described.add(method.__qualname__)
                    yield from describe(f"{name}.{method_name}", method, 4, shown=True)


def page():
    return "\n\n".join(blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
