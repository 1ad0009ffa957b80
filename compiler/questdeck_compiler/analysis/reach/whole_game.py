"""All that can ever happen in one mission, and perhaps more: what is left out cannot happen.

Facts are only ever added, starting from a bare table. So whatever is provided only by lines that
already need it is never provided.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from questdeck_compiler.analysis import ranges as r
from questdeck_compiler.analysis.parts import is_only_a_name
from questdeck_compiler.analysis.reach.atoms import ANY_TEXT, EITHER, NOTHING, PLAYER, Atoms, union
from questdeck_compiler.analysis.reach.facts import Locals, OutOfWork
from questdeck_compiler.analysis.reach.notes import Caps
from questdeck_compiler.analysis.reach.one_offs import OneOffs
from questdeck_compiler.analysis.reach.questions import Questions
from questdeck_compiler.analysis.reach.runs import Runs
from questdeck_compiler.analysis.reach.sites import Site, sites_of
from questdeck_compiler.analysis.reach.statements import Statements
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import EXACT_COUNTS, sort_of
from questdeck_runtime.graph.display import (
    DESCRIPTION,
    DISPLAY_PHRASES,
    MOMENT,
    SCORE,
    STANDING,
    measure_name,
)
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk

if TYPE_CHECKING:
    from questdeck_compiler.analysis.reach.reasons import Reasons

# Statements looked at. A large game takes a fiftieth of this.
WORK = 1_000_000
_GAME, _ALONE = "play the game", "try <story> alone"
_REHEARSAL = "rehearse <story> with <thing> at level <number>"


class Reach:
    """If it is not `complete`, the work ran out, and every answer is "it may".

    With `alone`, as findings need it, it also covers each story as `play --story` and `odds` play
    it, and leaves out the bots' score, which changes nothing. `ends`, `may_be_won` and `unread` are
    about `play the game` in either case.
    """

    def __init__(
        self,
        graph: g.Graph,
        mission: str | None,
        *,
        alone: bool = False,
        work: int = WORK,
        suppose: Callable[[Statements], None] | None = None,
    ) -> None:
        self.graph, self.mission, self.alone = graph, mission, alone
        self.edition = Edition(graph, mission)
        self.atoms = Atoms(self.edition, _shared_for(graph).numbers)
        self.complete = self.ends = self.may_be_won = True
        self.read_again = set(self.edition.stories)  # those not known to be read once at most
        self.unread: set[str] = set()  # the stories of which no chapter is ever opened
        self._before: dict[frozenset[int], Reach] = {}
        stories = self.edition.stories.values()
        self._stories = [s for s in stories if alone and f"story:{s.id}" in self.atoms.things]
        try:
            self._follow(work, Caps({}, {}), suppose)
            roots = (_GAME, _ALONE, _REHEARSAL) if self._stories else (_GAME,)
            one_offs = OneOffs(self.flow, self.sites)
            runs = [Runs(self.flow, one_offs, root) for root in roots]
            self.read_again -= {s.id for s in self._stories if all(n.readings(s) < 2 for n in runs)}
            caps = self._telling(runs)
            if any(caps) and suppose is None and not graph.has_errors:
                self._follow(work, caps, suppose)
        except (OutOfWork, RecursionError):
            self.complete = False

    def _follow(self, work: int, caps: Caps, suppose: Callable[[Statements], None] | None) -> None:
        atoms = self.atoms
        self.flow = flow = Statements(atoms, work, caps)
        flow.opens_gates = self.alone
        if self.graph.has_errors:
            _suppose_anything(flow)
        if suppose:
            suppose(flow)
        self.ends = bool(self._call(_GAME))
        self.may_be_won = bool(flow.variables["winners"] & atoms.things[PLAYER])
        self.unread = {
            story.id
            for story in self.edition.stories.values()
            if flow.notes.started.isdisjoint(map(id, story.chapters))
        }
        if self._stories:
            self._call(_ALONE, atoms.kinds["story"])
            levels = atoms.numbers.between(
                0, atoms.numbers.range(self._call("the top level") | atoms.plain(0))[-1][1]
            )
            self._call(_REHEARSAL, atoms.kinds["story"], atoms.actors, levels)
            for story in self._stories:
                if id(story.chapters[0]) not in flow.notes.started:
                    flow.read(f"chapter:{story.chapters[0].id}", atoms.actors)
            flow.settle()
        # Looking at a card does not bring it into play.
        used = flow.handled, flow.visited, set(flow.notes.measured)
        for phrase in (DESCRIPTION,) if self.alone else (DESCRIPTION, SCORE):
            self._call(phrase, atoms.things[PLAYER])
        self._call_display()
        for phrase, (*_, procedure) in () if self.alone else self.edition.procedures.items():
            if measure_name(procedure):
                self._call(phrase, *[atoms.things[PLAYER]] * len(procedure.signature.parameters))
        flow.handled, flow.visited, flow.notes.measured = used

    def _call_display(self) -> None:
        atoms = self.atoms
        for phrase in (
            each for each in DISPLAY_PHRASES if len(self.edition.procedures.get(each, ())) > 1
        ):
            if phrase in (STANDING, MOMENT):
                self._call(phrase, atoms.things[PLAYER])
            else:
                self._call(phrase, atoms.all_things, you=NOTHING | atoms.actors)

    def _call(self, phrase: str, *given: int, you: int = NOTHING) -> int:
        names = {f"#{place}": value for place, value in enumerate(given)}
        return self.flow.run(g.Call(phrase, tuple(map(g.Local, names))), {g.YOU: you, **names})

    def _telling(self, runs: list[Runs]) -> Caps:
        """The caps that hold for every way to begin, and that leave out something."""
        flow, numbers, caps = self.flow, self.atoms.numbers, Caps({}, {})
        # A cap costs a second pass, and a story's own engine follows these counts better.
        for key in [each for each in flow.notes.writes if sort_of(each[1]) not in EXACT_COUNTS]:
            held = flow.held(key) & numbers.all
            if all(held & ~numbers.of(each.cap(key)) for each in runs):
                values = r.union(each.cap(key) for each in runs)
                caps.fields.update({key: values} if held & ~numbers.of(values) else {})
        for pile in filter(flow.notes.measured.__contains__, flow.piles.values()):
            if all(each.capacity(pile) < self.atoms.count(pile.cards) for each in runs):
                caps.zones[id(pile.field)] = max(each.capacity(pile) for each in runs)
        return caps

    @cached_property
    def sites(self) -> dict[int, Site]:
        return sites_of(self.atoms)

    @cached_property
    def loose_chapters(self) -> int:
        return self.flow.loose_chapters()

    @cached_property
    def questions(self) -> Questions:
        return Questions(self.flow)

    @cached_property
    def reasons(self) -> Reasons:
        from questdeck_compiler.analysis.reach.reasons import Reasons

        return Reasons(self.flow, self.sites, self.questions, self.enters_play)

    def runs(self, node: g.Node) -> bool:
        """Whether a statement, routine, branch or option may run."""
        notes = self.flow.notes
        return not self.complete or id(node) in notes.started or id(node) in notes.reached

    def returns(self, chapter: g.Chapter) -> bool:
        """Whether it may finish without a `goto` or an `end`."""
        routine = self.flow.routines.get(id(chapter))
        return not self.complete or bool(routine and routine.result)

    def runs_story(self, story: g.Story) -> bool:
        """Whether this very story was followed in full."""
        return self.complete and any(story is each for each in self._stories)

    def readers(self, story: g.Story) -> int:
        routines = (self.flow.routines.get(id(chapter)) for chapter in story.chapters)
        return union(routine.given[g.YOU] for routine in routines if routine)

    def answer(self, question: g.Expression, names: Locals) -> int:
        """All that it may come to at any time in play; 0 if that is not known."""
        return self.questions.answer(question, names) if self.complete else 0

    def before(self, statements: frozenset[int]) -> Reach:
        """All that can happen before any of these statements, given by identity, has run."""
        if statements not in self._before:
            self._before[statements] = self.supposing(lambda flow: flow.withheld.update(statements))
        return self._before[statements]

    def supposing(self, suppose: Callable[[Statements], None]) -> Reach:
        return Reach(self.graph, self.mission, alone=self.alone, suppose=suppose)

    def may_lie_in(self, thing_key: str, zone_field_id: str) -> bool:
        piles = (pile for pile in self.flow.piles.values() if pile.field.id == zone_field_id)
        return not self.complete or any(pile.cards & self.atoms.thing(thing_key) for pile in piles)

    def possible_values(self, field_id: str) -> frozenset[str] | None:
        """The keys of the things, or the words, that a state field may hold besides nothing."""
        atoms, keys = self.atoms, ((True, field_id), (False, field_id))
        fields = [field for key in keys for field in atoms.fields_called(key)]
        mask = union(map(self.flow.held, keys))
        if not (self.complete and fields) or mask & (atoms.numbers.all | ANY_TEXT | EITHER):
            return None
        if any(field.role != "state" or field.type.name == "condition" for field in fields):
            return None
        things = [
            f"{key}{n + 1}" if key == PLAYER else f"{key}#{n + 1}" if n else key
            for key in atoms.meanings(mask & atoms.all_things)
            for n in range(atoms.copies[key])
        ]
        return frozenset((*things, *atoms.meanings(mask & atoms.words)))

    def enters_play(self, card_id: str) -> bool:
        """Whether it may do more than lie in the box, or untouched in one pile on the table."""
        return not self.complete or bool(self._used & self.atoms.thing(card_id))

    def why_not(self, card_id: str) -> str:
        """Sentences on why a card never enters play; none if it may."""
        return "" if self.enters_play(card_id) else self.reasons.of_card(card_id)

    @cached_property
    def _used(self) -> int:
        used, placed = self.flow.handled, 0
        for pile in self.flow.piles.values():
            used |= pile.cards if pile.is_owned or pile.field.in_play else pile.cards & placed
            placed |= pile.cards
        return used | placed & self.flow.visited


def _suppose_anything(flow: Statements) -> None:
    """A faulty line is left out of the graph, and might have stored or moved anything."""
    atoms = flow.atoms
    flow.put_everywhere(atoms.all_things)
    for field in atoms.variables.values():
        if field.role == "state":
            flow.set_variable(field.id, atoms.numbers.clamped(atoms.anything(field.type), field))
    for field, things in (each for declared in atoms.members.values() for each in declared):
        if field.role == "state":
            values = atoms.numbers.clamped(atoms.anything(field.type), field)
            flow.set_member(field.id, things, values)


class _Shared:
    def __init__(self, graph: g.Graph) -> None:
        self.graph = graph
        self.games: dict[tuple[str | None, bool], Reach] = {}
        self.numbers: set[int] = set()
        for node in walk(graph.content):
            if type(node) is g.Constant and isinstance(node.value, int):
                self.numbers.add(int(node.value))
            elif type(node) is g.Field:
                self.numbers |= {node.low or 0, node.high or 0}


# For one graph at a time. Graphs are told apart by identity, since hashing one is slow.
_shared: list[_Shared] = []


def _shared_for(graph: g.Graph) -> _Shared:
    if not _shared or _shared[0].graph is not graph:
        _shared[:] = [_Shared(graph)]
    return _shared[0]


def reaches(graph: g.Graph, missions: Iterable[str | None]) -> list[Reach]:
    """With stories played alone too, and each different game once."""
    return list(dict.fromkeys(reach(graph, mission, alone=True) for mission in missions))


def reach(graph: g.Graph, mission: str | None, *, alone: bool = False) -> Reach:
    mission = None if is_only_a_name(graph, mission) else mission
    games = _shared_for(graph).games
    if (mission, alone) not in games:
        games[mission, alone] = Reach(graph, mission, alone=alone)
    return games[mission, alone]
