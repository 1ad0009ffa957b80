"""The parts of a project that `--coverage` accounts for, and the variants that its game has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from questdeck_compiler.analysis.blocks import block_owners
from questdeck_dsl.diagnostics import Witness
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.machine import MAIN

Kind = Literal["chapter", "option", "branch", "ending", "card", "trigger", "victory"]
Variant = str | None  # a mission, or the game without one
Holder = g.Chapter | g.Trigger | g.Procedure
_TURN = frozenset({MAIN, "start the next turn", "take a turn"})


class Part(NamedTuple):
    """`fork` is the choice, `if` or `check` that an option or branch belongs to.

    A victory's `node` is a line that names winners.
    """

    kind: Kind
    node: g.Chapter | g.Option | g.Branch | g.Card | g.Trigger | g.Statement
    variants: tuple[Variant, ...]
    story: g.Story | None = None
    holder: Holder | None = None
    fork: g.Statement | None = None


class Verdict(NamedTuple):
    """With no witness, and not impossible, the part is undecided."""

    part: Part
    witness: Witness | None
    is_impossible: bool


def one_for_each_line(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """A scene is copied for each use. Its line is shown in any copy, or impossible in all."""
    lines: dict[object, Verdict] = {}
    for each in verdicts:
        part = each.part
        key = (part.kind, part.node.origin) if part.story else id(part)
        known = lines.setdefault(key, each)
        if not known.witness and (each.witness or not each.is_impossible):
            lines[key] = each
    return list(lines.values())


class Game:
    """A graph, of which `own` are the layers in the project's files.

    With a `focus`, only that story or card has parts.
    """

    def __init__(
        self, graph: g.Graph, own: Sequence[g.Layer], focus: g.Story | g.Card | None = None
    ) -> None:
        self.graph, self._focus = graph, focus
        self.own = [layer for layer in own if layer.role != "tests"]
        names = {layer.id for layer in own}
        self._borrowed = tuple(f"{each.id}:" for each in graph.layers if each.id not in names)

    @staticmethod
    def around(graph: g.Graph, focus: g.Story | g.Card, *variants: Variant) -> Game:
        """In the variants given, or else in all that have it."""
        holds = (x for x in graph.content if any(each is focus for each in (*x.stories, *x.cards)))
        game = Game(graph, list(holds), focus)
        game.variants = variants or game.variants
        return game

    def is_own(self, origin: g.Origin) -> bool:
        return bool(origin[0]) and not origin[0].startswith(self._borrowed)

    def layers(self, variant: Variant) -> list[g.Layer]:
        return self.graph.layers_of(variant)

    @cached_property
    def variants(self) -> tuple[Variant, ...]:
        """Those that `play` can start, and that the project's files have a part in."""
        graph = self.graph
        if not graph.has_rules:
            return ()
        if not any(not layer.home and adds_to_play(layer) for layer in self.own):
            return tuple({m: None for x in self.own if x.home for m in graph.missions_with(x)})
        missions = tuple(layer.id for layer in graph.missions)
        return missions if graph.default_mission else (None, *missions)

    def has_turns(self, variant: Variant) -> bool:
        """Rules without a turn of their own are a vocabulary or a base, not yet a game."""
        return any(p.id in _TURN for layer in self.layers(variant)[1:] for p in layer.procedures)

    def variants_of(self, story: g.Story) -> tuple[Variant, ...]:
        return next(part.variants for part in self.parts if part.story is story)

    def home(self, story: g.Story) -> Variant:
        """The variant in which a story is played alone."""
        return self.graph.home_of(story) or self.graph.default_mission

    @cached_property
    def stories(self) -> list[g.Story]:
        """Those that have parts and use the ruleset."""
        stories = (part.story for part in self.parts if part.story and not part.story.stands_alone)
        return list({id(story): story for story in stories}.values())

    @cached_property
    def parts(self) -> list[Part]:
        found = [part for layer in self.own for part in self._parts_of(layer)]
        if self._focus is not None:
            return [part for part in found if part.story is self._focus or part.node is self._focus]
        return found + [part for variant in self.variants for part in self._victory(variant)]

    def copies(self, part: Part) -> list[Part]:
        """The part, and the same line in other copies of its scene."""
        return self._by_line[part.kind, part.node.origin] if part.story else [part]

    @cached_property
    def _by_line(self) -> dict[tuple[Kind, g.Origin], list[Part]]:
        found: dict[tuple[Kind, g.Origin], list[Part]] = {}
        for part in self.parts:
            found.setdefault((part.kind, part.node.origin), []).append(part)
        return found

    def _parts_of(self, layer: g.Layer) -> Iterator[Part]:
        variants = tuple(self.graph.missions_with(layer)) if layer.home else self.variants
        for story in layer.stories:
            if not story.faulty:
                yield from parts_of_story(story, () if story.stands_alone else variants)
        if not self.graph.has_rules:
            return
        # A later card with the same id only changes the first.
        played = reversed(self.layers(layer.home or None))
        first = {card.id: card for each in played for card in reversed(each.cards)}
        for card in layer.cards:
            if first.get(card.id, card) is card and not self.is_piece(card.kind):
                yield Part("card", card, variants)
        bearers: list[g.Rule | g.Kind | g.Card] = [*layer.rules, *layer.kinds, *layer.cards]
        for bearer in bearers:
            for trigger in bearer.behaviour.triggers:
                yield Part("trigger", trigger, variants)
                yield from _parts_in(trigger, variants, None)
        for procedure in layer.procedures:
            if procedure.id not in self._for_tools:
                yield from _parts_in(procedure, variants, None)

    def _victory(self, variant: Variant) -> Iterator[Part]:
        is_own = any(
            layer.home == variant if layer.home else layer.role == "ruleset" for layer in self.own
        )
        # Beside missions, the game without one is often only their common base.
        if not (is_own and self.has_turns(variant)) or (variant is None and self.graph.missions):
            return
        winners = g.Variable("winners")
        for layer in reversed(self.layers(variant)):
            for node in walk(
                (layer.procedures, layer.rules, layer.kinds, layer.cards, layer.stories)
            ):
                if type(node) is g.Assign and node.target == winners:
                    yield Part("victory", node, (variant,))
                    return

    def is_a_mark(self, moment: str) -> bool:
        """One that is asked about with `responds to`, and never announced, only marks cards."""
        uses = {type(n) for n in walk(self.graph.content) if getattr(n, "moment", "") == moment}
        return g.Responds in uses and g.Announce not in uses

    @cached_property
    def _parents(self) -> dict[str, str]:
        kinds = (kind for layer in self.graph.content for kind in layer.kinds)
        return {kind.id: kind.parent for kind in kinds if kind.parent}

    def is_piece(self, kind: str) -> bool:
        while kind not in ("", "piece"):
            kind = self._parents.get(kind, "")
        return kind == "piece"

    @cached_property
    def _for_tools(self) -> set[str]:
        """The procedures that only bots, odds, `--story` and requirements run, and no game does."""
        layers = self.graph.content
        calls: dict[str, set[str]] = {}
        for procedure in (each for layer in layers for each in layer.procedures):
            calls.setdefault(procedure.id, set()).update(_called(procedure.body))

        def closure(names: set[str]) -> set[str]:
            pending = list(names)
            while pending:
                pending += (more := calls.get(pending.pop(), set()) - names)
                names |= more
            return names

        in_game = tuple((x.rules, x.kinds, x.cards, x.stories, x.fields) for x in layers)
        hooks = {each.id for each in layers[0].procedures if not each.says} - {"end the game"}
        demands = tuple((x.requirements, *(p.requirements for p in x.procedures)) for x in layers)
        return closure(hooks | _called(demands)) - closure({MAIN} | _called(in_game))


def parts_of_story(story: g.Story, variants: tuple[Variant, ...]) -> Iterator[Part]:
    for chapter in story.chapters:
        yield Part("chapter", chapter, variants, story)
        yield from _parts_in(chapter, variants, story)
    for trigger in story.behaviour.triggers:
        yield Part("trigger", trigger, variants, story)
        yield from _parts_in(trigger, variants, story)


def _parts_in(
    holder: Holder, variants: tuple[Variant, ...], story: g.Story | None
) -> Iterator[Part]:
    blocks = [holder.body]
    for block in blocks:  # grows as it goes
        for statement in block:
            if type(statement) is g.End:
                yield Part("ending", statement, variants, story, holder)
            for owner in block_owners(statement):
                blocks.append(owner.body)
                if isinstance(owner, g.Option):
                    yield Part("option", owner, variants, story, holder, statement)
                elif isinstance(owner, g.Branch) and not owner.is_implied:
                    yield Part("branch", owner, variants, story, holder, statement)


def _called(root: object) -> set[str]:
    return {node.procedure for node in walk(root) if type(node) is g.Call}


def adds_to_play(layer: g.Layer) -> bool:
    declared = (layer.cards, layer.kinds, layer.rules, layer.procedures, layer.fields)
    return (
        any(declared)
        or bool(layer.removals)
        or any(not story.stands_alone for story in layer.stories)
    )


def is_only_a_name(graph: g.Graph, variant: Variant) -> bool:
    """Whether it is a mission that plays just like the game without one."""
    layers = [each for each in graph.layers_of(variant) if each.home]
    return bool(layers) and all(
        each == g.Layer(each.id, each.role, title=each.title, description=each.description)
        for each in layers
    )
