"""Puts a designer's words into Markdown, where they must stay words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence


def escaped(text: str) -> str:
    # A colon or dot before a letter could make a link of an address.
    return re.sub(r"[\\`*_\[\]<>&|~#$@]|^[-+=]|:(?=/)|(?<=www)\.", r"\\\g<0>", text)


def code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}quest\n{text}\n{fence}"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(escaped, row))} |" for row in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])
