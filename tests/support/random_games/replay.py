"""Replays a witness as `play` does, and says whether it shows what it is said to show."""

from contextlib import suppress
from inspect import currentframe

from questdeck_runtime.errors import PlayError, RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.session.premises import Premises
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.timeline import Timeline
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import State, start_game
from random_games.marks import Recorder, at, marked
from random_games.plays import Allowance, Plays, failure_in_words
from random_games.truth import MOST_STRETCHES, RUNAWAY, Reading, mentions_clock

FAILURES = ("play-fails", "setup-fails", "trigger-loop")


def is_endless_wait(finding):
    """The one `trap` that the game goes on from: a story waits for a goal that cannot be met."""
    return finding.code == "trap" and "waiting for ever" in finding.message


class _Follower(Recorder):
    """Also brings about what the witness assumes, and notes shortages and goals not yet met."""

    def __init__(self, premises):
        super().__init__()
        self.premises = Premises(premises)

    def chapter_opened(self, s, chapter, you):
        super().chapter_opened(s, chapter, you)
        self.premises.chapter_opened(s, chapter, you)
        self.premises, s.observer = s.observer, self

    def chapter_statement(self, s, node, you):
        for goal in walk(node.gate) if isinstance(node, g.Goto) else ():
            if isinstance(goal, g.Deferred):
                story = s.machine.world.things[f"story:{s.frames[-1][0].routine.story.id}"]
                is_met = False
                with suppress(RuleError):
                    is_met = s.machine.evaluate(s, goal.condition, you=you, this=story)
                self.marks += [] if is_met else [at("unmet", s.chapter.origin)]

    def ran_short(self, s, wanted, held):
        program = s.machine.program
        lines = (*program.running(currentframe()), *program.callers(s.frames))
        self.marks += [at("short-deck", line) for line in lines]


class Tables:
    """What the replays of one game share, since writing its code takes longer than playing it."""

    def __init__(self, graph):
        self.graph, self.reading, self._marked = graph, Reading(graph), marked(graph)
        self._plain, self._with_marks = {}, {}

    def session(self, setup):
        if setup.premises:
            return Session(self.graph, setup)
        if (machine := self._plain.get(_table(setup))) is None:
            session = Session(self.graph, setup)
            self._plain[_table(setup)] = session.state.machine
            return session
        luck = {"seed": setup.seed, "rolls": setup.rolls, "draws": setup.draws}
        return Session(self.graph, setup, Timeline(start_game(machine, story=setup.story, **luck)))

    def machine_with_marks(self, setup):
        if _table(setup) not in self._with_marks:
            self._with_marks[_table(setup)] = Machine(
                self._marked,
                mission=setup.mission or self.graph.default_mission,
                players=setup.players,
                settings=setup.settings,
                observer=_Follower(()),
            )
        return self._with_marks[_table(setup)]


def _table(setup):
    return setup.mission, setup.players, *setup.settings.items()


class Replay:
    """Raises `PlayError` if the witness does not fit, or if play stops before its last choice."""

    def __init__(self, tables, witness):
        self.graph, self.reading = tables.graph, tables.reading
        setup = Setup(
            story=witness.story or None,
            mission=witness.mission or None,
            players=witness.players,
            settings=dict(witness.settings),
            seed=witness.seed or 0,
            rolls=witness.rolls,
            draws=witness.draws,
            premises=witness.premises,
        )
        self.state, self.error = _in_a_session(tables, setup, witness.choices)
        self._follow(tables.machine_with_marks(setup), setup, witness.choices)

    def _follow(self, machine, setup, letters):
        """The same play again, of the game with marks."""
        state = self.twin = State(machine, setup.seed, setup.rolls, True)
        follower = state.observer = _Follower(setup.premises)
        state.draws, self.marks = setup.draws, set()
        with suppress(RuleError):
            state.begin_game(setup.story)
            for letter in letters:
                failure_in_words(state)
                self.marks.update(follower.marks, self.reading.position(state))
                follower.marks = []
                state.apply([offer.letter for offer in state.choices()].index(letter))
            self.marks.update(self.reading.position(state))
            failure_in_words(state)
        self.last_marks = follower.marks
        self.marks.update(follower.marks)
        assert self.error or state.read_log() == self.state.read_log(), "marks changed the play"

    def shows(self, finding):
        place, state = tuple(finding.span[:2]), self.state
        if finding.code in FAILURES:
            return self._fails(finding.code, place)
        if finding.code in ("false-claim", "short-deck"):
            return (finding.code, *place) in self.marks
        if is_endless_wait(finding):
            return ("unmet", *place) in self.marks
        if self.error:
            return (
                finding.code == "trap" and self._runs_away() and ("chapter", *place) in self.marks
            )
        if finding.code == "trap":
            return place in self._loop_places()
        if state.stuck == finding.code and state.stuck_at[:2] == place:
            return True
        return finding.code == "dead-end" and self._abandons(place)

    def _runs_away(self):
        return self.error is not None and self.reading.failure(self.error) == RUNAWAY

    def _fails(self, code, place):
        if code == "setup-fails" and self.twin.turn:
            return False
        if self._runs_away() or code == "trigger-loop":
            return self._runs_away()
        if ("misfit", *place) in self.marks:
            return True
        if error := self.error or failure_in_words(self.state):
            return self.reading.failure(error) == ("failure", *place)
        if code == "setup-fails" and self.twin.offered and self._loop_places():
            return True  # Setup asks for ever.
        found = set(self.reading.side_failures(self.state, range(self.state.machine.players)))
        return not found.isdisjoint({("failure", *place), RUNAWAY})

    def _onward(self):
        allowance = Allowance(MOST_STRETCHES)
        return Plays(self.twin, lambda state: None, allowance, mentions_clock(self.graph))

    def _loop_places(self):
        """Where to report the loops that lie ahead; nowhere, if any play from here stops."""
        plays = self._onward()
        if not all(degree for _, degree in plays.graph.out_degree):
            return set()
        return {p for each in plays.closed_sets() for p in self.reading.loop(plays, each).places}

    def _abandons(self, place):
        if ("abandoned", *place) not in self.last_marks:
            return False
        story, last = self.reading.story_of[place], self.last_marks[::-1]
        later = last[: last.index(("abandoned", *place))]
        later += [mark for _, _, marks in self._onward().edges for mark in marks]
        return all(self.reading.story_of[m[1:]] is not story for m in later if m[0] == "chapter")


def _in_a_session(tables, setup, letters):
    left = list(letters)
    try:
        session = tables.session(setup)
        while left:
            session.choose(left.pop(0))
    except RuleError as error:
        if left:
            raise PlayError(f"Play stops before the last choice: {error}") from None
        return None, error
    return session.state, None
