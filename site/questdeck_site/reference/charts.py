"""The make-up of the decks: how many cards, counting copies, have each value of each field."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct

from questdeck_site.catalogue import Entry, Value

_MOST_BARS = 12


class Chart(Struct, frozen=True):
    """A bar chart. If `spread`, it is a histogram, with a bar for empty ranges too."""

    title: str
    bars: tuple[tuple[str, int], ...]
    spread: bool = False

    @property
    def tallest(self) -> int:
        return max(count for _, count in self.bars)


class Deck(Struct, frozen=True):
    kind: str
    designs: int
    cards: int
    charts: tuple[Chart, ...]


def decks_of(entries: Iterable[Entry]) -> list[Deck]:
    """One for each kind of card, the largest first."""
    by_kind: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.copies and not entry.is_piece:
            by_kind.setdefault(entry.kind, []).append(entry)
    decks = (
        Deck(kind, len(cards), sum(card.copies for card in cards), tuple(_charts(cards)))
        for kind, cards in by_kind.items()
    )
    return sorted(decks, key=lambda deck: (-deck.cards, deck.kind))


def _charts(cards: list[Entry]) -> Iterator[Chart]:
    """A chart for each field, except free text and fields that all cards have alike."""
    fields: dict[str, list[tuple[Value, int]]] = {}
    labels: dict[str, str] = {}
    for card in cards:
        for value in card.values:
            if value.type.name != "text":
                label = labels.get(value.name) or labels.setdefault(value.name, value.label)
                fields.setdefault(label, []).append((value, card.copies))
    for label, values in fields.items():
        if len(values) == len(cards) and len({value.items for value, _ in values}) == 1:
            continue
        numbers: Counter[int] = Counter()
        names: Counter[str] = Counter()
        for value, copies in values:
            for item, shown in zip(value.items, value.shown, strict=True):
                if type(item) is int:
                    numbers[item] += copies
                else:
                    names[shown] += copies
        declared = values[0][0].type
        sort = (declared.item or declared).name
        if numbers and not names:
            yield Chart(label, tuple(_number_bins(numbers)), spread=True)
        elif sort == "number":
            yield Chart(label, (*(_number_bins(numbers) if numbers else ()), *_commonest(names)))
        elif sort in ("word", "flag") or (sort == "any" and len(names) <= len(values) / 2):
            yield Chart(label, _commonest(names))


def _number_bins(numbers: Counter[int]) -> Iterator[tuple[str, int]]:
    low, high = min(numbers), max(numbers)
    width = (high - low) // _MOST_BARS + 1
    for first in range(low, high + 1, width):
        last = first + width - 1
        label = f"{first}–{last}" if width > 1 else str(first)
        yield label, sum(count for number, count in numbers.items() if first <= number <= last)


def _commonest(names: Counter[str]) -> tuple[tuple[str, int], ...]:
    bars = sorted(names.items(), key=lambda bar: (-bar[1], bar[0]))
    if len(bars) > _MOST_BARS:
        bars[_MOST_BARS - 1 :] = [("…", sum(count for _, count in bars[_MOST_BARS - 1 :]))]
    return tuple(bars)
