"""Pairs the parts of two versions, and finds what differs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.outline import outline
from questdeck_runtime.graph.walk import walk
from questdeck_site.catalogue import Catalogue
from questdeck_site.diff import parts
from questdeck_site.diff.parts import Part


class Change(Struct, frozen=True):
    """One of the two is None if the part was added or removed."""

    old: Part | None
    new: Part | None

    @property
    def part(self) -> Part:
        part = self.new or self.old
        assert part is not None
        return part

    @property
    def verb(self) -> str:
        if self.old is None or self.new is None:
            return "removed" if self.old else "added"
        return "changed" if self.old.id == self.new.id else "renamed"

    @property
    def alters_play(self) -> bool:
        if self.old is None or self.new is None:
            return True
        return outline(self.old.node) != outline(self.new.node)


class StoryPair(Struct, frozen=True):
    """A story in both versions, whether or not it changed."""

    old: g.Story | None
    new: g.Story | None
    mission: str
    changes: list[Change]

    @property
    def story(self) -> g.Story:
        story = self.new or self.old
        assert story is not None
        return story

    def endings(self) -> Iterator[tuple[str, g.Ending, str]]:
        """Each way to end that was added or removed, and the label of its chapter."""
        before, after = _endings(self.old), _endings(self.new)
        renamed = {c.old.id: c.new.id for c in self.changes if c.old and c.new}
        before = [(ending, renamed.get(label, label)) for ending, label in before]
        old, new = set(before), set(after)
        yield from (("added", *each) for each in after if each not in old)
        yield from (("removed", *each) for each in before if each not in new)


class Comparison(Struct, frozen=True):
    project: list[Change]
    cards: list[Change]
    rules: list[Change]
    stories: list[StoryPair]


def compare(old: g.Graph, new: g.Graph) -> Comparison:
    before, after = Catalogue(old), Catalogue(new)
    return Comparison(
        _changes(parts.about(old), parts.about(new)),
        _changes(parts.cards(before), parts.cards(after)),
        _changes(parts.rules(before), parts.rules(after)),
        list(_story_pairs(before, after)),
    )


def _story_pairs(before: Catalogue, after: Catalogue) -> Iterator[StoryPair]:
    old, new = _stories(before.graph), _stories(after.graph)
    for key in sorted(old.keys() | new.keys()):
        was, now, mission = old.get(key), new.get(key), key[0]
        changes = []
        if was != now:
            changes = _changes(
                parts.story_parts(was, before.edition(mission)) if was else (),
                parts.story_parts(now, after.edition(mission)) if now else (),
            )
        yield StoryPair(was, now, mission, changes)


def _stories(graph: g.Graph) -> dict[tuple[str, str], g.Story]:
    return {(layer.home, story.id): story for layer in graph.content for story in layer.stories}


def _endings(story: g.Story | None) -> list[tuple[g.Ending, str]]:
    found = (
        (node.ending, chapter.label)
        for chapter in (story.chapters if story else ())
        for node in walk(chapter.body)
        if isinstance(node, g.End)
    )
    return list(dict.fromkeys(found))


def _changes(before: Iterable[Part], after: Iterable[Part]) -> list[Change]:
    old, new = _by_key(before), _by_key(after)
    gone: dict[str, list[Part]] = {}
    for key, part in old.items():
        if key not in new:
            gone.setdefault(_rename_key(part), []).append(part)
    changes = []
    for key, part in new.items():
        if key not in old:
            namesakes = gone.get(_rename_key(part))
            changes.append(Change(namesakes.pop() if namesakes else None, part))
        elif not part.is_like(old[key]):
            changes.append(Change(old[key], part))
    return changes + [Change(part, None) for removed in gone.values() for part in removed]


def _rename_key(part: Part) -> str:
    """Equal for two cards or chapters only if they differ in nothing but their ids."""
    node = part.node
    if isinstance(node, g.Card):
        return repr((part.mission, outline(replace(node, id=""), words=True)))
    if isinstance(node, g.Chapter):
        return repr(outline(replace(node, id="", label=""), words=True))
    return repr(part.key)


def _by_key(found: Iterable[Part]) -> dict[tuple[str, str, str], Part]:
    joined: dict[tuple[str, str, str], Part] = {}
    for part in found:
        if earlier := joined.get(part.key):
            part = replace(part, lines=earlier.lines + part.lines, node=(earlier.node, part.node))
        joined[part.key] = part
    return joined
