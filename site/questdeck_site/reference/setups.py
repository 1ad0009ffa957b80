"""What lies on the table when play begins, found by running the setup for each size of table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from questdeck_compiler.analysis.machines import table
from questdeck_compiler.analysis.setups import set_up
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.seats import played_by
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing

TRIALS = 20
# With more things than this, laying the game out is the cost: fewer tables and trials are run.
_LARGE, _TRIALS_IF_LARGE = 1_500, 3
_MOST_TABLES = 8
TABLE, PLAYER = "", "#player"

Key = tuple[str, str]  # `TABLE`, `PLAYER` or an owner's kind; and the field's name


class Row(Struct, frozen=True):
    name: str
    cells: tuple[str, ...]  # for each number of players: `5`, `3–4`, or nothing if setup failed


class Setup(Struct, frozen=True):
    """Rows by owner. Those of a kind, such as the piles on a board's places, are totals."""

    players: tuple[int, ...]
    groups: dict[str, list[Row]]
    trials: int


def setup_of(graph: g.Graph, mission: str = "") -> Setup | None:
    """None if the setup puts nothing anywhere, or the game is too large to lay out."""
    try:
        smallest = table(graph, mission or None)
        fewest, most = smallest.edition.players
        large = len(smallest.world.things) > _LARGE
        players = sorted({*range(fewest, most)[: 1 if large else _MOST_TABLES - 1], most})
        trials = _TRIALS_IF_LARGE if large else TRIALS
        columns = [_column(graph, mission, count, trials) for count in players]
    except QuestdeckError:
        return None
    groups: dict[str, list[Row]] = {}
    name = smallest.edition.speech.name
    keys = {key for column in columns for key, seen in column.items() if seen != {0}}
    for key in sorted(keys):
        cells = tuple(_span(column.get(key, set())) for column in columns)
        groups.setdefault(key[0], []).append(Row(name(key[1]).capitalize(), cells))
    return Setup(tuple(players), groups, trials) if groups else None


def _column(graph: g.Graph, mission: str, players: int, trials: int) -> dict[Key, set[int]]:
    machine = table(graph, mission or None, players)
    seen: dict[Key, set[int]] = defaultdict(set)
    for seed in range(trials):
        if (state := set_up(machine, seed)) is None:
            return {}  # `check` says why.
        for key, amount in _amounts(state):
            seen[key].add(amount)
    return seen


def _amounts(state: State) -> Iterator[tuple[Key, int]]:
    """The cards in each zone, and the counters of the table and the players."""
    world = state.machine.world
    seated: set[Thing | None] = {*world.players}
    seated |= {played_by(state, seat) or player for seat, player in enumerate(world.players)}
    kinds, speech = world.edition.kinds.values(), world.edition.speech
    declarers = {id(field): speech.name(k.id) for k in kinds for field in k.fields}
    totals: dict[Key, int] = defaultdict(int)
    for slot, field in world.slot_fields.items():
        owner, held = world.slot_owners[slot], state.v[slot]
        is_zone = field.role == "zone"
        if owner is not None and owner not in seated:
            if is_zone:
                totals[declarers[id(field)], field.name] += len(held)
        # A story's own counters, whose ids begin with its name, would give it away.
        elif is_zone or (field.role == "state" and type(held) is int and "/" not in field.id):
            yield (PLAYER if owner else TABLE, field.name), len(held) if is_zone else held
    yield from totals.items()


def _span(seen: set[int]) -> str:
    return "–".join(map(str, sorted({min(seen), max(seen)}))) if seen else ""
