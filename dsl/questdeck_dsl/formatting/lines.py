"""Writes a file's lines with standard indentation and empty lines, and places its comments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from questdeck_dsl import syntax
from questdeck_dsl.spacing import spaced_line

_STEP = "  "


class _Placed(NamedTuple):
    line: syntax.Line
    depth: int
    apart: bool  # an empty line must come before it


def format_lines(text: str, lines: Sequence[syntax.Line]) -> str:
    """`lines` is the tree of `text`, and has no broken line."""
    written = text.split("\n")
    out: list[str] = []
    widths: list[int] = []  # of the indentation of the last line of code, and of those around it
    done = 0
    for line, depth, apart in _placed(lines, 0):
        _, number, column, _ = line.span
        between = _comments_between(written[done : number - 1], widths, depth)
        if apart and "" not in between:
            between.insert(_start_of_heading(between, depth), "")
        comment = written[number - 1][column - 1 + len(line.text) :].strip()
        out += [*between, f"{_STEP * depth}{spaced_line(line)}  {comment}".rstrip()]
        widths[depth:] = [column - 1]
        done = number
    out += _comments_between(written[done:], widths, 0)
    whole = "\n".join(out).strip("\n")
    return whole and whole + "\n"


def _placed(lines: Sequence[syntax.Line], depth: int) -> Iterator[_Placed]:
    for index, line in enumerate(lines):
        yield _Placed(line, depth, index > 0 and _needs_empty_line(lines[index - 1], line, depth))
        yield from _placed(line.body, depth + 1)


def _needs_empty_line(previous: syntax.Line, line: syntax.Line, depth: int) -> bool:
    if depth:
        return isinstance(line, syntax.Chapter | syntax.Scene)
    # Declarations with a block are set apart, unless the block holds only `says` lines.
    return any(not isinstance(each, syntax.Says) for each in (*previous.body, *line.body))


def _comments_between(written: list[str], widths: list[int], next_depth: int) -> list[str]:
    """A comment lines up with the code below it, unless it is indented into the block above."""
    out: list[str] = []
    for line in written:
        if comment := line.strip():
            width = len(line) - len(line.lstrip())
            depth = max(next_depth, sum(each < width for each in widths))
            out.append(_STEP * depth + comment)
        elif out[-1:] != [""]:
            out.append("")
    return out


def _start_of_heading(comments: list[str], depth: int) -> int:
    """Where the comments about the next line begin, after any that close the block above."""
    inside = (n for n, each in enumerate(comments, 1) if each.startswith(_STEP * (depth + 1)))
    return max(inside, default=0)
