"""Passes for a seat until something concerns it. Each pass is an ordinary choice of the game.

Whether a seat is asked depends only on what every seat can see.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from questdeck_runtime.bots.passes import idle_option
from questdeck_runtime.errors import PlayError
from questdeck_runtime.session.session import Session
from questdeck_runtime.vm.narration import Words
from questdeck_runtime.vm.seats import played_by
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing
from questdeck_runtime.vm.visibility import EVERYONE, seen_by


def pass_option(state: State) -> int | None:
    """As `idle_option`, but only for an open question in the turn of another seat."""
    world, site = state.machine.world, state.site
    if site is None or site.secret or site.gathering or state.chapter or not state.turn:
        return None
    is_own_turn = state.v[world.slots["active-player"]] is world.players[state.seat]
    return None if is_own_turn else idle_option(state)


class _Order(NamedTuple):
    always: bool  # or else only until the seat is next asked
    questions: frozenset[str]  # that the player has passed on; no other is answered for them
    read: int  # how long the log was
    roles: frozenset[int]  # the variables that held the seat already


class Passers:
    def __init__(self) -> None:
        self._orders: dict[int, _Order] = {}

    def begin(self, game: Session, seat: int, *, always: bool) -> None:
        """Pass on the question that the seat is asked, and on the same one from now on."""
        state = game.question(seat)
        if state is None or state.site is None or (index := pass_option(state)) is None:
            raise PlayError("There is nothing to pass on. That takes a question in another's turn.")
        old = self._orders.get(seat)
        questions = frozenset({state.site.id, *(old.questions if old else ())})
        roles = old.roles if old else _roles(state, seat)
        game.choose_index(index, seat)
        read = state.log[1] if state.log else 0
        self._orders[seat] = _Order(always or bool(old and old.always), questions, read, roles)

    def stop(self, seat: int) -> None:
        self._orders.pop(seat, None)

    def chose(self, seat: int) -> None:
        """The player has decided something in person."""
        if not self.is_always(seat):
            self.stop(seat)

    def is_passing(self, seat: int) -> bool:
        return seat in self._orders

    def is_always(self, seat: int) -> bool:
        return seat in self._orders and self._orders[seat].always

    def due(self, game: Session) -> int | None:
        """The option to take for the seat that is asked, if it need not be troubled."""
        state = game.state
        order = self._orders.get(state.seat)
        if order is None or game.status != "waiting" or state.site is None:
            return None
        if state.site.id not in order.questions or _roles(state, state.seat) - order.roles:
            return None
        names = {thing.title for thing in _selves(state, state.seat)}
        if any(word in names for words in _told(state, order.read) for word in words):
            return None
        return pass_option(state)

    def play(self, game: Session) -> bool:
        if (index := self.due(game)) is not None:
            # A part that the seat had when it began to pass, as a defender, is news the next time.
            seat, order = game.state.seat, self._orders[game.state.seat]
            self._orders[seat] = order._replace(roles=_roles(game.state, seat))
            game.choose_index(index)
        return index is not None


def _selves(state: State, seat: int) -> set[Thing]:
    played = played_by(state, seat)
    player = state.machine.world.players[seat]
    return {player, played} if played and seen_by(state, played) == EVERYONE else {player}


def _roles(state: State, seat: int) -> frozenset[int]:
    """The public variables of cards and pieces that hold the seat, as a side holds a combatant."""
    world, selves = state.machine.world, _selves(state, seat)
    return frozenset(
        slot
        for slot in world.card_slots
        if isinstance(value := state.v[slot], Thing)
        and value in selves
        and world.slot_fields[slot].visibility == "public"
        and world.slot_fields[slot].id != "next-player"
        and ((owner := world.slot_owners[slot]) is None or seen_by(state, owner) == EVERYONE)
        and not (owner and owner.acts)
    )


def _told(state: State, read: int) -> Iterator[Words]:
    """The lines of this turn after the first `read`, from its first choice on."""
    log, choices = state.log, state.decisions - state.turn_began
    opening: list[Words] = []
    while log is not None and log[1] > read:
        log, _, kind, words, _, chooser = log
        if not choices and kind == "choice":
            # These lines also end the turn before, which is no news to whoever ended it.
            yield from opening if chooser != state.seat else ()
            return
        if not choices:
            opening.append(words)
        elif chooser != state.seat:
            yield words
        choices -= kind == "choice"
