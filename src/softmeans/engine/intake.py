"""From what a user passes as X to rows that the engine can read, without copying them."""

import math
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.utils.validation import check_array

from softmeans.engine.data import Data, LocalData
from softmeans.engine.frame import Frame

SINGLE, DOUBLE = np.dtype(np.float32), np.dtype(np.float64)


def take_in(
    X: Any, sample_weight: Any = None, n_threads: int | None = None, unit_rows: bool = False
) -> Data:
    """The rows in their own units. Their values are checked later, as tiles load them."""
    kind: type[Data] = LocalData
    if hasattr(X, "__dask_graph__") and not hasattr(X, "coords"):
        from softmeans.engine.dask_data import DaskData, as_row_chunks

        if hasattr(X, "columns"):
            _refuse_columns(X, kinds="MmOSU")
        kind, rows = DaskData, as_row_chunks(X)
        if rows.ndim != 2 or 0 in rows.shape or rows.dtype.kind not in "biuf":
            raise ValueError(
                f"X has shape {rows.shape} and type {rows.dtype}. "
                "Give a 2-D array of numbers, with at least one row and one column."
            )
    else:
        rows = _as_rows(X)
    is_single = rows.dtype.kind == "f" and rows.dtype.itemsize == 4
    frame = Frame(np.zeros(rows.shape[1]), 0, unit_rows)
    weights, scale = (None, 1.0) if sample_weight is None else as_weights(sample_weight, rows)
    return kind(rows, weights, SINGLE if is_single else DOUBLE, frame, n_threads, scale)


def _as_rows(X: Any) -> Any:
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.result_type(X.dtype, np.float32)), np.nan)
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind in "biuf":
        return np.asarray(X)
    if hasattr(X, "iloc") and X.ndim == 2 and X.size:
        types = set(X.dtypes.to_numpy())
        if all(isinstance(each, np.dtype) and each.kind in "iuf" for each in types):
            return X.to_numpy()
        _refuse_columns(X, kinds="Mm")
        if np.dtype(object) in types:
            X = X.where(X.notna(), np.nan)  # NumPy cannot convert pandas' NA.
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


def _refuse_columns(frame: Any, kinds: str) -> None:
    for name, dtype in frame.dtypes.items():
        if dtype.kind in kinds:
            raise ValueError(f"Column {name!r} of X holds {dtype}. Drop it, or make it numbers.")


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
    scale = math.ldexp(1.0, min(1 - math.frexp(most)[1], 1000))
    return weights_like(weights, rows) if is_lazy else weights, scale
