"""Writing to a terminal. Content is only ever shown, never obeyed, and always encodable."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Literal, TextIO, TypeAlias

import click

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import printable

if TYPE_CHECKING:
    from questdeck_runtime.vm.markup import Run

Text: TypeAlias = "str | Sequence[Run]"
Style = Literal["plain", "error", "warning", "good", "strong", "accent", "faint"]

_COLOURS = {"error": "red", "warning": "yellow", "good": "green", "accent": "cyan"}
_WIDEST_PROSE = 88  # Longer lines are tiring to read, however wide the window.
_WRAPPED_AT_ONCE = 1_000  # characters; the time to wrap grows with the square of the length

_WORKFLOW_COMMAND = r"##\[|(?<![^\r\n])[^\S\r\n]*::[^\r\n]*::"
# Latin letters and punctuation, which need no width tables: those are slow to import.
_ONE_CELL_EACH = re.compile("[ -\u00ac\u00ae-\u02ff\u2010-\u2027]*")


def cells(text: str) -> int:
    """How many columns printable text fills."""
    if _ONE_CELL_EACH.fullmatch(text):
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def print_json(value: object) -> None:
    # ASCII only, which is right in every locale and holds no control character.
    # GitHub's runner obeys `##[` anywhere in a line, so that has another spelling.
    sys.stdout.write(json.dumps(value, indent=2).replace("##[", "##\\u005b") + "\n")


def print_file(data: bytes) -> None:
    """A file's exact bytes, except where they might be obeyed: at a terminal, or in a job's log."""
    if sys.stdout.isatty():
        screen = Screen(sys.stdout)
        for line in data.decode("utf-8-sig").splitlines():
            screen.say(line)
        return
    if os.environ.get("GITHUB_ACTIONS") and re.search(_WORKFLOW_COMMAND, data.decode("utf-8-sig")):
        raise QuestdeckError(
            "This output holds text that GitHub Actions would obey as a command, so it was not "
            "printed. Write it to a file with --out."
        )
    sys.stdout.buffer.write(data)


class Screen:
    """An output stream. Text goes through `paint`, which makes it safe, and then to `line`."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._encoding = stream.encoding or "utf-8"
        self._coloured = _wants_colour(stream)

    @property
    def width(self) -> int:
        from shutil import get_terminal_size

        return min(get_terminal_size().columns - 1, _WIDEST_PROSE)

    def paint(self, text: str, style: Style = "plain") -> str:
        text = printable(text, self._encoding)
        if style == "plain" or not self._coloured:
            return text
        if style == "faint":
            return click.style(text, dim=True)
        return click.style(text, fg=_COLOURS.get(style), bold=True)

    def width_of(self, text: str) -> int:
        return cells(self.paint(text))

    def line(self, *painted: str, end: str = "\n") -> None:
        self._stream.write("".join(painted) + end)

    def say(self, text: str, style: Style = "plain") -> None:
        self.line(self.paint(text, style))

    def paragraph(self, text: Text, style: Style = "plain", *, label: str = "") -> None:
        """Wrap the text to the window, hanging it after `label`."""
        indent = self.width_of(label)
        lead = self.paint(label, "accent") if label else ""
        for _, painted in self.wrapped(text, style, max(self.width - indent, 10)):
            self.line(lead, painted)
            lead = " " * indent

    def wrapped(self, text: Text, style: Style, width: int) -> Iterator[tuple[str, str]]:
        """Each line, bare and painted. There is at least one. Only runs can break a line."""
        if isinstance(text, str):
            for line in _wrapped(self.paint(text.replace("\n", " ")), width) or [""]:
                yield line, self.paint(line, style)
            return
        for runs in _lines_of(text):
            safe = [self.paint(run.text) for run in runs]
            looks = [run for run, words in zip(runs, safe, strict=True) for _ in words]
            whole, end = "".join(safe), 0
            for line in _wrapped(whole, width) or [""]:
                start = max(whole.find(line, end), end)
                end = start + len(line)
                yield line, self._emphasised(line, looks[start:end], style)

    def _emphasised(self, line: str, looks: Sequence[Run], style: Style) -> str:
        """`looks` has the run of each character."""
        if not self._coloured:
            return self.paint(line)
        painted, start = [], 0
        for (styles, is_icon), group in groupby(looks, lambda run: (run.styles, bool(run.icon))):
            words = line[start : (start := start + len(list(group)))]
            own: Style = "accent" if is_icon or "speaker" in styles else style
            # In a line that is bold already, only an underline can stand out.
            is_heavy = own not in ("plain", "faint")
            words = self.paint(words, "strong" if "bold" in styles and not is_heavy else own)
            if "bold" in styles and is_heavy:
                words = click.style(words, underline=True)
            painted.append(click.style(words, italic=True) if "italic" in styles else words)
        return "".join(painted)

    def flush(self) -> None:
        self._stream.flush()


def _lines_of(runs: Sequence[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = [[]]
    for run in runs:
        first, *rest = (run._replace(text=part) for part in run.text.split("\n"))
        lines[-1].append(first)
        lines += ([each] for each in rest)
    return lines


def _wrapped(text: str, width: int) -> list[str]:
    from wcwidth import wrap

    lines: list[str] = []
    start = 0
    while len(text) - start > _WRAPPED_AT_ONCE:
        piece = text[start : start + _WRAPPED_AT_ONCE]
        found = wrap(piece, width)
        # The last line may be cut short, so the next piece begins with it.
        again = piece.rfind(found[-1]) if len(found) > 1 else 0
        lines += found[:-1] if again > 0 else found
        start += again if again > 0 else len(piece)
    return [*lines, *wrap(text[start:], width)]


def _wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR"):
        return True
    return stream.isatty() and os.environ.get("TERM") != "dumb"
