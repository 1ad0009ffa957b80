"""Finds what one mission's rules teach, in the order in which the game comes to it.

A layer with no `teach` block for a part of the guide lends the prose of its rules instead.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk

_ROOTS = {"setup": ("set up the game",), "turn": ("take a turn", "finish the turn")}
# Of rules that teach nothing: one, and those that it uses. Below them come only details.
_DEEPEST_RULES = 2


class Taught(NamedTuple):
    lesson: g.Lesson
    rule: g.Rule | None
    layer: g.Layer
    is_written: bool = True  # false if it stands in for a `teach` block

    @property
    def description(self) -> tuple[g.Prose, ...]:
        return self.lesson.description or (self.rule.description if self.rule else ())


def in_number_order(text: str) -> list[tuple[int, str]]:
    """A sort key that puts R-2 before R-10."""
    return [
        (len(part), part) if n % 2 else (0, part) for n, part in enumerate(re.split(r"(\d+)", text))
    ]


class Lessons:
    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._layers = {id(each): layer for layer in edition.layers for each in _owners(layer)}
        self._teaching = {
            (id(layer), lesson.part)
            for layer in edition.layers
            for owner in _owners(layer)
            for lesson in owner.lessons
        }

    def steps(self, part: g.LessonPart) -> list[Taught]:
        """For `setup` or `turn`."""
        endings = {each.rule for each in self.winning() if not each.is_written}
        found: dict[g.Lesson, Taught] = {}
        for each in self._reached(part):
            if isinstance(each, Taught) and (each.is_written or each.rule not in endings):
                found.setdefault(each.lesson, each)
        in_rules = sorted(self._edition.rules.values(), key=self._order)
        return [*found.values(), *(each for rule in in_rules for each in self._own(rule, part))]

    def first_choice(self) -> g.Choice | None:
        """The first that a turn comes to."""
        return next((each for each in self._reached("turn") if isinstance(each, g.Choice)), None)

    def winning(self) -> list[Taught]:
        """A mission's come before the base game's."""
        found = self.anywhere("winning")
        procedures = list(self._in_force())
        winning = {each.id for each in procedures if _names_winners(each.body, set())}
        rules = self._edition.rules
        for rule in rules.values():
            own = (each.body for each in procedures if each.rule == rule.id)
            if self._is_silent(rule, "winning") and _names_winners((rule.behaviour, *own), winning):
                found += self._borrowed(rule, "winning")
        depth = {id(layer): at for at, layer in enumerate(self._edition.layers)}
        if len({id(each.layer) for each in found}) > 1:
            # A rule that only says that missions have goals adds nothing to a mission's own.
            last = max(depth[id(each.layer)] for each in found)
            found = [each for each in found if each.is_written or depth[id(each.layer)] == last]
        return sorted(found, key=lambda each: (-depth[id(each.layer)], _place(each)))

    def anywhere(self, part: str) -> list[Taught]:
        owners: list[g.Rule | g.Procedure] = [*self._edition.rules.values(), *self._in_force()]
        return [each for owner in owners for each in self._own(owner, part)]

    def term_for(self, phrase: g.Procedure | g.Moment) -> Iterator[Taught]:
        """The rule behind a phrase, as an entry of a glossary that its layer does not write."""
        rule = self._edition.rules.get(phrase.rule)
        if rule and self._is_silent(rule, "term"):
            yield from self._borrowed(rule, "term")

    def _order(self, rule: g.Rule) -> tuple[bool, list[tuple[int, str]]]:
        return bool(self._layers[id(rule)].home), in_number_order(rule.id)

    def _is_silent(self, owner: g.Rule | g.Procedure, part: str) -> bool:
        return (id(self._layers[id(owner)]), part) not in self._teaching

    def _own(self, owner: g.Rule | g.Procedure, part: str) -> list[Taught]:
        rule = owner if isinstance(owner, g.Rule) else self._edition.rules.get(owner.rule)
        layer = self._layers[id(owner)]
        return [Taught(each, rule, layer) for each in owner.lessons if each.part == part]

    def _borrowed(self, rule: g.Rule, part: g.LessonPart) -> list[Taught]:
        lesson = g.Lesson(rule.origin, part, rule.title)
        return [Taught(lesson, rule, self._layers[id(rule)], False)] if rule.description else []

    def _in_force(self) -> Iterator[g.Procedure]:
        for versions in self._edition.procedures.values():
            for each in reversed(versions):
                yield each
                if not any(isinstance(node, g.Call) and node.usual for node in walk(each.body)):
                    break

    def _reached(self, part: g.LessonPart) -> Iterator[Taught | g.Choice]:
        """Depth first, and without recursion, since actions may use one another to any depth."""
        procedures, rules = self._edition.procedures, self._edition.rules
        seen: set[int] = set()
        roots = (procedures[name][-1] for name in reversed(_ROOTS[part]) if name in procedures)
        pending: list[tuple[Taught | g.Choice | g.Procedure, frozenset[str]]]
        pending = [(each, frozenset()) for each in roots]
        while pending:
            item, above = pending.pop()
            if not isinstance(item, g.Procedure):
                yield item
            elif id(item) not in seen and not item.pure:
                seen.add(id(item))
                if item.rule in rules and self._is_silent(item, part):
                    above |= {item.rule}
                    if len(above) <= _DEEPEST_RULES:
                        yield from self._borrowed(rules[item.rule], part)
                pending += [(each, above) for each in self._inside(item, part)][::-1]

    def _inside(self, action: g.Procedure, part: str) -> Iterator[Taught | g.Choice | g.Procedure]:
        own, versions = self._own(action, part), self._edition.procedures
        for statement in action.body:
            while own and own[0].lesson.origin[1] < statement.origin[1]:
                yield own.pop(0)
            for node in walk(statement):
                if isinstance(node, g.Choice):
                    yield node
                elif isinstance(node, g.Call):
                    known = versions[node.procedure]
                    yield known[known.index(action) - 1 if node.usual else -1]
        yield from own


def _owners(layer: g.Layer) -> tuple[g.Rule | g.Procedure, ...]:
    return (*layer.rules, *layer.procedures)


def _place(taught: Taught) -> tuple[list[tuple[int, str]], g.Origin]:
    return in_number_order(taught.rule.id if taught.rule else ""), taught.lesson.origin


def _names_winners(code: object, actions: set[str]) -> bool:
    """By itself, or through one of `actions`."""
    return any(
        (isinstance(node, g.Assign) and node.target == g.Variable("winners"))
        or (isinstance(node, g.Call) and node.procedure in actions)
        for node in walk(code)
    )
