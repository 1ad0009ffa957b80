"""The odds of a rehearsal, for a player who remembers all that their seat has seen.

What the player knows is a belief: a chance for each position that fits what they saw. It is split
by each line of the log in turn, and then by the seat's view at a decision.
"""

import json
from collections import defaultdict
from fractions import Fraction

import networkx as nx

from questdeck_runtime.graph.nodes import ENDINGS
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seat_view import view
from questdeck_runtime.vm.state import State
from random_games.plays import Allowance, TooBig, failure_in_words, identity, outcomes, steps_from

MOST_WORK = 8_000
_LARGEST_LOOP = 120
_FINEST_CHANCE = 10**9


class RehearsalFails(Exception):
    """Some play of it stops with an error, so it has no odds."""


def true_odds(graph, story, mission, character, level):
    """For each ending, its (best, worst, random) chance.

    The seat is the one that makes the decisions, or the first if several do. What another seat
    chooses in secret, or at the same time, is left to chance.
    """
    rehearsal = Machine(graph, mission=mission), story, character, level
    beliefs = _Beliefs(*rehearsal, 0)
    deciders = {state.seat for state in beliefs.states if state.offered}
    if len(deciders) == 1 and 0 not in deciders:
        beliefs = _Beliefs(*rehearsal, *deciders)
    picks = (max, min, None)
    return {end: tuple(_solve(beliefs.moves, end, pick) for pick in picks) for end in ENDINGS}


class _Beliefs:
    """`moves` has, for each belief, a distribution of what follows each option. The first is 0.

    A belief is over pairs of a position's number and the lines that are still to be read.
    """

    def __init__(self, machine, story, character, level, seat):
        self.allowance, self.seat = Allowance(MOST_WORK), seat
        self.states, self.numbers, self.sights, self.after = [], {}, {}, {}
        self.moves, self.beliefs, self.pending = {}, {}, []
        start = State(machine, 0, (), True)
        start.story = story
        action = machine.program.actions["rehearse <story> with <thing> at level <number>"]
        things = machine.world.things
        arguments = (things[f"story:{story.id}"], things.get(character), level)
        self.moves[0] = [self.split(self.play(start, lambda s: s.begin(action, arguments)))]
        while self.pending:
            number, belief, options = self.pending.pop()
            steps = [self.chosen(belief, index) for index in range(options)] or [belief]
            self.moves[number] = [self.split(each) for each in steps]

    def play(self, before, step):
        found = defaultdict(Fraction)
        for state, chance, error, _ in outcomes(before, step, self.allowance):
            number = self.numbers.setdefault(identity(state), len(self.states))
            if error or (number == len(self.states) and failure_in_words(state)):
                raise RehearsalFails
            if number == len(self.states):
                self.states.append(state)
            found[number, tuple(state.read_log(self.seat))] += chance
        return found

    def chosen(self, belief, index):
        found = defaultdict(Fraction)
        for (number, _), chance in belief.items():
            if (number, index) not in self.after:
                state = self.states[number]
                self.after[number, index] = self.play(state, steps_from(state)[index])
            for member, share in self.after[number, index].items():
                found[member] += chance * share
        return found

    def sight(self, number):
        if number not in self.sights:
            state, asked = self.states[number], self.states[number].copy()
            asked.seat = (
                self.seat
            )  # Another seat's options may name cards that this one cannot see.
            words = [(offer.letter, offer.text) for offer in asked.choices()]
            self.sights[number] = json.dumps([view(state, self.seat), asked.prompt, words])
        return self.sights[number]

    def split(self, belief):
        """By the next thing that the player sees. Nobody sees a pause."""
        groups, found, waiting = defaultdict(lambda: defaultdict(Fraction)), {}, [*belief.items()]
        while waiting:
            self.allowance.spend(0.1)
            (number, lines), chance = waiting.pop()
            state = self.states[number]
            if state.status != "waiting":
                found[state.status] = found.get(state.status, 0) + chance
            elif lines:
                groups[lines[0], 0][number, lines[1:]] += chance
            elif state.paused_at is not None:
                waiting += self.chosen({(number, ()): chance}, 0).items()
            elif state.seat != self.seat and (state.site.secret or state.site.gathering):
                for index in range(ways := len(state.offered)):
                    waiting += self.chosen({(number, ()): chance / ways}, index).items()
            else:
                groups[self.sight(number), len(state.offered)][number, ()] += chance
        for (_, options), group in groups.items():
            total = sum(group.values())
            shares = {member: chance / total for member, chance in group.items()}
            if any(share.denominator > _FINEST_CHANCE for share in shares.values()):
                raise TooBig
            key = frozenset(shares.items()), options
            if key not in self.beliefs:
                self.beliefs[key] = len(self.beliefs) + 1
                self.pending.append((self.beliefs[key], shares, options))
            found[self.beliefs[key]] = found.get(self.beliefs[key], 0) + total
        return found


def _solve(moves, ending, pick):
    """Policy iteration, one loop at a time. With no `pick`, options are taken evenly."""
    if pick is None:
        moves = {node: [_mixed(options)] for node, options in moves.items()}
    graph = nx.DiGraph((n, to) for n, options in moves.items() for each in options for to in each)
    loops = nx.condensation(graph)
    value = {node: Fraction(node == ending) for node in graph if node not in moves}

    def mean(option):
        return sum(chance * value[to] for to, chance in option.items())

    for loop in reversed(list(nx.topological_sort(loops))):
        members = loops.nodes[loop]["members"] - value.keys()
        if len(members) > _LARGEST_LOOP:
            raise TooBig
        if pick is min:
            value |= dict.fromkeys(_can_avoid(moves, members, value), Fraction(0))
            members -= value.keys()
        policy = {node: moves[node][0] for node in members}
        while policy:
            value.update(_worth(policy, value))
            # The present option comes first, so it stays unless another is strictly better.
            better = {n: (pick or max)([policy[n], *moves[n]], key=mean) for n in members}
            policy = None if better == policy else better
    return value[0]


def _mixed(options):
    mixed = defaultdict(Fraction)
    for option in options:
        for to, chance in option.items():
            mixed[to] += chance / len(options)
    return mixed


def _can_avoid(moves, members, value):
    """The members from which a player can keep the chance at nothing, if need be by going round."""
    safe = set(members)
    while True:
        kept = {
            node
            for node in safe
            if any(all(to in safe or value.get(to) == 0 for to in each) for each in moves[node])
        }
        if kept == safe:
            return safe
        safe = kept


def _worth(policy, value):
    """Gauss-Jordan elimination. `None` stands for the constant term."""
    rows = {node: defaultdict(Fraction) for node in policy}
    for node, option in policy.items():
        for to, chance in option.items():
            rows[node][to if to in policy else None] += chance * (1 if to in policy else value[to])
    for node, row in rows.items():
        stays = row.pop(node, 0)
        for to in row:  # Play that stays for ever leaves nothing else in its row.
            row[to] /= (1 - stays) or 1
        for other in rows.values():
            if share := other.pop(node, 0):
                for to, chance in row.items():
                    other[to] += share * chance
    return {node: row[None] for node, row in rows.items()}
