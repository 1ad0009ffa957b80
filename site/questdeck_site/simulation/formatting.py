"""Formats the numbers and sentences of a report."""

from __future__ import annotations

import re

from questdeck_runtime.text import percent

_HOLE = re.compile(r"\{(\w+)\}")


def fill(sentence: str, **values: object) -> str:
    """Unlike `format`, this cannot be broken by a translation or by braces in a value."""
    return _HOLE.sub(lambda hole: str(values.get(hole[1], hole[0])), sentence)


def count(number: float) -> str:
    return f"{number:,.0f}"


def amount(number: float) -> str:
    return f"{number:,.1f}".replace("-", "−")


def share(part: float, whole: float = 1) -> str:
    return percent(part / whole) if whole else "–"


def signed(number: float) -> str:
    text = f"{number:+,.1f}".replace("-", "−")
    return "0.0" if text[1:] == "0.0" else text


def tick(number: float) -> str:
    return f"{round(number, 6):g}".replace("-", "−")
