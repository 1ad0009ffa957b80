"""The chance that a `check` succeeds, as a table in Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import product
from math import prod

from msgspec.structs import replace

from questdeck_compiler.analysis.dice import Roller
from questdeck_compiler.analysis.limits import Budget, LimitReached, Limits
from questdeck_compiler.analysis.odds.figures import describe_figure
from questdeck_compiler.analysis.odds.rehearsal import characters, ruled_odds, top_level
from questdeck_compiler.analysis.queries.probes import Setting
from questdeck_compiler.analysis.ruled.cast import home_mission
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.markdown import escaped, table
from questdeck_runtime.text import describe_chance

# Small, since the editor waits for the answer.
_LIMITS = Limits(states=5_000, work=200_000, dice=50_000, arithmetic=200_000)
_MOST_ROWS = 12
_MOST_CASES = 500
_CORE = (g.Constant, g.Dice, g.Variable, g.Unary, g.Binary)


def check_odds(graph: g.Graph, story: g.Story | None, check: g.Check) -> str:
    nodes = list(walk(check.condition))
    own = {field.id: field for field in story.variables} if story else {}
    read = dict.fromkeys(node.id for node in nodes if isinstance(node, g.Variable))
    try:
        if all(map(_is_core, nodes)) and own.keys() >= read.keys():
            return _by_values(check.condition, [own[key] for key in read])
        if story and not any(
            isinstance(n, g.Local) and n.name not in (g.YOU, g.THIS) for n in nodes
        ):
            return _by_character(graph, story, check, bool(own.keys() & read.keys()))
    except LimitReached:
        return "This has too many outcomes for its odds to be worked out here."
    except QuestdeckError as error:
        return f"Its odds cannot be worked out. {escaped(str(error))}"
    return "Its odds depend on the state of the game."


def _is_core(node: g.Node) -> bool:
    return isinstance(node.value, int) if isinstance(node, g.Constant) else isinstance(node, _CORE)


def _by_values(condition: g.Expression, fields: Sequence[g.Field]) -> str:
    ranges = [
        range(2) if field.low is None or field.high is None else range(field.low, field.high + 1)
        for field in fields
    ]
    if prod(map(len, ranges)) > _MOST_CASES:
        raise LimitReached
    roller = Roller(_LIMITS.dice, Budget(_LIMITS.work, ""), weighted=True)
    chances = {}
    for values in product(*ranges):
        spread = roller.spread(condition, {f.id: v for f, v in zip(fields, values, strict=True)})
        chances[values] = Fraction(spread.get(True, 0), sum(spread.values()))
    low, high = min(chances.values()), max(chances.values())
    if low == high:
        return f"Chance of success: **{describe_chance(low)}**"
    names = [field.name for field in fields]
    summary = f"Chance of success: from **{describe_chance(low)}** to **{describe_chance(high)}**"
    if len(chances) > _MOST_ROWS:
        return f"{summary}, over all the values of {escaped(' and '.join(names))}."
    rows = [
        [*map(_value, fields, values), describe_chance(chance)]
        for values, chance in chances.items()
    ]
    return f"{summary}\n\n{_table([*names, 'success'], rows)}"


def _value(field: g.Field, value: int) -> str:
    return ("clear", "set")[value] if field.type.name == "flag" else str(value)


def _by_character(graph: g.Graph, story: g.Story, check: g.Check, reads_story: bool) -> str:
    """The odds of a story that is this check and nothing else."""
    origin, mission = check.origin, home_mission(graph, story)
    won, lost = (g.Branch(origin, None, (g.End(origin, end),)) for end in ("completed", "failed"))
    first = replace(story.chapters[0], body=(g.Check(origin, check.condition, won, lost),))
    rest = (replace(each, body=(g.End(origin, "ended"),)) for each in story.chapters[1:])
    story = replace(story, chapters=(first, *rest), claims=())
    graph = Setting(graph, mission, _LIMITS).graph_with(story)
    cast: dict[str, str] = characters(graph, story, mission) or {"": "anyone"}
    levels = sorted({0, top_level(graph, story, mission)})
    rows, assumed = [], [""]
    for key, title in list(cast.items())[:_MOST_ROWS]:
        found = [ruled_odds(graph, story, key or None, n, mission, _LIMITS) for n in levels]
        rows.append([title, *(describe_figure(odds["completed"].best) for odds, _ in found)])
        assumed = list(found[0][1])
    assumed += ["The story's flags and counters are as it starts."] * reads_story
    heads = [f"level {level}" for level in levels] if len(levels) > 1 else ["success"]
    return f"Chance of success:\n\n{_table(['who', *heads], rows)}\n\n{escaped(' '.join(assumed))}"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    top, *body = ([escaped(cell) for cell in row] for row in (heads, *rows))
    return "\n".join(table(top, body))
