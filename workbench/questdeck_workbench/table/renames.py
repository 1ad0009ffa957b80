"""Follows a game's steps through an edit that renames a story or chapter, or rewords an option.

Something is taken for renamed only if it is gone, and just one new thing can be meant by it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import sort_of
from questdeck_runtime.graph.outline import outline
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.session.steps import AssignStep, ChoiceStep, JumpStep, Step

T = TypeVar("T")


class Renames:
    def __init__(self, old: g.Graph, new: g.Graph) -> None:
        self._stories: dict[str, str] = {}
        self._chapters: dict[str, str] = {}  # by id
        self._options: dict[str, str] = {}
        owners: list[tuple[object, object]] = []
        for story, now in paired_stories(old, new):
            self._stories[story.id] = now.id
            owners.append((story.behaviour, now.behaviour))
            likenesses = (lambda x: x.label, lambda x: x.title, _wordings, _shape)
            for chapter, twin in _paired(story.chapters, now.chapters, likenesses):
                self._chapters[chapter.id] = twin.id
                owners.append((chapter, twin))
        rules = dict(_rules(new))
        owners += ((node, rules[key]) for key, node in _rules(old) if key in rules)
        for before, after in owners:
            self._pair_options(before, after)

    def story(self, story: str | None) -> str | None:
        return story and self._stories.get(story, story)

    def step(self, step: Step) -> Step:
        match step:
            case ChoiceStep():
                option, equals, item = step.key.partition("=")
                option = self._options.get(option) or self._id(option)
                return replace(step, key=f"{option}{equals}{self._id(item)}")
            case AssignStep():
                return replace(step, key=self._id(step.key))
            case JumpStep():
                story, _, label = self._id(f"{step.story}/{step.chapter}").partition("/")
                return JumpStep(story, label)
        return step

    def _id(self, key: str) -> str:
        """An id that starts with a story's or a chapter's, or the key of one of them as a thing."""
        sort = next((each for each in ("story:", "chapter:") if key.startswith(each)), "")
        path, dot, field = key.removeprefix(sort).partition(".") if sort else (key, "", "")
        parts = path.split("/")
        if (chapter := "/".join(parts[:2])) in self._chapters:
            parts[:2] = [self._chapters[chapter]]
        elif sort or len(parts) > 1:
            parts[0] = self._stories.get(parts[0], parts[0])
        return f"{sort}{'/'.join(parts)}{dot}{field}"

    def _pair_options(self, before: object, after: object) -> None:
        old, new = _options(before), _options(after)
        ids = {self._id(each.id) for each in old} & {each.id for each in new}
        gone = [each for each in old if self._id(each.id) not in ids]
        fresh = [each for each in new if each.id not in ids]
        story = before.id.partition("/")[0] if isinstance(before, g.Chapter) else ""

        def deeds(option: g.Option) -> object:
            facts = outline((option.condition, option.source, option.body))
            is_old = any(option is each for each in gone)
            return [self._fact(x, story, is_old) if isinstance(x, str) else x for x in facts]

        # Options that share their words have ids that follow what they do, a `goto` included.
        likenesses = (lambda x: (x.text.source, deeds(x)), deeds)
        self._options |= {a.id: b.id for a, b in _paired(gone, fresh, likenesses)}

    def _fact(self, fact: str, story: str, is_old: bool) -> str:
        """A name in an option's outline, as it is after the edit."""
        if sort_of(fact):  # The count behind `once` is named after the option's words.
            return "count"
        if is_old and f"{story}/{fact}" in self._chapters:
            return self._chapters[f"{story}/{fact}"].partition("/")[2]
        return self._id(fact) if is_old else fact


def paired_stories(old: g.Graph, new: g.Graph) -> list[tuple[g.Story, g.Story]]:
    def labels(story: g.Story) -> object:
        return [(chapter.label, _wordings(chapter)) for chapter in story.chapters]

    def words(story: g.Story) -> object:
        return _wordings(story.chapters)

    likenesses = (lambda x: x.id, lambda x: x.title, labels, words)
    return _paired(old.stories, new.stories, likenesses)


def _paired(
    old: Sequence[T], new: Sequence[T], likenesses: Sequence[Callable[[T], object]]
) -> list[tuple[T, T]]:
    """Tries each likeness in turn on what is left, and pairs those that alone share a value."""
    pairs: list[tuple[T, T]] = []
    for likeness in likenesses:
        alike: dict[str, tuple[list[T], list[T]]] = {}
        for side, items in enumerate((old, new) if old and new else ()):
            for item in items:
                if value := likeness(item):
                    alike.setdefault(repr(value), ([], []))[side].append(item)
        pairs += [(a[0], b[0]) for a, b in alike.values() if len(a) == len(b) == 1]
        old = _without(old, {id(one) for one, _ in pairs})
        new = _without(new, {id(other) for _, other in pairs})
    return pairs


def _without(items: Sequence[T], ids: set[int]) -> list[T]:
    return [item for item in items if id(item) not in ids]


def _rules(graph: g.Graph) -> Iterator[tuple[tuple[str, str, str], g.Node]]:
    for layer in graph.content:
        for node in (*layer.procedures, *layer.cards, *layer.rules, *layer.kinds):
            yield (layer.id, type(node).__name__, getattr(node, "id", "")), node


def _options(root: object) -> list[g.Option]:
    return [node for node in walk(root) if isinstance(node, g.Option)]


def _wordings(root: object) -> object:
    return [node.text.source for node in walk(root) if isinstance(node, g.Option | g.Prose)]


def _shape(chapter: g.Chapter) -> object:
    return [type(node).__name__ for node in walk(chapter.body) if not isinstance(node, g.Text)]
