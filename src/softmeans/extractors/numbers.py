"""Reading numbers as people write them: 1,234.5 and 1.234,5 and 12% and n/a."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# fmt: off
MISSING = [
    "", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "null", "(null)", "none", "nil", "\\n",
    "missing", "unknown", "(blank)", "nd", "n.d.", "k.a.", "-", "--", "---", "–", "—", ".", "..",
    "...", "?", "#n/a", "#na", "#nv", "#null!", "#num!", "#div/0!", "#value!", "#ref!",
]
# fmt: on

# The patterns suit both Python's and Arrow's regular expressions.
_SPACES = " \u00a0\u2009\u202f"
_CURRENCY = f"[{_SPACES}]?[$€£¥₹][{_SPACES}]?"
_GROUPING = f"'’{_SPACES}"


def _number_pattern(decimal: str, thousands: str) -> str:
    group = f"[{thousands}{_GROUPING}]"
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{2,3}})*{group}[0-9]{{3}})"
    digits = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+−]?[0-9]+)?"
    amount = f"(?:{_CURRENCY})?{digits}(?:{_CURRENCY}|[{_SPACES}]?%)?"
    return f"^(?:[-+−–]?{amount}|{_CURRENCY}[-−]{digits}|{amount}-|\\({amount}\\))$"


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
NUMBER = "|".join(_PATTERNS.values())
"""Matches a number with either decimal mark."""
_WITH_UNIT = f"^(?P<number>[-+−]?[0-9][0-9.,]*)[{_SPACES}]?(?P<unit>[a-zA-Z°µμ][a-zA-Z/²³]{{0,5}})$"
_is_number = re.compile(NUMBER).match
_fits_decimal_comma = re.compile(_PATTERNS[","]).match
_has_unit = re.compile(_WITH_UNIT).match


def is_number(cell: Any) -> bool:
    """Whether one cell holds a number, in any spelling."""
    if isinstance(cell, str):
        return _is_number(cell.strip()) is not None
    return isinstance(cell, Real | Decimal) and not isinstance(cell, bool)


def is_quantity(cell: Any) -> bool:
    """Whether one cell holds a number with a unit."""
    return _has_unit(str(cell).strip()) is not None


def is_word(cell: Any) -> bool:
    """Whether one cell holds something that is neither a number nor a spelling of "missing"."""
    return not is_number(cell) and str(cell).strip().lower() not in MISSING


@dataclass(frozen=True)
class Reading:
    """One column, read as numbers with a decimal point and with a decimal comma.

    Attributes
    ----------
    point, comma : ndarray of floats
        NaN where a cell is no number that way.
    words : ndarray of bools
        The cells that are neither numbers nor missing.
    marks : set of str
        The decimal marks that some cell proves: 0.5 and 1,234.5 prove the point, 1.234 nothing.
    """

    point: np.ndarray
    comma: np.ndarray
    words: np.ndarray
    marks: frozenset[str] = frozenset()

    @property
    def count(self) -> int:
        """How many cells are numbers."""
        return int((~np.isnan(self.point) | ~np.isnan(self.comma)).sum())

    @cached_property
    def two_way(self) -> int | None:
        """The first cell such as 1,234, whose value depends on the decimal mark."""
        if self.point is self.comma:
            return None
        differs = (self.point < self.comma) | (self.point > self.comma)
        return int(differs.argmax()) if differs.any() else None

    def numbers(self, decimal: str) -> np.ndarray:
        """Return the values, with `decimal` as the mark wherever a cell leaves it open."""
        first, second = (self.point, self.comma) if decimal == "." else (self.comma, self.point)
        return first if first is second else np.where(np.isnan(first), second, first)


def read_column(column: pd.Series) -> Reading:
    """Read a column of any type."""
    if isinstance(column.dtype, pd.CategoricalDtype) or _is_decimal(column.dtype):
        column = column.astype(object)
    if column.dtype.kind in "biuf":
        return _exact(column.to_numpy(dtype=float, na_value=np.nan))
    if isinstance(column.dtype, pd.StringDtype) or column.dtype.kind == "U":
        return _read_text(as_arrow(as_text(column)))
    if column.dtype != object:
        nothing = np.full(len(column), np.nan)
        return Reading(nothing, nothing, column.notna().to_numpy())
    # A spreadsheet's column can mix true numbers, which have no spelling, with text.
    typed = np.array([not isinstance(cell, str) and is_number(cell) for cell in column], bool)
    exact = _exact(column.where(typed).to_numpy(dtype=float, na_value=np.nan))
    text = _read_text(pa.array(as_text(column.mask(typed)), pa.large_string()))
    return Reading(
        np.where(typed, exact.point, text.point),
        np.where(typed, exact.point, text.comma),
        text.words | exact.words,
        text.marks,
    )


def as_text(column: pd.Series) -> pd.Series:
    """Return a column of any type as text. Missing values stay missing."""
    if isinstance(column.dtype, pd.StringDtype):
        return column
    if column.dtype.kind not in "bMU":
        column = column.astype(object).map(_spelled, na_action="ignore")  # Bytes and lists too.
    return column.astype("string")


def as_arrow(column: pd.Series) -> pa.Array:
    """Return a column as one Arrow array, in which missing values are null."""
    cells = pa.array(column.array, from_pandas=True)
    if isinstance(cells, pa.ChunkedArray):
        return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    return cells


def _plain_floats(text: pa.Array) -> pa.Array | None:
    """Return the values if every cell is a plain number like -1.5e3, or null."""
    with suppress(pa.ArrowInvalid):
        text[:100].cast(pa.float64())  # A cast is slow to fail, so try a few cells first.
        return text.cast(pa.float64())
    return None


def _spelled(cell: Any) -> str:
    # A sheet's dates arrive as midnight of their day.
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


def _is_decimal(dtype: Any) -> bool:
    return isinstance(dtype, pd.ArrowDtype) and pa.types.is_decimal(dtype.pyarrow_dtype)


def _exact(values: np.ndarray, marks: frozenset[str] = frozenset()) -> Reading:
    infinite = np.isinf(values)
    if infinite.any():
        values = np.where(infinite, np.nan, values)
    return Reading(values, values, infinite, marks)


def _read_text(text: pa.Array) -> Reading:
    values = _plain_floats(text)
    if values is None:  # The usual spellings of "missing" cost less than all of them.
        text = pc.if_else(pc.is_in(text, pa.array(["", "NA"], text.type)), None, text)
        values = _plain_floats(text)
    if values is None:
        text = pc.utf8_trim_whitespace(text)
        text = pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(MISSING)), None, text)
        values = _plain_floats(text)
    if values is not None:
        # Nearly all columns end here: their first cells prove the point, or they have none.
        first = text[:100].drop_null().to_pylist()
        if any("." in cell and not _fits_decimal_comma(cell) for cell in first):
            return _exact(values.to_numpy(zero_copy_only=False), frozenset("."))
        if not pc.any(pc.match_substring(text, ".")).as_py():
            return _exact(values.to_numpy(zero_copy_only=False))
    return _read_spellings(text)


def _read_spellings(text: pa.Array) -> Reading:
    encoded = text.dictionary_encode()
    spellings = _without_unit(_half_width(encoded.dictionary))
    point, comma = _floats(spellings, "."), _floats(spellings, ",")
    proofs = {".": np.isnan(comma) & ~np.isnan(point), ",": np.isnan(point) & ~np.isnan(comma)}
    missing = pc.is_in(pc.utf8_lower(spellings), pa.array(MISSING)).to_numpy(zero_copy_only=False)
    words = np.isnan(point) & np.isnan(comma) & ~missing
    rows = encoded.indices.fill_null(len(spellings)).to_numpy()
    return Reading(
        np.append(point, np.nan)[rows],
        np.append(comma, np.nan)[rows],
        np.append(words, False)[rows],
        frozenset(mark for mark, proof in proofs.items() if proof.any()),
    )


def _half_width(text: pa.Array) -> pa.Array:
    """Rewrite the wide digits of East Asian keyboards."""
    wide = pc.match_substring_regex(text, "^[-.\uff01-\uff5e]+$")
    return pc.replace_with_mask(text, wide, pc.utf8_normalize(text.filter(wide), "NFKC"))


def _without_unit(text: pa.Array) -> pa.Array:
    """Drop the "mm" of "39.1 mm", if the column has that unit and no other."""
    units = pc.unique(pc.extract_regex(text, _WITH_UNIT).drop_null().field("unit"))
    if len(units) != 1 or pc.any(pc.match_substring_regex(text, NUMBER)).as_py():
        return text  # Beside a bare 950, the k of 1.2k is no unit.
    return pc.replace_substring_regex(text, _WITH_UNIT, r"\1")


def _floats(text: pa.Array, decimal: str) -> np.ndarray:
    text = pc.if_else(pc.match_substring_regex(text, _PATTERNS[decimal]), text, None)
    bare = pc.replace_substring_regex(text, "^[(](.*)|(.*)-$", r"-\1\2")  # In accounts, (5) or 5-.
    bare = pc.replace_substring_regex(bare, "[−–]", "-")
    bare = pc.replace_substring_regex(bare, f"[^-0-9eE{decimal}]", "")
    values = pc.replace_substring(bare, ",", ".").cast(pa.float64())
    values = pc.if_else(pc.match_substring(text, "%"), pc.divide(values, 100), values)
    return pc.if_else(pc.is_finite(values), values, None).to_numpy(zero_copy_only=False)
