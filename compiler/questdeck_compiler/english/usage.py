"""What the rules do to a card when a player chooses to use it, such as exhausting it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache

from msgspec.structs import replace

from questdeck_compiler.english.subject import THIS, Subject
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk

# Actions inside actions are followed this far, so that calls that branch cannot take for ever.
_DEEPEST = 4


def costs(subject: Subject) -> g.Block:
    """The actions that every option which announces the moment to the card takes before that."""
    ways = [
        list(_actions(lead_in, subject, {card}, 0, guarded=False))
        for lead_in, card in _lead_ins(subject.edition).get(subject.moment, ())
    ]
    shared = [{each.action for each in way} for way in ways]
    return tuple(each for way in ways[:1] for each in way if all(each.action in s for s in shared))


@lru_cache(maxsize=8)
def _lead_ins(edition: Edition) -> dict[str, list[tuple[g.Block, g.Local]]]:
    found = defaultdict(list)
    for node in walk(tuple(versions[-1].body for versions in edition.procedures.values())):
        if isinstance(node, g.Option):
            for index, each in enumerate(node.body):
                if isinstance(each, g.Announce) and (card := _addressee(each)):
                    found[each.moment].append((node.body[:index], card))
    return found


def _addressee(announce: g.Announce) -> g.Local | None:
    to = announce.to
    to = to.arguments[0] if isinstance(to, g.Builtin) and to.name == "just" else to
    return to if isinstance(to, g.Local) else None


def _actions(
    body: g.Block,
    subject: Subject,
    names: Collection[g.Expression],
    depth: int,
    guarded: bool,
) -> Iterator[g.Do]:
    """`guarded` says that the block runs because of what the card is."""
    for statement in body:
        if isinstance(statement, g.If):
            for branch in statement.branches:
                holds = subject.settles(branch.condition, names) if branch.condition else True
                if holds:
                    yield from _actions(branch.body, subject, names, depth, guarded=True)
                if holds is not False:
                    break
        elif isinstance(statement, g.Do) and isinstance(call := statement.action, g.Call):
            procedure = subject.edition.procedures[call.procedure][-1]
            given = zip(procedure.signature.parameters, call.arguments, strict=True)
            holders = {g.Local(hole.name) for hole, value in given if value in names}
            if holders and not procedure.says and depth < _DEEPEST:
                yield from _actions(procedure.body, subject, holders, depth + 1, guarded=False)
            elif holders or guarded:
                arguments = tuple(THIS if each in names else each for each in call.arguments)
                if all(each == THIS or isinstance(each, g.Constant) for each in arguments):
                    yield replace(statement, action=replace(call, arguments=arguments))
