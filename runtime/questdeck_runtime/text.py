"""Text helpers for every package: counts, lists, chances, columns, names and digests."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable, Container, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fractions import Fraction

_LONGEST_FRACTION = 13  # characters; three such columns still fit in 80

# Control characters, line separators, and the marks that reorder the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    """`a, b and c`. Past `most` items, the last place counts the rest: `a, b and 5 more`."""
    if len(items) > most:
        return abridged(items, most - 1)
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def abridged(items: Sequence[str], most: int) -> str:
    """`a, b, c`, or the first `most` items and a count of the rest: `a, b and 5 more`."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def truncated(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def aligned(
    rows: Sequence[Sequence[str]], width_of: Callable[[str], int] = len, right: Container[int] = ()
) -> list[str]:
    """The lines of an indented table. The columns numbered in `right` are aligned right."""
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - width_of(cell))
        return gap + cell if column in right else cell + gap

    return ["".join(f"  {padded(*each)}" for each in enumerate(row)).rstrip() for row in rows]


def slug(text: str, longest: int | None = None) -> str:
    """A name of the language, from the first `longest` characters: `Café Map` gives `café-map`."""
    letters = re.sub("['’]", "", text.lower())[:longest]
    kept = (each if unicodedata.category(each)[0] in "LMN" else " " for each in letters)
    return unicodedata.normalize("NFC", "-".join("".join(kept).split()))


def digest(data: str | bytes, length: int) -> str:
    """The first `length` hex digits of the SHA-256. Users store these, so they must not change."""
    from hashlib import sha256  # It loads OpenSSL, which most commands do not need.

    encoded = data.encode(errors="replace") if isinstance(data, str) else data
    return sha256(encoded).hexdigest()[:length]


def printable(text: str, encoding: str = "utf-8") -> str:
    """The text on one line, with a visible escape for each character that cannot be shown."""
    text = _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\t", "    "))
    if os.environ.get("GITHUB_ACTIONS"):
        # The runner obeys these markers in anything that a step prints.
        text = text.replace("::", ":\\x3a").replace("##[", "##\\x5b")
    return text.encode(encoding, "backslashreplace").decode(encoding)


def percent(share: float | Fraction, decimals: int = 1) -> str:
    """A share between 0 and 1 is never rounded to either: it shows as `<0.1%` or `>99.9%`."""
    shown = f"{float(share) * 100:.{decimals}f}"
    if 0 < share < 1 and float(shown) in (0, 100):
        step = 10**-decimals
        return f"<{step:g}%" if share < 0.5 else f">{100 - step:g}%"
    return f"{shown}%"


def describe_chance(chance: Fraction) -> str:
    """A percentage, with the fraction if it is short."""
    if chance.denominator == 1:
        return percent(chance, 0)
    return percent(chance) + (f" ({chance})" if len(str(chance)) <= _LONGEST_FRACTION else "")
