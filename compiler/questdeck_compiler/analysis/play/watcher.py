"""Makes one move of a game, and notes the parts that it shows and whatever goes wrong."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from questdeck_compiler.analysis.parts import Game
from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.display import DESCRIPTION, MOMENT, SCORE, STANDING
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.chance import SEEDED
from questdeck_runtime.vm.failures import RECURS
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.position import RUNS_AWAY, STEP_BUDGET
from questdeck_runtime.vm.seats import moment, score, standing, table_description, winners
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone

MishapKind = Literal[
    "dead-end", "no-option", "abandoned", "trap",
    "failure", "endless", "score", "description", "word",
]  # fmt: skip
# Once one rule has run away, a move gets ten times the steps of the longest so far, and this many.
_SHORT_BUDGET = 20_000
ALONE = "try <story> alone"
SELDOM = 150  # for `tools_every`
_WAITS = ("goto <", "end <")
_TAKING = frozenset({"first", "last", "nth", "random"})


class Mishap(NamedTuple):
    """`lines` has the one at fault, and then those that led to it."""

    kind: MishapKind
    lines: tuple[g.Origin, ...]
    detail: str = ""
    in_setup: bool = False


class Watcher(Observer):
    """After `play`, `reached` has the `id` of each watched node that was met.

    A card that came into play is there as its `Card`, and a victory as the `id` of its `Part`.
    """

    watched: set[int]

    def __init__(self, game: Game, nodes: Iterable[int], tools_every: int = 1) -> None:
        """Tools are slow, so at each choice they are tried three times in `tools_every`."""
        self._tools_every, self._asked = tools_every, Counter[object]()
        self._chooser: int | None = None  # who made the last move, if a bot would have weighed it
        self.watched = set(nodes)
        self.reached: list[int] = []
        self.values: list[tuple[int, Any]] = []  # of watched expressions
        self.mishaps: list[Mishap] = []
        self.chapters: tuple[str, ...] = ()  # the ids of those opened
        self.values_before: dict[MishapKind, list[tuple[int, Any]]] = {}  # the last failure of each
        self.watches_tools = False  # a bot's score and the table's description, as well as play
        self._budget, self._longest = STEP_BUDGET, 0
        self._cards: dict[str, list[g.Card]] = {}
        self._victories: dict[str | None, int] = {}
        for part in game.parts:
            if isinstance(part.node, g.Card):
                self._cards.setdefault(part.node.id, []).append(part.node)
            elif part.kind == "victory":
                self._victories[part.variants[0]] = id(part)
        self._words: dict[int, tuple[g.Assign, str, set[str]]] = {}  # by the value assigned
        self._holding: set[int] = set()  # expressions whose value brings a card to light
        self._places: list[Thing] = []  # of the board, stored in this move
        self._watch_stores(game)
        procedures = [each for layer in game.graph.content[1:] for each in layer.procedures]
        self._has_waits = any(each.id.startswith(_WAITS[0]) for each in procedures)
        self._has_way_alone = any(each.id == ALONE for each in procedures)
        self._tools = {each.id for each in procedures} & {SCORE, DESCRIPTION, STANDING, MOMENT}

    def _watch_stores(self, game: Game) -> None:
        layers = game.graph.content
        fields = [f for x in layers for f in (*x.fields, *(f for k in x.kinds for f in k.fields))]
        words: dict[str, set[str]] = {}
        for field in fields:
            words.setdefault(field.id, set()).update(field.type.words or ("",))
        holders = {field.id for field in fields if field.type.name == "thing"}
        code = tuple((x.procedures, x.rules, x.kinds, x.cards, x.stories) for x in layers)
        for node in walk(code) if game.graph.has_rules else ():
            if type(node) is g.Assign and not isinstance(node.target, g.Local):
                name = node.target.id if isinstance(node.target, g.Variable) else node.target.field
                if name in holders:
                    self._holding.add(id(node.value))
                elif "" not in words.get(name, {""}):
                    self._words[id(node.value)] = node, name, words[name]
            elif type(node) is g.Builtin and node.name in _TAKING and _is_from_zone(node):
                self._holding.add(id(node))
        self.watched |= self._holding | self._words.keys()

    def play(self, state: State, advance: Callable[[State], object], *, in_words: bool) -> None:
        """`in_words` also works out all that a person or a bot would be told. It is slower."""
        self.reached, self.values, self.mishaps, self.chapters = [], [], [], ()
        self._chooser = state.seat if len(state.offered) > 1 else None
        is_first = len(state.frames) == 1
        state.logging, state.step_budget = in_words, self._budget
        try:
            advance(state)
            self._longest = max(self._longest, self._budget - state.fuel)
            if in_words and state.offered:
                state.choices(), state.prompt
        except RuleError as error:
            state.offered, state.paused_at, state.status = [], None, "stuck"
            if error.message in (RUNS_AWAY, RECURS):
                self.expect_runaways()
                self._note("endless", state, error)
            elif not any(each.kind == "abandoned" and each.detail for each in self.mishaps):
                self._note("failure", state, error)
            return
        finally:
            state.log = None
            if is_first:
                self._held_from_the_start(state)
            if self._places:
                self._put_on_the_board(state)
        if state.stuck_at is not None:
            kind: MishapKind = "no-option" if state.stuck == "no-option" else "dead-end"
            lines = (state.stuck_at, *reversed(state.machine.program.callers(state.frames)))
            self.mishaps.append(Mishap(kind, lines, in_setup=_in_setup(state)))
        elif state.status == "finished" and state.story is None and winners(state):
            self.reached.append(self._victories.get(state.machine.mission, 0))
        elif state.site is not None and state.site.gathering:
            # An earlier round may leave the loop, so that an answer to this is never carried out.
            asked = (id(option.node) for option, _ in state.offered)
            self.reached += filter(self.watched.__contains__, asked)
        if in_words:
            self._asked[state.site] += 1
            if self._asked[state.site] % self._tools_every in (0, 1, 2):
                self.try_tools(state)

    def expect_runaways(self) -> None:
        self._budget = min(STEP_BUDGET, _SHORT_BUDGET + 10 * self._longest)

    def try_tools(self, state: State) -> None:
        """Work out the bots' score and the table's description, after the last move."""
        if state.paused_at or state.status == "stuck" or not self._tools:
            return
        twin, chooser = state.copy(), self._chooser
        twin.draws = ()
        twin.chance, twin.observer = SEEDED, self if self.watches_tools else None
        if SCORE in self._tools:
            # A bot weighs the position that it decides in, and those that its options lead to.
            seats = [] if chooser is None else [chooser]
            for seat in [*seats, state.seat] if len(state.offered) > 1 else seats:
                try:
                    score(twin, seat)
                except RuleError as error:
                    self._note("score", state, error)
        if state.offered and self._tools != {SCORE}:
            try:
                table_description(twin, state.seat)
                standing(twin, state.seat, state.seat)
                moment(twin, state.seat)
            except RuleError as error:
                self._note("description", state, error)

    def _note(self, kind: MishapKind, state: State, error: RuleError) -> None:
        self.values_before[kind] = self.values.copy()
        lines = (*filter(None, [error.origin]), *reversed(error.every_caller))
        self.mishaps.append(
            Mishap(kind, lines or (("", 0, 0, 0),), error.message, _in_setup(state))
        )

    def _held_from_the_start(self, state: State) -> None:
        world = state.machine.world
        for slot in world.card_slots:
            if world.slot_fields[slot].role != "zone" and isinstance(state.v[slot], Thing):
                self.brought_in(state, state.v[slot])

    def _put_on_the_board(self, state: State) -> None:
        world, v = state.machine.world, state.v
        for slot in [each for each in world.card_slots if v[each] in self._places]:
            if (owner := world.slot_owners[slot]) and v[slot] is not world.initial[slot]:
                self.brought_in(state, owner)
        self._places = []

    def brought_in(self, state: State, thing: Thing) -> None:
        for card in self._cards.get(thing.copies[0].key, ()):
            if card.origin == thing.origin:
                self.reached.append(id(card))

    def node_reached(self, s: State, node: g.Node) -> None:
        self.reached.append(id(node))

    def chapter_opened(self, s: State, chapter: g.Chapter, you: Thing | None) -> None:
        self.chapters += () if chapter.id in self.chapters else (chapter.id,)

    def value_found(self, s: State, node: g.Expression, value: Any) -> None:
        self.values.append((key := id(node), value))
        if key in self._holding and isinstance(value, Thing):
            self.brought_in(s, value)
            if s.machine.edition.board_kind in value.kinds:
                self._places.append(value)
        elif key in self._words and value is not None:
            line, name, words = self._words[key]
            if value not in words:
                lines = (line.origin, *reversed(s.machine.program.callers(s.frames)))
                self.mishaps.append(Mishap("word", lines, f"`{name}` cannot hold `{value}`"))

    def cards_moving(self, s: State, things: tuple[Thing, ...], zone: Zone) -> None:
        """Laying a card in a common pile, from the box, does not bring it into play."""
        for thing in things if all(things) else ():  # With nothing among them, the move fails.
            if zone.in_play or zone.owner or s.v[thing.at] not in (None, zone):
                self.brought_in(s, thing)

    def cards_turning_up(self, s: State, things: tuple[Thing, ...]) -> None:
        for thing in things:
            self.brought_in(s, thing)

    def phase_leaving(self, s: State, phase: str, depth: int) -> None:
        """Where the ruleset keeps a story's place, a chapter that is left midway loses it."""
        if (
            phase == "game"
            or not self._has_waits
            or not (depth or (s.story and self._has_way_alone))
        ):
            return
        for frame in s.frames[depth:]:
            chapter = getattr(getattr(frame[0], "routine", None), "chapter", None)
            if chapter and not frame[0].point.removeprefix("after ").startswith(_WAITS):
                # Played alone, a story has no such phase, and this move is about to fail.
                self.mishaps.append(Mishap("abandoned", (chapter.origin,), "" if depth else phase))


def _is_from_zone(node: g.Builtin) -> bool:
    source = node.arguments[-1]
    return isinstance(source, g.Builtin) and source.name == "contents"


def _in_setup(state: State) -> bool:
    return any(phase[0] == "setup" for phase in state.phases)


def is_lasting(mishap: Mishap, state: State) -> bool:
    """A story left midway is not lost if the game is over, or a variable still names its place."""
    if mishap.kind != "abandoned":
        return True
    world = state.machine.world
    stories = world.edition.stories.values()
    story = next(s for s in stories if any(c.origin == mishap.lines[0] for c in s.chapters))
    chapters = {world.things[f"chapter:{chapter.id}"] for chapter in story.chapters}
    held = (state.v[slot] for slot in world.card_slots)
    return (state.status == "waiting" or bool(mishap.detail)) and all(
        chapters.isdisjoint(each if type(each) is tuple else (each,)) for each in held
    )
