"""Numbers for people to read."""

import math
from collections.abc import Iterable


def format_number(value: float, digits: int = 4) -> str:
    """Round for reading: to `digits` significant digits, but never within the whole part."""
    if math.isnan(value):
        return "–"
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value:z.{digits}g}"


def format_column(values: Iterable[float]) -> list[str]:
    """Round alike: to about four digits of the largest, and enough to tell the values apart."""
    values = list(values)
    largest, spread = max(map(abs, values)), max(values) - min(values)
    if not 1e-4 < largest < 1e12:
        return [format_number(value) for value in values]
    decimals = min(3 - _magnitude(largest), 2 - min(_magnitude(largest), 0))
    if spread > 1e-9 * largest:
        decimals = max(decimals, 1 - _magnitude(spread))
    return [f"{value:z,.{max(decimals, 0)}f}" for value in values]


def _magnitude(value: float) -> int:
    return math.floor(math.log10(value))


def counted(count: int, noun: str) -> str:
    """Return "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
