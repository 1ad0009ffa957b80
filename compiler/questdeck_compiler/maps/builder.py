"""Reads a story's map from its graph, and marks it with what the analysis found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, assert_never

from msgspec.structs import replace

from questdeck_compiler.english.notation import Notation
from questdeck_compiler.maps.model import Edge, Node, StoryMap
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import written_condition
from questdeck_runtime.graph.edition import Edition

_FAULTS = {"dead-end": "DEAD END", "trap": "TRAP", "no-option": "NO OPTION ON OFFER"}
_DEAD = {"dead-option": "DEAD OPTION", "dead-branch": "DEAD BRANCH"}


class _Part(NamedTuple):
    """One of the paths through a choice, an `if` or a `check`. It may have no block written."""

    label: str
    body: g.Block = ()
    mark: str = ""


class _Exit(NamedTuple):
    statement: g.Goto | g.End
    labels: tuple[str, ...]
    dead: bool


def story_map(story: g.Story, graph: g.Graph, findings: Iterable[Diagnostic] = ()) -> StoryMap:
    """`story` is one of `graph.stories`, and not faulty. Findings elsewhere are ignored."""
    return _Builder(story, graph, findings).build()


class _Builder:
    def __init__(self, story: g.Story, graph: g.Graph, findings: Iterable[Diagnostic]) -> None:
        self._story = story
        self._notation = Notation(Edition(graph, graph.home_of(story) or None))
        self._codes: dict[tuple[str, int], set[str]] = defaultdict(set)
        for finding in findings:
            self._codes[finding.span[:2]].add(finding.code)
        self._index = {chapter.label: index for index, chapter in enumerate(story.chapters)}
        self._nodes = [
            Node("chapter", each.label, each.title, index == 0, self._is_unreachable(each))
            for index, each in enumerate(story.chapters)
        ]
        self._edges: dict[tuple[int, int, bool], dict[str, None]] = defaultdict(dict)
        self._faults: list[str] = []
        self._notes: list[str] = []

    def build(self) -> StoryMap:
        for index, chapter in enumerate(self._story.chapters):
            self._faults, self._notes = self._marks(chapter.origin, _FAULTS), []
            self._connect(index, list(self._exits(chapter.body, (), self._nodes[index].dead)))
        self._faults, self._notes = [], []
        exits: list[_Exit] = []
        for trigger in self._story.behaviour.triggers:
            exits += self._exits(trigger.body, (self._notation.trigger(trigger),), False)
        if exits:
            self._nodes.append(Node("triggers", "At any time"))
            self._connect(len(self._nodes) - 1, exits)
        edges = tuple(
            Edge(source, target, _labels(labels), dead)
            for (source, target, dead), labels in self._edges.items()
        )
        undecided = "unknown" in self._codes[self._story.origin[:2]]
        return StoryMap(self._story.title or self._story.id, tuple(self._nodes), edges, undecided)

    def _is_unreachable(self, chapter: g.Chapter) -> bool:
        return "unreachable-chapter" in self._codes[chapter.origin[:2]]

    def _marks(self, origin: g.Origin, words: dict[str, str]) -> list[str]:
        return [word for code, word in words.items() if code in self._codes[origin[:2]]]

    def _connect(self, source: int, exits: list[_Exit]) -> None:
        nodes = self._nodes
        faults, notes = (tuple(dict.fromkeys(each)) for each in (self._faults, self._notes))
        nodes[source] = replace(nodes[source], faults=faults, notes=notes)
        endings: dict[tuple[str, str | None, bool], int] = {}
        for statement, labels, dead in exits:
            gate = self._notation.gate(statement.gate)
            if isinstance(statement, g.Goto):
                self._add_edge(source, self._index[statement.chapter], (*labels, gate), dead)
                continue
            ending = endings.setdefault((statement.ending, statement.epilogue, dead), len(nodes))
            if ending == len(nodes):
                nodes.append(Node("ending", f"end {statement.ending}", dead=dead))
            if statement.epilogue is None:
                self._add_edge(source, ending, (*labels, gate), dead)
            else:
                self._add_edge(source, ending, labels, dead)
                self._add_edge(ending, self._index[statement.epilogue], (gate,), dead)

    def _add_edge(self, source: int, target: int, labels: tuple[str, ...], dead: bool) -> None:
        label = " › ".join(filter(None, labels))
        self._edges[source, target, dead or self._nodes[target].dead][label] = None

    def _exits(self, body: g.Block, above: tuple[str, ...], dead: bool) -> Iterator[_Exit]:
        """Each is labelled with the blocks around it, and the last fork before it in its own."""
        since = ""
        for statement in body:
            if isinstance(statement, g.Goto | g.End):
                yield _Exit(statement, (*above, since), dead)
                dead, since = True, "NEVER RUNS"
                continue
            parts = self._parts(statement)
            for part in parts:
                label = f"{part.mark}: {part.label}" if part.mark else part.label
                inner = list(self._exits(part.body, (*above, label), dead or bool(part.mark)))
                if part.mark and not inner:
                    self._notes.append(label)
                yield from inner
            if isinstance(statement, g.Choice):
                self._faults += self._marks(statement.origin, _FAULTS)
            onward = [
                part.label for part in parts if not part.mark and self._falls_through(part.body)
            ]
            if parts and not onward:
                dead, since = True, "NEVER RUNS"
            elif not dead and (len(onward) < len(parts) or isinstance(statement, g.Choice)):
                since = "otherwise" if "otherwise" in onward else " / ".join(onward)

    def _falls_through(self, body: g.Block) -> bool:
        for statement in body:
            parts = self._parts(statement)
            if isinstance(statement, g.Goto | g.End) or (
                parts
                and not any(not part.mark and self._falls_through(part.body) for part in parts)
            ):
                return False
        return True

    def _parts(self, statement: g.Statement) -> list[_Part]:
        def part(label: str, block: g.Option | g.Branch | None) -> _Part:
            if block is None:
                return _Part(label)
            return _Part(label, block.body, "".join(self._marks(block.origin, _DEAD)))

        def guard(condition: g.Expression | None) -> str:
            return f"if {self._notation.of(condition)}" if condition else ""

        match statement:
            case g.Choice(options=options):
                said = (
                    (
                        _quoted(self._notation.text(o.text)),
                        "once" * o.once,
                        guard(written_condition(o)),
                    )
                    for o in options
                )
                labels = (" ".join(filter(None, each)) for each in said)
                return list(map(part, labels, options))
            case g.If(branches=(g.Branch(form="otherwise") as way_on, beside)):
                return [_Part("", beside.body), part("when no option is left", way_on)]
            case g.If(branches=(g.Branch(form="scene") as scene,)):
                return [_Part("", scene.body)]
            case g.If(branches=(g.Branch(form="rest") as rest,)):
                return [_Part("", rest.body), _Part("")]
            case g.If(branches=ways) if ways[0].weight:
                total = sum(way.weight for way in ways)
                return [part(f"{way.weight} in {total}", way) for way in ways]
            case g.If(branches=branches):
                parts = [part(guard(each.condition) or "otherwise", each) for each in branches]
                return [*parts, _Part("otherwise")] if branches[-1].condition else parts
            case g.Check(success=success, failure=failure):
                test = self._notation.of(statement.condition)
                return [part(f"pass {test}", success), part(f"fail {test}", failure)]
            case g.Repeat() | g.ForEach() | g.As() | g.Phase():
                return [_Part("", statement.body), _Part("")]
            case (
                g.Prose() | g.Assign() | g.Goto() | g.End() | g.Do() | g.Pick() | g.Break()
                | g.Return() | g.Cite() | g.Leave() | g.Announce() | g.Expect()
            ):  # fmt: skip
                return []
            case _:
                assert_never(statement)


def _quoted(text: str) -> str:
    return text if text.startswith(("“", '"')) else f"“{text}”"


def _labels(labels: dict[str, None]) -> tuple[str, ...]:
    return () if list(labels) == [""] else tuple(label or "otherwise" for label in labels)
