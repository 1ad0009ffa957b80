"""What is so of a game, read from the list of its plays."""

from itertools import product
from typing import NamedTuple

from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seats import score, table_description, winners
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing
from questdeck_runtime.vm.world import World
from random_games.marks import Recorder, at, marked
from random_games.plays import Allowance, Plays

MOST_STRETCHES = 6_000
# Where play runs out of steps or of stack is an accident, so all such failures are one fault.
RUNAWAY = ("runaway", "", 0)
FAULTS = ("dead-end", "no-option", "false-claim", "failure", "misfit", "runaway")


class Loop(NamedTuple):
    """A set of positions that play never leaves, by the places where it may be reported."""

    places: frozenset
    asks: bool
    is_in_story: bool


def own(graph):
    return tuple(layer for layer in graph.content if layer.role != "prelude")


def missions_of(graph):
    return [None] * (graph.default_mission is None) + [layer.id for layer in graph.missions]


def mentions_clock(graph):
    return g.Variable("turn-number") in walk(own(graph))


def _number_settings(graph):
    """Those that some line reads."""
    nodes = list(walk(own(graph)))
    settings = (each for each in nodes if isinstance(each, g.Field) and each.role == "setting")
    return [
        each for each in settings if each.type.name == "number" and g.Variable(each.id) in nodes
    ]


def tables(graph, mission):
    """Each number of players, with each value of each yes/no, word and card setting."""
    edition = Edition(graph, mission)
    fewest, most = edition.players
    world, values = World(edition, fewest, {}), {}
    for field in (each for each in edition.fields.values() if each.role == "setting"):
        if field.type.name == "flag":
            values[field.name] = ("no", "yes")
        elif field.type.name == "word":
            values[field.name] = field.type.words
        elif field.type.name == "thing":
            values[field.name] = [thing.key for thing in world.of_kind(field.type.kind)]
    for players, *chosen in product(range(fewest, most + 1), *values.values()):
        yield players, dict(zip(values, chosen, strict=True))


class Reading:
    """Turns positions and errors into marks."""

    def __init__(self, graph):
        nodes = list(walk(own(graph)))
        self.files = {node.origin[0] for node in nodes if hasattr(node, "origin")}
        self.choices = {node.origin: node for node in nodes if isinstance(node, g.Choice)}
        self.story_of = {
            chapter.origin[:2]: story for story in graph.stories for chapter in story.chapters
        }

    def failure(self, error):
        if "Give it a way to stop" in error.message:
            return RUNAWAY
        lines = [each for each in (*error.callers, error.origin) if each and each[0] in self.files]
        return at("failure", lines[-1]) if lines else ("failure", "", 0)

    def position(self, state):
        if state.stuck:
            yield at(state.stuck, state.stuck_at)
        if state.site and (choice := self.choices.get(state.site.origin)):
            yield at("passed", choice.origin)
            yield from (at("option", choice.options[o.position].origin) for o, _ in state.offered)
        yield from (at("card", item.origin) for _, item in state.offered if isinstance(item, Thing))
        if state.status == "finished" and state.story is None:
            yield "finish", state.machine.mission, 0
            if winners(state):
                yield "victory", state.machine.mission, 0

    def side_failures(self, state, seats):
        """Those of a bot's score and of the description of the table, which change nothing."""
        for seat, look in product(seats, (score, table_description)):
            twin = state.copy()
            twin.observer = None
            try:
                look(twin, seat)
            except RuleError as error:
                yield self.failure(error)

    def loop(self, plays, members):
        inside = [marks for source, _, marks in plays.edges if source in members]
        chapters = {mark[1:] for marks in inside for mark in marks if mark[0] == "chapter"}
        states = [plays.states[number] for number in members]
        choices = {state.site.origin[:2] for state in states if state.site}
        chapters |= {state.chapter.origin[:2] for state in states if state.chapter}
        firsts = {self.story_of[each].id: each for each in sorted(chapters, reverse=True)}
        passed = {mark[0] for marks in inside for mark in marks}
        if "turn" in passed or not chapters:
            return Loop(frozenset(choices), bool(choices), False)
        # Rules that read one chapter after another within a turn may count as part of the story.
        places = {*firsts.values(), *(choices if "outside" in passed else ())}
        return Loop(frozenset(places), bool(choices), "outside" not in passed)

    def last_read(self, plays, how):
        """Each chapter left in this way for good, and whether anyone is asked after that."""
        readable = {}
        for _, target, marks in plays.edges:
            for index, (what, *place) in enumerate(marks):
                if what != how:
                    continue
                story = self.story_of[tuple(place)]

                def reads(mark, story=story):
                    return mark[0] == "chapter" and self.story_of[mark[1:]] is story

                if story.id not in readable:
                    readable[story.id] = plays.leading_to(reads)
                if target not in readable[story.id] and not any(map(reads, marks[index:])):
                    yield place, bool(plays.states[target].offered)


class Truth:
    """`marks` has all that some play does, and `optional` the faults that may go unreported.

    A story that no game reads is played alone. What that does outside the story is put `aside`.
    """

    def __init__(self, graph, most=MOST_STRETCHES):
        self.graph, self.marked, self.reading = graph, marked(graph), Reading(graph)
        self.marks, self.optional, self.aside = set(), set(), set()
        self.loops = {}  # whether each must be reported
        self.going_round = set()  # the missions whose turns go on for ever in every play
        self._allowance, self._reads_clock = Allowance(most), mentions_clock(graph)
        for mission in missions_of(graph):
            loops = self._list(mission, None)
            can_end = ("finish", mission, 0) in self.marks
            for loop in loops:
                is_due = can_end or loop.is_in_story or not loop.asks
                self.loops[loop] = self.loops.get(loop) or is_due
                self.going_round.update([] if is_due else [mission])
        self.unread = [
            story
            for story in graph.stories
            if not any(at("chapter", each.origin) in self.marks for each in story.chapters)
        ]
        for story in self.unread:
            self._list_alone(story)
        self.numbers = [each.name for each in _number_settings(graph)]
        self.beyond = self._with_other_numbers()

    def _with_other_numbers(self):
        """Not every value of a number setting can be tried, but a few may refute a "never"."""
        usual = self.marks, self.optional
        beyond = self.marks = set()
        self.optional = set()
        for name, value, mission in product(self.numbers, (0, 3), missions_of(self.graph)):
            self._list(mission, None, {name: value})
        self.marks, self.optional = usual
        return beyond

    def _list_alone(self, story):
        in_game, self.marks = self.marks, set()
        for mission in missions_of(self.graph):
            if story.id in Edition(self.graph, mission).stories:
                self.loops |= dict.fromkeys(self._list(mission, story.id), True)
        lines = {node.origin[:2] for node in walk(story) if hasattr(node, "origin")}
        flags = {(field.id, 0) for field in story.variables}
        judged = {m for m in self.marks if m[0] in FAULTS or m[1:] in lines or m[1:] in flags}
        self.aside |= self.marks - judged
        # Alone, a story may be let past a goal that nobody has met.
        self.optional.update(("stranded", *mark[1:]) for mark in judged if mark[0] == "waits")
        self.marks = in_game | judged

    def _list(self, mission, story, numbers=None):
        loops = []
        for players, settings in tables(self.graph, mission):
            self._allowance.spend(50)
            machine = Machine(
                self.marked,
                mission=mission,
                players=players,
                settings=settings | (numbers or {}),
                observer=Recorder(),
            )
            start = State(machine, 0, (), True)
            plays = Plays(start, lambda s: s.begin_game(story), self._allowance, self._reads_clock)
            self._read(plays)
            loops += [self.reading.loop(plays, members) for members in plays.closed_sets()]
        return loops

    def _read(self, plays):
        reading, machine = self.reading, plays.states[0].machine
        self.marks.update(mark for _, _, marks in plays.edges for mark in marks)
        self.marks.update(map(reading.failure, plays.errors.values()), plays.in_words)
        for _, state in plays.resting():
            self.marks.update(reading.position(state))
            if len(state.offered) > 1:
                self.marks.update(reading.side_failures(state, [state.seat]))
            self.optional.update(reading.side_failures(state, range(machine.players)))
        if any(name.startswith("goto <") for name in machine.edition.procedures):
            for place, goes_on in reading.last_read(plays, "abandoned"):
                (self.marks if goes_on else self.optional).add(("dead-end", *place))
            self.optional.update(("stranded", *at) for at, _ in reading.last_read(plays, "waits"))
