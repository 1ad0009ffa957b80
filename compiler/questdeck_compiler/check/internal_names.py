"""`internal-name`: a card's text would print a name that was meant for the rules alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, assert_never

from questdeck_compiler.english.cards import paragraphs
from questdeck_compiler.english.pieces import Internal, Line
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk

if TYPE_CHECKING:
    from questdeck_compiler.lower.compilation import Compilation

_SAYS = 'Add a line `says "…"` under this `when`, with the words that the card is to print.'


def internal_names(compilation: Compilation) -> Iterator[Diagnostic]:
    if compilation.failed or not compilation.graph.has_rules:
        return
    own = [layer for layer in compilation.own_layers if layer.role != "tests"]
    # Its author chose the wording of the project's own phrases, and can see it.
    worded = {each.id for layer in own for each in layer.procedures}
    for layer in own:
        edition = Edition(compilation.graph, layer.home or None)
        unworded = {key for key, each in edition.procedures.items() if not each[-1].says} - worded
        for written in layer.cards:
            if not _may_expose(written.behaviour, unworded):
                continue
            card = edition.cards[written.id]
            for origin, lines in paragraphs(edition, written.behaviour, card):
                exposed = (
                    (line, *piece.internal)
                    for line in lines
                    for piece in line.words
                    if piece.internal
                    and (piece.internal[0] != "phrase" or piece.internal[1] in unworded)
                )
                if first := next(exposed, None):
                    yield _finding(card, origin, *first)


def _may_expose(behaviour: g.Behaviour, unworded: set[str]) -> bool:
    """A quick test, since wording every card would slow `check` down."""
    return any(
        type(node) is g.Variable
        or (type(node) is g.Assign and node.operator == "=")
        or (type(node) is g.Call and node.procedure in unworded)
        for node in walk(behaviour)
    )


def _finding(card: g.Card, origin: g.Origin, line: Line, sort: Internal, name: str) -> Diagnostic:
    match sort:
        case "flag":
            what = f"the flag `{name}`"
            fix = f'Add a `define` with the two lines `says "…"` and `answer {name}`.'
        case "state" | "local":
            what, fix = f"the name `{name}`", _SAYS
        case "phrase":
            what = f"`{name}`, a phrase that its ruleset has not worded for cards"
            fix = 'Use one that `questdeck vocabulary` lists, or add a `says "…"` line to the card.'
        case _:
            assert_never(sort)
    message = f'{card.title or card.id} would print {what}: "{str(line).strip()}"'
    return Diagnostic.warning("internal-name", Span(*origin), message, fix)
