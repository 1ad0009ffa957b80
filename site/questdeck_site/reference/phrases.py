"""The phrases and kinds that cards are written with, for designers."""

from __future__ import annotations

from collections import Counter, defaultdict

from msgspec import Struct

from questdeck_compiler.english.cards import headed
from questdeck_compiler.english.descriptions import described
from questdeck_compiler.english.expressions import Phrasing, Value
from questdeck_compiler.english.pieces import Line, Words, capitalised, plain, words
from questdeck_compiler.types import plain_name
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.missions import whole_layers

Phrase = g.Procedure | g.Moment


class Term(Struct, frozen=True):
    id: str
    sort: str  # action, condition or moment
    text: str  # with its holes in square brackets
    mission: str  # that brings it in
    rule: g.Rule | None
    cards: tuple[Entry, ...]  # whose text has it
    steps: tuple[Line, ...]  # what an action does, where no rule says


class KindOfCard(Struct, frozen=True):
    name: str
    description: tuple[Words, ...]
    parent: str
    fields: tuple[str, ...]
    count: int


def terms_of(catalogue: Catalogue, spoilers: bool) -> list[Term]:
    """Every phrase that has wording for cards, or that a card or a shown story uses."""
    users: dict[str, list[Entry]] = defaultdict(list)
    for entry in catalogue.entries:
        for phrase in {piece.phrase for line in entry.lines for piece in line.words}:
            users[phrase].append(entry)
    layers = sorted(whole_layers(catalogue.graph), key=lambda layer: bool(layer.home))
    homes: dict[str, str] = {}
    said: list[g.Node] = [*catalogue.graph.stories] if spoilers else []
    wanted = set(users)
    for layer in layers:
        said += layer.kinds
        declared: tuple[Phrase, ...] = (*layer.procedures, *layer.moments)
        for each in declared:
            homes.setdefault(each.id, layer.home)
            if each.says:
                wanted.add(each.id)
                said.append(each.says)
            elif not (each.rule or homes[each.id]) and _names_a_card(each):
                wanted.add(each.id)  # That card's page refers to it.
    for node in walk(tuple(said)):
        if isinstance(node, g.Call | g.Trigger):
            wanted.add(node.procedure if isinstance(node, g.Call) else node.moment)
    terms = (_term(catalogue, key, homes[key], users[key]) for key in wanted & homes.keys())
    return sorted(terms, key=lambda term: (term.text.strip("[").casefold(), term.id))


def _names_a_card(phrase: Phrase) -> bool:
    return any(isinstance(node, g.Named) for node in walk(phrase))


def _term(catalogue: Catalogue, key: str, mission: str, cards: list[Entry]) -> Term:
    edition = catalogue.edition(mission)
    versions: list[Phrase] = [*edition.procedures.get(key, ())] or [edition.moments[key]]
    phrase, name = versions[-1], edition.speech.name
    holes = {p.name: Value(words(f"[{name(p.name)}]")) for p in phrase.signature.parameters}
    said = Phrasing(edition).phrase(phrase, list(holes.values()))
    cited = [node.rule for node in walk(phrase) if isinstance(node, g.Cite)]
    rule = edition.rules.get(next(filter(None, [*(v.rule for v in versions[::-1]), *cited]), ""))
    steps: list[Line] = []
    if isinstance(phrase, g.Moment):
        sort, said = "moment", said if phrase.says else Phrasing(edition).say("when {0}", said)
    else:
        sort = "condition" if phrase.pure else "action"
        if rule is None and phrase.result is None:
            steps = headed(words("#"), phrase.body, Phrasing(edition, holes))
    text = plain(capitalised(said)).removesuffix(".")
    return Term(key, sort, text, mission, rule, tuple(cards), _without_heading(steps))


def _without_heading(lines: list[Line]) -> tuple[Line, ...]:
    if len(lines) == 1:
        return (Line(0, words(plain(lines[0].words).removeprefix("#: "))),)
    return tuple(Line(line.depth - 1, line.words) for line in lines[1:])


def kinds_of(catalogue: Catalogue) -> list[KindOfCard]:
    """The kinds that have at least one card."""
    counts = Counter(name for entry in catalogue.entries for name in entry.kinds)
    kinds: dict[str, KindOfCard] = {}
    for mission in ("", *(layer.id for layer in catalogue.graph.missions)):
        for kind in catalogue.edition(mission).kinds.values():
            name = plain_name(kind.id)
            if counts[name] and name not in kinds:
                kinds[name] = KindOfCard(
                    name,
                    described(kind.description, catalogue.edition(mission)),
                    plain_name(kind.parent),
                    tuple(
                        catalogue.speech.name(f.name) for f in kind.fields if f.role == "printed"
                    ),
                    counts[name],
                )
    return [kinds[name] for name in sorted(kinds)]
