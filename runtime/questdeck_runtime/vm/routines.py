"""What the generated code is made of, and which parts of it can stop to ask a player."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.markup import Run
from questdeck_runtime.vm.world import World

# A frame is [block to resume at, you, cause, *parameters, *locals].
Frame = list[Any]
# A block runs up to a call, jump or decision, and returns the next block; None halts.
Block = Callable[..., Any]

_WAITING = frozenset({g.Choice, g.Pick, g.Phase, g.Leave})
_LUCK = frozenset({"random", "shuffled", "shuffle", "shuffle-into"})


class Routine:
    """A chapter, action, trigger or test. Its `id` is stable, and `name` names its function."""

    def __init__(
        self, routine_id: str, origin: g.Origin, parameters: tuple[str, ...], body: g.Block
    ) -> None:
        self.id = routine_id
        self.origin = origin
        self.parameters = parameters
        self.body = body
        self.name = ""
        self.suspends = True
        self.rule = ""
        self.credits_rule = False
        self.story: g.Story | None = None
        self.chapter: g.Chapter | None = None
        self.trigger: g.Trigger | None = None
        self.replaces: Routine | None = None
        self.is_test = False
        self.memorable = False  # a slow definition with no holes
        self.formula: g.Expression | None = None  # of a definition short enough to write in place
        # Known once its code is written:
        self.slots: list[str] = []
        self.points: dict[str, str] = {}  # the stable name of a resting place -> its block
        self.choices: list[ChoiceSite] = []
        self.rests: dict[str, g.Node] = {}  # the call or decision that waits at each point
        self.held: dict[int, str] = {}  # the local that keeps a value for a node, by its `id`
        self.gatherings: dict[str, Gathering] = {}  # by the id of the decision that they answer


class Offer(NamedTuple):
    """An option on offer. Its `key` outlasts edits to the content; its `letter` may not."""

    letter: str
    key: str
    text: str
    runs: tuple[Run, ...] = ()  # the text again, if it has any markup


class OptionSite:
    def __init__(self, node: g.Option | g.Pick, position: int, slot: int) -> None:
        self.node = node
        self.id = node.id
        self.position = position
        self.slot = slot  # of the local that takes the item, or 0
        self.text = ""  # the words, unless there is a `describe` function
        self.describe = ""
        self.block = ""
        self.offer: Offer | None = None  # once it has been made, if it is always the same


class ChoiceSite:
    def __init__(self, node: g.Choice | g.Pick, point: str) -> None:
        self.node = node
        self.id = point
        self.origin = node.origin
        self.secret = node.secret
        self.gathering: Gathering | None = None  # if its answers are held until all are in
        self.options: list[OptionSite] = []
        self.describe = ""
        self.fixed = True  # whether letters are positions as written


class Gathering(NamedTuple):
    """Where a loop that is all at once keeps its answers. The numbers are slots of its frame."""

    site: ChoiceSite
    listing: str  # the function that gives the seat and the options of the item in `name`
    name: int
    left: int  # the items whose rounds are still to come
    items: int
    answers: int  # for each item: None, or the position of an option and that option's item
    place: int  # in `items`, of the one being asked


class Suspension:
    """Finds the actions and moments that may wait for a player, or jump out of a phase.

    Only these need frames. The rest become ordinary functions, which run several times faster.
    With `at_luck`, a game may also be paused after each die, random pick and shuffle.
    """

    def __init__(self, world: World, at_luck: bool) -> None:
        self.at_luck = at_luck
        bodies: dict[str, object] = {
            f"action:{name}": tuple(version.body for version in versions)
            for name, versions in world.edition.procedures.items()
        }
        for moment, listeners in world.listeners.items():
            triggers = {id(each.trigger): each.trigger.body for each in listeners}
            bodies[f"moment:{moment}"] = tuple(triggers.values())
        callers: dict[str, set[str]] = {}
        pending: list[str] = []
        for name, body in bodies.items():
            for node in walk(body):
                if self._always(node):
                    pending.append(name)
                elif callee := _callee(node):
                    callers.setdefault(callee, set()).add(name)
        self._suspending: set[str] = set()
        while pending:
            name = pending.pop()
            if name not in self._suspending:
                self._suspending.add(name)
                pending += callers.get(name, ())

    def of_action(self, procedure: str) -> bool:
        return f"action:{procedure}" in self._suspending

    def of_moment(self, moment: str) -> bool:
        return f"moment:{moment}" in self._suspending

    def within(self, root: object) -> bool:
        return any(self._always(node) or _callee(node) in self._suspending for node in walk(root))

    def _always(self, node: g.Node) -> bool:
        if type(node) is g.Builtin:
            return node.name == "read" or (self.at_luck and node.name in _LUCK)
        return type(node) in _WAITING or (self.at_luck and type(node) is g.Dice)


def _callee(node: g.Node) -> str:
    if isinstance(node, g.Call):
        return f"action:{node.procedure}"
    return f"moment:{node.moment}" if isinstance(node, g.Announce) else ""
