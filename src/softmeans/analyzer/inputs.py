"""Checks that X suits the parts, and has the columns of the fit."""

from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from softmeans.analyzer.sweep import Cycle
from softmeans.engine.data import Data
from softmeans.engine.intake import take_in
from softmeans.engine.survey import bounds, census, probe, with_own_frame


def as_data(X: Any, sample_weight: Any, cycle: Cycle, n_threads: int | None) -> Data:
    data = take_in(X, sample_weight, n_threads, cycle.distance.unit_rows)
    if data.is_sparse:
        cycle.require("sparse_rows")
    if cycle.distance.is_precomputed and data.is_local:
        least, most = data.rows.min(), data.rows.max()
        if not 0 <= least <= most < np.inf:
            fault = f"Negative values in data: {least}" if least < 0 else f"X contains {most}"
            raise ValueError(
                f"{fault}. With metric='precomputed', give dissimilarities of 0 or more, "
                "with no NaN or inf."
            )
    return data


def ready_to_fit(data: Data, cycle: Cycle, *, shifts: bool = True) -> Data:
    """The data in a frame of its own, once it is clear that the parts can learn from it."""
    if not data.is_local:
        cycle.require("streaming")
    data = with_own_frame(data, shifts and cycle.allows("shifted"), cycle.allows("scaled"))
    if has_gaps := census(data).has_partial_rows:
        cycle.require("missing_values")
    if cycle.distance.is_precomputed and data.n_rows != data.n_features:
        raise ValueError(
            f"X has shape {data.rows.shape}. With metric='precomputed', give the square matrix "
            "of dissimilarities between all objects."
        )
    if not census(data).n_rows:
        lack = "are all zero, and so have no direction" if data.is_complete else "are all NaN"
        raise ValueError(f"The rows of X that have weight {lack}. Give rows with values.")
    may_have_blank = has_gaps and np.isnan(probe(data).rows).all(axis=0).any()
    if may_have_blank and (blank := np.flatnonzero(np.isnan(bounds(data)[0]))).size:
        raise ValueError(
            f"Column {blank[0]} of X has only NaN, so no center can have a value there. Remove it."
        )
    return data


def note_columns(model: Any, X: Any, n_features: int) -> None:
    """Set `n_features_in_` and, for a data frame, `feature_names_in_`."""
    if not _is_unnamed(X):
        validate_data(model, _header(X, n_features), skip_check_array=True)
    else:
        vars(model).pop("feature_names_in_", None)
    model.n_features_in_ = n_features
    model._columns = _labels(X)


def check_columns(model: Any, X: Any, n_features: int) -> None:
    """Refuse other columns than those of the fit."""
    known, before, now = (
        getattr(model, "feature_names_in_", None),
        vars(model).get("_columns"),
        _labels(X),
    )
    if before and now and before != now and set(before) == set(now):
        # scikit-learn would name no columns, and would pass those whose names are numbers.
        raise ValueError(
            "The feature names should match those that were passed during fit.\n"
            "Feature names must be in the same order as they were in fit.\n"
            f"The fit had {before}, and X has {now}. Reorder them."
        )
    if known is None and _is_unnamed(X) and n_features == model.n_features_in_:
        return
    if now and now == before:
        return
    validate_data(model, _header(X, n_features), reset=False, skip_check_array=True)


def _labels(X: Any) -> list[Any] | None:
    columns: Any = getattr(X, "columns", None)  # A list in Polars, an index in pandas.
    return columns if isinstance(columns, list) else getattr(columns, "tolist", lambda: None)()


def _is_unnamed(X: Any) -> bool:
    """Quicker to tell than scikit-learn's check, which takes as long as a small prediction."""
    return isinstance(X, np.ndarray) or hasattr(getattr(X, "columns", None), "step")


def _header(X: Any, n_features: int) -> Any:
    """Something with X's columns that scikit-learn can look at without computing anything."""
    if hasattr(X, "__dask_graph__") and hasattr(X, "columns"):
        return X._meta
    return X if hasattr(X, "columns") else np.empty((1, n_features))
