"""A table's cells as values: which columns are numbers, and what each cell stands for."""

import itertools
import re
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from softmeans.extractors.numbers import Reading, as_arrow, as_text, read_column
from softmeans.extractors.tallies import Tallies, tally

_MISSING_CODES = [-999, -999.9, -999.99, -9999, -99999]


class Cells:
    """The numbers in a table's cells.

    Parameters
    ----------
    cells : DataFrame
        Text, typed values or both.
    names : list of str
        A distinct name for each column.
    decimal : {".", ","}, optional
        The decimal mark in a cell like 1,234. By default the other cells decide.
    separator : str, optional
        What stood between the cells in a file, which hints at the decimal mark.
    """

    def __init__(
        self,
        cells: pd.DataFrame,
        names: list[str],
        *,
        decimal: str | None = None,
        separator: str | None = None,
    ) -> None:
        if decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
        self.cells = cells.set_axis(pd.Index(names, dtype=object), axis=1)
        self.names, self.decimal, self.separator = names, decimal, separator
        self._places = dict(zip(names, range(len(names)), strict=True))
        self._types = cells.dtypes.to_numpy()
        # NumPy's own numbers need no reading, so they are taken many columns at a time.
        kinds = {t: isinstance(t, np.dtype) and t.kind in "iuf" for t in set(self._types)}
        self._is_plain = np.fromiter(map(kinds.__getitem__, self._types), bool)
        self._readings: dict[str, Reading] = {}
        # The tallies of all columns, with NaN for those that nobody has asked about.
        self._figures = np.full((len(Tallies._fields), len(names)), np.nan)

    @cached_property
    def values(self) -> pd.DataFrame:
        """The cells, with each column of numbers as floats."""
        columns = {
            name: self.numbers(name) if name in self.number_columns else column.array
            for name, column in self.cells.items()
        }
        return pd.DataFrame(columns, index=self.cells.index, copy=False)

    @cached_property
    def number_columns(self) -> set[str]:
        """The names of the columns that hold numbers, but for a few slips."""
        return {*itertools.compress(self.names, self._is_plain.tolist()), *self._spelled_columns}

    def precision(self, names: list[str]) -> type[np.floating]:
        """Return float32 if these columns hold nothing finer, and else float64."""
        types = set(self._types[self._places_of(names)])
        is_narrow = all(t.kind == "f" and getattr(t, "itemsize", 8) <= 4 for t in types)
        return np.float32 if is_narrow else np.float64

    def stacked(self, names: list[str]) -> np.ndarray:
        """Return the `numbers` of some columns, as the rows of an array. Do not change them."""
        lines = self._with_infinities(names)
        if self._tallies(names, lines).n_infinite.any():
            return np.where(np.isinf(lines), np.nan, lines)
        return lines

    def tallies(self, names: list[str]) -> Tallies:
        """Return the count, range, mean and spread of these columns' numbers."""
        return self._tallies(names, None)

    def numbers(self, name: str) -> np.ndarray:
        """Read one column as floats. Missing values and words become NaN."""
        reading = self._reading(name)
        if self.decimal or reading.two_way is None:
            return reading.numbers(self.decimal or ".")
        if len(marks := reading.marks or self._marks) == 1:
            return reading.numbers(*marks)
        cell = self._cell(name, reading.two_way)
        if not marks and (self.separator == "," or ("." in cell and self.separator != ";")):
            return reading.numbers(".")
        raise ValueError(
            f"{cell!r} in column {name!r} is ambiguous: its mark may set off decimals or "
            "thousands. Give the decimal mark with --decimal . or --decimal ,"
        )

    def doubts(self, names: list[str], rows_before: int = 0) -> list[str]:
        """Say where the numbers of these columns may not be what their author meant."""
        doubts = []
        found, is_plain = self.tallies(names), self._is_plain[self._places_of(names)]
        has_code = (found.low[:, None] == _MISSING_CODES).any(axis=1)
        for at in np.flatnonzero(~is_plain | has_code | (found.n_infinite > 0)):
            name = names[at]
            reading = self._reading(name)
            if count := np.count_nonzero(reading.words):
                others = f" and {count - 1:,} more cells that are no numbers" if count > 1 else ""
                doubts.append(
                    f"Column {name!r} has {self.first_word(name)!r} in row "
                    f"{rows_before + reading.words.argmax() + 1:,}{others}: read as missing."
                )
            row = reading.two_way
            if row is not None and not (self.decimal or reading.marks or self._marks):
                cell = self._cell(name, row)
                if "," in cell or self.separator in ("\t", "|"):
                    doubts.append(
                        f"Column {name!r} has {cell!r}, read as {reading.point[row]:g}. "
                        "If the decimal mark is a comma, give --decimal ,"
                    )
            if has_code[at]:
                doubts.append(
                    f"Column {name!r} has {found.low[at]:g}, read as a number. "
                    "If it stands for a missing value, leave those cells empty."
                )
        return doubts

    def first_word(self, name: str) -> str | None:
        """Return a column's first cell that is neither a number nor missing, if it has one."""
        words = self._reading(name).words
        return self._cell(name, int(words.argmax())) if words.any() else None

    def _places_of(self, names: list[str]) -> np.ndarray:
        if names == self.names:
            return np.arange(len(names))
        return np.fromiter(map(self._places.__getitem__, names), np.intp)

    def _with_infinities(self, names: list[str]) -> np.ndarray:
        places, dtype = self._places_of(names), self.precision(names)
        if self._is_plain[places].all():
            chosen = self.cells if names == self.names else self.cells.iloc[:, places]
            return chosen.to_numpy(dtype).T
        return np.array([self.numbers(name) for name in names], dtype)

    def _tallies(self, names: list[str], lines: np.ndarray | None) -> Tallies:
        places = self._places_of(names)
        if np.isnan(self._figures[0, places]).any():
            self._figures[:, places] = tally(
                self._with_infinities(names) if lines is None else lines
            )
        return Tallies(*self._figures[:, places])

    def _cell(self, name: str, row: int) -> str:
        return str(self.cells[name].iloc[row])[:40]

    def _reading(self, name: str) -> Reading:
        if name not in self._readings:
            self._readings[name] = read_column(self.cells[name])
        return self._readings[name]

    @cached_property
    def _spelled_columns(self) -> list[str]:
        """The columns of numbers that have to be read."""
        others = [self.names[at] for at in np.flatnonzero(~self._is_plain)]
        return [name for name in others if _is_numbers(self.cells[name], self._reading(name))]

    @cached_property
    def _marks(self) -> frozenset[str]:
        return frozenset().union(*(self._reading(name).marks for name in self._spelled_columns))


def as_frame(table: Any) -> pd.DataFrame:
    """Return a data frame, with blank column names if the table has none of its own."""
    if isinstance(table, pd.DataFrame):
        return table
    if hasattr(table, "read") or hasattr(table, "tocsr"):
        raise ValueError(
            f"A table is a data frame, a dense array or a path, not a {type(table).__name__}. "
            "FuzzyCMeans takes sparse matrices."
        )
    frame = table.to_pandas() if hasattr(table, "to_pandas") else pd.DataFrame(table)
    is_unnamed = list(frame.columns) == list(range(frame.shape[1]))
    return frame.set_axis([""] * frame.shape[1], axis=1) if is_unnamed else frame


def is_zero_padded(column: pd.Series) -> bool:
    """Whether a column holds codes like 007, which as numbers would lose their zeros."""
    lines = "\n".join(as_arrow(as_text(column.iloc[:1000])).drop_null().to_pylist())
    return not re.search("[0-9][.,]", lines) and bool(re.search("(?m)^ *0[0-9]+ *$", lines))


def _is_numbers(column: pd.Series, reading: Reading) -> bool:
    if column.dtype.kind in "biuf":
        return column.dtype.kind != "b"
    if not reading.marks and is_zero_padded(column):
        return False
    words, numbers = int(reading.words.sum()), reading.count
    # A few slips, or a word or two of the author's own for "missing", leave it a number column.
    return words <= 0.1 * numbers or (
        words <= numbers and as_text(column[reading.words]).nunique() <= 2
    )
