"""Stops a list, a number or a text that grows without end, and charges steps for long ones.

One that doubles in a loop would fill the memory long before the step budget ran out.
"""

from __future__ import annotations

from typing import Any

from questdeck_runtime.errors import RuleError
from questdeck_runtime.vm.markup import Spliced
from questdeck_runtime.vm.position import Position

LONGEST_LIST = 1_000_000
LONGEST_TEXT = 100_000  # characters, in a text that is put together during play
# More than one line of a story can multiply up to, and fewer than Python will write out.
LONGEST_NUMBER = 3_000  # digits
_TOO_LARGE = 10**LONGEST_NUMBER
_TOO_SMALL = -_TOO_LARGE
# Python looks through a list this much faster than it takes a step.
SCANNED_PER_STEP = 16


def kept(value: Any) -> Any:
    """A value that may have outgrown its parts."""
    if type(value) is int:
        if not _TOO_SMALL < value < _TOO_LARGE:
            raise RuleError(f"A number may have {LONGEST_NUMBER:,} digits at most.")
    elif type(value) is tuple:
        _check_length(len(value))
    return value


def visited(s: Position, items: Any) -> Any:
    """A list that something is worked out for, item by item."""
    s.fuel -= len(items)
    if s.fuel < 0:
        s.run_away()
    return items


def scanned(s: Position, items: Any) -> Any:
    """A list that is searched, added up or copied."""
    if len(items) >= SCANNED_PER_STEP:
        visited(s, range(len(items) // SCANNED_PER_STEP))
    return items


def numbers(s: Position, low: int, high: int) -> tuple[int, ...]:
    _check_length(high - low + 1)
    return tuple(visited(s, range(low, high + 1)))


def spliced(s: Position, parts: tuple[Any, ...]) -> Spliced:
    length, pending = 0, [parts]
    while pending and length <= LONGEST_TEXT:
        for part in visited(s, pending.pop()):
            length += len(part) if type(part) is str and part else 1
            if isinstance(part, tuple):  # a list, or a text within this one
                pending.append(part)
    if length > LONGEST_TEXT:
        raise RuleError(f"A text with values in it may have {LONGEST_TEXT:,} characters at most.")
    return Spliced(parts)


def _check_length(length: int) -> None:
    if length > LONGEST_LIST:
        raise RuleError(f"A list may hold {LONGEST_LIST:,} items at most.")
