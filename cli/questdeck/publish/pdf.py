"""What `questdeck print` does: choose the parts, write the PDF, and say so."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from questdeck.publish.catalogue import chosen_cards, open_catalogue, show_problems
from questdeck_compiler.diagnostics import ContentError
from questdeck_compiler.project.revisions import paths_at
from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.atomic import names_a_folder, write_output
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import counted
from questdeck_site.books.text import Book, books_of
from questdeck_site.catalogue import Catalogue
from questdeck_site.pdf.contents import BOX_PARTS, Box, Contents
from questdeck_site.pdf.document import Printed, print_pdf
from questdeck_site.pdf.selection import Counted, changed_books, changed_cards
from questdeck_site.pdf.settings import Settings
from questdeck_site.preferences import refuse_unknown_fields
from questdeck_workbench.console.progress import progress
from questdeck_workbench.console.screen import Screen

_PLAIN = ("all", "cards", "stories")
_THINGS = {
    "all": "cards or stories",
    "story-cards": "stories",
    "board": "board, shared pile or track",
    "tokens": "tokens or player boards",
    "rules": "ruleset",
    "box": "cards, stories or rules",
}


class Request(NamedTuple):
    paths: tuple[str, ...]
    out: str
    what: str
    only: str | None
    story: tuple[str, ...]
    mission: str | None
    changed_since: str | None
    pieces: bool
    copies: int | None
    language: str | None
    strict: bool


def write_pdf(request: Request, settings: Settings) -> None:
    target = _target(request.out)
    _refuse_idle_options(request, settings)
    catalogue = open_catalogue(request.paths, request.language)
    refuse_unknown_fields(catalogue)
    if request.mission:
        catalogue.edition(request.mission)  # It refuses one that does not exist.
    elif request.what == "box":
        request = request._replace(mission=catalogue.graph.default_mission or "")
    screen = Screen(sys.stdout)
    contents = _gathered(request, catalogue, settings)
    if not contents:
        since = request.changed_since
        screen.say(f"Nothing needs printing again since {since}, so no PDF was written.")
        return
    with progress("Setting sheets and booklets") as report:
        printed = print_pdf(catalogue, contents, settings, report)
    show_problems(request.paths, catalogue, printed.problems)
    warnings = counted(len(printed.problems), "warning")
    if request.strict and printed.problems:
        raise ContentError(f"Nothing was written: fix the {warnings} above.", ())
    write_output(target, printed.pdf)
    screen.say(f"Wrote {target}: {_summary(printed, contents)}.")
    sides = f"two-sided, flipped on the {settings.flip} edge" if settings.duplex else "one-sided"
    screen.say(f"Print it on {settings.paper.title()} at actual size, {sides}.")
    if printed.problems:
        screen.say(f"Some of it is not as written: see the {warnings} above.", "warning")


def _target(out: str) -> Path:
    target = Path(out)
    if names_a_folder(out):
        return target / "print.pdf"
    if target.suffix.lower() != ".pdf":
        raise QuestdeckError(f"Nothing was written to {out}. Choose a name that ends in .pdf.")
    return target


def _refuse_idle_options(request: Request, settings: Settings) -> None:
    if not settings.duplex and (any(settings.offset) or settings.flip != "long"):
        raise QuestdeckError("--offset and --flip place the backs. Add --duplex to print those.")
    what = request.what
    if what == "stories" and request.only is not None:
        raise QuestdeckError("--only finds cards. To choose stories, use --story.")
    for option, is_given, heeded in (
        ("--story", bool(request.story), ("all", "stories", "story-cards", "box")),
        ("--only", request.only is not None, ("all", "cards")),
        ("--copies", bool(request.copies), _PLAIN),
        ("--pieces", request.pieces, _PLAIN),
        ("--fold", settings.fold, _PLAIN),
        ("--one-sheet", settings.one_sheet, ("board", "box")),
    ):
        if is_given and what not in heeded:
            raise QuestdeckError(
                f"{option} does nothing with --what {what}. Leave one of them out."
            )


def _gathered(request: Request, now: Catalogue, settings: Settings) -> Contents:
    """Empty only if nothing has changed. Naming cards leaves out stories, and the other way."""
    what, contents = request.what, Contents()
    named = what in _PLAIN and (request.only is not None or bool(request.story))
    if request.only is not None if named else what in ("all", "cards", "box"):
        contents.cards = _cards(request, now)
    if bool(request.story) if named else what in ("all", "stories"):
        contents.booklets = _stories(request, now)
    parts = [part for part in BOX_PARTS if what in (part, "box")]
    told = _stories(request, now) if {"rules", "story-cards"} & {*parts} else []
    box = Box(now, request.mission, told, settings)
    box.fill(contents, parts, None)
    if not contents:
        raise QuestdeckError(f"{now.title} has no {_THINGS.get(what, what)} to print.")
    if what == "box":
        contents.box = box.words
    if (ref := request.changed_since) is None:
        return contents
    with _as_it_was(ref, request, now) as then:
        if then is not None:
            contents.cards = changed_cards(contents.cards, now, then, settings)
            contents.booklets = changed_books(contents.booklets, now, then)
            if parts and request.mission in (None, "", *(x.id for x in then.graph.missions)):
                before = Box(then, request.mission, _chosen_books(request, then), settings)
                box.fill(contents, parts, before)
    return contents


def _cards(request: Request, catalogue: Catalogue) -> Counted:
    found = chosen_cards(catalogue, request.mission, request.only)
    if request.mission == "":  # The box of the base game has no mission's cards.
        found = catalogue.in_mission("")
    entries = [entry for entry in found if request.pieces or not entry.is_piece]
    cards = [(entry, count) for entry in entries if (count := request.copies or entry.copies)]
    if request.only is not None and not cards:
        if entries:
            raise QuestdeckError(f"`{request.only}` finds only cards with no copies. Add --copies.")
        raise QuestdeckError(f"`{request.only}` finds only pieces. Add --pieces to print them.")
    return cards


def _chosen_books(request: Request, catalogue: Catalogue) -> list[Book]:
    found = books_of(catalogue, request.mission)
    return [book for book in found if not request.story or book.id in request.story]


def _stories(request: Request, catalogue: Catalogue) -> list[Book]:
    ids = dict.fromkeys(b.id for b in books_of(catalogue, request.mission)) if request.story else {}
    for wanted in request.story:
        if wanted not in ids:
            known = f"The stories are: {', '.join(ids)}." if ids else "There are no stories here."
            hint = did_you_mean(wanted, ids) or known
            raise QuestdeckError(f"There is no story called `{wanted}`. {hint}")
    return _chosen_books(request, catalogue)


@contextmanager
def _as_it_was(ref: str, request: Request, now: Catalogue) -> Iterator[Catalogue | None]:
    """None if the project did not exist yet."""
    with paths_at(ref, request.paths, now.root) as paths:
        try:
            yield open_catalogue(paths, request.language) if paths else None
        except QuestdeckError as error:
            first = error.diagnostics[0].message if isinstance(error, ContentError) else error
            raise QuestdeckError(
                f"The project cannot be read as it was at `{ref}`. Choose another commit. "
                f"The first fault there: {first}"
            ) from None


def _summary(printed: Printed, contents: Contents) -> str:
    def on_sheets(things: str, part: str) -> str:
        return f"{things} on {counted(printed.parts[part].sheets, 'sheet')}"

    forms = Counter(each.form for each in contents.leaflets for _ in range(each.copies))
    names = {"book": "rulebook", "sheet": "mission sheet", "aid": "player aid"}
    said = [counted(count, names[form]) for form, count in forms.items()]
    things = {
        "map": "the map",
        "mats": "table mats",
        "boards": "player boards",
        "tokens": counted(contents.tokens, "token"),
        "cards": counted(sum(count for _, count in contents.cards), "card"),
        "story-cards": counted(len(contents.story_cards), "story card"),
    }
    said += [on_sheets(things[part], part) for part in things if part in printed.parts]
    said += [counted(len(contents.booklets), "story booklet")] if contents.booklets else []
    listed = " and ".join(filter(None, (", ".join(said[:-1]), said[-1])))
    return f"{listed}, {counted(printed.pages, 'page')} in all"
