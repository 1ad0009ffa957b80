"""Questdeck's own words on the parts of a box."""

from __future__ import annotations

from collections.abc import Iterable

from questdeck_compiler.english.pieces import filled, plain
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.terms import Speech


class Wording:
    """Call it `_`, so that `export --to po` finds the templates."""

    def __init__(self, speech: Speech, rules: Iterable[g.Rule] = ()) -> None:
        self._speech = speech
        terms = (each.title for rule in rules for each in rule.lessons if each.part == "term")
        self._initials = {term.lower(): term for term in terms if term.isupper()}

    def __call__(self, template: str, *values: object) -> str:
        return plain(filled(self._speech.fixed(template), *map(str, values)))

    def name(self, name: str) -> str:
        """A kind or a field, as a heading. Initials have the capitals that a glossary gives."""
        spoken = " ".join(self._initials.get(w, w) for w in self._speech.name(name).split(" "))
        return spoken[:1].upper() + spoken[1:]
