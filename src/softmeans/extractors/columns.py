"""Telling measurements from the other columns of a table."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from softmeans.extractors.cells import Cells, is_zero_padded
from softmeans.extractors.numbers import as_text, is_number, is_quantity, is_word

RESULT_COLUMN = re.compile(r"(cluster|ambiguous|membership_\d+)(_\d+)?")

# fmt: off
_YEARS = {"year", "yr", "jahr", "année", "annee", "año", "ano", "anno"}
_DATES = {"date", "datum", "datetime", "timestamp", "month", "day", "weekday"}
_IDENTIFIERS = {"id", "uid", "uuid", "key", "idx", "nr", "code", "zip", "zipcode", "postcode",
                "phone", "isbn", "sku"}
_MOMENTS = {"time", "ts", "epoch", "at", "created", "updated"}
_COUNTERS = {"index", "no", "num", "number", "row", "rownames", "#", "serial", "record", "case",
             "sample", "subject", "patient", "participant"}
_LABELS = {"label", "class", "target", "group", "category", "type", "species"}
# fmt: on
_PANDAS_INDEX = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__")
_DATE_TEXT = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{4}-\d\d$|\d\d?:\d\d|\d\d?[- .]+[^\W\d]{3,9}[- .,]+\d\d"
    r"|[^\W\d]{3,9}\.? \d\d?,? \d{4}"
)

_GLANCE = 20  # Rows that mostly spare a look at all.
_EVEN = 1e-6  # How much the steps of a counter may differ.
_LEAST_DATE = 1e4

Names = str | Iterable[Any]


def column_names(columns: Iterable[Any]) -> list[str]:
    """Return distinct names without outer spaces. A blank one becomes column_1, column_2, ..."""
    stems = [str(column).strip() or f"column_{at}" for at, column in enumerate(columns, start=1)]
    if len(set(stems)) == len(stems):
        return stems
    names: dict[str, None] = {}
    for stem in stems:
        name, copies = stem, 1
        while name in names:
            copies += 1
            name = f"{stem}_{copies}"
        names[name] = None
    return list(names)


def find_columns(wanted: Names, available: Sequence[str]) -> list[str]:
    """Return the table's names for `wanted`: names, or lists of them joined by commas.

    Where there is no exact match, letter case does not count, and a space may stand for a _.
    """
    wanted = [wanted] if isinstance(wanted, str) else list(map(str, wanted))
    if not wanted or wanted == available:
        return wanted
    exact = set(available)
    if exact.issuperset(wanted):
        return list(dict.fromkeys(wanted))
    loose: dict[str, list[str]] = {}
    for name in available:
        loose.setdefault(_loosely(name), []).append(name)

    def matches(name: str) -> list[str]:
        return [name] if name in exact else loose.get(_loosely(name), [])

    found = []
    for entry in wanted:
        for name in [entry] if matches(entry) else entry.split(","):
            if len(matches(name)) != 1:
                close = difflib.get_close_matches(name, available, n=1, cutoff=0.8)
                hint = f"Did you mean {close[0]!r}?" if close else f"It has {listed(available)}."
                raise ValueError(f"The table has no column {name!r}. {hint}")
            found += matches(name)
    return list(dict.fromkeys(found))


def listed(names: Sequence[str], most: int = 12) -> str:
    """Join names for a message, and cut a long list short."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def choose_columns(
    table: Cells,
    columns: Names | None = None,
    exclude: Names = (),
    *,
    keep_flat: bool = False,
) -> tuple[list[str], dict[str, str]]:
    """Return the columns to cluster, and the reason for leaving out each other one.

    `keep_flat` keeps the constant and the empty ones, for a caller that has yet to see the rest
    of the table.
    """
    names = table.names
    left_out = dict.fromkeys(find_columns(exclude, names), "excluded")
    if named := find_columns(() if columns is None else columns, names):
        used, wanted = [name for name in named if name not in left_out], set(named)
        return used, {name: "not named" for name in names if name not in wanted} | left_out
    has_results = "cluster" in names or "membership_0" in names
    numeric, numbers = [], table.number_columns
    for name in [name for name in names if name not in left_out]:
        if name == "ambiguous" or (has_results and RESULT_COLUMN.fullmatch(name)):
            left_out[name] = "earlier result"
        elif name in numbers:
            numeric.append(name)
        else:
            left_out[name] = _kind_of_text(table.cells[name])
    for name, reason in _not_measured(table, numeric):
        if not (keep_flat and reason in ("constant", "empty")):
            left_out[name] = reason
    used = [name for name in numeric if name not in left_out]
    return used, {name: left_out[name] for name in names if name in left_out}


def describe_left_out(left_out: dict[str, str]) -> str:
    """List columns by their reason: "species, island (text); year (year)"."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        by_reason.setdefault(reason, []).append(name)
    return "; ".join(f"{listed(names)} ({reason})" for reason, names in by_reason.items())


def _loosely(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name.strip().removeprefix("'").casefold())


def _is_saved_index(name: str, names: list[str]) -> bool:
    """Whether pandas and R write row numbers, maybe filtered or shuffled, under this name."""
    is_blank = name == "column_1" == names[0] and "column_2" not in names
    return len(names) > 1 and (is_blank or bool(_PANDAS_INDEX.fullmatch(name)))


def _kind_of_text(column: pd.Series) -> str:
    if column.dtype.kind in "mM":
        return "date"
    cells = as_text(column.iloc[:: len(column) // 1000 + 1]).dropna().str.strip().tolist()
    words = [cell for cell in cells if is_word(cell)]
    if is_zero_padded(column):
        return "identifier"
    if not words:
        return "text"
    if sum(map(is_number, cells)) >= 0.1 * len(words):
        return f"numbers mixed with text such as {words[0][:20]!r}"
    if np.mean([bool(_DATE_TEXT.match(word)) for word in words]) > 0.5:
        return "date"
    if all(map(is_quantity, words)):
        return f"numbers with differing units, such as {words[0][:20]!r}"
    if len(set(words)) == len(words) > 10 and not any(" " in word for word in words):
        return "identifier"
    return "text"


def _not_measured(table: Cells, names: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the columns of numbers that are no measurements, each with the reason."""
    found = table.tallies(names)
    # Most columns need no closer look. `_role` wants whole numbers, dates, or an even rise,
    # whose mean lies in the middle, as a constant's does.
    with np.errstate(invalid="ignore"):
        half = found.high / 2 - found.low / 2
        is_centered = abs(found.mean - found.low - half) <= 100 * _EVEN * half
    is_suspect = (found.is_whole > 0) | (found.low > _LEAST_DATE) | is_centered
    places = np.flatnonzero(is_suspect | (found.n_values == 0)).tolist()
    if not places:
        return
    for at, line in zip(places, table.stacked([names[at] for at in places]), strict=True):
        name, low, high, is_whole = names[at], found.low[at], found.high[at], found.is_whole[at]
        numbers = line if found.n_values[at] == len(line) else line[~np.isnan(line)]
        if low > high:
            yield name, "empty"
        elif is_whole and _is_saved_index(name, table.names) and len(numbers) == len(line):
            yield name, "identifier"
        elif role := _role(name, numbers.astype(float, copy=False), low, high, is_whole):
            yield name, role
        elif low == high:
            yield name, "constant"


def _role(name: str, numbers: np.ndarray, low: float, high: float, is_whole: bool) -> str | None:
    """Recognize numbers that tell when, which or what kind, and not how much."""
    n = len(numbers)
    words = re.findall(r"[^\W_]+|#", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [""]
    if words[-1] in _DATES and "per" not in words and low > _LEAST_DATE:
        return "date"
    if words[-1] in _MOMENTS and low > 5e8 and high < 4 * low:  # Counted from 1970.
        return "date"
    if not is_whole:
        return "counter" if n >= 20 and _rises_evenly(numbers) else None
    if (low >= 1900 and high <= 2100) or (_YEARS & set(words) and low >= 1000 and high <= 2200):
        return "year"
    if len(words) == 1 and words[0] in _YEARS | _DATES:
        return "year" if words[0] in _YEARS else "date"
    if low >= 1900_01_01 and high <= 2100_12_31 and _are_days(numbers):
        return "date"
    if words[-1] in _LABELS:
        return "label"
    if words[0] == "id" or words[-1] in _IDENTIFIERS:
        return "identifier"
    # Without such a name it takes distinct numbers that count the rows, or are long and as long.
    suspect = (
        (words[-1] in _COUNTERS and low >= 0 and (len(words) == 1 or n >= 20))
        or (words[-1].endswith("id") and n >= 20)
        or (words[0] == "column" and high - low == n - 1 and low in (0, 1))
        or (n >= 10 and (high - low < 1.2 * n or _rises_evenly(numbers)))
        or (n >= 10 and low >= 1e8 and high < 1.1 * low)
    )
    return "identifier" if suspect and len(pd.unique(numbers)) == n else None


def _rises_evenly(numbers: np.ndarray) -> bool:
    step = numbers[1] - numbers[0]
    parts = numbers[:_GLANCE], numbers
    return bool(step > 0) and all(
        (abs(np.diff(part) - step) <= _EVEN * step).all() for part in parts
    )


def _are_days(numbers: np.ndarray) -> bool:
    month, day = numbers // 100 % 100, numbers % 100
    return bool(np.all((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)))
