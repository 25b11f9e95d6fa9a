"""Facts about the data that one pass gives: its frame, its range, its distinct rows."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse

from softmeans.engine.data import Data, LocalData
from softmeans.engine.frame import Frame
from softmeans.engine.points import Points
from softmeans.engine.state import Sums
from softmeans.engine.tile import Tile, weighted_means

PROBE_ROWS = 255
MOST_VALUES_FOR_FRAME = 20_000
HARMLESS_EXPONENT = 8
GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class Census:
    """Totals over the rows that have weight and a value. `spread` is Σ w‖x‖² in the frame."""

    n_rows: int
    weight: float
    spread: float
    has_nan: bool
    has_partial_rows: bool


def census(data: Data) -> Census:
    is_weighted = data.weights is not None

    def count(tile: Tile, sums: Sums) -> None:
        is_plain = not is_weighted and tile.empty is None
        sums.add("rows", tile.n if is_plain else np.count_nonzero(tile.w))
        sums.add("weight", tile.n if is_plain else tile.w.sum(dtype=np.float64))
        sums.add("spread", tile.total(tile.squared_lengths()))
        sums.add("nan", int(tile.has_nan))
        sums.add("partial", int(tile.coverage is not None))

    def take_census() -> Census:
        sums = data.fold(count)
        totals = int(sums["rows"]), float(sums["weight"]), sums["spread"]
        return Census(*totals, sums["nan"] > 0, sums["partial"] > 0)

    return data.remember("census", take_census)


def probe(data: Data) -> LocalData:
    """A few rows from all over the data, for medians that need not be exact."""

    def draw() -> LocalData:
        n_rows = data.n_rows if data.weights is None else int(np.count_nonzero(data.weights))
        picks = np.arange(min(n_rows, PROBE_ROWS))
        if n_rows > PROBE_ROWS:  # Not a fixed stride, which could match an image's width.
            picks = (picks * GOLDEN_RATIO % 1 * n_rows).astype(np.intp)
        return data.take(picks if n_rows == data.n_rows else _weighted_places(data, picks))

    if isinstance(data, LocalData) and data.n_rows <= PROBE_ROWS and data.weights is None:
        return data
    return data.remember("probe", draw)


def _weighted_places(data: Data, ranks: np.ndarray) -> np.ndarray:
    """Where the rows are that have these ranks among the rows with weight."""
    block = 1 << 22
    places, passed = np.empty_like(ranks), 0
    for start in range(0, data.n_rows, block):
        weighted = start + np.flatnonzero(np.asarray(data.weights[start : start + block]))
        here = (passed <= ranks) & (ranks < passed + len(weighted))
        places[here] = weighted[ranks[here] - passed]
        passed += len(weighted)
    return places


def with_own_frame(data: Data, shifts: bool, scales: bool) -> Data:
    """The data with its median at the origin and a usual row about 1 from there, as allowed."""
    rows = probe(data).rows
    shift = data.frame.shift
    if issparse(rows):
        deviations = np.abs(rows.data.astype(np.float64))
    else:
        rows = rows[:: min(rows.size // MOST_VALUES_FOR_FRAME + 1, max(len(rows) // 15, 1))]
        rows = rows.astype(np.float64, copy=False)
        shift = _column_medians(rows) if shifts else shift
        with np.errstate(invalid="ignore"):  # The census reports infinite values.
            deviations = np.fmax.reduce(np.abs(rows - shift), axis=1)
    deviations = np.sort(deviations[deviations > 0])
    usual = deviations[len(deviations) // 2] if len(deviations) else 1.0

    def framed(length: float) -> Data:
        limit = np.finfo(data.dtype).maxexp - 4
        exponent = min(max(math.frexp(length)[1], -limit), limit)
        exponent = exponent if scales and abs(exponent) > HARMLESS_EXPONENT else 0
        return data.in_frame(Frame(shift, exponent, data.frame.unit_rows))

    result = framed(usual)
    headroom = 2.0 ** (np.finfo(data.dtype).maxexp // 3)
    if scales and not 1 / headroom**2 < census(result).spread < headroom**2:
        # The probe missed rows that are far larger, or all rows that differ from the median.
        peak = np.fmax.reduce(np.abs(np.array(bounds(data)) - shift), axis=None)
        result = framed(max(peak / headroom, min(usual, peak)) if peak > 0 else 1.0)
    result.is_complete = not census(result).has_nan
    if (few := probe(data)) is not data:
        result.remember("probe", lambda: result.like(few.rows, few.weights, origins=few.origins))
    return result


def _column_medians(rows: np.ndarray) -> np.ndarray:
    """Values that occur in the columns, so that a constant column becomes exactly zero."""
    ordered = np.sort(rows, axis=0)
    if np.isfinite(ordered[-1]).all() and np.isfinite(ordered[0]).all():
        return ordered[len(rows) // 2]
    middle = np.count_nonzero(~np.isnan(ordered), axis=0) // 2
    return np.nan_to_num(ordered[middle, np.arange(rows.shape[1])], posinf=0, neginf=0)


@dataclass
class _Box:
    low: np.ndarray
    high: np.ndarray

    def __add__(self, other: "_Box") -> "_Box":
        return _Box(np.fmin(self.low, other.low), np.fmax(self.high, other.high))


def bounds(data: Data) -> tuple[np.ndarray, np.ndarray]:
    """Each column's least and greatest value among rows with weight, in the data's units."""

    def enclose(tile: Tile, sums: Sums) -> None:
        rows = tile.raw if tile.w.all() else tile.raw[tile.w > 0]
        if len(rows):
            columns = np.array(rows.T, np.float64, order="C")
            sums.add("box", _Box(np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)))

    def measure() -> tuple[np.ndarray, np.ndarray]:
        if data.is_sparse:
            rows = data.rows if data.weights is None else data.rows[data.weights > 0]
            low, high = rows.min(axis=0), rows.max(axis=0)
            return low.toarray().ravel().astype(float), high.toarray().ravel().astype(float)
        unknown = np.full(data.n_features, np.nan)
        box = data.fold(enclose).get("box", _Box(unknown, unknown))
        return box.low, box.high

    return data.remember("bounds", measure)


def total_variance(data: Data) -> float:
    """The mean squared distance to the mean, in the frame."""

    def measure() -> float:
        sums = data.fold(lambda tile, sums: tile.add_weighted_rows(tile.w[None], sums))
        mean = Points(weighted_means(sums), data.dtype)

        def add_squares(tile: Tile, sums: Sums) -> None:
            tile.squared_distances(mean)
            sums.add("squares", tile.total(tile.d[0]))

        return float(data.fold(add_squares)["squares"] / census(data).weight)

    return data.remember("variance", measure)


@dataclass
class _Distinct:
    places: dict[bytes, int]
    enough: int

    def __add__(self, other: "_Distinct") -> "_Distinct":
        is_full = len(self.places) >= self.enough
        return self if is_full else _Distinct(other.places | self.places, self.enough)


def distinct_rows(data: Data, enough: int) -> np.ndarray:
    """The places of rows with weight that all differ: `enough` of them, or all that there are."""

    def list_distinct(tile: Tile, sums: Sums) -> None:
        rows, places = tile.rows, dict[bytes, int]()
        candidates = np.flatnonzero(tile.w)
        if not issparse(rows) and len(candidates) > 4 * enough:
            # Equal rows have equal projections, and one sort spares a loop over all of them.
            direction = np.sqrt(np.arange(2, tile.n_features + 2))
            projections = (np.nan_to_num(rows[candidates], nan=np.pi) * direction).sum(axis=1)
            firsts = np.unique(projections, return_index=True)[1]
            candidates = np.concatenate([candidates[: 2 * enough], candidates[firsts]])
        for i in candidates.tolist():
            places.setdefault(_fingerprint(rows, i), tile.offset + i)
            if len(places) == enough:
                break
        sums.add("distinct", _Distinct(places, enough))

    places = data.fold(list_distinct)["distinct"].places
    return np.array(list(places.values())[:enough], np.intp)


def has_distinct_rows(data: Data, count: int) -> bool:
    """Whether `count` rows differ. A glance at a few rows usually settles it."""
    few = probe(data) if count <= PROBE_ROWS // 2 else data
    if isinstance(few, LocalData) and not few.frame.unit_rows:
        glanced = [
            _fingerprint(few.rows, i)
            for i in range(min(few.n_rows, 2 * count))
            if few.weights is None or few.weights[i] > 0
        ]
        if len(set(glanced)) >= count + (not few.is_complete):  # One of them may have no value.
            return True
    return any(len(distinct_rows(rows, count)) == count for rows in dict.fromkeys([few, data]))


def _fingerprint(rows: np.ndarray, i: int) -> bytes:
    if issparse(rows):
        stored = slice(rows.indptr[i], rows.indptr[i + 1])  # type: ignore[attr-defined]
        values, indices = rows.data[stored], rows.indices[stored]  # type: ignore[attr-defined]
        return indices[values != 0].tobytes() + values[values != 0].tobytes()  # type: ignore
    return (rows[i] + 0).tobytes()  # Adding 0 turns −0.0 into 0.0.
