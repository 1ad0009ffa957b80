"""From the word that a user types to one chapter, ending or card."""

from __future__ import annotations

from collections.abc import Iterator
from unicodedata import normalize

from msgspec import Struct

from questdeck_compiler.load import Opened
from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition

_MOST_LISTED = 8


class Target(Struct, frozen=True):
    kind: str  # chapter, ending or card
    name: str
    owner: g.Story | g.Card
    mission: str | None

    @property
    def path(self) -> str:
        return self.name if self.kind == "card" else f"{self.owner.id}/{self.name}"

    @property
    def spellings(self) -> tuple[str, ...]:
        """The shortest first."""
        return (self.name, self.path, f"{self.kind}:{self.name}", f"{self.kind}:{self.path}")


def find_target(opened: Opened, word: str, story: str | None, mission: str | None) -> Target:
    word = normalize("NFC", word)
    targets = list(_targets(opened, story, mission))
    found = [target for target in targets if word in target.spellings]
    # The user's own stories come before those of a ruleset that they use.
    if opened.is_part or all(target.kind != "card" for target in found):
        found = [target for target in found if target.owner in opened.stories] or found
    if not found:
        known = [target.path if "/" in word else target.name for target in targets]
        hint = did_you_mean(word, known) or "Name a chapter's label, a card's id or an ending."
        where = f" in the story `{story}`" if story else ""
        raise QuestdeckError(f"There is no chapter, ending or card called `{word}`{where}. {hint}")
    if len(found) > 1:
        mixed = len({target.kind for target in found}) > 1
        names = [target.spellings[3 if mixed else 1] for target in found]
        listed = ", ".join(names[:_MOST_LISTED]) + ", …" * (len(names) > _MOST_LISTED)
        raise QuestdeckError(f"`{word}` could mean {len(found)} things. Name one: {listed}.")
    return found[0]


def _targets(opened: Opened, story: str | None, mission: str | None) -> Iterator[Target]:
    """Something of a mission's own is looked for in that mission, unless another is named."""
    graph = opened.graph
    usual = mission or graph.default_mission
    layers = Edition(graph, usual).layers
    if mission is None:
        played = graph.lineage(usual)
        layers += [layer for layer in graph.content if layer.home not in ("", *played)]
    wanted = opened.story(story).id if story else None
    seen: set[tuple[type, str]] = set()
    for layer in layers:
        home = usual if layer.home in ("", *graph.lineage(usual)) else layer.home
        owners: list[g.Story | g.Card] = [*layer.stories, *layer.cards]
        for owner in owners:
            if (type(owner), owner.id) in seen:
                continue
            seen.add((type(owner), owner.id))
            if isinstance(owner, g.Card):
                if wanted is None:
                    yield Target("card", owner.id, owner, home)
            elif wanted in (None, owner.id):
                yield from (Target("chapter", each.label, owner, home) for each in owner.chapters)
                yield from (Target("ending", ending, owner, home) for ending in g.ENDINGS)
