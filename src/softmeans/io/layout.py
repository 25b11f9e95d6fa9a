"""Finding a table within a grid of cells: its header, and the rows that are not data."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from softmeans.extractors.numbers import is_number, is_word, read_column

Row = Sequence[Any]

TOP_ROWS = 200
"""How many rows it takes to see the layout."""
_UNIT = re.compile(
    r"[(\[].*[)\]]|%|°[CF]?|[kcmµn]?[gmslLVAW][²³23]?|min|h|k?Hz|k?Pa|USD|EUR|\w{1,4}/\w{1,4}"
)
_REMARK = re.compile(r"^#|^```$|:|[^\W\d]+ \w+ \w+|\w+ \w+ [^\W\d]")
_TOTAL = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|mean|average|median", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """Where the header is (None without one), where the data starts, and what to tell the user."""

    header: int | None
    start: int
    notes: list[str]


def filled(row: Row) -> list[str]:
    """Return the text of the cells that are not blank."""
    return [text for cell in row if (text := str(cell).strip())]


def skipped(rows: Sequence[Row], where: str) -> list[str]:
    """Return a note on rows that were left out, if any of them had content."""
    texts = [" ".join(cells) for row in rows if (cells := filled(row))]
    more = f" and {len(texts) - 1:,} more lines" if len(texts) > 1 else ""
    return [f"Skipped {texts[0][:60]!r}{more} {where}."] if texts else []


def find_layout(rows: Sequence[Row], header: bool | None = None) -> Layout:
    """Look at the top rows of a grid. `header` says whether there is one, if the user knows."""
    lines = [index for index, row in enumerate(rows) if filled(row)]
    # The last rows are data, even below a long preamble.
    body = [rows[index] for index in lines[len(lines) // 2 :]]
    columns = list(itertools.zip_longest(*body, fillvalue=""))
    width = sum(bool(filled(column)) for column in columns)
    measured = [
        position
        for position, column in enumerate(columns)
        if sum(map(is_number, column)) > sum(map(is_word, column))
    ]

    def measurements(index: int) -> list[Any]:
        return [rows[index][position] for position in measured if position < len(rows[index])]

    def n_names(index: int) -> int:
        return len({str(cell) for cell in measurements(index) if is_word(cell)})

    def n_numbers(index: int) -> int:
        return sum(map(is_number, measurements(index)))

    def is_title(index: int) -> bool:
        cells = filled(rows[index])
        unnamed_index = len(cells) == width - 1 and not filled(rows[index][:1])
        return len(cells) <= width / 2 and not unnamed_index

    def is_data(index: int) -> bool:
        return not n_names(index) and n_numbers(index) > len(measured) / 2

    def may_start(index: int) -> bool:
        # A title can hold a separator, or a number, but a row has a cell for each column.
        if len(rows[index]) < min(map(len, body)) and not any(map(filled, rows[index + 1 :][:1])):
            return False
        return not is_title(index) or n_numbers(index) > 0

    pairs = itertools.pairwise([*lines, lines[-1]])
    first_data = next((a for a, b in pairs if is_data(a) and is_data(b)), lines[-1] + 1)
    above = [index for index in lines if index < first_data]
    top = next((i for i in above if may_start(i)), min(first_data, lines[-1]))
    named = [index for index in above if n_names(index) and not is_title(index)]
    notes = []
    if width == 1 and named and header is not False and (lone := _above_lone_column(rows)):
        return lone
    if named and header is not False:
        # Among equals, the header is the first line of the last paragraph.
        top = max(named, key=lambda i: (n_names(i), len(filled(rows[i])), i - lines.index(i), -i))
        if header is None and n_numbers(top) > n_names(top):
            notes.append(_read_as_header(rows[top]))
    elif header is None and measured:
        others = [measurements(index) for index in lines if index > top]
        if _labels_an_axis(measurements(top), others) or _has_corner(rows[top], body):
            notes.append(_read_as_header(rows[top]))
        else:
            header = False
            notes.append(
                "Found no header, so the columns are column_1, column_2, ... "
                "If the first row names them, give --header."
            )
    notes += skipped(rows[:top], "above the table")
    if header is False:
        return Layout(None, top, notes)
    start = top + 1
    # Units, a rule, or the rest of a header of two lines.
    while start < lines[-1] and len(measured) > 1 and not n_numbers(start):
        n_words = sum(map(is_word, measurements(start)))
        is_units = n_words > len(measured) / 2 or 0 < n_words == sum(map(is_word, rows[start]))
        if not (is_units or _is_rule(rows[start], rows[start + 1 :])):
            break
        start += 1
    return Layout(top, start, notes + skipped(rows[top + 1 : start], "below the header"))


def _above_lone_column(rows: Sequence[Row]) -> Layout | None:
    """Over one column of numbers, a title is as wide as the header, which is the last name."""
    texts = [" ".join(filled(row)) for row in rows]
    above = list(itertools.takewhile(lambda text: not is_number(text), texts))
    names = [at for at, text in enumerate(above) if is_word(text) and re.match(r"#|[^\W\d]", text)]
    if not names:
        return None
    top = next((at for at in reversed(names) if not _UNIT.fullmatch(above[at])), names[0])
    start = top + 1
    while start < len(above) and (
        _UNIT.fullmatch(above[start]) or _is_rule(rows[start], rows[start + 1 :])
    ):
        start += 1
    notes = skipped(rows[:top], "above the table") + skipped(
        rows[top + 1 : start], "below the header"
    )
    return Layout(top, start, notes)


def drop_non_data(
    cells: pd.DataFrame, header: Row, prose: bool = False
) -> tuple[pd.DataFrame, list[str]]:
    """Remove empty rows, repeats of the header, and totals and remarks at the end.

    In `prose`, a remark is a document, and so is the empty cell of a lone column.
    """
    if prose and cells.shape[1] == 1:
        return cells.reset_index(drop=True), []
    blank = _rows_equal_to(cells, [""] * cells.shape[1])
    repeated = _rows_equal_to(cells, header) & ~blank & any(map(is_word, header))
    notes = skipped([header] * repeated.sum(), "where the header is repeated")
    if blank.any() and not any(map(is_word, cells.head(20).to_numpy().flat)):
        # Among bare numbers, which only their position identifies, ",," is a row without values.
        kept = blank & ~_at_either_end(blank)
        if cells.shape[1] == 1:  # But a line of spaces is none.
            kept &= (cells.iloc[:, 0] == "").to_numpy(dtype=bool)
        blank &= ~kept
        if kept.any():
            notes.append(f"Kept the empty rows ({kept.sum():,}), so that each row keeps its place.")
    if (blank | repeated).any():
        cells = cells[~(blank | repeated)]
    if prose:
        return cells.reset_index(drop=True), notes
    top = cells.head(TOP_ROWS).to_numpy().tolist()
    typical = np.median([len(filled(row)) for row in top] or [0])
    has_totals = sum(_is_total(row) for row in top) > len(top) / 10 + 2  # Then they are data.
    has_remarks = typical > 1 or sum(any(map(is_number, row)) for row in top) > len(top) / 2
    end = len(cells)
    while end > max(1, len(cells) - TOP_ROWS):
        row = cells.iloc[end - 1].tolist()
        texts = filled(row)
        is_remark = len(texts) == 1 and has_remarks and bool(_REMARK.search(texts[0]))
        if texts and not (is_remark or (_is_total(row) and not has_totals)):
            break
        end -= 1
    notes += skipped(cells.iloc[end:].to_numpy().tolist(), "below the table")
    return cells.iloc[:end].reset_index(drop=True), notes


def _rows_equal_to(cells: pd.DataFrame, row: Row) -> np.ndarray:
    rows = np.arange(len(cells))
    for position, cell in enumerate(row):
        text = cells.iloc[:, position].iloc[rows].astype(str).str.strip()
        rows = rows[(text == str(cell).strip()).to_numpy(dtype=bool)]
        if not len(rows):
            break
    return np.isin(np.arange(len(cells)), rows)


def _at_either_end(marked: np.ndarray) -> np.ndarray:
    return np.minimum.accumulate(marked) | np.minimum.accumulate(marked[::-1])[::-1]


def _is_rule(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row is dashes, in a table that has no dashes for missing values."""
    cells = set(filled(row))
    return set("".join(cells)) == {"-"} and not any(cells & set(filled(other)) for other in below)


def _is_total(row: Row) -> bool:
    return any(_TOTAL.fullmatch(text.rstrip(":")) for text in filled(row)[:1])


def _read_as_header(row: Row) -> str:
    text = ", ".join(filled(row))
    return f"Read {text[:60]!r} as the header. If it is data, give --no-header."


def _has_corner(row: Row, body: Sequence[Row]) -> bool:
    """Whether the row starts with a blank cell, above a column of row names."""
    return not filled(row[:1]) and all(is_word(other[0]) for other in body)


def _labels_an_axis(row: Row, others: Sequence[Row]) -> bool:
    """Whether a row of numbers names the columns, as times, years or wavelengths do."""
    grid = [row, *(other for other in others if len(other) == len(row))]
    if len(row) < 2 or len(grid) < 3:
        return False
    cells = pd.Series(list(itertools.chain(*grid)), dtype=object)
    numbers = read_column(cells).numbers(".").reshape(len(grid), -1)
    steps = np.diff(numbers)
    in_order = np.asarray((steps > 0).all(axis=1) | (steps < 0).all(axis=1))
    whole = (numbers == np.rint(numbers)).all(axis=1)
    first, low, high = numbers[0], np.fmin.reduce(numbers[1:]), np.fmax.reduce(numbers[1:])
    far_out = (first < low - (high - low)) | (first > high + (high - low))
    return bool(in_order[0]) and bool(
        (len(row) >= 6 and in_order[1:].mean() < 0.05)
        or (whole[0] and whole[1:].mean() < 0.05 and (len(row) > 2 or first.tolist() == [0, 1]))
        or (whole[0] and (abs(steps[0]) == 1).all() and (len(row) > 3 or far_out.all()))
        or (len(row) > 3 and (steps[0] == steps[0, 0]).all() and in_order[1:].mean() < 0.2)
    )
