"""Writing tables as CSV that keeps every value, and is safe to open in a spreadsheet."""

import itertools
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from softmeans.engine.threads import run_in_order
from softmeans.extractors.numbers import NUMBER, as_arrow, as_text

_BLOCK_CELLS = 1 << 19
_DECIMALS = 9  # Of memberships, which would otherwise make up most of a file.
_TEXT = pa.large_string()
_FORMULA = r"^\s*[-+=@]|^[\t\r]"
_HARMLESS = rf"{NUMBER}|^-*$|^[-+](?i:inf|infinity|nan)$"


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame` without its index, as UTF-8.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Nothing else changes.
    """
    step = max(1000, _BLOCK_CELLS // frame.shape[1])
    header = _escaped(pa.array(map(str, frame.columns), _TEXT))

    def lines(block: int) -> pa.Buffer:
        rows = frame.iloc[block * step : (block + 1) * step]
        fields = [_fields(column) for _, column in rows.items()]
        return _content(_joined(*fields[:-1], _joined(fields[-1], "\n"), by=","))

    with open(path, "wb") as file:
        file.write(f"{','.join(header.to_pylist())}\n".encode())
        run_in_order(lines, math.ceil(len(frame) / step), file.write, n_threads=None)


def beside(theirs: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """Put our columns after the input's, with a suffix if the input has such columns already."""
    ours = ours.round(_DECIMALS).add_suffix(free_suffix(theirs.columns, ours.columns))
    return pd.concat([theirs, ours.set_axis(theirs.index)], axis=1)


def free_suffix(theirs: Iterable[Any], ours: Iterable[str]) -> str:
    """Return the first of "", "_2", "_3", ... that sets all our names apart from theirs."""
    taken = {str(name).strip().casefold() for name in theirs}
    suffixes = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
    return next(suffix for suffix in suffixes if not taken & {name + suffix for name in ours})


def _fields(column: pd.Series) -> pa.Array:
    is_number = column.dtype.kind in "iuf"
    text = as_arrow(column if is_number else as_text(column)).cast(_TEXT)
    return (text if is_number else _escaped(text)).fill_null("")


def _escaped(text: pa.Array) -> pa.Array:
    # Most columns have none of the characters in question, which their bytes show at once.
    content = _content(text).to_pybytes()
    if any(byte in content for byte in b"-+=@\t\r"):
        text = _without_formulas(text)
    # Semicolons and tabs too: in some languages a spreadsheet would start a new cell there.
    if any(byte in content for byte in b',;\t"\r\n'):
        quoted = _joined('"', pc.replace_substring(text, '"', '""'), '"')
        text = pc.if_else(pc.match_substring_regex(text, '[,;\t"\r\n]'), quoted, text)
    return text


def _without_formulas(text: pa.Array) -> pa.Array:
    # Patterns are slow, so set the bare numbers aside first.
    stems = pc.ascii_rtrim(text, "0123456789.,")
    doubtful = pc.invert(pc.is_in(stems, pa.array(["", "-", None], _TEXT)))
    cells = text.filter(doubtful)
    formulas = pc.match_substring_regex(cells, _FORMULA)
    if not formulas.true_count:
        return text
    harmless = pc.match_substring_regex(pc.utf8_trim_whitespace(cells), _HARMLESS)
    marked = pc.if_else(pc.and_not(formulas, harmless), _joined("'", cells), cells)
    return pc.replace_with_mask(text, doubtful, marked)


def _joined(*parts: pa.Array | str, by: str = "") -> pa.Array:
    return pc.binary_join_element_wise(
        *(pa.scalar(part, _TEXT) if isinstance(part, str) else part for part in (*parts, by))
    )


def _content(text: pa.Array) -> pa.Buffer:
    """Return the bytes of all cells, end to end."""
    _, offsets, content = text.buffers()
    bounds = memoryview(offsets).cast("q")
    return content[bounds[text.offset] : bounds[text.offset + len(text)]]
