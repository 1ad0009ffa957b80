"""The search page: a gallery and a table of all cards, its filters, and its help."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from zlib import crc32

import msgspec
from msgspec import Struct

from questdeck_runtime.text import digest
from questdeck_site import query
from questdeck_site.addresses import GALLERY
from questdeck_site.catalogue import Entry
from questdeck_site.pages import Asset, Page, Site
from questdeck_site.search_index import PLAIN_LETTERS, Field, aliases_of, fold, index_fields

HELP = "search-help.html"
_INDEX = "assets/card-index.js"
_FACES = "assets/faces"
_SCRIPTS = ("query.js", "filters.js", "results.js", "gallery.js")
_BATCH = 8  # the usual faces in a file: results are scattered, and each loads its whole file
_MOST_CHOICES = 60  # in a filter's list; a field with more gets a box to type in
_USES_OF_A_LABEL, _LONGEST_LABEL = 3, 30


class Filter(Struct, frozen=True):
    field: Field
    choices: list[tuple[str, str]]  # what to search for, and what to show
    bounds: tuple[int, int] | None


def build(site: Site) -> Iterator[Page | Asset]:
    fields = index_fields(site.catalogue)
    filters = [_filter(site, field) for field in fields.values() if field.cells]
    style = site.static("static/gallery.css")
    scripts = [site.static(f"static/{name}") for name in _SCRIPTS]
    batches = []
    for first, entries in _batches(site.catalogue.entries):
        path = f"{_FACES}/{digest(entries[0].key, 16)}.js"
        yield from site.unless_kept(path, entries, partial(_faces, site, path, entries))
        batches.append((first, path, site.earlier.made[path].content))
    index = {**browser_index(site, fields), "batches": batches}
    literal = msgspec.json.encode(msgspec.json.encode(index).decode())
    yield Asset(_INDEX, b"var questdeckIndex = JSON.parse(%b);\n" % literal)
    yield style
    yield from scripts
    yield Page(
        GALLERY,
        site.gettext("Cards"),
        site.render("gallery.html", GALLERY, filters=filters, help=HELP),
        section="cards",
        styles=(style.path,),
        scripts=(_INDEX, *(script.path for script in scripts)),
        in_menu=bool(site.catalogue.entries),
    )
    yield Page(
        HELP,
        site.gettext("How to search"),
        site.render("search_help.html", HELP, filters=filters, examples=_examples(site, filters)),
        section="cards",
        styles=(style.path,),
    )


def browser_index(site: Site, fields: dict[str, Field]) -> dict[str, object]:
    """All that static/query.js and static/results.js are told."""
    entries, links = site.catalogue.entries, site.links(GALLERY)
    titles = {mission.id: mission.title for mission in site.catalogue.graph.missions}
    language = re.match(r"[A-Za-z]{2,3}", site.catalogue.language)  # A bad tag throws in browsers.
    return {
        "fields": [_column(field) for field in fields.values()],
        "paths": [links.card(entry) for entry in entries],
        "missions": {row: titles[e.mission] for row, e in enumerate(entries) if e.mission},
        "language": language[0] if language else "en",
        "letters": PLAIN_LETTERS,
        "aliases": aliases_of(fields),
        "faults": query.FAULTS,
        "longest": query.LONGEST,
        "deepest": query.DEEPEST,
    }


def _column(field: Field) -> dict[str, object]:
    places: dict[int | str, int] = {}
    cells = [
        [places.setdefault(item, len(places)) for item in field.cells.get(row, ())] or None
        for row in range(max(field.cells, default=-1) + 1)
    ]
    return {
        "name": field.name,
        "label": field.label,
        "sort": field.sort,
        "words": field.words,
        "synonyms": field.synonyms,
        "hasNumbers": field.has_numbers,
        "isOwn": field.is_own,
        "values": list(places),
        "cells": cells,
    }


def _batches(entries: Sequence[Entry]) -> Iterator[tuple[int, Sequence[Entry]]]:
    """Each after its first row. Ids decide the cuts, so that a new card shifts no other batch."""
    first = 0
    for row, entry in enumerate(entries, 1):
        if crc32(entry.key.encode()) % _BATCH == 0 or row in (first + 2 * _BATCH, len(entries)):
            yield first, entries[first:row]
            first = row


def _faces(site: Site, path: str, entries: Sequence[Entry]) -> Asset:
    arguments = msgspec.json.encode([path, [str(site.face(entry)) for entry in entries]])
    return Asset(path, b"questdeckFaces(...%b);\n" % arguments)


def _filter(site: Site, field: Field) -> Filter:
    held = {item for cell in field.cells.values() for item in cell}
    if field.sort == "number":
        numbers = [item for item in held if isinstance(item, int)]
        return Filter(field, [], (min(numbers), max(numbers)) if numbers else None)
    is_long = field.sort in ("text", "card") and len(held) > _MOST_CHOICES
    if is_long or (field.sort == "text" and not _holds_labels(field, held)):
        return Filter(field, [], None)
    missions = site.catalogue.graph.missions if field.name == "mission" else ()
    titles = {mission.id: mission.title for mission in missions}
    shown = {fold(item): titles.get(item, item) for item in sorted(map(str, held))}
    return Filter(field, sorted(shown.items()), None)


def _holds_labels(field: Field, held: set[int | str]) -> bool:
    """Whether a few short texts recur, as a faction's name does in cards from a spreadsheet."""
    recur = field.is_own and len(field.cells) >= _USES_OF_A_LABEL * len(held)
    return recur and all(0 < len(fold(str(item))) <= _LONGEST_LABEL for item in held)


def _examples(site: Site, filters: list[Filter]) -> list[tuple[str, str]]:
    """Queries made from this game's own cards, so that each one finds something."""
    _ = site.gettext
    fields = {each.field.name: each.field for each in filters}
    if "name" not in fields:
        return []
    names = _commonest(fields["name"])
    kinds = [f"kind:{_written(kind)}" for kind in _commonest(fields["kind"])]
    made = [
        (_written(names[0].split(" ")[-1]), _("Words alone look in names.")),
        (f"!{_written(names[0])}", _("Exactly this name.")),
        (kinds[0], _("Cards of a kind, or of any kind that belongs to it.")),
    ]
    if "text" in fields:
        phrase = " ".join(_commonest(fields["text"])[0].split(" ")[:2])
        made += [(f"text:{_written(phrase)}", _("Rules text. Quotes keep words together."))]
    own = sorted((f for f in fields.values() if f.is_own), key=lambda field: -len(field.cells))
    if number := next((field for field in own if field.sort == "number"), None):
        ordered = sorted(cell[0] for cell in number.cells.values() if isinstance(cell[0], int)) or [
            0
        ]
        middle = ordered[len(ordered) // 2]
        made += [(f"{number.name}>={middle}", _("Compare a number with = != < <= > or >=."))]
    if word := next((field for field in own if field.sort == "word"), None):
        made += [(f"{word.name}:{_written(_commonest(word)[0])}", _("One of a field's words."))]
    if own:
        made += [(f"has:{own[-1].name}", _("Cards that have this field."))]
    made += [(f"any:{made[0][0]}", _("Look in every field at once."))]
    if len(kinds) > 1:
        made += [(f"-{kinds[-1]}", _("A minus sign leaves cards out."))]
        either = f"{kinds[0]} or {kinds[1]}"
        made += [(either, _("Either will do."))]
        made += [(f"({either}) -!{_written(names[0])}", _("Brackets make a group."))]
    return made


def _commonest(field: Field) -> list[str]:
    counts = Counter(item for cell in field.cells.values() for item in cell)
    plain = (fold(str(item)) for item, _ in counts.most_common(20))
    return [text for text in plain if text and not set(text) & set('"„')] or ["?"]


def _written(value: str) -> str:
    return value if value.isalnum() and value not in ("and", "or", "not") else f'"{value}"'
