"""A tree search over what one seat can still do in this turn, judged by the ruleset's score.

A node is what the seat would know at one of its decisions. An option that rolls dice or touches a
hidden card has an outcome for each of several guesses at what is hidden, and is worth their mean.
Every line meets the same guesses, so luck does not favour one of them.
"""

from __future__ import annotations

from itertools import cycle, islice
from math import fsum, inf, sqrt
from operator import itemgetter

from questdeck_runtime.errors import RuleError
from questdeck_runtime.vm.guesses import resample
from questdeck_runtime.vm.seat_view import hidden_from
from questdeck_runtime.vm.seats import score, winners
from questdeck_runtime.vm.state import State

# Outcomes of a chancy option: when it is first listed, and once the search goes that way.
_GLANCE = 2
_GUESSES = 6
# A menu this short is looked through at once, since opening it says nothing of its worth.
_SHORT_MENU = 3
# Dealing the hidden cards anew takes about as long as this many moves.
_DEAL = 3
# Decisions without a gain after which a trial stops.
_IDLE = 3
# Standard errors by which an option must lead the instinct.
_CAUTION = 0.8
_WIN = 1e9
_ENDINGS = {"completed": _WIN, "ended": -_WIN, "failed": -_WIN}  # of a story played alone
# Taken off for each decision, so that the shorter of two equal lines is preferred.
_HASTE = 1e-3


class Node:
    __slots__ = ("branches", "guesses", "is_open", "known", "score", "source", "state", "value")

    def __init__(self, state: State, worth: float, is_open: bool) -> None:
        self.state = state
        self.score = self.value = worth  # as it stands, and with the best play found
        self.is_open = is_open  # whether anything below is left to try
        self.branches: list[Branch] = []
        self.source: tuple[Node, int] | None = None  # the way here, if no luck was involved
        self.guesses: dict[int, State] = {}
        # The positions reached without luck since the last chancy option, by their score.
        self.known: dict[float, list[State]] = {}


class Branch:
    """One option of a node. It has no outcomes if it goes wrong or leads nowhere new."""

    __slots__ = ("guessed", "is_chancy", "is_open", "option", "outcomes", "value", "visits")

    def __init__(self, option: int) -> None:
        self.option = option
        self.outcomes: list[Node] = []
        self.is_chancy = self.is_open = False
        self.guessed = self.visits = 0
        self.value = -inf

    def take_stock(self) -> None:
        outcomes = self.outcomes
        # A line that only comes back to known positions says nothing about the other guesses.
        values = [each.value for each in outcomes if each.value > -inf]
        self.value = fsum(values) / len(values) - _HASTE if values else -inf
        may_guess = self.is_chancy and self.guessed < _GUESSES
        self.is_open = may_guess or any(each.is_open for each in outcomes)

    def by_guess(self) -> list[float]:
        """What the best line from here comes to, under each guess at its first chancy option."""
        branch = self
        while not branch.is_chancy and branch.outcomes[0].branches:
            branch = max(branch.outcomes[0].branches, key=_value)
        values = [each.value for each in branch.outcomes if each.value > -inf]
        return list(islice(cycle(values), _GUESSES))


class Plan:
    """`instinct` is the option to beat, and so is searched at least as well as any other."""

    def __init__(self, state: State, luck: int, instinct: int) -> None:
        self.work = 0  # moves tried
        self._instinct = instinct
        self._seat, self._turn, self._luck = state.seat, state.turn, luck
        first = resample(state, state.seat, luck)
        slots = [slot for card in hidden_from(first, self._seat) for slot in (card.at, card.seen)]
        self._hidden = itemgetter(*slots) if slots else lambda values: ()
        self.root = self._node(first)
        self.root.is_open = True
        self.root.known[self.root.score] = [first]
        self._expand(self.root)
        for branch in self.root.branches:
            self._widen(self.root, branch, _GUESSES)
        _take_stock(self.root)

    def search(self, work: int) -> None:
        """Go on until nothing is left to try, or about `work` moves have been tried in all."""
        while self.root.is_open and self.work < work:
            self._trial(work)

    def choice(self) -> int:
        """The instinct, unless another option leads it by more than luck would explain."""
        root = self.root
        instinct = root.branches[self._instinct]
        if instinct.value == -inf:
            return max(root.branches, key=_value).option
        baseline, best, lead = instinct.by_guess(), instinct, 0.0
        for branch in root.branches:
            # An unfinished line with no gain yet may only be putting off a loss.
            if branch.value > instinct.value and (branch.value > root.score or not branch.is_open):
                gains = [a - b for a, b in zip(branch.by_guess(), baseline, strict=True)]
                sure = branch.value - instinct.value - _CAUTION * _standard_error(gains)
                if sure > lead:
                    best, lead = branch, sure
        return best.option

    def _trial(self, work: int) -> None:
        """Go down to something untried, play on by the score, and report back."""
        node, path = self.root, list[tuple[Node, Branch]]()
        self.work, idle = self.work + 1, 0
        while node.is_open:
            if node.branches:
                branch = _most_deserving(node, self._instinct if node is self.root else None)
            else:
                self._expand(node)
                branch = max(node.branches, key=_value)
                idle += branch.value <= node.score
                if idle > _IDLE or not branch.is_open or self.work >= work:
                    break
            path.append((node, branch))
            if branch.is_chancy and branch.guessed < _GUESSES:
                self._widen(node, branch, _GUESSES)
                break
            unfinished = [each for each in branch.outcomes if each.is_open]
            node = unfinished[branch.visits % len(unfinished)]
            branch.visits += 1
        for node, branch in reversed(path):
            branch.take_stock()
            _take_stock(node)

    def _expand(self, node: Node, menus: bool = True) -> None:
        state = node.state
        hidden = self._hidden(state.v)
        node.branches = [Branch(option) for option in range(len(state.offered))]
        for branch in node.branches:
            after = self._after(state, branch.option)
            branch.guessed, branch.is_chancy = 1, True
            if after is not None:
                child = self._node(after)
                branch.is_chancy = (
                    after.generator != state.generator
                    or self._hidden(after.v) != hidden
                    or (node is self.root and self._turns_on_a_secret(branch.option, child))
                )
                if branch.is_chancy or _is_new(child, node, branch.option):
                    branch.outcomes.append(child)
                    is_menu = child.score == node.score and after.site is not state.site
                    is_short = child.is_open and len(after.offered) <= _SHORT_MENU
                    if menus and is_menu and is_short and not branch.is_chancy:
                        self._expand(child, menus=False)
            self._widen(node, branch, _GLANCE)
        _take_stock(node)

    def _turns_on_a_secret(self, option: int, child: Node) -> bool:
        """A rule may read a hidden card without moving it, which only another guess shows."""
        other = self._after(self._guess(self.root, 1), option)
        return other is None or self._node(other).score != child.score

    def _widen(self, node: Node, branch: Branch, guesses: int) -> None:
        while branch.is_chancy and branch.guessed < guesses:
            after = self._after(self._guess(node, branch.guessed), branch.option)
            branch.guessed += 1
            if after is not None:
                branch.outcomes.append(self._node(after))
        branch.take_stock()

    def _guess(self, node: Node, number: int) -> State:
        """The node's position with other hidden cards and dice."""
        if number not in node.guesses:
            guess = None
            if node.source is not None:
                parent, option = node.source
                guess = self._after(self._guess(parent, number), option)
            if guess is None or guess.offered != node.state.offered:
                self.work += _DEAL
                guess = resample(node.state, self._seat, self._luck + number)
            node.guesses[number] = guess
        return node.guesses[number]

    def _after(self, state: State, option: int) -> State | None:
        self.work += 1
        after = state.copy()
        try:
            after.apply(option)
        except RuleError:  # Perhaps only in this guess; if not, the real game will say so.
            return None
        return after

    def _node(self, state: State) -> Node:
        seat, is_same_turn = self._seat, state.turn == self._turn
        if not is_same_turn:
            # Every line must end the turn, so a score's charge for that should favour none.
            state = state.copy()
            state.v[state.machine.turn_slot] = self._turn
        worth: float = score(state, seat)
        if state.status == "waiting":
            return Node(state, worth, is_same_turn and state.seat == seat)
        if state.stuck:
            worth -= 2 * _WIN
        elif state.status in _ENDINGS:
            worth += _ENDINGS[state.status]
        elif won := winners(state):
            worth += _WIN if seat in won else -_WIN
        return Node(state, worth, False)


def _value(branch: Branch) -> float:
    return branch.value


def _take_stock(node: Node) -> None:
    node.value = max(map(_value, node.branches))
    node.is_open = any(branch.is_open for branch in node.branches)


def _most_deserving(node: Node, favoured: int | None) -> Branch:
    """Visits are shared out by rank, since each ruleset's score has a scale of its own."""
    ranked = sorted((each for each in node.branches if each.is_open), key=_value, reverse=True)
    ranked.sort(key=lambda each: each.option != favoured)
    return min(enumerate(ranked, 1), key=lambda pair: pair[0] * (pair[1].visits + 1))[1]


def _standard_error(samples: list[float]) -> float:
    count = len(samples)
    mean = fsum(samples) / count
    return sqrt(fsum((each - mean) * (each - mean) for each in samples) / (count - 1) / count)


def _is_new(child: Node, parent: Node, option: int) -> bool:
    """Join the child to its parent, unless the position has been reached in another way."""
    state, alike = child.state, parent.known.setdefault(child.score, [])
    if any(s.site is state.site and s.v == state.v and s.frames == state.frames for s in alike):
        return False
    alike.append(state)
    child.source, child.known = (parent, option), parent.known
    return True
