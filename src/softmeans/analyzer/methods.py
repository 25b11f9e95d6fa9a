"""The variants by name, for the command and the playground."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def _method(estimator: str, **part_names: str) -> Callable[..., Any]:
    def build(**settings: Any) -> Any:
        parts = import_module("softmeans.parts").BUILT_IN
        chosen = {parameter: parts[name]() for parameter, name in part_names.items()}
        kind = getattr(import_module("softmeans.analyzer"), estimator)
        if not hasattr(kind, "compute_labels"):  # Medoids always keep their labels.
            settings.pop("compute_labels", None)
        return kind(**chosen, **settings)

    return build


METHODS = {
    "fcm": _method("FuzzyCMeans"),
    "gustafson-kessel": _method("GustafsonKessel"),
    "gath-geva": _method("GathGeva"),
    "possibilistic": _method("PossibilisticCMeans"),
    "possibilistic-fuzzy": _method("PossibilisticFuzzyCMeans"),
    "medoids": _method("FuzzyCMedoids"),
    "noise": _method("FuzzyCMeans", membership_rule="NoiseCluster"),
    "manhattan": _method("FuzzyCMeans", distance="Manhattan"),
    "cosine": _method("FuzzyCMeans", distance="Cosine"),
    "kernel": _method("FuzzyCMeans", distance="GaussianKernel"),
    "entropy": _method("FuzzyCMeans", membership_rule="Entropy"),
    "polynomial": _method("FuzzyCMeans", fuzzifier="Polynomial"),
}
