"""Numbers and sentences as a report writes them."""

from __future__ import annotations

import re

_HOLE = re.compile(r"\{(\w+)\}")


def fill(sentence: str, **values: object) -> str:
    """Unlike `format`, this cannot be broken by a translation or by braces in a value."""
    return _HOLE.sub(lambda hole: str(values.get(hole[1], hole[0])), sentence)


def count(number: float) -> str:
    return f"{number:,.0f}"


def percent(part: float, whole: float = 1) -> str:
    """Never 0% for something that happened, or 100% for something that once did not."""
    if not whole:
        return "–"
    share = part / whole
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def signed(number: float) -> str:
    text = f"{number:+,.1f}".replace("-", "−")
    return "0.0" if text[1:] == "0.0" else text


def tick(number: float) -> str:
    return f"{round(number, 6):g}".replace("-", "−")
