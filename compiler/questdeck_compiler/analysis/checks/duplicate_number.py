"""`duplicate-number`: two cards in one game that would be printed with the same number."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from questdeck_compiler.analysis.blame import blame, in_mission
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition

if TYPE_CHECKING:
    from questdeck_compiler.lower.compilation import Compilation


class _Run(NamedTuple):
    """The numbers of a card's copies. One that is not a whole number is all in `label`."""

    label: str
    first: int
    last: int
    origin: g.Origin
    title: str

    def __str__(self) -> str:
        if self.last > self.first:
            return f"{self.title} (whose copies take {self.first} to {self.last})"
        return self.title


def duplicate_numbers(compilation: Compilation) -> Iterator[Diagnostic]:
    graph = compilation.graph
    if not any(each.name == "number" for card in graph.cards for each in card.properties):
        return
    reported: set[tuple[g.Origin, g.Origin]] = set()
    for mission in (None, *(layer.id for layer in graph.missions)):
        furthest: _Run | None = None
        for run in sorted(_runs(Edition(graph, mission))):
            if furthest and furthest.label == run.label and run.first <= furthest.last:
                if (run.origin, furthest.origin) not in reported:
                    reported.add((run.origin, furthest.origin))
                    yield _finding(compilation, mission, furthest, run)
                if run.last <= furthest.last:
                    continue
            furthest = run


def _runs(edition: Edition) -> Iterator[_Run]:
    for card in edition.cards.values():
        stated = {each.name: each for each in card.properties}
        if "number" not in stated or card.kind not in edition.kinds:
            continue
        fields = edition.fields_of(card.kind)
        # A kind's own `number` field is a value in the game, such as a rank, and may repeat.
        if "number" in fields or not isinstance(number := stated["number"].value, g.Constant):
            continue
        usual = fields["copies"].initial if "copies" in fields else None
        count = stated["copies"].value if "copies" in stated else usual
        copies = int(count.value or 0) if isinstance(count, g.Constant) else 1
        origin, title = stated["number"].origin, card.title or card.id
        if copies > 0 and isinstance(number.value, int):
            yield _Run("", number.value, number.value + copies - 1, origin, title)
        elif copies > 0 and number.value:
            yield _Run(str(number.value), 0, 0, origin, title)


def _finding(compilation: Compilation, mission: str | None, one: _Run, two: _Run) -> Diagnostic:
    span = blame(compilation, mission, two.origin, one.origin)
    name, line = (one if span == two.origin else two).origin[:2]
    message = f"{in_mission(mission)}{one} and {two} share the number {two.label or two.first}."
    fix = f"Renumber one of them. The other is on line {line} of {name}."
    return Diagnostic.warning("duplicate-number", span, message, fix)
