"""The measurement columns of a table, on one scale."""

import functools
import itertools
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from softmeans.extractors.base import Extraction, Extractor
from softmeans.extractors.cells import Cells, as_frame
from softmeans.extractors.columns import (
    Names,
    choose_columns,
    column_names,
    describe_left_out,
    find_columns,
)
from softmeans.extractors.tallies import pooled, tally

SCALES = ("columns", "rows", "none")


class TableExtractor(Extractor):
    """Take the measurements from a table, and scale them.

    A table is a data frame or a 2-D array. Numbers written as text are read. Missing values stay,
    as NaN, and a stray word among numbers becomes one, with a warning. float32 stays float32.

    Parameters
    ----------
    columns : list of str, optional
        The columns to use. By default all but text, dates, years, identifiers, labels, constants
        and the results of an earlier run.
    exclude : list of str, default=()
        Columns to leave out.
    scale : {"columns", "rows", "none"}, default="columns"
        "columns" gives z-scores, so that units do not matter. "rows" standardizes each row, so
        that only its shape matters; a row with under three values, or no spread, has none.
    whole_rows : bool, default=False
        Blank the rows that lack some values, for an analyzer that cannot take them.

    Attributes
    ----------
    columns_ : list of str
        The columns used. New tables need these, in any order.
    left_out_ : dict
        The reason for leaving out each other column.
    mean_, std_ : ndarray of shape (n_columns,)
        Of each column used, in its own units.
    """

    kind = "table"

    def __init__(
        self,
        columns: Names | None = None,
        *,
        exclude: Names = (),
        scale: str = "columns",
        whole_rows: bool = False,
    ) -> None:
        self.columns = columns
        self.exclude = exclude
        self.scale = scale
        self.whole_rows = whole_rows

    def fit(self, objects: Any, y: None = None) -> Self:
        """Choose the columns, and measure their means and spreads."""
        return self.fit_blocks([objects])

    def fit_blocks(self, blocks: Iterable[Any]) -> Self:
        """Fit on a table that comes in blocks of rows. The first shows what each column is."""
        if self.scale not in SCALES:
            raise ValueError(f"scale must be one of {', '.join(SCALES)}, not {self.scale!r}.")
        tables = map(as_cells, blocks)
        first = next(tables)
        used, left_out = choose_columns(first, self.columns, self.exclude, keep_flat=True)
        moments = (_moments(table, used) for table in itertools.chain([first], tables))
        count, mean, std = functools.reduce(pooled, moments)
        named = self.columns is not None and len(list(self.columns)) > 0
        # A constant says nothing alone, but is part of each row's shape.
        keep = (count > 0) & ((std != 0) | named | (self.scale == "rows"))
        left_out |= {used[at]: "constant" if count[at] else "empty" for at in np.flatnonzero(~keep)}
        self.columns_ = list(itertools.compress(used, keep.tolist()))
        self.left_out_ = {name: left_out[name] for name in first.names if name in left_out}
        self.mean_, self.std_ = mean[keep], std[keep]
        if not self.columns_:
            raise ValueError(
                f"There are no measurements to cluster. Left out: "
                f"{describe_left_out(self.left_out_)}. Name number columns with --columns, or "
                "group texts with `softmeans text`."
            )
        if self.scale == "rows" and len(self.columns_) < 3:
            raise ValueError(
                f"Scaling rows needs at least three columns, and there are {len(self.columns_)}. "
                "Use --scale columns."
            )
        return self

    def fit_extract(self, objects: Any) -> Extraction:
        """Fit and extract, reading the cells once."""
        table = as_cells(objects)
        extraction = self.fit(table).extract(table)
        if all(np.isnan(column).all() for column in extraction.features.T):
            raise ValueError(
                "Every row lacks values, which this method cannot take. Use --method fcm."
                if self.whole_rows
                else "No row has a profile: three values, not all equal. Use --scale columns."
            )
        return extraction

    def extract(self, objects: Any) -> Extraction:
        """Return the scaled measurements, with the table's index as their layout."""
        check_is_fitted(self)
        table = as_cells(objects)
        features = self.scaled(table)
        for doubt in table.doubts(self.columns_in(table)):
            warnings.warn(doubt, stacklevel=2)
        return Extraction(features, layout=table.cells.index)

    def columns_in(self, table: Cells) -> list[str]:
        """Return a table's own names for the columns used, which may differ in letter case."""
        names, known = table.names, [*self.columns_, *self.left_out_]
        is_wider = len(known) < len(names) and set(known) < set(names)
        if is_wider and names == column_names([""] * len(names)):
            raise ValueError(
                f"The table has {len(names)} columns, and the fit had {len(known)}. Without "
                "names, they are matched by position: give the same columns."
            )
        return find_columns(self.columns_, names)

    def scaled(self, table: Cells) -> np.ndarray:
        """Return the scaled measurements, and warn of nothing."""
        names = self.columns_in(table)
        lines = table.stacked(names)
        _require_numbers(table, names)
        mean: Any = 0.0
        unit: Any = 1.0
        if self.scale == "columns":
            mean, unit = self.mean_, self._unit
        elif self.scale == "rows":
            count, mean, std = tally(lines.T).moments[..., None]
            unit = np.where((count >= 3) & (std > 0), std, np.nan)
        features = _standardized(lines.T, mean, unit)
        if self.whole_rows:
            features[np.isnan(features).any(axis=1)] = np.nan
        return features

    def inverse_transform(self, features: Any) -> pd.DataFrame:
        """Return rows in the columns' own units. Standardized rows stay as they are."""
        if self.scale == "columns":
            features = np.asarray(features) * self._unit + self.mean_
        return pd.DataFrame(features, columns=self.columns_)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the columns used."""
        return np.array(self.columns_, dtype=object)

    def import_state(self, state: Mapping[str, Any]) -> None:
        """Take over what `export_state` returned."""
        super().import_state(state)
        scales = np.array([self.mean_, self.std_])
        if scales.shape != (2, len(self.columns_)) or not np.isfinite(scales).all():
            raise ValueError("The scales do not match the columns.")
        self.left_out_ = dict(state["left_out_"])

    @property
    def _unit(self) -> np.ndarray:
        return np.where(self.std_ > 0, self.std_, 1)


def as_cells(table: Any) -> Cells:
    """Wrap a data frame or an array, under distinct names of text."""
    if isinstance(table, Cells):
        return table
    frame = as_frame(table)
    return Cells(frame, column_names(frame.columns.tolist()))


def _standardized(numbers: np.ndarray, mean: Any, unit: Any) -> np.ndarray:
    """In the numbers' own precision, unless its range is too small for the result."""
    if numbers.dtype == np.float32:
        with suppress(FloatingPointError), np.errstate(over="raise", under="raise"):
            offsets = np.subtract(numbers, mean, out=np.empty_like(numbers))
            return np.divide(offsets, np.asarray(unit).astype(np.float32), out=offsets)
    offsets = np.subtract(numbers, mean, dtype=np.float64)
    return np.divide(offsets, unit, out=offsets)


def _moments(table: Cells, names: list[str]) -> np.ndarray:
    _require_numbers(table, names)
    return table.tallies(names).moments


def _require_numbers(table: Cells, names: list[str]) -> None:
    for at in np.flatnonzero(table.tallies(names).n_values == 0):
        if (word := table.first_word(names[at])) and len(table.cells) > 1:
            raise ValueError(f"Column {names[at]!r} holds no numbers, but text such as {word!r}.")
