"""A table's cells as values: which columns are numbers, and what each cell stands for."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from softmeans.extractors.numbers import Reading, as_arrow, as_text, read_column

_MISSING_CODES = [-999, -999.9, -999.99, -9999, -99999]


class Cells:
    """The numbers in a table's cells.

    Parameters
    ----------
    cells : DataFrame
        Text, typed values or both, under distinct column names.
    decimal : {".", ","}, optional
        The decimal mark in a cell like 1,234. By default the other cells decide.
    separator : str, optional
        What stood between the cells in a file, which hints at the decimal mark.
    """

    def __init__(
        self, cells: pd.DataFrame, *, decimal: str | None = None, separator: str | None = None
    ) -> None:
        if decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
        self.cells, self.decimal, self.separator = cells, decimal, separator
        self._readings: dict[str, Reading] = {}

    @cached_property
    def values(self) -> pd.DataFrame:
        """The cells, with each column of numbers as floats."""
        columns = {
            name: self.numbers(name) if name in self._number_columns else column.array
            for name, column in self._columns.items()
        }
        return pd.DataFrame(columns, index=self.cells.index, copy=False)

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
        for name in names:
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
            lowest = np.fmin.reduce(reading.point, initial=np.inf)
            if lowest in _MISSING_CODES:
                doubts.append(
                    f"Column {name!r} has {lowest:g}, read as a number. "
                    "If it stands for a missing value, leave those cells empty."
                )
        return doubts

    def first_word(self, name: str) -> str | None:
        """Return a column's first cell that is neither a number nor missing, if it has one."""
        words = self._reading(name).words
        return self._cell(name, int(words.argmax())) if words.any() else None

    @cached_property
    def _columns(self) -> dict[str, pd.Series]:
        return dict(self.cells.items())

    def _cell(self, name: str, row: int) -> str:
        return str(self._columns[name].iloc[row])[:40]

    def _reading(self, name: str) -> Reading:
        if name not in self._readings:
            self._readings[name] = read_column(self._columns[name])
        return self._readings[name]

    @cached_property
    def _number_columns(self) -> set[str]:
        return {
            name
            for name, column in self._columns.items()
            if _is_numbers(column, self._reading(name))
        }

    @cached_property
    def _marks(self) -> frozenset[str]:
        return frozenset().union(*(self._reading(name).marks for name in self._number_columns))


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
    if is_zero_padded(column):
        return False
    words, numbers = int(reading.words.sum()), reading.count
    # A few slips, or a word or two of the author's own for "missing", leave it a number column.
    return words <= 0.1 * numbers or (
        words <= numbers and as_text(column[reading.words]).nunique() <= 2
    )
