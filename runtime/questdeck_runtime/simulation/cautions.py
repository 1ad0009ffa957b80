"""What a report does not know: the reasons why its figures may not be those of the real game."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from questdeck_runtime.bots import LEARNED
from questdeck_runtime.bots.learned import Policy
from questdeck_runtime.graph.display import SCORE
from questdeck_runtime.simulation import results as r
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.statistics import LEVEL, between_differences, between_groups, holm
from questdeck_runtime.simulation.tally import Tally
from questdeck_runtime.text import abridged, counted
from questdeck_runtime.vm.machine import Machine

# Offers after which never being taken is the bot's doing, and not luck's.
OFTEN = 30
_ENOUGH_GAMES = 50
_MUCH = 0.25
_MANY_OFFERS = 0.1
_MANY_STALLS = 0.02
_MOST_NAMED = 4


def cautions(
    plan: Plan, machine: Machine, tally: Tally, found: r.Findings, comparison: r.Comparison | None
) -> Iterator[r.Caution]:
    by_score = [bot for bot in dict.fromkeys(plan.bots) if bot in ("greedy", "search")]
    if by_score and machine.world.players and not machine.replaces(SCORE):
        yield r.Caution(
            code="no-score",
            message=f"The game has no `score of <player>`, so the {by_score[0]} bot has little to "
            "go on. The learned bot needs none.",
        )
    if found.stalled > _MANY_STALLS * found.games:
        yield r.Caution(
            code="limit",
            message=f"{found.stalled:,} of {counted(found.games, 'game')} hit the limit, and are "
            "left out of the wins and the length. The bots may not know how to end this game.",
        )
    if plan.policy and LEARNED in plan.bots and machine.world.players and plan.story is None:
        yield from _of_learning(plan.policy, found, tally.counts["length"])
    yield from _untaken(found)
    if found.finished >= _ENOUGH_GAMES:
        yield from _unused(found)
    yield from _disagreements(found, tally.counts["bot and character"], comparison)
    for name, origin, message in sorted(tally.counts["measure failure"], key=str):
        where = f" at {origin[0]}:{origin[1]}" if origin else ""
        problem = f"The measure of {name} is missing where it went wrong{where}. {message}"
        yield r.Caution(code="measure", message=problem)


def _of_learning(policy: Policy, found: r.Findings, lengths: Counter[int]) -> Iterator[r.Caution]:
    overdue = sum(games for turns, games in lengths.items() if policy.is_overdue(turns))
    if overdue > _MANY_STALLS * found.games:
        yield r.Caution(
            code="stand-off",
            message=f"{overdue:,} of {counted(found.games, 'game')} ran far past the usual "
            f"{counted(policy.usual_turns, 'turn')}, until the greedy bot stepped in. "
            "The rules may reward waiting for another player to move first.",
        )
    if names := [each.name for each in found.characters if each.verdict != "even"]:
        yield r.Caution(
            code="one-training",
            message="The learned bot may have learnt some characters better than others, and the "
            "intervals leave that out. Before you change one, see if it still stands out with "
            f"another `--seed`: {abridged(names, _MOST_NAMED)}.",
        )


def _untaken(found: r.Findings) -> Iterator[r.Caution]:
    options = [each for each in found.options if each.offered >= OFTEN]
    cards = [card for each in options for card in each.cards if card.offered >= OFTEN]
    shunned = [each for each in options if not each.taken]
    left = len(shunned) + sum(not card.taken for card in cards)
    # An action of the rules is more of a game than one option of a story is.
    if left > _MANY_OFFERS * (len(options) + len(cards)) or any(not x.story for x in shunned):
        yield r.Caution(
            code="untaken",
            message=f"The bots never took {left:,} of the {len(options) + len(cards):,} options "
            "and cards that were often on offer. Either those do not pay, or they cannot see how.",
        )


def _unused(found: r.Findings) -> Iterator[r.Caution]:
    cards = [card.games for card in found.cards]
    if cards.count(0) > _MUCH * len(cards):
        yield r.Caution(
            code="unused-cards",
            message=f"{cards.count(0):,} of {counted(len(cards), 'card')} were never drawn or "
            "played, so these figures say nothing of them.",
        )
    chapters = [each.games for story in found.stories if story.games for each in story.chapters]
    if chapters.count(0) > _MUCH * len(chapters):
        yield r.Caution(
            code="unseen-chapters",
            message=f"{chapters.count(0):,} of {counted(len(chapters), 'chapter')} in the stories "
            "that began were never seen, so these figures say nothing of them.",
        )


def _disagreements(
    found: r.Findings, counts: Counter[Any], comparison: r.Comparison | None
) -> Iterator[r.Caution]:
    if comparison and comparison.bot:
        differing = [each for each in comparison.differences if each.significant]
        # Naming an ending would spoil it on a site.
        names = [*dict.fromkeys("endings" if d.topic == "ending" else d.name for d in differing)]
        yield from _disagreement(f"These bots and the {comparison.bot} bot", names)
    for one, other in combinations([bot.id for bot in found.bots], 2):
        ps = {}
        for character in found.characters:
            first, second = (_edge(counts, bot, character.id) for bot in (one, other))
            if first and second:
                ps[character.name] = between_differences(first, second)
        names = [name for name, p in holm(ps).items() if p <= LEVEL]
        yield from _disagreement(f"The {one} and {other} bots", names)


def _edge(counts: Counter[Any], bot: str, character: str) -> Any:
    """How much more the bot wins with this character than with the others; None if unknown."""
    groups: Counter[tuple[bool, bool]] = Counter()
    for (player, played, won), seats in counts.items():
        groups[played == character, won] += seats * (player == bot)
    own, rest = (groups[it, True] + groups[it, False] for it in (True, False))
    return (
        between_groups(groups[True, True], own, groups[False, True], rest) if own * rest else None
    )


def _disagreement(who: str, names: Sequence[str]) -> Iterator[r.Caution]:
    if names:
        yield r.Caution(
            code="bots-disagree",
            message=f"{who} disagree by more than noise about: {abridged(names, _MOST_NAMED)}. "
            "Those figures depend on how the game is played.",
        )
