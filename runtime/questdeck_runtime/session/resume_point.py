"""Finds the place where a saved game rests, in a routine that may have been edited since.

A place is never guessed: in doubt the game stays on the content that it was saved with.
"""

from __future__ import annotations

from collections.abc import Collection

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.outline import outline
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.routines import Routine

_IN_EVERY_CHAPTER = frozenset({"#resume", g.YOU, "#cause", g.THIS})


def does_the_same(old: Routine, new: Routine) -> bool:
    """Whether only words have changed, so that each place is still called what it was."""
    if not _alike(old, new):
        return False
    # Two options that have changed places can look like two that were reworded. Ids alone may not
    # show it, since those of options with shared words also change when the options above do.
    return _in_place(_option_ids(old), _option_ids(new)) and all(
        map(_in_place, _wordings(old), _wordings(new))
    )


def _in_place(before: list[str], after: list[str]) -> bool:
    changed = [(a, b) for a, b in zip(before, after, strict=True) if a != b]
    return not {a for a, _ in changed} & {b for _, b in changed}


def _wordings(routine: Routine) -> list[list[str]]:
    choices = (node for node in walk(routine.body) if isinstance(node, g.Choice))
    return [[option.text.source for option in choice.options] for choice in choices]


def moved_choice(old: Routine, new: Routine, point: str, held: Collection[str]) -> str | None:
    """The choice in `new` that has kept options of the one at `point`, and of no other.

    `held` names the locals that have a value.
    """
    was_in = {option.id: site.id for site in old.choices for option in site.options}
    sources = {
        site.id: {was_in[option.id] for option in site.options if option.id in was_in}
        for site in new.choices
    }
    heirs = [choice for choice, found in sources.items() if point in found]
    if len(heirs) != 1 or sources[heirs[0]] != {point}:
        return None
    heir = heirs[0]
    if heir != point and _alike(old, new) and set(_option_ids(old)) != set(_option_ids(new)):
        return None  # It may only have been given the words that the other one had.
    if new.chapter is not None and {*held, *new.slots} <= _IN_EVERY_CHAPTER:
        return heir  # Nothing is half done, so the rest of the chapter may change freely.
    # The rounds of a loop and the like are kept in numbered locals, which any edit may renumber.
    if any(name.startswith("#") for name in set(held) - _IN_EVERY_CHAPTER):
        return None
    return heir if _surroundings(old, point) == _surroundings(new, heir) else None


def _alike(old: Routine, new: Routine) -> bool:
    return old.slots == new.slots and outline(old.body) == outline(new.body)


def _option_ids(routine: Routine) -> list[str]:
    return [node.id for node in walk(routine.body) if isinstance(node, g.Option)]


def _surroundings(routine: Routine, point: str) -> tuple[object, ...]:
    """The routine without the options that lead elsewhere, and where in that the point is."""
    options = (node for node in walk(routine.body) if isinstance(node, g.Option))
    leading = [option.id for option in options if point in _decisions(option.body)]

    def leads_elsewhere(node: object) -> bool:
        return isinstance(node, g.Option) and node.id not in leading

    aside = {name for n in walk(routine.body) if leads_elsewhere(n) for name in _decisions(n)}
    place = [name for name in _decisions(routine.body) if name not in aside].index(point)
    return routine.parameters, outline(routine.body, skip=leads_elsewhere), leading, place


def _decisions(root: object) -> list[str]:
    return [node.id for node in walk(root) if isinstance(node, (g.Choice, g.Pick))]
