"""From what the user passes as X to rows that the engine can read, without copying them."""

import math
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.utils.validation import check_array, validate_data

from softmeans.analyzer.sweep import Cycle
from softmeans.engine.data import Data, LocalData
from softmeans.engine.frame import Frame
from softmeans.engine.survey import bounds, census, with_own_frame

SINGLE, DOUBLE = np.dtype(np.float32), np.dtype(np.float64)


def as_data(X: Any, sample_weight: Any, cycle: Cycle, n_threads: int | None) -> Data:
    """The rows in their own units. Their values are checked later, as tiles load them."""
    kind: type[Data] = LocalData
    if hasattr(X, "__dask_graph__") and not hasattr(X, "coords"):
        from softmeans.engine.dask_data import DaskData, as_row_chunks

        kind, rows = DaskData, as_row_chunks(X)
        if rows.ndim != 2 or 0 in rows.shape or rows.dtype.kind not in "biuf":
            raise ValueError(
                f"X has shape {rows.shape} and type {rows.dtype}. "
                "Give a 2-D array of numbers, with at least one row and one column."
            )
    else:
        rows = _as_rows(X)
    if issparse(rows):
        cycle.require("sparse_rows")
    if cycle.distance.is_precomputed and (least := rows.min()) < 0:
        raise ValueError(
            f"Negative values in data: X contains {least}. With metric='precomputed', "
            "give dissimilarities of 0 or more."
        )
    is_single = rows.dtype.kind == "f" and rows.dtype.itemsize == 4
    frame = Frame(np.zeros(rows.shape[1]), 0, cycle.distance.unit_rows)
    weights, scale = (None, 1.0) if sample_weight is None else as_weights(sample_weight, rows)
    return kind(rows, weights, SINGLE if is_single else DOUBLE, frame, n_threads, scale)


def ready_to_fit(data: Data, cycle: Cycle, *, shifts: bool = True) -> Data:
    """The data in a frame of its own, once it is clear that the parts can learn from it."""
    if not data.is_local:
        cycle.require("streaming")
    if cycle.distance.is_precomputed and data.n_rows != data.n_features:
        raise ValueError(
            f"X has shape {data.rows.shape}. With metric='precomputed', give the square matrix "
            "of dissimilarities between all objects."
        )
    data = with_own_frame(data, shifts and cycle.allows("shifted"), cycle.allows("scaled"))
    if not data.is_complete:
        cycle.require("missing_values")
    if not census(data).n_rows:
        lack = "are all zero, and so have no direction" if data.is_complete else "are all NaN"
        raise ValueError(f"The rows of X that have weight {lack}. Give rows with values.")
    if not data.is_complete and (blank := np.flatnonzero(np.isnan(bounds(data)[0]))).size:
        raise ValueError(f"Column {blank[0]} of X has only NaN, so no center can have a value "
                         "there. Remove it.")  # fmt: skip
    return data


def _as_rows(X: Any) -> Any:
    if isinstance(X, np.ma.MaskedArray):
        X = X.astype(np.result_type(X.dtype, np.float32)).filled(np.nan)
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind in "biuf":
        return np.asarray(X)
    types = X.dtypes.items() if hasattr(X, "iloc") and X.ndim == 2 else []
    for name, dtype in types:
        if dtype.kind in "Mm":
            raise ValueError(
                f"Column {name!r} of X holds {dtype}. Drop it, or turn it into numbers."
            )
    if types and X.size and all(isinstance(t, np.dtype) and t.kind in "iuf" for _, t in types):
        return X.to_numpy()
    try:
        rows = check_array(
            X, "csr", dtype=[np.float64, np.float32], ensure_all_finite=False, input_name="X"
        )
    except ValueError as error:
        if "could not convert" not in str(error):
            raise
        raise ValueError(
            f"X must hold numbers: {error}. Drop or encode that column, or use "
            "softmeans.cluster_table, which picks the measurements from a table."
        ) from error
    if issparse(rows):
        rows = csr_array(rows)
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
    return rows


def as_weights(sample_weight: Any, rows: Any) -> tuple[Any, float]:
    """The weights, and a power of two that brings the largest near 1."""
    is_lazy = hasattr(rows, "__dask_graph__")
    weights = sample_weight
    if not (is_lazy and hasattr(weights, "__dask_graph__")):
        weights = np.asarray(weights)
        if weights.dtype.kind not in "biuf":
            weights = check_array(
                weights, ensure_2d=False, dtype=DOUBLE, input_name="sample_weight"
            )
        if weights.ndim == 0:
            weights = np.broadcast_to(weights, rows.shape[:1])
    if is_lazy:
        from softmeans.engine.dask_data import as_row_chunks, weights_like

        weights = weights if isinstance(weights, np.ndarray) else as_row_chunks(weights)
    if weights.shape != rows.shape[:1]:
        raise ValueError(
            f"sample_weight has shape {weights.shape}, but X has {rows.shape[0]} rows. "
            "Give one weight for each row."
        )
    least, most = float(weights.min()), float(weights.max())
    if not 0 <= least <= most < math.inf:
        raise ValueError(
            f"sample_weight contains {most if least >= 0 else least}. "
            "Give finite weights of 0 or more."
        )
    if most == 0:
        raise ValueError("Every sample_weight is zero. Give at least one row a weight above 0.")
    scale = np.ldexp(1.0, min(1 - math.frexp(most)[1], 1000))
    return weights_like(weights, rows) if is_lazy else weights, scale


def note_columns(model: Any, X: Any, n_features: int) -> None:
    """Set `n_features_in_` and, for a data frame, `feature_names_in_`."""
    if not isinstance(X, np.ndarray):
        validate_data(model, _header(X, n_features), skip_check_array=True)
    else:
        vars(model).pop("feature_names_in_", None)
    model.n_features_in_ = n_features


def check_columns(model: Any, X: Any, n_features: int) -> None:
    """Refuse other columns than those of the fit."""
    known = getattr(model, "feature_names_in_", None)
    if known is None and isinstance(X, np.ndarray) and n_features == model.n_features_in_:
        return
    try:
        validate_data(model, _header(X, n_features), reset=False, skip_check_array=True)
    except ValueError as error:
        if known is None or "same order" not in str(error):
            raise
        raise ValueError(
            f"{error}The fit had {list(known)}, and X has {list(X.columns)}. "
            "Pass X[model.feature_names_in_]."
        ) from None


def _header(X: Any, n_features: int) -> Any:
    """Something with X's columns that scikit-learn can look at without computing anything."""
    if hasattr(X, "__dask_graph__") and hasattr(X, "columns"):
        return X._meta
    return X if hasattr(X, "columns") else np.empty((1, n_features))
