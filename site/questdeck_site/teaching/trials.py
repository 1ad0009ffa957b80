"""A game's real setup, run several times for each size of table, and what those runs agree on."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cached_property

from msgspec.structs import replace

from questdeck_compiler.analysis.machines import table
from questdeck_compiler.analysis.setups import set_up
from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import Words, filled, joined, plain, words
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.narration import plainly
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone

_TRIALS, _TRIALS_IN_ALL = 20, 64  # for one size of table, and for all together
# With more things than this, laying the game out is the cost: fewer tables and trials are run.
_LARGE, _TRIALS_IF_LARGE = 1_500, 3
_MOST_TABLES = 8


class Trials:
    def __init__(self, graph: g.Graph, mission: str = "") -> None:
        self._graph = graph
        self.edition = Edition(graph, mission or None)
        self._phrasing = Phrasing(self.edition)

    @cached_property
    def tables(self) -> dict[int, list[State]]:
        """The positions for each number of players; none where the setup fails, as `check` says."""
        graph, mission = self._graph, self.edition.mission
        fewest, most = self.edition.players
        if not graph.has_rules:
            return {}
        try:
            large = len(table(graph, mission).world.things) > _LARGE
            sizes = sorted({*range(fewest, most)[: 1 if large else _MOST_TABLES - 1], most})
            count = _TRIALS_IF_LARGE if large else min(_TRIALS, _TRIALS_IN_ALL // len(sizes))
            return {size: _set_up(table(graph, mission, size), count) for size in sizes}
        except QuestdeckError:  # The game is too large to lay out.
            return {}

    def values(self, value: g.Expression) -> dict[int, set[object]]:
        """Those seen with each number of players. Empty if it cannot be worked out."""

        def look(state: State) -> object:
            found = state.machine.evaluate(state, value)
            return state.v[found.slot] if isinstance(found, Zone) else found

        try:
            return {size: set(map(look, found)) for size, found in self.tables.items() if found}
        except QuestdeckError:
            return {}

    def words(self, text: g.Text) -> Words:
        """With its values filled in. One that the setups do not settle is described in brackets."""
        return self._phrasing.text_with_blanks(self._settled(text))

    def by_players(self, said: Mapping[int, str]) -> str:
        """`4`, or `4 (2 players) or 5 (3 or 4 players)`."""
        sizes: dict[str, list[int]] = {}
        for players, each in said.items():
            sizes.setdefault(each, []).append(players)
        if len(sizes) == 1:
            return next(iter(sizes))
        return self._listed([f"{each} ({self.players(at)})" for each, at in sizes.items()], "or")

    def players(self, counts: Collection[int]) -> str:
        _ = self.edition.speech.fixed
        listed = self._listed([str(each) for each in counts], "or")
        return _("1 player") if listed == "1" else plain(filled(_("{0} players"), listed))

    def _settled(self, text: g.Text) -> g.Text:
        parts: list[str | g.Placeholder] = []
        for part in text.parts:
            if isinstance(part, g.Plural):
                counts = set().union(*self.values(part.count).values())
                parts.append(replace(part, count=g.Constant(1)) if counts == {1} else part)
            elif isinstance(part, g.Styled):
                parts.append(replace(part, text=self._settled(part.text)))
            elif isinstance(part, g.Alternatives):
                parts += self._alternatives(part)
            elif isinstance(part, str | g.Named | g.Icon | g.LineBreak):
                parts.append(part)
            else:
                said = {n: self._agreed(seen) for n, seen in self.values(part).items()}
                parts.append(self.by_players(said) if said and all(said.values()) else part)
        return replace(text, parts=tuple(parts))

    def _alternatives(self, part: g.Alternatives) -> tuple[str | g.Placeholder, ...]:
        forms = tuple(map(self._settled, part.forms))
        seen = set().union(*self.values(part.selector).values()) if part.manner == "if" else ()
        if len(seen) != 1:
            return (replace(part, forms=forms),)
        chosen = forms[:1] if True in seen else forms[1:]
        return chosen[0].parts if chosen else ()

    def _agreed(self, seen: set[object]) -> str:
        """Empty if luck or the players decide it, and it is no number."""
        if numbers := [each for each in seen if type(each) is int]:
            return span(numbers)
        said = set(map(self._said, seen))
        return said.pop() if len(said) == 1 else ""

    def _said(self, value: object) -> str:
        if isinstance(value, tuple):
            items = [self._said(each) for each in value]
            return self._listed(items, "and") or self.edition.speech.fixed("nothing")
        if isinstance(value, bool | int | str | None):
            return plain(self._phrasing.of(g.Constant(value)))
        return value.title if isinstance(value, Thing) else plainly(value)

    def _listed(self, items: list[str], last: str) -> str:
        between = f" {self.edition.speech.fixed(last)} "
        return plain(joined([words(each) for each in items], last=between))


def _set_up(machine: Machine, count: int) -> list[State]:
    states = []
    for seed in range(count):
        if (state := set_up(machine, seed)) is None:
            return []
        states.append(state)
    return states


def span(seen: Collection[int]) -> str:
    return "–".join(map(str, sorted({min(seen), max(seen)}))) if seen else ""
