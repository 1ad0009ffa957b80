"""When a game reads its settings, and whether they meet its requirements."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.display import DESCRIPTION, DISPLAY_PHRASES, SCORE
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.machine import MAIN, Machine
from questdeck_runtime.vm.narration import plainly
from questdeck_runtime.vm.state import State

_SETUP, _ALONE = "set up the game", "try <story> alone"
_TOOLS = (SCORE, DESCRIPTION, *DISPLAY_PHRASES)


def read_alone(edition: Edition) -> set[str]:
    """The settings that the rules read to play a story alone."""
    return _read(edition, [g.Call(_ALONE, ()), tuple(edition.stories.values())])


def read_after_setup(edition: Edition) -> set[str]:
    behaviours = (edition.rules, edition.kinds, edition.cards, edition.stories, edition.fields)
    roots = [g.Call(phrase, ()) for phrase in (MAIN, *_TOOLS)]
    return _read(edition, [*roots, *(tuple(each.values()) for each in behaviours)], but=_SETUP)


def breach(machine: Machine) -> str:
    """What the first `require` at the margin says that the settings break, if there is one."""
    edition, bare = machine.edition, State(machine, 0, (), False)
    slots, defaults = machine.world.slots, {}
    for field in (each for each in edition.fields.values() if each.role == "setting"):
        defaults[field.id] = machine.world.constant(field.initial, field.type)
    changed = {key for key, value in defaults.items() if bare.v[slots[key]] != value}
    for each in (each for layer in edition.layers for each in layer.requirements):
        if changed and not each.kind and changed & _read(edition, [each.condition]):
            with suppress(RuleError):  # `check` reports one that cannot be worked out.
                if not machine.evaluate(bare, each.condition):
                    return plainly(machine.evaluate(bare, each.says))
    return ""


def _read(edition: Edition, roots: Iterable[object], but: str = "") -> set[str]:
    pending = [(root, 0) for root in roots]  # each with the version of the phrase that it is
    called, read = set[tuple[str, int]](), set[str]()
    while pending:
        root, caller = pending.pop()
        for node in walk(root):
            if isinstance(node, g.Variable):
                read.add(node.id)
            elif isinstance(node, g.Call) and node.procedure != but:
                versions = edition.procedures.get(node.procedure, [])
                version = (caller if node.usual else len(versions)) - 1
                if 0 <= version < len(versions) and (node.procedure, version) not in called:
                    called.add((node.procedure, version))
                    pending.append((versions[version].body, version))
    return {key for key, field in edition.fields.items() if field.role == "setting" and key in read}
