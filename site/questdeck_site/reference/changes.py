"""What a mission changes from the base game, or from the mission that it is based on."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import Line, plain
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.terms import Speech
from questdeck_site.catalogue import Catalogue, Entry


class Change(Struct, frozen=True):
    name: str
    before: str  # empty if the base game has no such thing
    after: str


class ChangedCard(Struct, frozen=True):
    entry: Entry
    values: tuple[Change, ...]
    lines: tuple[Line, ...]  # the rules text that it gains


class Changes(Struct, frozen=True):
    values: tuple[Change, ...]
    overruled: tuple[g.Rule, ...]  # base rules of which the mission replaces a part
    added: dict[str, list[Entry]]  # by kind
    changed: tuple[ChangedCard, ...]
    removed: list[Entry]


def changes_of(catalogue: Catalogue, mission: g.Layer) -> Changes:
    base = catalogue.edition(mission.base)
    replaced = {
        base.procedures[p.id][-1].rule for p in mission.procedures if p.id in base.procedures
    }
    replaced |= {rule.id for rule in mission.rules}
    added: dict[str, list[Entry]] = {}
    changed = []
    for entry in sorted(catalogue.entries, key=lambda entry: entry.kind):
        if entry.mission == mission.id:
            if before := catalogue.find(entry.id, mission.base):
                changed.append(_changed_card(before, entry, catalogue.speech))
            else:
                added.setdefault(entry.kind, []).append(entry)
    return Changes(
        values=tuple(_values(base, catalogue.edition(mission.id), mission)),
        overruled=tuple(rule for key, rule in base.rules.items() if key in replaced),
        added=added,
        changed=tuple(changed),
        removed=[e for each in mission.removals if (e := catalogue.find(each.id, mission.base))],
    )


def player_range(edition: Edition) -> str:
    return "–".join(map(str, sorted({*edition.players})))


def _values(base: Edition, edition: Edition, mission: g.Layer) -> Iterator[Change]:
    def said(field: g.Field | None) -> str:
        return plain(Phrasing(edition).of(field.initial)) if field and field.initial else ""

    for field in {each.id: each for each in mission.fields}.values():
        before = said(base.fields.get(field.id))
        if field.role in ("value", "setting") and before != said(field):
            yield Change(edition.speech.name(field.name).capitalize(), before, said(field))


def _changed_card(before: Entry, after: Entry, speech: Speech) -> ChangedCard:
    old = {value.name: value.text for value in before.values}
    values = [
        Change(value.label, old.get(value.name, ""), value.text)
        for value in after.values
        if old.get(value.name) != value.text
    ]
    if before.copies != after.copies:
        values.append(Change(speech.fixed("Copies"), str(before.copies), str(after.copies)))
    gained = list(after.lines)
    for line in before.lines:
        if line in gained:
            gained.remove(line)
    return ChangedCard(after, tuple(values), tuple(gained))
