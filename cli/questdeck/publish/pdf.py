"""What `questdeck print` does: choose the cards and stories, write the PDF, and say so."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import NamedTuple

from questdeck.publish.catalogue import chosen_cards, open_catalogue, show_problems
from questdeck_compiler.diagnostics import ContentError
from questdeck_compiler.project.revisions import paths_at
from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.atomic import names_a_folder, write_output
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import counted
from questdeck_site.books.text import Book, books
from questdeck_site.catalogue import Catalogue
from questdeck_site.pdf.document import Printed, print_pdf
from questdeck_site.pdf.selection import Counted, changed_books, changed_cards, in_print_order
from questdeck_site.pdf.settings import Settings
from questdeck_workbench.console.progress import progress
from questdeck_workbench.console.screen import Screen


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
    cards, stories = _chosen(request, catalogue)
    screen = Screen(sys.stdout)
    if (ref := request.changed_since) is not None:
        cards, stories = _changed(ref, request, catalogue, cards, stories, settings)
        if not cards and not stories:
            screen.say(f"Nothing needs printing again since {ref}, so no PDF was written.")
            return
    copies = in_print_order(cards)
    with progress("Setting sheets and booklets") as report:
        printed = print_pdf(catalogue, copies, stories, settings, report)
    show_problems(request.paths, catalogue, printed.problems)
    warnings = counted(len(printed.problems), "warning")
    if request.strict and printed.problems:
        raise ContentError(f"Nothing was written: fix the {warnings} above.", ())
    write_output(target, printed.pdf)
    screen.say(f"Wrote {target}: {_contents(printed, len(copies), len(stories))}.")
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
    if request.what == "stories" and request.only is not None:
        raise QuestdeckError("--only finds cards. To choose stories, use --story.")
    if request.what == "cards" and request.story:
        raise QuestdeckError("--story does nothing with --what cards. Leave one of them out.")


def _chosen(request: Request, catalogue: Catalogue) -> tuple[Counted, list[Book]]:
    """Naming some cards leaves out the stories, and the other way about."""
    if request.mission:
        catalogue.edition(request.mission)  # It refuses one that does not exist.
    named = request.only is not None or bool(request.story)
    has_cards = request.only is not None if named else request.what != "stories"
    has_stories = bool(request.story) if named else request.what != "cards"
    cards = _cards(request, catalogue) if has_cards else []
    stories = _stories(request, catalogue) if has_stories else []
    if not cards and not stories:
        things = "cards or stories" if request.what == "all" else request.what
        raise QuestdeckError(f"{catalogue.title} has no {things} to print.")
    return cards, stories


def _cards(request: Request, catalogue: Catalogue) -> Counted:
    found = chosen_cards(catalogue, request.mission, request.only)
    entries = [entry for entry in found if request.pieces or not entry.is_piece]
    cards = [(entry, count) for entry in entries if (count := request.copies or entry.copies)]
    if request.only is not None and not cards:
        if entries:
            raise QuestdeckError(f"`{request.only}` finds only cards with no copies. Add --copies.")
        raise QuestdeckError(f"`{request.only}` finds only pieces. Add --pieces to print them.")
    return cards


def _stories(request: Request, catalogue: Catalogue) -> list[Book]:
    found = books(catalogue)
    if request.mission:
        homes = [*catalogue.graph.lineage(request.mission), ""]
        nearest = {b.id: b for home in reversed(homes) for b in found if b.mission == home}
        found = [book for book in found if nearest.get(book.id) is book]
    ids = dict.fromkeys(book.id for book in found)
    for wanted in request.story:
        if wanted not in ids:
            known = f"The stories are: {', '.join(ids)}." if ids else "There are no stories here."
            hint = did_you_mean(wanted, ids) or known
            raise QuestdeckError(f"There is no story called `{wanted}`. {hint}")
    return [book for book in found if not request.story or book.id in request.story]


def _changed(
    ref: str,
    request: Request,
    now: Catalogue,
    cards: Counted,
    stories: list[Book],
    settings: Settings,
) -> tuple[Counted, list[Book]]:
    with paths_at(ref, request.paths, now.root) as paths:
        if not paths:
            return cards, stories
        try:
            then = open_catalogue(paths, request.language)
            return changed_cards(cards, now, then, settings), changed_books(stories, now, then)
        except QuestdeckError as error:
            first = error.diagnostics[0].message if isinstance(error, ContentError) else error
            raise QuestdeckError(
                f"The project cannot be read as it was at `{ref}`. Choose another commit. "
                f"The first fault there: {first}"
            ) from None


def _contents(printed: Printed, cards: int, stories: int) -> str:
    parts = [f"{counted(cards, 'card')} on {counted(printed.sheets, 'sheet')}"] if cards else []
    parts += [counted(stories, "story booklet")] if stories else []
    return f"{' and '.join(parts)}, {counted(printed.pages, 'page')} in all"
