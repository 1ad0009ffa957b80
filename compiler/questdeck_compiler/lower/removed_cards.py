"""`remove card`: takes cards out of a layer's names, and finds what still needs them."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from questdeck_compiler.lower.scope import Scope
from questdeck_compiler.types import plain_name
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import children, walk

REMOVED = "is taken out by a `remove card` line"
_MOST_FAULTS = 5  # for one card
_KEEP = "Keep the card, or change it with `extend card`."


class _Need(NamedTuple):
    """Something in play that may name a card."""

    what: str
    fix: str
    node: g.Node


def declare_removal(scope: Scope, name: syntax.Label) -> g.Removal | None:
    word, report = name.text, scope.report
    if word not in scope.cards:
        fix = "Give the name that follows its kind, as in `rusty-sword`, and not its title."
        if word in scope.kinds:
            fix = "That is a kind. Name its cards, with commas between them."
        report.unknown_thing("card", name, f"No card is called `{word}`.", scope.cards, fix)
    elif scope.declares("card", word):
        message = f"`{word}` is declared beside this line, so there is nothing to take it out of."
        report.error("type", name.span, message, "Delete the card, or give it `copies: 0`.")
    elif scope.declare("removal of", word, name.span):
        card = scope.cards[word][0]
        scope.absent[card] = REMOVED
        return g.Removal(name.span, card)
    return None


def needed_cards(graph: g.Graph, own_files: Container[str]) -> Iterator[Diagnostic]:
    """A card that is taken out may be named only by lines that can no longer run."""
    removing = {layer.home for layer in graph.content if layer.removals}
    found: dict[g.Origin, dict[str, Diagnostic]] = {}
    for mission in (None, *(layer.id for layer in graph.missions)) if removing else ():
        if removing.isdisjoint(("", *graph.lineage(mission))):
            continue
        edition = Edition(graph, mission)
        for need in _needs(edition):
            for card, place in _cards_named(need.node):
                if removal := edition.removed.get(card):
                    fault = _fault(removal, need, place, mission, own_files)
                    found.setdefault(removal.origin, {}).setdefault(need.what, fault)
    for faults in found.values():
        yield from list(faults.values())[:_MOST_FAULTS]


def _fault(
    removal: g.Removal, need: _Need, place: g.Origin, mission: str | None, own: Container[str]
) -> Diagnostic:
    card, game = plain_name(removal.id), f"the mission `{mission}`" if mission else "the game"
    if removal.origin[0] not in own and place[0] in own:
        message = f"{need.what} names `{card}`, which is taken out of {game}."
        fix = "Name another card, or move this to a mission that has it."
        return Diagnostic.error("type", Span(*place), message, fix)
    message = (
        f"`{card}` cannot be taken out of {game}. "
        f"{need.what} names it, on line {place[1]} of {place[0]}."
    )
    return Diagnostic.error("type", Span(*removal.origin), message, need.fix)


def _needs(edition: Edition) -> list[_Need]:
    needs = list(_declarations(edition))
    # The prelude's phrases are where play, the bots and the tools come in.
    pending = [
        (each.id, len(edition.procedures[each.id]) - 1) for each in edition.layers[0].procedures
    ]
    pending += _calls(edition, tuple(need.node for need in needs), 0)
    running: dict[tuple[str, int], g.Procedure] = {}
    while pending:
        key, version = called = pending.pop()
        if called not in running:
            running[called] = edition.procedures[key][version]
            pending += _calls(edition, running[called], version)
    for _, each in sorted(running.items()):
        words = " ".join(p if isinstance(p, str) else f"<{p.name}>" for p in each.signature.parts)
        sort, rule = "define" if each.pure else "action", plain_name(each.rule)
        what = f"The phrase `{words}`" + (f" of the rule {rule}" if rule else "")
        needs.append(_Need(what, f"Keep the card, or do without it in a `replace {sort}`.", each))
    return needs


def _calls(edition: Edition, root: object, version: int) -> Iterator[tuple[str, int]]:
    """Each phrase that is used, and which of its versions. `version` is the caller's own."""
    for node in walk(root):
        if type(node) is g.Call:
            last = len(edition.procedures[node.procedure]) - 1
            yield node.procedure, version - 1 if node.usual else last


def _declarations(edition: Edition) -> Iterator[_Need]:
    for card in (each for key, each in edition.cards.items() if key not in edition.removed):
        name = plain_name(card.id)
        for stated in card.properties:
            field = plain_name(stated.name)
            fix = f"Remove `{name}` too, or give it another `{field}` under `extend card {name}`."
            yield _Need(f"The `{field}` of the card `{name}`", fix, stated)
        yield _Need(f"The card `{name}`", f"Remove `{name}` too, or keep both.", card.behaviour)
    for rule in edition.rules.values():
        yield _Need(f"The rule {plain_name(rule.id)}", _KEEP, rule)
    for kind in edition.kinds.values():
        yield _Need(f"The kind `{plain_name(kind.id)}`", _KEEP, kind)
    for story in edition.stories.values():
        yield _Need(f"The story `{plain_name(story.id)}`", _KEEP, story)
    for each in edition.fields.values():
        fix = f"Keep the card, or give `{each.name}` another value under the mission's heading."
        yield _Need(f"`{each.name}`", fix if each.role in ("value", "setting") else _KEEP, each)
    for border in edition.borders:
        yield _Need("The board", _KEEP, border)
    for layer in edition.layers:
        yield from (_Need("A `require` line", _KEEP, each) for each in layer.requirements)


def _cards_named(root: g.Node) -> Iterator[tuple[str, g.Origin]]:
    """Each with the line that names it."""
    pending: list[tuple[g.Node, g.Origin]] = [(root, ("", 0, 0, 0))]
    for node, around in pending:  # grows as it goes
        place = getattr(node, "origin", around)
        if isinstance(node, g.Named):
            yield node.id, place
        elif isinstance(node, g.Border):
            yield from ((node.start, place), (node.end, place))
        pending += ((child, place) for child in children(node))
