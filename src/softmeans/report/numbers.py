"""Numbers for people to read."""

import math


def format_number(value: float, digits: int = 4) -> str:
    """Round for reading: to `digits` significant digits, but never within the whole part."""
    if math.isnan(value):
        return "–"
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value:z.{digits}g}"


def counted(count: int, noun: str) -> str:
    """Return "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
