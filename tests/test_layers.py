"""Imports point one way."""

import ast
import graphlib
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "src" / "softmeans"
LAYERS = [
    {"engine", "extras"},
    {"parts", "metrics"},
    {"analyzer"},
    {"tools"},
    {"extractors"},
    {"treatments"},
    {"io", "pipeline"},
    {"report"},
    {"models"},
    {"playground", "compat"},
    {"cli"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}
STUB = ast.parse((PACKAGE / "__init__.pyi").read_text("utf-8"))
PUBLIC = {node.names[0].name: node.module or node.names[0].name for node in STUB.body}


def imported(nodes):
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "softmeans":
            source = node.module.removeprefix("softmeans").lstrip(".")
            for alias in node.names:
                inner = f"{source}.{alias.name}".lstrip(".")
                yield inner if inner in MODULES else source or PUBLIC[alias.name]


def test_a_layer_imports_only_from_those_below_it():
    upward = []
    for name, path in MODULES.items():
        layer = name.split(".")[0]
        for target in imported(ast.walk(ast.parse(path.read_text("utf-8")))):
            other = target.split(".")[0]
            if other != layer and HEIGHT[other] >= HEIGHT[layer]:
                upward.append(f"{name} imports {target}")
    assert upward == []


def test_no_modules_import_each_other():
    graph = {
        n: set(imported(ast.parse(path.read_text("utf-8")).body)) for n, path in MODULES.items()
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(MODULES)
