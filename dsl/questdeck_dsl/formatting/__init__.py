"""Formats a file in the standard style. Words, comments and the order of lines stay as they are."""

from __future__ import annotations

from collections.abc import Set

from msgspec import Struct

from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.formatting.lines import format_lines
from questdeck_dsl.parser import declared_kinds, parse
from questdeck_dsl.source import SourceFile, line_end_of, unify_line_ends


class Formatted(Struct, frozen=True):
    """With `faults`, or when it is not `safe`, the text is the one that was given."""

    text: str
    faults: tuple[Diagnostic, ...] = ()
    safe: bool = True


def format_source(text: str, kinds: Set[str] = frozenset()) -> str:
    """An editor's text, with its own line ends. One that does not parse comes back unchanged.

    `kinds` are those that the project's other files declare, as for `parse`.
    """
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    result = format_file(SourceFile("", "", unify_line_ends(text.removeprefix(mark))), kinds)
    if result.faults or not result.safe:
        return text
    return mark + result.text.replace("\n", line_end_of(text))


def format_file(source: SourceFile, kinds: Set[str] = frozenset()) -> Formatted:
    kinds = kinds | declared_kinds(source)
    before = parse(source, kinds)
    if before.diagnostics:
        return Formatted(source.text, tuple(before.diagnostics))
    text = format_lines(source.text, before.lines)
    if text != source.text:
        after = parse(SourceFile(source.name, source.path, text), kinds)
        if after.diagnostics or _without_layout(after) != _without_layout(before):
            return Formatted(source.text, safe=False)
    return Formatted(text)


def _without_layout(part: object) -> object:
    """A tree without its positions and its spacing."""
    if isinstance(part, list | tuple):
        return [_without_layout(item) for item in part]
    if not isinstance(part, Struct):
        return part
    unread = ("span", "text") if isinstance(part, syntax.Line) else ("span",)
    fields = (name for name in part.__struct_fields__ if name not in unread)
    return type(part), [_without_layout(getattr(part, name)) for name in fields]
