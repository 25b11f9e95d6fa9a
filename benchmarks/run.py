"""Run the benchmarks that are named, or all of them: `make benchmark ONLY="sweep fit"`."""

import importlib
import os
import platform
import sys
from importlib.metadata import version

ALL = [
    "sweep",
    "fit",
    "defaults",
    "variants",
    "scale",
    "wide",
    "growth",
    "tables",
    "media",
    "playground",
]
PACKAGES = ["softmeans", "scikit-fuzzy", "fuzzy-c-means", "tribble-clustering", "scikit-learn"]

if __name__ == "__main__":
    names = sys.argv[1:] or ALL
    if unknown := set(names) - set(ALL):
        sys.exit(f"There is no benchmark {min(unknown)!r}. Choose from: {' '.join(ALL)}.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # New processes start as an installed one does.
    print(", ".join(f"{name} {version(name)}" for name in [*PACKAGES, "numpy", "numba"]))
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores")
    for name in names:
        module = importlib.import_module(name)
        print(f"\n## {module.__doc__.splitlines()[0]}\n", flush=True)
        module.main()
