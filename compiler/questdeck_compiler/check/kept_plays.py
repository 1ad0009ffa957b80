"""Tells which of the plays that `--coverage` kept an edit may have changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from questdeck_compiler.analysis.parts import Game, Part
from questdeck_compiler.analysis.play.jobs import Result, Stale
from questdeck_compiler.analysis.play.scripts import Script
from questdeck_compiler.analysis.play.survey import Survey
from questdeck_compiler.cache import digests
from questdeck_compiler.cache.plays import Plays
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import declared


class KeptPlays:
    """A play depends on the rules, on the outline of each story, and on the chapters it opens."""

    def __init__(self, game: Game, earlier: Plays) -> None:
        self._game, self.earlier = game, earlier
        layers = game.graph.content
        stories = [story for layer in layers for story in layer.stories]
        rules = digests.without_prose([replace(each, stories=(), tests=()) for each in layers])
        outlines = [[_outline(story) for story in layer.stories] for layer in layers]
        self._rules = digests.without_prose((rules, outlines, [each.id for each in game.own]))
        self._chapters: dict[str, str] = {}
        for chapter in (chapter for story in stories for chapter in story.chapters):
            # Two missions may each have a story with this id.
            same = self._chapters.get(chapter.id, "")
            self._chapters[chapter.id] = same + digests.without_prose(chapter)
        of_story = {id(story): digests.without_prose(story) for story in game.stories}
        self._names = _numbered(game.parts, _chapter_of)
        # These last until the rules or the part's own story are edited.
        self._versions = _numbered(game.parts, lambda p: rules + of_story.get(id(p.story), ""))

    def is_hopeless(self, part: Part) -> bool:
        """Whether it was left without a play last time, and has not been edited since."""
        return self._versions[id(part)] in self.earlier.given_up

    def sorted_out(self) -> tuple[Result, Stale]:
        """What the untouched plays still show, and the plays to try again."""
        earlier, parts = self.earlier, self._game.parts
        if earlier.rules != self._rules:
            return Result([], []), Stale(earlier.scripts)
        edited = {key for key, old in earlier.chapters.items() if self._chapters.get(key) != old}
        stale = {
            number: script
            for number, script in enumerate(earlier.scripts)
            if number in earlier.faulty or not edited.isdisjoint(script.chapters())
        }
        shown, in_doubt = [], {}
        for place, part in enumerate(parts):
            number = earlier.shown.get(self._names[id(part)], -1)
            if number >= 0 and number not in stale:
                shown.append((place, earlier.scripts[number]))
            elif not self.is_hopeless(part):
                in_doubt[place] = stale.get(number)
        return Result(shown, []), Stale(list(stale.values()), in_doubt)

    def renewed(self, survey: Survey) -> Plays:
        numbers: dict[Script, int] = {}
        shown, given_up = {}, set()
        for part in self._game.parts:
            if (sighting := survey.sighting(part)) and not survey.is_listed(part):
                shown[self._names[id(part)]] = numbers.setdefault(sighting.script(), len(numbers))
            else:
                given_up.add(self._versions[id(part)])
        mishaps = (sighting.script() for _, sighting in survey.evidence.mishaps.values())
        faulty = frozenset(numbers.setdefault(script, len(numbers)) for script in mishaps)
        return Plays(list(numbers), shown, faulty, frozenset(given_up), self._rules, self._chapters)


def _outline(story: g.Story) -> g.Story:
    """The counts that the compiler adds are read only in chapters."""
    chapters = tuple(replace(chapter, body=()) for chapter in story.chapters)
    return replace(story, chapters=chapters, variables=tuple(declared(story)), claims=())


def _chapter_of(part: Part) -> str:
    holder = part.holder or part.node
    return holder.id if isinstance(holder, g.Chapter) else ""


def _numbered(parts: Iterable[Part], group: Callable[[Part], str]) -> dict[int, str]:
    """For each part, by `id`, its group and its place in that."""
    counts: Counter[str] = Counter()
    names = {}
    for part in parts:
        counts[key := group(part)] += 1
        names[id(part)] = f"{key} {counts[key]}"
    return names
