"""Splitting text into cells, whatever stands between them."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from softmeans.extractors.numbers import is_number, is_quantity
from softmeans.io.layout import TOP_ROWS, Row, filled, find_layout, skipped

_SEPARATORS = "\t;|, "
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARKUP = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{]|<[?!]|<html|<table|%PDF|\{\\rtf)', re.IGNORECASE)


def split_text(
    text: str, name: str, header: bool | None
) -> tuple[pd.DataFrame, Row, list[str], str]:
    """Return the cells, the header (blank without one), notes for the user, and the separator."""
    if not text or text.isspace():
        raise ValueError(f"{name} is empty.")
    if _MARKUP.match(text):
        raise ValueError(f"{name} is a document (JSON, HTML or the like), not a table. Use CSV.")
    csv.field_size_limit(2**31 - 1)  # A cell may hold a whole document.
    text = text.lstrip("\r\n")
    separator = _find_separator(text)
    top, line_counts = _top_rows(text, separator)
    if not any(map(filled, top)):
        raise ValueError(f"{name} has no values in its first {len(top)} lines.")
    layout = find_layout(top, header)
    width = _usual_width(top[layout.start :] or top)
    names = [""] * width if layout.header is None else top[layout.header]
    if len(names) == width - 1 and _has_row_names(top[layout.start :]):
        names = ["", *names]  # As R writes them.
    if layout.header is None:  # A header that is too short looks like a title.
        names = next((row for row in top[: layout.start][-1:] if len(filled(row)) > 1), names)
    if filled(names[width:]) or any(filled(row[len(names) : width]) for row in top[layout.start :]):
        raise ValueError(
            f"The header of {name} has {len(names)} cells, but its rows have {width}. "
            f"Put quotes around cells that hold a {separator!r}, and name every column."
        )
    names = [*names, *[""] * width][:width] if layout.header is not None else [""] * width
    lines_above = line_counts[layout.start - 1] if layout.start else 0
    body = text[sum(map(len, itertools.islice(_lines(text), lines_above))) :]
    notes = list(layout.notes)
    last = next(row for row in reversed(top) if filled(row))[0]
    if width == 1 and re.fullmatch(r"-?\d+,\d+", last):
        notes.append(f"Read {last!r} as one number. If it is two, add a header such as x,y.")
    cells = _parse_regular(body, separator, width)
    if cells is None:
        body, remarks = _tidy(body, separator, width, name, lines_above)
        notes += skipped(remarks, "among the rows")
        cells = _parse(body, ",", width, longest_row=1 << 28)
    if not body.endswith(("\n", "\r")) and _ends_early(cells.iloc[:, -1]):
        raise ValueError(
            f"{name} may be cut off: its last cell, {cells.iloc[-1, -1]!r}, is shorter than all "
            "above it, and no line break follows. If the file is whole, add one."
        )
    return cells, names, notes, separator


def _ends_early(column: pd.Series) -> bool:
    """Whether the last number is the shortest of so many that this is hardly chance."""
    lengths = column.str.len().to_numpy()
    return len(column) >= 100 and is_number(column.iloc[-2]) and lengths[-1] < lengths[:-1].min()


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in _LINE.finditer(text))


def _reader(text: str, separator: str, strict: bool = False) -> "csv._reader":  # type: ignore[name-defined]
    lines = _lines(text)
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator == " ", strict=strict)


def _top_rows(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """Return the first rows, and the number of the line on which each ends."""
    reader = _reader(text, separator)
    rows, line_counts, n_wide = [], [], 0
    for row in itertools.islice(reader, TOP_ROWS):
        rows.append(row)
        line_counts.append(reader.line_num)
        # Each cell costs time, so stop once wide rows of numbers far outnumber all that is above.
        n_wide += len(row) > 100 and any(map(is_number, row[-10:]))
        if n_wide >= max(20_000 / max(len(row), 1), 0.8 * len(rows), 20):
            break
    return rows, line_counts


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows[len(rows) // 4 :] if filled(row))
    return widths.most_common(1)[0][0] if widths else len(rows[0])


def _has_row_names(rows: list[list[str]]) -> bool:
    names = [row[0] for row in rows if filled(row)]
    counting = all(name.isdigit() for name in names) and names == sorted(names, key=int)
    return len(set(names)) == len(names) and (counting or not any(map(is_number, names)))


def _find_separator(text: str) -> str:
    """Choose the separator that gives rows of one width, and leaves numbers in one piece."""
    scores = {}
    for separator in _SEPARATORS:
        rows = [row for row in _top_rows(text, separator)[0] if any(map(str.strip, row))]
        if not rows or (width := _usual_width(rows)) == 1:
            continue
        regular = [row for row in rows if len(row) == width]
        cells = list(itertools.chain(*regular))
        length = sum(len(cell) + 1 for cell in cells)
        numeric = sum(len(cell) + 1 for cell in cells if is_number(cell)) / length
        if separator == " " and ("\t" in scores or numeric < 0.25 or len(regular) <= len(rows) / 2):
            continue  # Spaces separate numbers, never the words of a text.
        # Below a header of one cell, 1,5 is one number, and so is 15 kg.
        if len(rows[0]) == 1 and all(
            is_number(line) or (separator == " " and is_quantity(line))
            for line in map(separator.join, regular)
        ):
            continue
        scores[separator] = len(regular) / len(rows) * (1 + numeric) - 0.2 * (separator == " ")
    return max(scores, key=scores.__getitem__, default="\t")


def _parse(body: str, separator: str, width: int, longest_row: int = 1 << 22) -> pd.DataFrame:
    names = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(body.encode() or b"\n"),
        pyarrow.csv.ReadOptions(column_names=names, block_size=longest_row),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    return table.to_pandas(types_mapper={pa.large_string(): pd.StringDtype("pyarrow")}.get)


def _parse_regular(body: str, separator: str, width: int) -> pd.DataFrame | None:
    """Parse at full speed, if each line is one whole row."""
    with suppress(pa.ArrowInvalid):
        if separator != " ":
            cells = _parse(body, separator, width)
            # Arrow lets an open quote swallow the lines after it.
            if '"' not in body or (
                body.count('"') % 2 == 0 and len(cells) == body.rstrip().count("\n") + 1
            ):
                return cells
    return None


def _tidy(
    body: str, separator: str, width: int, name: str, lines_above: int
) -> tuple[str, list[Row]]:
    """Return the rows as regular CSV, and the remarks among them. Raise at a broken row."""
    regular = io.StringIO()
    writer = csv.writer(regular)
    remarks: list[Row] = []
    reader = _reader(body, separator, strict=True)
    line, after_gap, pending = lines_above + 1, False, None
    try:
        for row in reader:
            if not filled(row):
                after_gap = True
                if len(row) == width:
                    writer.writerow(row)
            elif len(row) >= width and not filled(row[width:]):
                if pending:
                    raise pending
                writer.writerow(row[:width])
                after_gap = False
            else:
                error = ValueError(
                    f"Line {line:,} of {name} has {len(row)} cells, where the others have {width}. "
                    + (
                        "The file may be cut off; if not, give missing values an empty cell."
                        if len(row) < width
                        else f"Put quotes around cells that hold a {separator!r}."
                    )
                )
                is_prose = len(row) == 1 and body.endswith(("\n", "\r"))
                if not row[0].startswith("#"):
                    if any(map(is_number, row)) or not (after_gap or is_prose):
                        raise error
                    pending = pending or error  # A footnote, unless more rows follow.
                remarks.append(row)
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"A quote on line {line:,} of {name} is not closed at the end of its cell. "
            'The file may be cut off; if not, write a quote within a cell as "".'
        ) from error
    return regular.getvalue(), remarks
