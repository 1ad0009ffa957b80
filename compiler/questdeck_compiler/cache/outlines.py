"""A file's syntax tree without the bodies of declarations, which the first pass does not read.

Storing whole trees would cost as much as parsing. A file is parsed again only when one of the
declarations that it outlines has to be lowered.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, structs

from questdeck_compiler.cache.results import Codec
from questdeck_compiler.lower.declarations import has_no_copies
from questdeck_compiler.lower.texts import every_line
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Diagnostic, Span

# The declarations that are lowered through `Reuse`.
_OUTLINED = (syntax.Story, syntax.Card, syntax.Test, syntax.Action, syntax.Definition, syntax.Rule)
_BEHAVIOUR = (syntax.Prose, syntax.When, syntax.While)
_NODES = {
    name: (each, each.__struct_fields__[1:])
    for name, each in vars(syntax).items()
    if isinstance(each, type) and issubclass(each, syntax.Node)
}


class Parsed(Struct):
    module: syntax.Module
    is_whole: bool
    may_have_phases: bool = True  # If false, no body is searched for `phase` lines.


def declarations(module: syntax.Module) -> Iterator[syntax.Line]:
    for line in module.lines:
        yield line
        if isinstance(line, syntax.Rule):
            yield from line.body


def _outline(line: syntax.Line, phases: bool) -> syntax.Line:
    if not isinstance(line, _OUTLINED):
        return line
    body: list[syntax.Line] = []
    if isinstance(line, syntax.Rule):
        body += [_outline(each, phases) for each in line.body if not isinstance(each, _BEHAVIOUR)]
    elif isinstance(line, syntax.Card):
        body += filter(has_no_copies, line.body)
    if phases:
        opened = (each for each in every_line(line.body) if isinstance(each, syntax.Phase))
        body += [structs.replace(each, body=[]) for each in opened]
    return structs.replace(line, body=body)


def _packed(value: Any) -> Any:
    """A node, tuple or list as a list whose first item names its type."""
    if isinstance(value, syntax.Node):
        name = type(value).__name__
        fields = [_packed(getattr(value, field)) for field in _NODES[name][1]]
        return [name, value.span[1:], *fields]
    if isinstance(value, tuple | list):
        return [type(value).__name__, *map(_packed, value)]
    return value


def _unpacked(packed: list[Any], file: str) -> Any:
    name = packed[0]
    start = 2 if name in _NODES else 1
    parts = [_unpacked(each, file) if type(each) is list else each for each in packed[start:]]
    if start == 1:
        return parts if name == "list" else tuple(parts)
    node, fields = _NODES[name]
    return node(Span(file, *packed[1]), **dict(zip(fields, parts, strict=True)))


def _pack(parsed: Parsed) -> Any:
    module = parsed.module
    nodes = [_outline(line, parsed.may_have_phases) for line in module.lines], module.comments
    file = next((node.span.file for each in nodes for node in each), "")
    return file, _packed(nodes), module.diagnostics, sorted(module.doubtful)


def _unpack(stored: Any) -> Parsed:
    file, nodes, diagnostics, doubtful = stored
    lines, comments = _unpacked(nodes, file)
    return Parsed(syntax.Module(lines, comments, diagnostics, doubtful), is_whole=False)


OUTLINE = Codec(tuple[str, list[Any], list[Diagnostic], set[str]], _pack, _unpack)
