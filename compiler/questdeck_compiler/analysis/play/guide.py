"""Works backwards from a part of the content to the lines, values and cards that lead to it."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import get_args

from questdeck_compiler.analysis.blocks import block_owners
from questdeck_compiler.analysis.parts import Game, Holder, Part
from questdeck_compiler.analysis.play.story_settings import story_settings
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import children, field_id, walk

_MOST_SIGNS = 60  # in one pass, outside the target's own story
_MOST_WRITERS = 8  # A field that more lines write says little about where to go.
_DEEPEST_DEFINITION = 4
_PREPARING = 4  # the distance within which a line is taken to prepare for the target
_ORDERINGS = ("<", "<=", ">", ">=")
_MOVES = ("move", "move-top", "move-at")
# `isinstance` is slow with so wide a union.
_STATEMENTS, _EXPRESSIONS = frozenset(get_args(g.Statement)), frozenset(get_args(g.Expression))
Bearer = g.Card | g.Kind | g.Rule | g.Story


class Index:
    """Who contains, calls, opens, announces and writes what, in all of a game's layers."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._steps: dict[int, dict[int, g.Node]] = {}
        self._options: dict[int, set[str]] = {}
        self._read_by: dict[str, list[g.Node]] = {}
        self.parent: dict[int, g.Node] = {}
        self.leading_to: dict[str, list[g.Node]] = defaultdict(list)  # statements
        self.procedures: dict[str, list[g.Procedure]] = defaultdict(list)
        self.values: dict[str, list[g.Node]] = defaultdict(list)  # formulas and modifiers
        self.cards: dict[str, g.Card] = {}
        self.with_word: dict[object, list[str]] = defaultdict(list)  # cards
        self.settings: dict[str, str] = {}  # names, by id
        self.story_settings = story_settings(game.graph)
        self.stored: dict[int, list[g.Expression]] = {}  # in a local, by the `id` of each use
        for layer in game.graph.content:
            self.cards = {card.id: card for card in layer.cards} | self.cards
            for card in layer.cards:
                for node in walk(tuple(each.value for each in card.properties)):
                    if isinstance(node, g.Constant) and isinstance(node.value, str):
                        self.with_word[node.value].append(card.id)
            for field in (*layer.fields, *(f for kind in layer.kinds for f in kind.fields)):
                if field.role == "setting":
                    self.settings[field.id] = field.name
                if field.role == "value":
                    self.values[field.id].append(field)
            for procedure in layer.procedures:
                self.procedures[procedure.id].append(procedure)
                self._add(procedure, "")
            bearers: list[Bearer] = [*layer.rules, *layer.kinds, *layer.cards, *layer.stories]
            for bearer in bearers:
                self._add_bearer(bearer)

    def steps(self, story: g.Story) -> dict[int, g.Node]:
        """Its chapters and jumps, by `id`."""
        if id(story) not in self._steps:
            nodes = walk(story.chapters)
            self._steps[id(story)] = {
                id(n): n for n in nodes if type(n) in (g.Chapter, g.Goto, g.End)
            }
        return self._steps[id(story)]

    def options(self, story: g.Story) -> set[str]:
        if id(story) not in self._options:
            self._options[id(story)] = {n.id for n in walk(story.chapters) if type(n) is g.Option}
        return self._options[id(story)]

    def read_by(self, procedure: str) -> list[g.Node]:
        """Every node of the expressions that its lines work out."""
        if procedure not in self._read_by:
            bodies = tuple(each.body for each in self.procedures[procedure])
            lines = (node for node in walk(bodies) if type(node) in _STATEMENTS)
            self._read_by[procedure] = _nodes_of(e for line in lines for e in _expressions(line))
        return self._read_by[procedure]

    def is_piece(self, card: str) -> bool:
        return self._game.is_piece(self.cards[card].kind)

    def _add_bearer(self, bearer: Bearer) -> None:
        chapters = bearer.chapters if isinstance(bearer, g.Story) else ()
        holders: list[Holder] = [*bearer.behaviour.triggers, *chapters]
        for holder in holders:
            self.parent[id(holder)] = bearer
            self._add(holder, bearer.id)
        for modifier in bearer.behaviour.modifiers:
            self.parent[id(modifier)] = bearer
            self.values[field_id(modifier.target)].append(modifier)

    def _add(self, holder: Holder, story: str) -> None:
        owners: list[tuple[g.Node, g.Block]] = [(holder, holder.body)]
        stored: dict[str, list[g.Expression]] = defaultdict(list)
        for owner, body in owners:  # grows as it goes
            for line in body:
                if type(line) is g.Assign and isinstance(line.target, g.Local):
                    stored[line.target.name].append(line.value)
                self.parent[id(line)] = owner
                for inner in block_owners(line):
                    self.parent.setdefault(id(inner), line)
                    owners.append((inner, inner.body))
                for topic in _topics(line, story):
                    self.leading_to[topic].append(line)
        for node in walk(holder.body) if stored else ():
            if type(node) is g.Local and node.name in stored:
                self.stored[id(node)] = stored[node.name]


def _expressions(node: g.Node) -> list[g.Node]:
    """What a line works out itself, and not in a block under it."""
    if isinstance(node, g.Choice):
        return [each for option in node.options for each in _expressions(option)]
    if isinstance(node, g.If):
        return [branch.condition for branch in node.branches if branch.condition]
    return [child for child in children(node) if type(child) in _EXPRESSIONS]


def _nodes_of(expressions: Iterable[g.Node]) -> list[g.Node]:
    return list(walk(tuple(expressions)))


def _topics(line: g.Statement, story: str) -> Iterator[str]:
    if type(line) is g.Goto:
        yield f"chapter:{story}/{line.chapter}"
    elif type(line) is g.Assign and not isinstance(line.target, g.Local):
        yield f"field:{field_id(line.target)}"
    elif isinstance(line, g.Announce):
        yield f"moment:{line.moment}"
    for node in walk(tuple(_expressions(line))) if type(line) is not g.Prose else ():
        if type(node) is g.Call:
            yield f"action:{node.procedure}"
        elif type(node) is g.Builtin and node.name in _MOVES:
            if isinstance(zone := node.arguments[-1], g.Variable | g.Member):
                yield f"field:{field_id(zone)}"
        elif type(node) is g.Named and type(line) is not g.Goto:
            yield node.id


class Guide:
    """The signs that play is near one target. A sign is a node, with its distance from it."""

    def __init__(self, index: Index, part: Part, horizon: float) -> None:
        """Within the `horizon`, it also follows what could change the values that are read.

        With a horizon of 0 it looks at no condition, which is far quicker.
        """
        self._horizon = horizon
        self._index, self._story = index, part.story
        self.signs: dict[int, float] = {}
        self.options: dict[str, float] = {}  # by `Option.id`
        self.cards: list[str] = []  # that the target is on, or that its conditions name
        self.steps: dict[int, g.Node] = {}  # the story's chapters and jumps
        self.described: list[str] = []  # cards that have a word which its conditions test for
        self.settings: list[str] = []  # that its own conditions read, or that bring its story in
        self.goals: set[int] = set()  # the signs in what the story waits for
        self.near_fields: dict[str, float] = {}  # that the last conditions on the way read
        self.comparisons: dict[int, g.Binary] = {}  # of numbers, in the last conditions on the way
        self._locals: set[int] = set()
        self._calls: dict[str, list[tuple[float, int]]] = {}
        self.fields: set[str] = set()  # that the conditions on the way read
        self.things: set[str] = set()  # keys of the cards, places and stories on the way
        self._queue: list[tuple[float, int, g.Node]] = []
        self._causes: list[tuple[g.Node, float]] = []
        self._count = 0
        self.story = f"story:{part.story.id}" if part.story else ""  # its key
        self.cast = named_in(part.story.properties) if part.story else []
        self.story_options: set[str] = set()
        if part.story is not None:
            self.things |= {self.story, *self.cast}
            self.story_options = index.options(part.story)
            self.settings += index.story_settings.get(part.story.id, ())
            self.steps = index.steps(part.story) if _in_chapter(part) else {}
        self._push(part.node, 0)
        # First the lines that lead to it; then those that change what these read, and so on.
        for _ in range(1 + int(horizon) // 3):
            self._follow()
            self._queue.clear()
            causes, self._causes = self._causes, []
            for node, distance in causes:
                self._push(node, distance)
                self._pull_towards(node, distance)

    @property
    def contested(self) -> Collection[g.Binary]:
        return () if self.steps else self.comparisons.values()

    def wait_at(self, step: int) -> g.Call | None:
        node = self.steps.get(step)
        return node.gate if isinstance(node, g.Goto | g.End) else None

    def _pull_towards(self, line: g.Node, distance: float) -> None:
        """An option that prepares for the target is near it, however many chapters lie between."""
        node: g.Node | None = line
        while node is not None and distance < _PREPARING:
            if isinstance(node, g.Option):
                self.options[node.id] = min(distance, self.options.get(node.id, distance))
            node = self._index.parent.get(id(node))

    def _follow(self) -> None:
        outside = 0
        while self._queue and outside < _MOST_SIGNS:
            distance, _, node = heapq.heappop(self._queue)
            if id(node) not in self.signs:
                self.signs[id(node)] = distance
                outside += not self._is_in_story(node)
                self._step_back(node, distance)

    def _push(self, node: g.Node, distance: float) -> None:
        self._count += 1
        heapq.heappush(self._queue, (distance, self._count, node))

    def _is_in_story(self, node: g.Node | None) -> bool:
        while node is not None and node is not self._story:
            node = self._index.parent.get(id(node))
        return node is not None

    def _step_back(self, node: g.Node, distance: float) -> None:
        index, topic = self._index, ""
        parent = index.parent.get(id(node))
        if isinstance(node, g.Option):
            self.options[node.id] = distance
        if isinstance(node, g.Chapter):
            topic = f"chapter:{node.id}"
        elif isinstance(node, g.Procedure):
            topic = f"action:{node.id}"
        elif isinstance(node, g.Trigger):
            topic = f"moment:{node.moment}"
            self._read(_expressions(node), distance, 0)
        elif isinstance(node, g.Card):
            topic = node.id
            self.things.add(node.id)
            if distance < 1.7 and node.id not in self.cards and len(self.cards) < 3:
                self.cards.append(node.id)
            self._push(index.cards[node.id], distance)
        elif isinstance(node, g.Goto | g.End) and self._horizon:
            goals = [each for each in walk(node) if isinstance(each, g.Deferred)]
            known = set(self.signs) if goals else set()
            self._read([goal.condition for goal in goals], distance, 0)
            self.goals |= self.signs.keys() - known if goals else set()
        elif isinstance(node, g.Announce) and node.to:
            self._read([node.to], distance, 1)
        elif isinstance(node, g.Option | g.ForEach | g.Repeat):
            self._read(_expressions(node), distance, 0)
        elif isinstance(node, g.Branch) and parent is not None:
            self._read(_expressions(parent), distance, 0)
        for line in index.leading_to.get(topic, ()):
            if isinstance(node, g.Card) and self._is_in_story(line):
                self._causes.append((line, distance + 1))
            self._push(line, distance + (2 if isinstance(node, g.Trigger) else 1))
        if parent is not None and not isinstance(parent, g.Kind | g.Rule | g.Story):
            self._push(parent, distance + (0.5 if isinstance(node, g.Option | g.Branch) else 0.1))

    def _read(self, conditions: Iterable[g.Node], distance: float, depth: int) -> None:
        """Watch a condition's values, and look for what could change them."""
        if self._horizon:
            self._read_nodes(_nodes_of(conditions), distance, depth)

    def _read_nodes(self, nodes: list[g.Node], distance: float, depth: int) -> None:
        is_near = distance < self._horizon
        for node in nodes:
            if isinstance(node, g.Constant) and distance < 0.7 and depth < 2:
                self.described += (cards := self._index.with_word.get(node.value, []))
                self.things.update(cards)
            if isinstance(node, g.Text | g.Constant):
                continue
            if isinstance(node, g.Named):
                if (
                    distance < 3
                    and node.id in self._index.cards
                    and not self._index.is_piece(node.id)
                ):
                    self._push(self._index.cards[node.id], distance + 1 + depth / 2)
                elif distance < 3 and not depth:
                    self.things.add(node.id)
                continue
            if depth < 2:
                self.signs.setdefault(id(node), distance)
            if type(node) is g.Binary and node.operator in _ORDERINGS and distance < _PREPARING:
                self.comparisons[id(node)] = node
            if type(node) is g.Local:
                stored = self._index.stored.get(id(node), ())
                unread = [each for each in stored if id(each) not in self._locals]
                self._locals.update(map(id, unread))
                self._read(unread, distance, depth)
            elif isinstance(node, g.Variable | g.Member) and is_near:
                self._read_field(field_id(node), distance, depth)
            elif isinstance(node, g.Call) and depth < _DEEPEST_DEFINITION:
                self._read_call(node.procedure, distance, depth + 1)

    def _read_call(self, procedure: str, distance: float, depth: int) -> None:
        """Reading it again from no nearer would add nothing."""
        earlier = self._calls.setdefault(procedure, [])
        if not any(far <= distance and deep <= depth for far, deep in earlier):
            earlier.append((distance, depth))
            self._read_nodes(self._index.read_by(procedure), distance, depth)

    def _read_field(self, name: str, distance: float, depth: int) -> None:
        if name in self.fields:
            return
        self.fields.add(name)
        self.near_fields |= {name: distance} if distance < _PREPARING - 1.5 else {}
        if name in self._index.settings and distance < 1:
            self.settings.append(self._index.settings[name])
        writers = self._index.leading_to.get(f"field:{name}", ())
        for line in writers if len(writers) <= _MOST_WRITERS else ():
            self._causes.append((line, distance + 1.5 + depth / 3))
        sources = self._index.values.get(name, ())
        for source in sources if len(sources) <= _MOST_WRITERS else sources[:1]:
            self._read(_expressions(source), distance + 1, max(depth + 1, 2))
            if isinstance(bearer := self._index.parent.get(id(source)), g.Card):
                self._causes.append((bearer, distance + 2 + depth))


def _in_chapter(part: Part) -> bool:
    return isinstance(part.holder or part.node, g.Chapter)


def named_in(root: object) -> list[str]:
    return [node.id for node in walk(root) if type(node) is g.Named]
