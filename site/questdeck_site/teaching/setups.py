"""What lies on the table when play begins, read from trial setups."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from questdeck_compiler.english.pieces import filled, plain
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.seats import played_by
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing
from questdeck_site.teaching.trials import Trials, span

TABLE, PLAYER = "", "#player"


class _Key(NamedTuple):
    owner: str  # `TABLE`, `PLAYER` or a kind
    name: str
    field: g.Field


class Row(Struct, frozen=True):
    name: str
    cells: tuple[str, ...]  # for each number of players: `5`, `3–4`, or nothing if setup failed


class Setup(Struct, frozen=True):
    """Rows by owner. Those of a kind, such as the piles on a board's places, are totals."""

    players: tuple[int, ...]
    groups: dict[str, list[Row]]
    trials: int


def setup_of(trials: Trials) -> Setup | None:
    """For designers, by the names in the rules. None if the setup puts nothing anywhere."""
    groups: dict[str, list[Row]] = {}
    for key, seen in _counted(trials).items():
        cells = tuple(span(seen.get(players, ())) for players in trials.tables)
        name = trials.edition.speech.name(key.name).capitalize()
        groups.setdefault(key.owner, []).append(Row(name, cells))
    count = max(map(len, trials.tables.values()), default=0)
    return Setup(tuple(trials.tables), groups, count) if groups else None


def plain_instructions(trials: Trials) -> Iterator[str]:
    """For players. A pile is known by its cards, since its name may mean nothing to them.

    An amount that luck or a choice decides is no instruction, and is left out.
    """
    speech = trials.edition.speech
    _ = speech.fixed
    for (owner, name, field), seen in _counted(trials).items():
        if any(len(each) > 1 for each in seen.values()):
            continue
        amount = trials.by_players({players: span(each) for players, each in seen.items()})
        kind = field.type.item.kind if field.type.item else ""
        if field.role != "zone":
            if owner == PLAYER and field.visibility != "hidden":
                yield plain(
                    filled(_("Each player starts with {0} {1}."), amount, speech.name(name))
                )
        elif owner in (TABLE, PLAYER) and not _is_piece(trials, kind):
            cards = _("{0} {1} card") if amount == "1" else _("{0} {1} cards")
            cards = " ".join(plain(filled(cards, amount, speech.name(kind))).split())
            told = {
                (TABLE, False): _("Lay out {0}, face up."),
                (TABLE, True): _("Make a face-down pile of {0}."),
                (PLAYER, False): _("Give each player {0}, face up."),
                (PLAYER, True): _("Give each player {0}, face down."),
            }
            yield plain(filled(told[owner, field.visibility != "public"], cards))


def on_the_board(trials: Trials) -> dict[str, str]:
    """For each place that starts alike in every trial, by id: its one card, or how many."""
    _ = trials.edition.speech.fixed
    found = [_lying(state) for states in trials.tables.values() for state in states]
    notes = {}
    for place in found[0] if found else ():
        seen = {each.get(place, ()) for each in found}
        (first, *others), counts = seen, {len(each) for each in seen}
        if len(first) == 1 and not others:
            notes[place] = first[0]
        elif len(counts) == 1 and len(first) > 1:
            notes[place] = plain(filled(_("{0} cards"), str(len(first))))
    return notes


def _lying(state: State) -> dict[str, tuple[str, ...]]:
    """The titles of the cards in each place's zones, and of those that no player plays there."""
    world = state.machine.world
    board, seated = world.edition.board_kind, _seated(state)
    lying: dict[str, tuple[str, ...]] = defaultdict(tuple)
    placed: set[Thing] = set()
    for slot, field in world.slot_fields.items():
        owner, held = world.slot_owners[slot], state.v[slot]
        if owner is None or owner in seated or "story" in owner.kinds:
            continue
        if field.role == "zone" and board in owner.kinds and held:
            lying[owner.key] += tuple(each.title for each in held)
        elif isinstance(held, Thing) and board in held.kinds and owner not in placed:
            placed.add(owner)
            lying[held.key] += (owner.title,)
    return lying


def _is_piece(trials: Trials, kind: str) -> bool:
    return kind in trials.edition.kinds and trials.edition.lineage(kind)[0].id == "piece"


def _counted(trials: Trials) -> dict[_Key, dict[int, set[int]]]:
    """The amounts seen with each number of players, unless they were all 0."""
    seen: dict[_Key, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for players, states in trials.tables.items():
        for key, amount in (each for state in states for each in _amounts(state)):
            seen[key][players].add(amount)
    held = (key for key in seen if any(each != {0} for each in seen[key].values()))
    return {key: dict(seen[key]) for key in sorted(held, key=lambda key: key[:2])}


def _seated(state: State) -> set[Thing]:
    players = state.machine.world.players
    return {*players, *(played_by(state, seat) or each for seat, each in enumerate(players))}


def _amounts(state: State) -> Iterator[tuple[_Key, int]]:
    """The cards in each zone, and the counters of the table and the players."""
    world, seated = state.machine.world, _seated(state)
    kinds, speech = world.edition.kinds.values(), world.edition.speech
    declarers = {id(field): speech.name(k.id) for k in kinds for field in k.fields}
    totals: Counter[_Key] = Counter()
    for slot, field in world.slot_fields.items():
        owner, held = world.slot_owners[slot], state.v[slot]
        is_zone = field.role == "zone"
        if owner is not None and owner not in seated:
            if is_zone and held:
                totals[_Key(declarers[id(field)], field.name, field)] += len(held)
        # A story's own counters, whose ids begin with its name, would give it away.
        elif is_zone or (field.role == "state" and type(held) is int and "/" not in field.id):
            yield (
                _Key(PLAYER if owner else TABLE, field.name, field),
                len(held) if is_zone else held,
            )
    yield from totals.items()
