"""Turns the counts of one version into rates and intervals."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import accumulate, count
from typing import Any, Literal

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.display import SCORE
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.simulation import results as r
from questdeck_runtime.simulation.offers import option_uses
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.series import mean, series
from questdeck_runtime.simulation.statistics import (
    LEVEL,
    against_share,
    between_groups,
    holm,
    tidy,
    wilson,
)
from questdeck_runtime.simulation.tally import Tally, seat_id
from questdeck_runtime.vm.machine import Machine

_MOST_BINS = 20


def findings(plan: Plan, machine: Machine, tally: Tally, faults: tuple[r.Fault, ...]) -> r.Findings:
    counts = tally.counts
    status, winners = counts["status"], counts["winners"]
    players = 1 if plan.story else plan.players
    places = status["finished"] * players
    won = sum(number * games for number, games in winners.items())
    share = won / places if places else 0.0
    titles = {key: machine.world.things[key].title for key, _ in sorted(counts["character"])}
    characters = _win_rates(counts["character"], titles, share)
    seats = _win_rates(counts["seat"], {seat_id(n): f"Seat {n + 1}" for n in range(players)}, share)
    bots = _win_rates(counts["bot"], {bot: bot for bot in plan.bots}, share)
    cooperative = players > 1 and bool(winners) and winners.keys() <= {0, players}
    has_leader = players > 1 and not cooperative and machine.replaces(SCORE)
    return r.Findings(
        games=status.total(),
        finished=status["finished"],
        stalled=status["stalled"],
        stuck=status["stuck"],
        failed=status["failed"],
        decisions=counts["total"]["decisions"],
        wins={each.id: each.wins for each in characters or seats},
        shared_wins=sum(games for number, games in winners.items() if number > 1),
        no_winner=winners[0],
        fair_share=tidy(share),
        cooperative=cooperative,
        characters=characters,
        seats=seats,
        bots=bots if len(bots) > 1 else (),
        length=_length(counts["length"], "decisions" if plan.story else "turns"),
        cards=_cards(machine.edition.cards, tally, won, places),
        stories=tuple(_stories(plan, machine, tally)),
        faults=faults,
        options=tuple(
            option_uses(machine.edition, counts["offered"], counts["taken"], plan.policy)
        ),
        ends=tuple(
            r.GameEnd(text=text, file=file, line=line, games=games)
            for (file, line, text), games in sorted(counts["end"].items(), key=_commonest)
            if not plan.story
        ),
        seat_decisions=mean(counts["decisions"], players),
        lead_changes=mean(counts["lead changes"]) if has_leader else None,
        measures=tuple(series(machine, counts["measure"])),
    )


def _commonest(entry: tuple[Any, int]) -> tuple[int, Any]:
    return -entry[1], entry[0]


def table_wins(found: r.Findings) -> r.WinRate | None:
    """The share of the finished games that had a winner."""
    wins = found.finished - found.no_winner
    return _rate("table", "Games won", wins, found.finished) if found.finished else None


def _rate(key: str, name: str, wins: int, games: int) -> r.WinRate:
    rate, low, high = map(tidy, (wins / games, *wilson(wins, games)))
    return r.WinRate(
        id=key, name=name, games=games, wins=wins, rate=rate, low=low, high=high, verdict="even"
    )


def sweep_point(value: str, found: r.Findings, tally: Tally) -> r.SweepPoint:
    is_contest = len(found.seats) > 1 and not found.cooperative
    ends = {each.name: each.end for each in found.measures if each.end}
    return r.SweepPoint(
        value=value,
        games=found.games,
        finished=found.finished,
        won=None if is_contest else table_wins(found),
        characters=found.characters,
        seats=found.seats if is_contest else (),
        length=mean(tally.counts["length"]),
        measures={
            name: r.Mean(games=end.games, mean=end.mean, low=end.low, high=end.high)
            for name, end in ends.items()
        },
    )


def _win_rates(
    counts: Counter[Any], names: Mapping[str, str], share: float
) -> tuple[r.WinRate, ...]:
    games = {key: n for key in names if (n := counts[key, True] + counts[key, False])}
    rates = []
    for key, p in holm(
        {k: against_share(counts[k, True], n, share) for k, n in games.items()}
    ).items():
        wins = counts[key, True]
        verdict = "even" if p > LEVEL else "high" if wins > share * games[key] else "low"
        rates.append(replace(_rate(key, names[key], wins, games[key]), verdict=verdict))
    return tuple(sorted(rates, key=lambda rate: list(names).index(rate.id)))


def _length(games: Counter[int], unit: Literal["turns", "decisions"]) -> r.Length | None:
    if not games:
        return None
    lengths = sorted(games)
    running = list(accumulate(games[length] for length in lengths))
    p10, median, p90 = (lengths[bisect_left(running, running[-1] * n / 10)] for n in (1, 5, 9))
    widths = (step * 10**power for power in count() for step in (1, 2, 5))
    width = next(each for each in widths if lengths[-1] // each - lengths[0] // each < _MOST_BINS)
    bins: Counter[int] = Counter()
    for length in lengths:
        bins[length // width] += games[length]
    return r.Length(
        unit=unit,
        mean=tidy(sum(length * games[length] for length in lengths) / running[-1]),
        shortest=lengths[0],
        p10=p10,
        median=median,
        p90=p90,
        longest=lengths[-1],
        histogram=tuple(
            r.Bin(first=n * width, last=(n + 1) * width - 1, games=bins[n])
            for n in range(min(bins), max(bins) + 1)
        ),
    )


def _cards(
    cards: Mapping[str, g.Card], tally: Tally, won: int, places: int
) -> tuple[r.CardUse, ...]:
    counts = tally.counts
    keys = sorted((counts["in the game"].keys() | counts["used"].keys()) & cards.keys())
    when_drawn, when_played = (
        _shifts(keys, counts[name], won, places) for name in ("when drawn", "when played")
    )
    return tuple(
        r.CardUse(
            id=key,
            name=cards[key].title,
            kind=cards[key].kind,
            games=counts["used"][key],
            drawn=counts["drawn"][key],
            played=counts["played"][key],
            discarded=counts["discarded"][key],
            when_drawn=when_drawn.get(key),
            when_played=when_played.get(key),
        )
        for key in keys
    )


def _shifts(cards: list[str], counts: Counter[Any], won: int, places: int) -> dict[str, r.Shift]:
    had = {card: (counts[card, True], counts[card, True] + counts[card, False]) for card in cards}
    estimates = {
        card: between_groups(wins, seats, won - wins, places - seats)
        for card, (wins, seats) in had.items()
        if 0 < seats < places
    }
    shifts = {}
    for card, p in holm({card: each.p for card, each in estimates.items()}).items():
        wins, seats = had[card]
        shifts[card] = r.Shift(
            seats=seats,
            wins=wins,
            rate=tidy(wins / seats),
            shift=tidy(wins / seats - (won - wins) / (places - seats)),
            low=tidy(estimates[card].low),
            high=tidy(estimates[card].high),
            significant=p <= LEVEL,
        )
    return shifts


def _stories(plan: Plan, machine: Machine, tally: Tally) -> Iterator[r.StoryUse]:
    reached, opened = tally.counts["reached"], tally.counts["story"]
    for key, story in sorted(machine.edition.stories.items()):
        could_open = key == plan.story if plan.story else not story.stands_alone
        if not could_open and not opened[key]:
            continue
        epilogues = _epilogues(story)
        yield r.StoryUse(
            id=key,
            name=story.title or key,
            games=opened[key],
            chapters=tuple(
                r.ChapterUse(label=each.label, title=each.title, games=reached[each.id, None])
                for each in story.chapters
            ),
            endings=tuple(
                r.EndingUse(ending=ending, chapter=each.label, games=reached[each.id, ending])
                for each in story.chapters
                for ending in sorted({n.ending for n in walk(each.body) if isinstance(n, g.End)})
                if each.label not in epilogues or reached[each.id, ending]
            ),
        )


def _epilogues(story: g.Story) -> set[str]:
    """The chapters that follow an ending."""
    bodies = {chapter.label: chapter.body for chapter in story.chapters}
    pending = [node.epilogue for node in walk(story) if isinstance(node, g.End) and node.epilogue]
    found = set()
    while pending:
        if (label := pending.pop()) not in found:
            found.add(label)
            pending += (node.chapter for node in walk(bodies[label]) if isinstance(node, g.Goto))
    return found
