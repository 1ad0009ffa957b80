"""A graph as the named parts that a reviewer thinks in: cards, chapters, rules and the rest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.english.cards import card_lines
from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.notation import field_notation
from questdeck_compiler.english.pieces import plain
from questdeck_compiler.types import plain_name
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import declared
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.outline import outline
from questdeck_runtime.graph.texts import has_markup
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.diff.lines import block_lines, prose_lines
from questdeck_site.missions import whole_layers


class Part(Struct, frozen=True):
    """`lines` are shown, and may omit details. `node` is complete, and is what is compared."""

    sort: str
    id: str
    lines: list[str]
    node: object
    title: str = ""
    mission: str = ""
    origin: g.Origin | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.mission, self.sort, self.id

    def is_like(self, other: Part) -> bool:
        # A card is printed anew when a phrase that it uses is reworded.
        if self.sort == "card" and self.lines != other.lines:
            return False
        return outline(self.node, words=True) == outline(other.node, words=True)


def cards(catalogue: Catalogue) -> Iterator[Part]:
    for entry in catalogue.entries:
        card = catalogue.edition(entry.mission).cards[entry.id]
        by_name = tuple(sorted(card.properties, key=lambda each: each.name))
        node = replace(card, properties=by_name)
        yield Part(
            "card", entry.id, _card(entry, card), node, entry.title, entry.mission, entry.origin
        )


def _card(entry: Entry, card: g.Card) -> list[str]:
    """Markup is shown as it is written, so that a change of emphasis can be seen."""
    stated = {"title": entry.title, "kind": entry.kind, "copies": str(entry.copies)}
    stated |= {each.name: each.text for each in entry.values}
    marked = {p.name: [text.source for text in p.formatted] for p in card.properties if p.formatted}
    rulings = marked.pop("ruling", entry.rulings)
    stated |= {name: ", ".join(sources) for name, sources in marked.items()}
    flavour = zip((each.text for each in card.flavour), entry.flavour, strict=True)
    stated |= {"number": entry.number, "art": entry.art, "source": entry.source}
    return [
        *(f"{name}: {value}" for name, value in stated.items() if value),
        *map(str, entry.lines),
        *(f"ruling: {each}" for each in rulings),
        *(f"> {text.source if has_markup(text) else shown}" for text, shown in flavour),
    ]


def story_parts(story: g.Story, edition: Edition) -> Iterator[Part]:
    """The story's header, variables and claims as one part, and then each chapter."""
    phrasing = Phrasing(edition)
    first = story.chapters[0].label if story.chapters else ""
    lines = [f"title: {story.title}", f"first chapter: {first}"]
    lines += _properties(story.properties, phrasing) + prose_lines(story.description)
    lines += [_field(each, phrasing) for each in declared(story)]
    lines += map(str, card_lines(edition, story.behaviour))
    claims = tuple(map(_claim, story.claims))
    node = (replace(story, chapters=()), first, claims)
    yield Part("opening lines", "", [*lines, *claims], node, origin=story.origin)
    for chapter in story.chapters:
        lines = [f"title: {chapter.title}"] if chapter.title else []
        lines += _properties(chapter.properties, phrasing) + block_lines(chapter.body, phrasing)
        yield Part("chapter", chapter.label, lines, chapter, chapter.title, origin=chapter.origin)


def _claim(claim: g.Claim | g.OddsClaim) -> str:
    if isinstance(claim, g.Claim):
        return f"claim{' in a block' if claim.within else ''}: {claim.wording}"
    bound = f"at {'least' if claim.at_least else 'most'} {claim.part} in {claim.whole}"
    who = f" as {claim.character}" if claim.character else ""
    who += f" at level {claim.level}" if claim.level else ""
    return f"claim: {claim.ending} {bound}, for the {claim.player} player{who}"


def rules(catalogue: Catalogue) -> Iterator[Part]:
    """A part may come several times, when one layer extends or replaces that of another."""
    for layer in whole_layers(catalogue.graph):
        mission = layer.id if layer.role == "mission" else ""
        for part in _declarations(layer, catalogue.edition(mission)):
            yield replace(part, mission=mission)


def about(graph: g.Graph) -> Iterator[Part]:
    stated = {"title": graph.title, "description": graph.description, "story": graph.default_story}
    if lines := [f"{name}: {value}" for name, value in stated.items() if value]:
        yield Part("project file", "", lines, tuple(lines))


def _declarations(layer: g.Layer, edition: Edition) -> Iterator[Part]:
    phrasing = Phrasing(edition)

    def part(sort: str, name: str, lines: Iterable[str], node: g.Node) -> Part:
        return Part(sort, name, [*lines], node, origin=getattr(node, "origin", None))

    if layer.role in ("ruleset", "mission"):
        players = " to ".join(map(str, layer.players or ()))
        stated = {"title": layer.title, "players": players, "you": layer.you}
        stated |= {"mission": layer.mission, "based on": layer.base}
        lines = [f"{name}: {value}" for name, value in stated.items() if value]
        lines += prose_lines(layer.description)
        yield Part(layer.role, layer.id, lines, tuple(lines))
    for removal in layer.removals if layer.home else ():  # The game's own are gone from its cards.
        yield part("removal", plain_name(removal.id), [], removal)
    for kind in layer.kinds:
        lines = [f"is a {plain_name(kind.parent)}"] if kind.parent else []
        lines += [_field(each, phrasing) for each in kind.fields]
        lines += [*map(str, card_lines(edition, kind.behaviour)), *prose_lines(kind.description)]
        yield part("kind", plain_name(kind.id), lines, kind)
    for field in layer.fields:
        sort = "variable" if field.role == "state" else field.role
        yield part(sort, field.name, [_field(field, phrasing)], field)
    for each in layer.procedures:
        lines = _says(each) + block_lines(each.body, phrasing) + _lessons(each)
        yield part("definition" if each.pure else "action", each.id, lines, each)
    for moment in layer.moments:
        yield part("moment", moment.id, _says(moment), moment)
    for rule in layer.rules:
        lines = [f"title: {rule.title}", *prose_lines(rule.description), *_lessons(rule)]
        yield part("rule", rule.id, [*lines, *map(str, card_lines(edition, rule.behaviour))], rule)
    for board in layer.boards:
        lines = [f"{each.start} to {each.end}: {each.crossing}" for each in board.borders]
        yield part("board", plain_name(board.kind), lines, board)
    for need in layer.requirements:
        yield part("requirement", need.says.source, [plain(phrasing.of(need.condition))], need)
    for change in layer.changes:
        name = plain(phrasing.of(change.subject))
        yield part("assumed range", name, [f"from {change.low} to {change.high}"], change)


def _says(phrase: g.Procedure | g.Moment) -> list[str]:
    return [f'says "{phrase.says.source}"'] if phrase.says else []


def _lessons(owner: g.Procedure | g.Rule) -> list[str]:
    return [
        line
        for each in owner.lessons
        for line in (f'teach {each.part} "{each.title}"', *prose_lines(each.description))
    ]


def _properties(properties: Iterable[g.Property], phrasing: Phrasing) -> list[str]:
    return [f"{each.name}: {plain(phrasing.of(each.value))}" for each in properties]


def _field(field: g.Field, phrasing: Phrasing) -> str:
    line = f"{field.name}: {field_notation(field)}"
    line += f" = {plain(phrasing.of(field.initial))}" if field.initial else ""
    return line + ("" if field.visibility == "public" else f", {field.visibility}")
