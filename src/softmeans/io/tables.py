"""Reading a table from a file, standard input or a data frame."""

import gzip
import io
import os
import sys
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from softmeans.extractors.cells import Cells, as_frame
from softmeans.extractors.columns import column_names, listed
from softmeans.extractors.numbers import is_number
from softmeans.io.delimited import split_text
from softmeans.io.layout import TOP_ROWS, Row, drop_non_data, filled, find_layout
from softmeans.io.reading import RefusedFileError, decoding
from softmeans.io.text import decode

MAX_BYTES = 2 * 2**30
"""The largest table that is read into memory, once unpacked."""
PARQUET, NUMPY = b"PAR1", b"\x93NUMPY"
_GZIP, _WORKBOOKS = b"\x1f\x8b", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Table(Cells):
    """A table's cells as they were written, and the numbers that they stand for.

    Attributes
    ----------
    name : str
        The file's name.
    cells : DataFrame
        Under distinct column names.
    header : list of str
        The column names as they were written, blanks and repeats included.
    notes : list of str
        What was skipped or assumed in reading it.
    """

    def __init__(
        self,
        name: str,
        cells: pd.DataFrame,
        header: Row,
        notes: Sequence[str] = (),
        **spelling: str | None,
    ) -> None:
        super().__init__(cells, column_names(header), **spelling)
        self.name, self.notes, self._header = name, list(notes), header

    @property
    def header(self) -> list[str]:
        return [str(cell) for cell in self._header] if filled(self._header) else self.names


def read_table(
    source: Any,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    prose: bool = False,
) -> Table:
    """Read a path or "-" (standard input), or wrap a data frame or an array.

    A file's content decides how it is read, not its name. `prose` says that rows are documents.
    """
    if not isinstance(source, str | os.PathLike):
        frame = as_frame(source)
        table = Table("table", frame, frame.columns.tolist(), decimal=decimal)
    elif source == "-":
        content = _read_bounded(sys.stdin.buffer, "Standard input")
        table = _read_content(content, "stdin", sheet, header, decimal, prose)
    else:
        name = Path(source).name
        with open(source, "rb") as file:
            _check_size(os.fstat(file.fileno()).st_size, name)
            table = _read_content(_read_bounded(file, name), name, sheet, header, decimal, prose)
    if table.cells.empty:
        raise ValueError(f"{table.name} has no rows of data.")
    return table


def from_arrow(rows: pa.Table | pa.RecordBatch) -> pd.DataFrame:
    """Convert to a data frame that keeps every value exactly, such as large integers with gaps."""
    return rows.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise RefusedFileError(
            f"{name} is larger than {MAX_BYTES / 2**30:g} GiB, the most that is read into memory. "
            "Save it as Parquet or .npy, which `softmeans table` streams from a file."
        )


def _read_bounded(file: BinaryIO | gzip.GzipFile, name: str) -> bytes:
    content = io.BytesIO()
    while block := file.read(1 << 24):
        content.write(block)
        _check_size(content.tell(), name)
    return content.getvalue()


def _read_content(
    content: bytes,
    name: str,
    sheet: str | None,
    header: bool | None,
    decimal: str | None,
    prose: bool = False,
) -> Table:
    if content.startswith(_GZIP):
        with decoding(name, "a gzip file"):
            content = _read_bounded(gzip.GzipFile(fileobj=io.BytesIO(content)), name)
    if content.startswith(NUMPY):
        raise ValueError(f"{name} holds a .npy array, which only `table` reads, as a plain file.")
    if sheet is not None and not content.startswith(_WORKBOOKS):
        raise ValueError(f"--sheet needs a workbook, and {name} is none.")
    if content.startswith(PARQUET) or name.lower().endswith(".parquet"):
        cells = _read_parquet(content, name)
        return Table(name, cells, list(cells.columns), decimal=decimal)
    separator = None
    if content.startswith(_WORKBOOKS):
        cells, names, notes = _read_workbook(content, name, sheet, header)
    else:
        cells, names, notes, separator = split_text(decode(content, name), name, header)
    cells, more_notes = drop_non_data(cells, names, prose)
    # Margins in a sheet, and separators at the ends of lines, are no columns.
    is_used = (cells.head(1).to_numpy() != "").any(axis=0) | [bool(filled([n])) for n in names]
    kept = [at for at, used in enumerate(is_used) if used or (cells.iloc[:, at] != "").any()]
    return Table(
        name,
        cells.iloc[:, kept],
        [names[position] for position in kept],
        notes + more_notes,
        decimal=decimal,
        separator=separator,
    )


def _read_parquet(content: bytes, name: str) -> pd.DataFrame:
    import pyarrow.parquet

    with decoding(name, "a Parquet file"):
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        _check_size(8 * file.metadata.num_rows * file.metadata.num_columns, name)
        return from_arrow(file.read())


def _read_workbook(
    content: bytes, name: str, sheet: str | None, header: bool | None
) -> tuple[pd.DataFrame, Row, list[str]]:
    with decoding(name, "an Excel workbook"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The default load_merged_cells")  # Meant for pandas.
        if content.startswith(b"PK"):
            entries = zipfile.ZipFile(io.BytesIO(content)).infolist()
            _check_size(sum(entry.file_size for entry in entries), name)
        with pd.ExcelFile(io.BytesIO(content), engine="calamine") as book:
            sheets = book.sheet_names
            if sheet is not None and sheet not in sheets:
                raise RefusedFileError(f"{name} has no sheet {sheet!r}. It has {listed(sheets)}.")
            grids = {}
            for each in sheets if sheet is None else [sheet]:
                grids[each] = pd.read_excel(book, each, header=None, dtype=object, na_filter=False)
                top = grids[each].head(TOP_ROWS).to_numpy()
                if sum(any(map(is_number, row)) for row in top) >= 5:
                    break  # Not a cover page.
    chosen = max(grids, key=lambda each: grids[each].size)
    top = grids[chosen].head(TOP_ROWS).to_numpy().tolist()
    if not any(map(filled, top)):
        raise ValueError(f"{name} is empty." if sheet is None else f"Sheet {sheet!r} is empty.")
    layout = find_layout(top, header)
    notes = list(layout.notes)
    if sheet is None and len(sheets) > 1:
        notes.append(f"Read the sheet {chosen!r} of {listed(sheets)}. --sheet chooses another.")
    names = [""] * len(top[0]) if layout.header is None else top[layout.header]
    return grids[chosen].iloc[layout.start :], names, notes
