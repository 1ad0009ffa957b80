"""Counts, chances and names as text, and users' text made safe to show."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fractions import Fraction

_LONGEST_FRACTION = 13  # characters; three such columns still fit in 80

# Control characters, line separators, and the marks that reorder the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def printable(text: str, encoding: str = "utf-8") -> str:
    """The text on one line, with a visible escape for each character that cannot be shown."""
    text = _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\t", "    "))
    if os.environ.get("GITHUB_ACTIONS"):
        # The runner obeys these markers in anything that a step prints.
        text = text.replace("::", ":\\x3a").replace("##[", "##\\x5b")
    return text.encode(encoding, "backslashreplace").decode(encoding)


def describe_chance(chance: Fraction) -> str:
    """A percentage, with the fraction if it is short. Only certainty shows as 0% or 100%."""
    if chance.denominator == 1:
        return f"{chance * 100}%"
    rounded = f"{float(chance):.1%}"
    percent = {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(rounded, rounded)
    return f"{percent} ({chance})" if len(str(chance)) <= _LONGEST_FRACTION else percent
