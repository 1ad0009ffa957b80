"""Takes several cards in one go, where the rules ask for them one at a time.

Each card is an ordinary choice of the game. Which options lead back to the same question is tried
on a guess at the position, so the answer tells a seat nothing that it cannot see.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from questdeck_runtime.bots.passes import idle_option
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.session.session import Session
from questdeck_runtime.vm.guesses import resample
from questdeck_runtime.vm.seat_view import hidden_from
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing

_MOST_TRIED = 60  # options of one question
_MOST_FOLLOWING = 12  # options of the question that follows a card


class Row(NamedTuple):
    copies: int  # how often the option can be taken
    following: dict[str, str]  # the options of the question that it leads to, if any: words by key


class Several(NamedTuple):
    rows: dict[int, Row]  # by the index of an option
    most: int
    finish: int | None  # the option that ends the pick


def several(state: State) -> Several | None:
    """None unless at least two cards can be taken before the question changes."""
    if state.site is None or state.site.gathering or len(state.offered) > _MOST_TRIED:
        return None
    cards = {at: item for at, (_, item) in enumerate(state.offered) if _is_card(state, item)}
    if not cards or state.is_asked_unseen():
        return None
    hidden, guess = set(hidden_from(state, state.seat)), resample(state, state.seat, 0)
    try:
        rows = {
            at: Row(_copies(state, at, hidden), following)
            for at, card in cards.items()
            if card not in hidden and (following := _following(guess, at, hidden)) is not None
        }
        finish, most = idle_option(state), sum(row.copies for row in rows.values())
        if finish is None and most > 1:
            most = _rounds(guess, most)
    except QuestdeckError:  # The guess led to a rule that fails.
        return None
    return Several(rows, most, finish) if most > 1 else None


class Plan:
    """The cards still to be taken. It ends as soon as play takes another course."""

    def __init__(self, state: State, picks: Sequence[tuple[int, int | None]]) -> None:
        """Each pick is an option, and perhaps the answer to the question that follows it.

        The last may be the option that ends the pick.
        """
        offer = several(state)
        finish = offer is not None and picks[-1][0] == offer.finish
        picks = picks[:-1] if finish else picks
        if offer is None or not 0 < len(picks) <= offer.most:
            most = f"from 1 to {offer.most}" if offer else "just one"
            raise PlayError(f"Pick {most} of these.")
        self._asked = state
        self._wanted: list[tuple[tuple[str, object], str | None]] = []
        for index, then in picks:
            row = offer.rows.get(index)
            if row is None or sum(at == index for at, _ in picks) > row.copies:
                raise PlayError("Those choices cannot be taken together.")
            if then is not None and then >= len(row.following):
                raise PlayError("That choice is not on offer.")
            answer = None if then is None else list(row.following)[then]
            self._wanted.append((_identity(state, index), answer))
        if finish and offer.finish is not None:
            self._wanted.append((_identity(state, offer.finish), None))

    def play(self, game: Session) -> bool:
        """True if cards are left to take, once the player has answered a question in between."""
        while self._wanted and game.status == "waiting" and _is_again(game.state, self._asked):
            wanted, answer = self._wanted.pop(0)
            offered = [_identity(game.state, at) for at in range(len(game.state.offered))]
            if wanted not in offered:
                return False
            game.choose_index(offered.index(wanted))
            if not _is_same_player(game.state, self._asked):
                return False
            keys = [offer.key for offer in game.state.choices()]
            if answer in keys and not _is_again(game.state, self._asked):
                game.choose_index(keys.index(answer))
        return bool(self._wanted) and _is_same_player(game.state, self._asked)


def _is_card(state: State, item: object) -> bool:
    if not isinstance(item, Thing):
        return False
    return not item.acts and "piece" not in item.kinds and state.v[item.at] is not None


def _identity(state: State, index: int) -> tuple[str, object]:
    """The same for any copy of a card, since `distinct` offers the next copy under a new key."""
    option, item = state.offered[index]
    return option.id, item.copies[0] if isinstance(item, Thing) else item


def _copies(state: State, index: int, hidden: set[Thing]) -> int:
    """The card, and its copies in the same zone that have no option of their own."""
    option, card = state.offered[index]
    apart = {item for other, item in state.offered if other is option}
    beside = (each for each in state.v[state.v[card.at].slot] if each not in hidden)
    return 1 + sum(each in card.copies and each not in apart for each in beside)


def _is_same_player(state: State, asked: State) -> bool:
    return state.status == "waiting" and (state.seat, state.turn) == (asked.seat, asked.turn)


def _is_again(state: State, asked: State) -> bool:
    return state.site is asked.site and _is_same_player(state, asked)


def _after(state: State, index: int) -> State:
    twin = state.copy()
    twin.apply(index)
    return twin


def _following(guess: State, index: int, hidden: set[Thing]) -> dict[str, str] | None:
    """None unless the option leads back to its question, at once or by way of one other."""
    then = _after(guess, index)
    if _is_again(then, guess):
        return {}
    is_known = then.generator == guess.generator and hidden.isdisjoint(x for _, x in then.offered)
    if not (is_known and _is_same_player(then, guess)) or len(then.offered) > _MOST_FOLLOWING:
        return None
    if all(_is_again(_after(then, at), guess) for at in range(len(then.offered))):
        return {offer.key: offer.text for offer in then.choices()}
    return None


def _rounds(guess: State, most: int) -> int:
    """How often the question is asked, if a card is taken each time."""
    state, rounds = guess, 0
    while rounds < most and _is_again(state, guess):
        cards = [at for at, (_, item) in enumerate(state.offered) if _is_card(state, item)]
        if not cards:
            break
        state, rounds = _after(state, cards[0]), rounds + 1
        if _is_same_player(state, guess) and not _is_again(state, guess):
            state = _after(state, 0)
    return rounds
