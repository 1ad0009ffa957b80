"""A cell's `<b>`, `<i>` and `[icon]`, in the braces of a `.quest` file. All else stays text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from questdeck_compiler.project.icons import BUILT_IN, icon_key

_STYLES = {"b": "bold", "i": "italic"}
# Not `[[a trait]]`, `[a link](address)` or `[1]`.
_ICON = r"(?<!\[)\[(?P<icon>(?=[^\W\d_][\w-]{0,39}\])\w+(?:-\w+)*)\](?!\]|\([^\s()]*[./][^\s()]*\))"
_MARKUP = re.compile(rf"<(?P<end>/?)(?P<tag>[biBI])>|{_ICON}")
_SIGNS = re.compile(r"([{}|])")


class _Stretch(NamedTuple):
    source: str
    styles: tuple[str, ...]


def escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def with_braces(text: str, *, tags: bool = True) -> list[str] | None:
    """The source of each line, or None if there is no markup. Emphasis may span lines."""
    found = _markup(text, tags)
    if not found:
        return None
    lines: list[list[_Stretch]] = [[]]
    open_tags: Counter[str] = Counter()
    start = 0
    for mark in (*found, None):
        styles = tuple(style for tag, style in _STYLES.items() if open_tags[tag])
        for index, words in enumerate(text[start : mark.start() if mark else None].split("\n")):
            lines += [[]] if index else []
            lines[-1] += _stretches(words, styles)
        if mark is None:
            break
        start = mark.end()
        if name := mark["icon"]:
            sort = "icon" if icon_key(name) in BUILT_IN else "badge"
            lines[-1].append(_Stretch(f"{{{sort}: {name}}}", styles))
        else:
            open_tags[mark["tag"].lower()] += -1 if mark["end"] else 1
    return [_source(line, tuple(_STYLES.values())).strip() for line in lines]


def _markup(text: str, tags: bool) -> list[re.Match[str]]:
    """A tag without a partner is left as text."""
    found: list[re.Match[str]] = []
    waiting: dict[str, list[re.Match[str]]] = {tag: [] for tag in _STYLES}
    for mark in _MARKUP.finditer(text):
        if mark["icon"]:
            found.append(mark)
        elif not mark["end"]:
            waiting[mark["tag"].lower()].append(mark)
        elif tags and (opened := waiting[mark["tag"].lower()]):
            found += opened.pop(), mark
    return sorted(found, key=re.Match.start)


def _stretches(words: str, styles: tuple[str, ...]) -> Iterator[_Stretch]:
    """`}` and `|` would end an emphasis, so the signs stand outside it."""
    for index, part in enumerate(_SIGNS.split(words)):
        if part:
            yield _Stretch(escaped(part), ()) if index % 2 else _Stretch(part, styles)


def _source(line: list[_Stretch], styles: tuple[str, ...]) -> str:
    if not styles:
        return "".join(each.source for each in line)
    parts = []
    for is_styled, group in groupby(line, lambda each: styles[0] in each.styles):
        inner = _source(list(group), styles[1:])
        if is_styled and (core := inner.strip()):  # Braces drop the spaces at their edges.
            before, _, after = inner.partition(core)
            inner = f"{before}{{{styles[0]}: {core}}}{after}"
        parts.append(inner)
    return "".join(parts)
