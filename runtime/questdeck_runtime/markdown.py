"""Writes Markdown in which a designer's words cannot act as markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from questdeck_runtime.text import printable


def escaped(text: str) -> str:
    # `:/` and `www.` are escaped too, because a viewer would turn an address into a link.
    return re.sub(r"[\\`*_\[\]<>&|~#$@]|^[-+=]|:(?=/)|(?<=www)\.", r"\\\g<0>", text)


def code_span(text: str) -> str:
    """Inline code. Unlike `escaped`, this also stops GitHub from linking `@name` and `#12`."""
    text = printable(text).strip() or " "
    ticks = _backticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def code_block(lines: Sequence[str], language: str) -> list[str]:
    fence = _backticks("\n".join(lines), 3)
    return [fence + language, *lines, fence]


def table(heads: Sequence[str], rows: Iterable[Sequence[str]], rule: str = "---") -> list[str]:
    """The lines of a table whose cells are Markdown already. `rule` goes under each heading."""
    top, *body = (f"| {' | '.join(row)} |" for row in (heads, *rows))
    return [top, "|" + f"{rule}|" * len(heads), *body]


def _backticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
