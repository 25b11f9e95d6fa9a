"""The analyzer that a ready-made model's settings describe."""

from typing import Any

from softmeans.analyzer.methods import METHODS


def make_analyzer(
    n_clusters: int | str = "auto",
    *,
    m: float | str = "auto",
    method: str = "fcm",
    random_state: int | None = 0,
    **settings: Any,
) -> Any:
    """Return the unfitted estimator named `method`; `settings` are its other parameters."""
    if method not in METHODS:
        raise ValueError(f"There is no method {method!r}. Choose one of {', '.join(METHODS)}.")
    return METHODS[method](n_clusters=n_clusters, m=m, random_state=random_state, **settings)
