"""The variables that the compiler adds to a story, and that no player is shown.

| Sort | Holds |
|---|---|
| `visits`, `choices` | how often a chapter was opened, or an option taken |
| `visited`, `chosen` | the same, but only as far as some condition can tell it apart |
| `showings` | how often a text with alternatives has come up |
| `held` | a scene's value, whether it has stopped, or the roll of `at random` |

The second pair keeps the states of a story few. A field's name is its chapter's label, its
option's words, or what it holds.
"""

from __future__ import annotations

import re
from typing import Literal, cast

from questdeck_runtime.graph import nodes as g

Sort = Literal["visits", "visited", "choices", "chosen", "showings", "held"]
EXACT_COUNTS = ("visits", "choices", "showings")
MOST_COUNTED = 1_000_000
ROLL = "roll~"  # The name of what `at random` rolled; a local, where there is a ruleset.

_MARK = "/#"  # No name holds it.
_CALL_SITE = re.compile(r"/scene:([^/@]+)@[^/]*")


def variable_id(story: str, sort: Sort, subject: str) -> str:
    return f"{story}{_MARK}{sort}:{subject}"


def sort_of(key: str) -> Sort | None:
    return cast("Sort", key.partition(_MARK)[2].partition(":")[0]) or None


def is_count(node: object) -> bool:
    """Whether it is a variable that counts visits, choices or showings."""
    return type(node) is g.Variable and sort_of(node.id) not in (None, "held")


def is_roll(node: g.Expression) -> bool:
    if type(node) is g.Local:
        return node.name.startswith(ROLL)
    return type(node) is g.Variable and f"{_MARK}held:{ROLL}" in node.id


def declared(story: g.Story) -> list[g.Field]:
    """The variables that the writer declared."""
    return [field for field in story.variables if _MARK not in field.id]


def written(body: g.Block) -> g.Block:
    """Without the statements that only keep count."""
    return tuple(each for each in body if not (type(each) is g.Assign and is_count(each.target)))


def written_condition(option: g.Option) -> g.Expression | None:
    """Without the test that `once` adds."""
    if not option.once:
        return option.condition
    both = option.condition
    return both.right if isinstance(both, g.Binary) and both.operator == "and" else None


def in_every_copy(key: str) -> str:
    """An id inside a scene, without the place that the scene was played from."""
    return _CALL_SITE.sub(r"/scene:\1", key)
