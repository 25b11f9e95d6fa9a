"""Reading a table from a file, standard input or a data frame."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    """A table's cells as they were written, and the numbers that they stand for."""

    name: str
    cells: pd.DataFrame
    notes: list[str] = field(default_factory=list)

    @cached_property
    def values(self) -> pd.DataFrame:
        """The cells, with each column of numbers as floats."""
        values = self.cells.copy()
        for column in values:
            if (~np.isnan(numbers := self.numbers(column))).mean() > 0.5:
                values[column] = numbers
        return values

    def numbers(self, column: str) -> np.ndarray:
        """Read one column as floats; NaN is a missing value."""
        return pd.to_numeric(self.cells[column], errors="coerce").to_numpy(float)


def read_table(source: Any) -> Table:
    """Read a path or wrap a data frame."""
    if isinstance(source, pd.DataFrame):
        return Table("table", source)
    separator = "\t" if Path(source).suffix == ".tsv" else ","
    return Table(Path(source).name, pd.read_csv(source, sep=separator, dtype=str, na_filter=False))
