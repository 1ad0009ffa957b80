"""What can be played in a project, for the page's menus."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.english.descriptions import described
from questdeck_compiler.english.pieces import plain, runs_of
from questdeck_runtime.bots import BOT_NAMES
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.vm.world import World
from questdeck_workbench.settings import read_alone
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.seat_view import variable


def describe(content: Content, played: Content, mission: str, language: str = "") -> m.Project:
    """New games are of `content`. The rules are those of the game in play, on `played`."""
    languages, original = list(played.languages), played
    content, played = content.in_language(language), played.in_language(language)
    terms = played.graph.translation.terms if played.graph.translation else ()
    graph, catalogue = content.graph, content.catalogue
    titles = {layer.id: layer.title or layer.id for layer in graph.missions}
    is_known = any(layer.id == mission for layer in played.graph.missions)
    edition = played.catalogue.edition(mission if is_known else "")
    if graph.default_mission is None:
        titles = {"": catalogue.title} | titles
    homes = {story.id: content.mission_of(story) for story in graph.stories}
    alone = {
        home: list(_settings(content, home or graph.default_mission or "", alone=True))
        for home in set(homes.values())
    }
    return m.Project(
        title=catalogue.title,
        description=catalogue.description,
        has_rules=graph.has_rules,
        stories=[
            m.Story(
                story.id,
                story.title or story.id,
                homes[story.id],
                story.stands_alone,
                [m.Named(chapter.label, chapter.title) for chapter in story.chapters],
                [] if story.stands_alone else alone[homes[story.id]],
            )
            for story in graph.stories
        ],
        missions=[
            m.Mission(key, title, *catalogue.edition(key).players, list(_settings(content, key)))
            for key, title in titles.items()
        ],
        default_mission=graph.default_mission or "",
        bots=list(BOT_NAMES),
        rules=[_rule(rule, edition, played) for rule in edition.rules.values()],
        languages=languages,
        language="" if played is original else language,
        words={term.source: term.text for term in terms if term.sort == "fixed"},
        names={term.source: term.text for term in terms if term.sort == "name"},
    )


def _rule(rule: g.Rule, edition: Edition, content: Content) -> m.Rule:
    paragraphs = described(rule.description, edition)
    runs = [content.runs(runs_of(words)) for words in paragraphs]
    return m.Rule(rule.id, rule.title, list(map(plain, paragraphs)), runs)


def _settings(content: Content, mission: str, *, alone: bool = False) -> Iterator[m.Variable]:
    edition = content.catalogue.edition(mission)
    fields = [field for field in edition.fields.values() if field.role == "setting"]
    if fields and alone:
        read = read_alone(edition)
        fields = [field for field in fields if field.id in read]
    if fields and not content.opened.errors:
        world = World(edition, edition.players[0], {})
        for field in fields:
            yield variable(world, field.name, field, world.initial[world.slots[field.id]])
