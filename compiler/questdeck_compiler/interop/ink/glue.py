"""Decides which words start a paragraph, and which go on with one, as ink's glue and lines say.

It follows every way through the story with two things in mind: what ink would put before the next
words, and what the language would. Where a text can be reached both glued and not, `{and}` is
added to the ways that are glued, and the story is followed again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.draft import TOP, Draft
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.spacing import NOTHING, Outcome, Spelling, spelling
from questdeck_compiler.interop.ink.values import Out

_BREAK = "\n"
_BLANK = Outcome(is_empty=True, leads=False, trails=False)
_OPENINGS = (None, (), (NOTHING,), (NOTHING, " "))


class _Join(NamedTuple):
    """What lies between the last words and the next. Each site is the step that last set that."""

    last: s.Say | None = None  # none at the top of a page
    has_space: bool = False
    keeps_space: bool = False
    has_newline: bool = False
    is_glued: bool = False
    is_closed: bool = False  # by a tag, which glue cannot reach across
    outside: tuple[bool, ...] = ()  # `has_space` before each function that has shown nothing yet
    run_on: str | None = None
    space_site: s.Step | None = None
    join_site: s.Step | None = None
    break_site: s.Step | None = None


_States = frozenset[_Join]
_FRESH = frozenset([_Join()])
_NONE = frozenset[_Join]()


def join_paragraphs(draft: Draft) -> None:
    _Glue(draft).run()


class _Glue:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._run_ons: dict[s.Step, str] = {}  # what is to be written there; a break takes it back
        self._chosen: dict[s.Say, Spelling] = {}
        self._tracked: set[s.Say] = set()
        self._before: dict[s.Step, Out] = {}
        self._then: dict[s.Step, Out] = {}

    def run(self) -> None:
        while stuck := self._settle():
            self._tracked |= stuck
        lasts = {state.last for say in self._tracked for state in self._arrivals[say]} - {None}
        for step, states in self._arrivals.items():
            if step in lasts or step in self._tracked or any(x.last in lasts for x in states):
                self._track(step, {x for x in states if x.last in lasts}, step in lasts)
        for piece in self._draft.pieces.values():
            self._apply(piece.body)

    def _settle(self) -> set[s.Say]:
        """Gives the words for which no `{and}` will do."""
        before, self._run_ons, stuck = None, {}, set()
        while before != self._run_ons:
            before = dict(self._run_ons)
            self._follow_all()
            says = (x for x in self._arrivals if isinstance(x, s.Say) and x not in self._tracked)
            stuck = {say for say in says if not self._mend(say, self._arrivals[say])}
        return stuck

    def _track(self, step: s.Say | s.Gap, states: set[_Join], is_last: bool) -> None:
        """The last resort: a variable follows what ink would put between the words."""
        at, outcome = step.at, None
        word = self._draft.added(at, "spacing", _word(_Join()), "(spacing)")

        def among(some: Iterable[_Join]) -> s.Value:
            tests = (s.Op("==", (word, x)) for x in sorted(set(map(_word, some)), key=str))
            return reduce(lambda one, other: s.Op("or", (one, other)), tests)

        if isinstance(step, s.Say):
            outcome, *others = {outcome for outcome, _ in spelling(step.parts).outcomes}
            if others:  # The next attempt has a step for each alternative.
                self._draft.facts.add("apart", at)
                message = "The glue and spaces here depend too much on the way that leads here."
                self._draft.refuse(Refusal(at, message, "Give each way its own copy of this line."))
        if step in self._tracked and outcome:
            is_open = any(state.run_on is not None for state in states)
            self._before[step] = [s.Say(at, (NOTHING,), True)] * is_open
            for gap in (" ", ""):
                if some := [state for state in states if _wanted(state, outcome) == gap]:
                    branch = s.Branch(at, among(some), [s.Say(at, (NOTHING,), True, gap)], True)
                    self._before[step].append(s.If(at, [branch]))
        if isinstance(step, s.Say) and outcome and not outcome.is_empty:
            self._then[step] = [s.Set(at, word.key, _word(_said(_Join(), step, outcome)))] * is_last
            return
        ways: dict[s.Address, list[_Join]] = {}
        for state in states:
            after = (
                _after(state, step)
                if isinstance(step, s.Gap)
                else _said(state, step, outcome or _BLANK)
            )
            if _word(after) != _word(state):
                ways.setdefault(_word(after), []).append(state)
        branches = [
            s.Branch(at, among(some), [s.Set(at, word.key, after)], is_added=True)
            for after, some in sorted(ways.items(), key=lambda each: each[0].piece)
        ]
        is_always = len(ways) == 1 and sum(map(len, ways.values())) == len(states)
        self._then[step] = branches[0].body if is_always else [s.If(at, branches)] * bool(ways)

    def _follow_all(self) -> None:
        self._arrivals: defaultdict[s.Say | s.Gap, set[_Join]] = defaultdict(set)
        self._entries: defaultdict[str, set[_Join]] = defaultdict(set)
        self._scenes: dict[tuple[str, _States], _States] = {}
        self._options: dict[s.Option, tuple[_States, list[_States]]] = {}
        self._pending = [(TOP, _FRESH)]
        unseen = (key for key, x in self._draft.pieces.items() if x.sort in ("knot", "part"))
        while self._pending or (key := next((x for x in unseen if not self._entries[x]), None)):
            key, states = self._pending.pop() if self._pending else (key or "", _FRESH)
            if new := states - self._entries[key]:
                self._entries[key] |= new
                self._block(self._draft.pieces[key].body, new, [])

    def _block(self, block: Out, states: _States, stopped: list[_States]) -> _States:
        for step in block:
            self._draft.spend(step.at)
            if isinstance(step, s.Say):
                self._arrivals[step] |= states
                outcomes = {outcome for outcome, _ in spelling(step.parts).outcomes}
                states = self._written(step, (_said(x, step, o) for x in states for o in outcomes))
            elif isinstance(step, s.Gap) and step.sort != "mark":
                self._arrivals[step] |= states
                states = self._written(step, (_after(state, step) for state in states))
            elif isinstance(step, s.If):
                missed = states if step.branches[-1].test else _NONE
                states = missed.union(
                    *(self._block(x.body, states, stopped) for x in step.branches)
                )
            elif isinstance(step, s.Choice):
                states = self._choice(step, states, stopped)
            elif isinstance(step, s.Play):
                states = self._scene(step.piece, states)
            elif isinstance(step, s.LEAVING):
                self._pending += [(step.piece, states)] if isinstance(step, s.Goto) else []
                stopped += [states] if isinstance(step, s.Stop) else []
                return _NONE
        return states

    def _choice(self, choice: s.Choice, states: _States, stopped: list[_States]) -> _States:
        found = self._block(choice.otherwise.body, states, stopped) if choice.otherwise else _NONE
        for option in choice.options:
            if isinstance(option, s.Offer):
                found |= self._scene(option.piece, _FRESH)
                continue
            if option not in self._options:  # Each starts a page, whatever came before.
                stops: list[_States] = []
                self._options[option] = self._block(option.body, _FRESH, stops), stops
            found |= self._options[option][0]
            stopped += self._options[option][1]
        return found

    def _scene(self, key: str, states: _States) -> _States:
        if (key, states) not in self._scenes:
            stopped: list[_States] = []
            found = self._block(self._draft.pieces[key].body, states, stopped)
            self._scenes[key, states] = found.union(*stopped)
        return self._scenes[key, states]

    def _written(self, step: s.Step, states: Iterable[_Join]) -> _States:
        if (run_on := self._run_ons.get(step)) is None:
            return frozenset(states)
        return frozenset(
            each._replace(run_on=None if run_on == _BREAK else each.run_on or run_on)
            for each in states
        )

    def _mend(self, say: s.Say, states: set[_Join]) -> bool:
        """Whether every way in is right already."""
        for opening in _OPENINGS:
            self._chosen[say] = spelling(say.parts, opening)
            if not _faults(self._chosen[say], states):
                return True
        plain = spelling(say.parts)
        is_new = any(_wanted(x, o) == _BREAK for x in states if x.last for o, _ in plain.outcomes)
        faults = _faults(plain if is_new else spelling(say.parts, (NOTHING,)), states)
        for state, wanted in faults:
            site = state.break_site if wanted == _BREAK else state.join_site
            site = state.space_site if wanted == " " and state.has_space else site
            if site and (site not in self._run_ons or (self._run_ons[site], wanted) == ("", " ")):
                self._run_ons[site] = wanted
        return False

    def _apply(self, block: Out) -> None:
        made: Out = []
        for step in block:
            run_on = self._run_ons.get(step)
            for inner in s.blocks_under(step):
                self._apply(inner)
            if isinstance(step, s.Say):
                is_plain = step in self._tracked or step not in self._chosen
                chosen = spelling(step.parts) if is_plain else self._chosen[step]
                made += self._before.get(step, ())
                if not all(outcome.is_empty for outcome, _ in chosen.outcomes):
                    made.append(s.Say(step.at, chosen.parts, chosen.joins))
            elif not isinstance(step, s.Gap):
                made.append(step)
            last = made[-1] if made else None
            if (
                run_on is not None
                and isinstance(last, s.Say)
                and run_on != _BREAK
                and last.parts != (NOTHING,)
            ):
                last.run_on = last.run_on or run_on
            elif run_on is not None:
                made.append(s.Say(step.at, (NOTHING,), True, None if run_on == _BREAK else run_on))
            for each in self._then.get(step, ()):
                above = made[-1] if made else None
                if isinstance(each, s.Set) and isinstance(above, s.Set) and above.key == each.key:
                    made.pop()
                made.append(each)
        block[:] = made


def _word(state: _Join) -> s.Address:
    traits = ["space" if state.has_space else "tight", *["new-line"] * state.has_newline]
    traits += (
        ["kept"] * state.keeps_space + ["glued"] * state.is_glued + ["tagged"] * state.is_closed
    )
    traits += ("in-function-spaced" if each else "in-function" for each in state.outside)
    return s.Address(f"({'-'.join(traits)})")


def _said(state: _Join, say: s.Say, outcome: Outcome) -> _Join:
    if not outcome.is_empty:
        return _Join(say, outcome.trails, outcome.keeps, space_site=say, join_site=say)
    if outcome.leads and not (state.has_newline or state.has_space):
        return state._replace(has_space=True, space_site=say)
    return state


def _after(state: _Join, gap: s.Gap) -> _Join:
    if gap.sort == "newline" and not (state.is_glued or state.outside):
        return state._replace(has_newline=True, break_site=gap)
    if gap.sort == "glue":
        return state._replace(has_newline=state.is_closed, is_glued=True, join_site=gap)
    if gap.sort == "tag":
        return state._replace(is_closed=state.has_newline)
    if gap.sort == "enter":
        return state._replace(outside=(*state.outside, state.has_space))
    if gap.sort == "leave" and state.outside:
        *outside, had_space = state.outside
        return state._replace(outside=tuple(outside), has_space=had_space)
    if gap.sort == "leave":
        return state._replace(has_space=state.keeps_space, has_newline=False, join_site=gap)
    return state


def _wanted(state: _Join, outcome: Outcome) -> str:
    return _BREAK if state.has_newline else " " * (state.has_space or outcome.leads)


def _faults(chosen: Spelling, states: Iterable[_Join]) -> list[tuple[_Join, str]]:
    """Each way in that this spelling gets wrong, with what should come between."""
    found = []
    for state in states:
        for outcome, leads in chosen.outcomes:
            given = " " if leads or state.run_on else ""
            given = given if chosen.joins or state.run_on is not None else _BREAK
            if state.last and not outcome.is_empty and given != _wanted(state, outcome):
                found.append((state, _wanted(state, outcome)))
    return sorted(found, key=lambda each: (each[0].last.at if each[0].last else (), each[1]))
