"""Finds the place where a saved game rests, in a routine that may have been edited since.

If more than one place could be meant, none is given, and the game stays on its saved content.
"""

from __future__ import annotations

from collections.abc import Collection

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.outline import outline
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.routines import Routine

_IN_EVERY_CHAPTER = frozenset({"#resume", g.YOU, "#cause", g.THIS})


def only_words_differ(old: Routine, new: Routine) -> bool:
    """Whether only words have changed, so that each point in the routine keeps its id."""
    if not _same_outline(old, new):
        return False
    # Two options that have changed places can look like two that were reworded. Ids alone may not
    # show it, since those of options with shared words also change when the options above do.
    return _none_swapped(_option_ids(old), _option_ids(new)) and all(
        map(_none_swapped, _wordings(old), _wordings(new))
    )


def _none_swapped(before: list[str], after: list[str]) -> bool:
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
    matches = [choice for choice, found in sources.items() if point in found]
    if len(matches) != 1 or sources[matches[0]] != {point}:
        return None
    match = matches[0]
    if (
        match != point
        and _same_outline(old, new)
        and set(_option_ids(old)) != set(_option_ids(new))
    ):
        return None  # This may be another choice, reworded to what the waiting one said.
    if new.chapter is not None and {*held, *new.slots} <= _IN_EVERY_CHAPTER:
        return match  # No local holds a value, so the rest of the chapter may change freely.
    # The rounds of a loop and the like are kept in numbered locals, which any edit may renumber.
    if any(name.startswith("#") for name in set(held) - _IN_EVERY_CHAPTER):
        return None
    return match if _context_of(old, point) == _context_of(new, match) else None


def _same_outline(old: Routine, new: Routine) -> bool:
    return old.slots == new.slots and outline(old.body) == outline(new.body)


def _option_ids(routine: Routine) -> list[str]:
    return [node.id for node in walk(routine.body) if isinstance(node, g.Option)]


def _context_of(routine: Routine, point: str) -> tuple[object, ...]:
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
