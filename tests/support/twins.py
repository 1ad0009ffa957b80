"""Two plays of a game that differ only in what one seat cannot see, and all that it is given.

A twin is the same play with a little of its luck changed, or one choice of another seat. What the
seat can see is judged here from the bare state, apart from the code that makes views and logs. It
takes in whatever the rules do in the open: the values that they print, and where they wait.
"""

from collections import Counter
from random import Random
from typing import NamedTuple

import msgspec

from questdeck.api.game import Game
from questdeck.pettingzoo.environment import Environment
from questdeck_runtime.bots import BOTS
from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.snapshot import capture, restore
from questdeck_runtime.session.timeline import Timeline
from questdeck_runtime.vm.chance import Chance
from questdeck_runtime.vm.guesses import resample
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.seats import table_description
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing, Zone
from questdeck_runtime.vm.visibility import audience, seen_by
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.seat_view import SeatView
from questdeck_workbench.table.table import Table

_TRIES = 8


class Script(NamedTuple):
    luck: list  # for each die, pick or shuffle: its sort, its outcome, and what it was among
    choices: list  # of (seat, index, options on offer)


class _Unlike(Exception):
    """The seat can tell this play from the first."""


class _Luck(Chance, Observer):
    """Follows a script, and makes up what comes after it."""

    def __init__(self, graph):
        hidden = {n.id for n in walk(graph) if isinstance(n, g.Field) and n.visibility == "hidden"}
        self.watched = {
            id(node)
            for node in walk(graph)
            if isinstance(node, g.Assign) and isinstance(node.value, g.Dice)
            if getattr(node.target, "id", None) in hidden
        }

    def begin(self, script, rng):
        self.script, self.rng, self.past, self.is_unseen = script, rng, [], False

    def node_reached(self, s, node):
        self.is_unseen = True

    def _next(self, sort, among, made_up):
        outcome = made_up
        if len(self.past) < len(self.script):
            was, outcome, others = self.script[len(self.past)]
            if (was, len(others)) != (sort, len(among)):
                raise _Unlike
        self.past.append((sort, outcome, among))
        return outcome

    def roll(self, s, count, sides):
        faces = [
            self._next("die", range(sides), self.rng.randrange(sides)) + 1 for _ in range(count)
        ]
        is_seen = not self.is_unseen and all(seats >> s.viewer & 1 for seats in s.veils[-1:])
        s.sees(count, sides, faces if is_seen else None)
        self.is_unseen = False
        return faces

    def pick(self, s, items):
        return items[self._next("pick", items, self.rng.randrange(len(items)))]

    def shuffle(self, s, pile):
        order = self._next("shuffle", [*pile], self.rng.sample(range(len(pile)), len(pile)))
        pile[:] = [pile[at] for at in order]


class _Watched(State):
    """Notes what `viewer` can see. With `expected`, it stops at the first difference."""

    def sees(self, *facts):
        if self.expected is not None and self.expected[len(self.sight) :][:1] != [facts]:
            raise _Unlike
        self.sight.append(facts)

    def covered(self, value):
        if isinstance(value, Thing):
            return value if seen_by(self, value) >> self.viewer & 1 else value.back
        if isinstance(value, Zone):
            return value.field.id, self.covered(value.owner)
        return tuple(map(self.covered, value)) if isinstance(value, tuple) else value

    def say(self, kind, parts, cause):
        self.sees(kind, self.covered((parts, cause)))

    def say_more(self, parts, cause):
        self.say("more", parts, cause)

    def log_choice(self, site, option, item):
        is_heard = not site.secret or self.seat == self.viewer
        # Anyone can see which of a row of face-down cards is taken.
        place = (
            isinstance(item, Thing) and (zone := self.v[item.at]) and self.v[zone.slot].index(item)
        )
        self.sees(self.seat, is_heard and (self.offer(option, item), place))

    def offer(self, option, item):
        frame = self.frames[-1].copy()
        frame[option.slot] = item
        words = option.describe and self.machine.call(option.describe, self, frame)
        return option.id, self.covered((item, words))

    def look(self):
        world, values = self.machine.world, []
        for slot, field in world.slot_fields.items():
            owner, value = world.slot_owners[slot], self.v[slot]
            if value == world.initial[slot] and not isinstance(value, Thing):
                continue
            is_open = (
                field.role == "zone" or audience(self, field.visibility, owner) >> self.viewer & 1
            )
            if is_open and self.covered(owner) is owner:
                values.append((slot, self.covered(value)))
        places = [frame[0] for frame in self.frames]
        loose = [self.covered(each) for each in world.things.values() if self.v[each.at] is None]
        self.sees(self.status, self.waiting_for, places, self.phases, values, Counter(loose))
        if asked := self.asking(self.viewer):
            asked.__class__ = _Watched
            prompt = asked.site.describe and self.machine.call(
                asked.site.describe, asked, asked.frames[-1]
            )
            self.sees(self.covered(prompt), Counter(asked.offer(*each) for each in asked.offered))


class Twins:
    """With `tells_secrets`, the rules may print them in their description of the table."""

    def __init__(self, path, mission=None, players=None, tells_secrets=False):
        self.tells_secrets = tells_secrets
        self.table = Table([str(path)], m.Setup())
        self.graph = graph = self.table.latest.graph
        assert not self.table.latest.opened.errors
        self.luck = _Luck(graph)
        options = {"mission": mission, "players": players}
        self.machine = Machine(graph, **options, chance=self.luck, observer=self.luck)
        self.plain = Machine(graph, **options)
        self.setup = Setup(mission=mission or "", players=self.machine.players)
        limits = {"limits": (10**6, 10**6), "max_options": 128, "render_mode": None}
        self.zoo = Environment(self.plain, None, {}, **limits)
        self.zoo.agents = self.zoo.possible_agents
        self.zoo._cumulative_rewards = dict.fromkeys(self.zoo.agents, 0.0)

    def _play(self, seat, script, rng, decisions, expected=None):
        """Past the script, it goes on for so many decisions, and then until `seat` is asked."""
        self.luck.begin(script.luck, rng)
        state = _Watched(self.machine, 0, (), True)
        state.viewer, state.sight, state.expected = seat, [], expected
        state.begin_game(None)
        choices = []
        while state.look() or state.offered:
            if len(choices) < len(script.choices):
                index = script.choices[len(choices)][1]
                if index >= len(state.offered):
                    raise _Unlike
            elif expected or len(choices) >= decisions + 20 * (seat not in state.waiting_for):
                break
            else:
                index = rng.randrange(len(state.offered))
            choices.append((state.seat, index, len(state.offered)))
            state.apply(index)
        if self.tells_secrets:
            state.sees(_description(state, seat))
        if expected and len(expected) != len(state.sight):
            raise _Unlike
        return Script(self.luck.past, choices), state

    def pairs(self, seed, decisions):
        """A seat and two scripts, for each twin that is found. A play that fails has none."""
        rng = Random(seed)
        seat = rng.randrange(self.machine.players)
        try:
            script, first = self._play(seat, Script([], []), rng, rng.randint(0, decisions))
        except RuleError:
            return
        twin = script
        for _ in range(_TRIES):
            try:  # Changes that the seat cannot see pile up.
                twin = self._play(seat, _changed(twin, first, rng), rng, 0, first.sight)[0]
            except (_Unlike, RuleError):
                continue
        if twin != script:
            yield seat, script, twin

    def session(self, script):
        rolls, draws = [], []
        for sort, outcome, among in script.luck:
            left = [*range(len(among))]
            if sort == "die":
                rolls.append(outcome + 1)
            for at in {"die": [], "pick": [outcome], "shuffle": outcome}[sort]:
                draws += [left.index(at) + 1] * (len(left) > 1)
                left.remove(at)
        state = State(self.plain, 0, tuple(rolls), True)
        state.draws = tuple(draws)
        session = Session(self.graph, self.setup, Timeline(state.begin_game(None)))
        for _, index, _ in script.choices:
            session.choose_index(index)
        return session

    def given(self, script, seat, bots):
        """All that the seat receives, by the way that it gets there."""
        session = self.session(script)
        state, agent = session.state, f"player_{seat}"
        loaded = Session(self.graph, self.setup, Timeline(restore(self.plain, capture(state))))
        self.table.game = session
        self.zoo._set_state(state, 0)
        seen = self.zoo.observe(agent)
        given = {
            "api": _through_the_api(session, seat),
            "loaded": _through_the_api(loaded, seat),
            "table": [self.table.shown(str(seat), 10**6), SeatView(state, seat).variables()],
            "pettingzoo": [*(each.tolist() for each in seen.values()), self.zoo.infos[agent]],
        }
        if asked := session.question(seat):
            guess = resample(asked, seat, 1)
            given["guess"] = repr((guess.v, [frame[1:] for frame in guess.frames], guess.offered))
            given["bots"] = [BOTS[bot](asked, seed) for bot in bots for seed in (1, 2)]
        return {way: msgspec.json.encode(each) for way, each in given.items()}

    def leaks(self, seeds, decisions, bots=tuple(BOTS)):
        """For each pair of twins, by its seed, the ways in which the seat can tell them apart."""
        found = {}
        for seed in seeds:
            for seat, *scripts in self.pairs(seed, decisions):
                one, other = (self.given(script, seat, bots) for script in scripts)
                found[seed] = {way for way in one if one[way] != other[way]}
        return found


def _description(state, seat):
    twin = state.copy()
    twin.chance, twin.observer = Chance(), None
    return table_description(twin, seat)


def _through_the_api(session, seat):
    game = Game(session)
    own = [game.prompt, game.options] if game.seat == seat else []
    common = [game.status, game.seat, game.waiting_for, game.winners, game.variables, game.log()]
    return [*common, *own, game.view(seat), game.log(seat=seat), game.question(seat)]


def _changed(script, state, rng):
    luck, choices = [*script.luck], [*script.choices]
    theirs = [at for at, (seat, _, _) in enumerate(choices) if seat != state.viewer]
    shuffles = [at for at, (sort, _, among) in enumerate(luck) if sort == "shuffle" and among]
    others = [at for at, (sort, _, _) in enumerate(luck) if sort != "shuffle"]
    kinds = [each for each in (theirs, shuffles, shuffles, others) if each]
    kind = rng.choice(kinds) if kinds else None
    if kind is theirs:
        seat, index, count = choices[at := rng.choice(theirs[-4:])]
        choices[at] = seat, (index + rng.randint(1, max(count - 1, 1))) % count, count
    elif kind is others:
        sort, _, among = luck[at := rng.choice(others)]
        luck[at] = sort, rng.randrange(len(among)), among
    elif kind:
        sort, order, among = luck[at := rng.choice(shuffles)]
        order = [*order]
        unseen = [n for n, was in enumerate(order) if state.covered(among[was]) is not among[was]]
        places = unseen if len(unseen) > 1 else range(len(order))
        # Cards near the top have been dealt, and are the ones that a leak would betray.
        one, other = rng.choice(places[:4]), rng.choice(places)
        order[one], order[other] = order[other], order[one]
        luck[at] = sort, order, among
    return Script(luck, choices)
