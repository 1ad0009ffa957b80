"""Where each page lives, and links from one page to another.

Every link is relative and names a file, so a site works from disk and from any sub-path.
"""

from __future__ import annotations

import posixpath
from urllib.parse import quote

from markupsafe import Markup
from msgspec.structs import replace

from questdeck_compiler.english.pieces import Words, plain, runs_of
from questdeck_runtime.atomic import portable_stem
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.text import digest
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.faces import Icon
from questdeck_site.faces.pictures import Pictures
from questdeck_site.markup import marked_up

HOME = "index.html"
GALLERY = "cards.html"
RULES = "rules.html"
GLOSSARY = "glossary.html"
DESIGNERS = "designers.html"
STORIES = "stories.html"
MISSIONS = "missions.html"
BALANCE = "balance.html"

_LONGEST_NAME = 120  # bytes, well within what file systems allow


def file_name(name: str) -> str:
    """A name that is safe on any file system. Different names never collide, even in case."""
    safe = "".join(
        letter
        if letter in "-_" or (letter.isalnum() and letter.casefold() == letter)
        else "".join(f"~{byte:02x}" for byte in letter.encode())
        for letter in name
    )
    if len(safe.encode()) > _LONGEST_NAME:
        return f"{safe[:24]}~~{digest(name, 16)}"
    return portable_stem(safe)


def card_path(entry: Entry) -> str:
    folder = f"cards/{file_name(entry.mission)}" if entry.mission else "cards"
    return f"{folder}/{file_name(entry.id)}.html"


def story_path(story: str) -> str:
    return f"stories/{file_name(story)}.html"


def mission_path(mission: str) -> str:
    return f"missions/{file_name(mission)}.html"


def balance_path(report: str) -> str:
    return f"balance/{file_name(report)}.html"


def anchor(sort: str, name: str) -> str:
    """The `id` of a `rule`, `word`, `phrase`, `kind` or `chapter` within its page."""
    return f"{sort}-{file_name(name.replace(' ', '_'))}"


class Links:
    """Addresses as seen from the page at `path`."""

    def __init__(self, catalogue: Catalogue, path: str, pictures: Pictures) -> None:
        self._catalogue = catalogue
        self._pictures = pictures
        self.root = "../" * posixpath.normpath(path).count("/")

    def to(self, path: str, fragment: str = "") -> str:
        return self.root + quote(path) + (f"#{quote(fragment)}" if fragment else "")

    def card(self, card: Entry | str, mission: str = "") -> str:
        """Empty for an id that is not a card's."""
        entry = self._catalogue.find(card, mission) if isinstance(card, str) else card
        return self.to(card_path(entry)) if entry else ""

    def search(self, query: str) -> str:
        return f"{self.to(GALLERY)}?query={quote(query, safe=':')}"

    def rule(self, rule: str) -> str:
        return self.to(RULES, anchor("rule", rule))

    def phrase(self, phrase: str) -> str:
        """To an action, definition or moment, by its id."""
        return self.to(DESIGNERS, anchor("phrase", phrase))

    def word(self, key: str) -> str:
        return self.to(GLOSSARY, anchor("word", key))

    def story(self, story: str, chapter: str = "") -> str:
        """`chapter` is a label."""
        return self.to(story_path(story), anchor("chapter", chapter) if chapter else "")

    def mission(self, mission: str) -> str:
        return self.to(mission_path(mission))

    def balance(self, report: str) -> str:
        return self.to(balance_path(report))

    def picture(self, chapter: g.Chapter) -> str:
        address = self._pictures.of_chapter(chapter)
        return self.to(address) if address else ""

    def _icon(self, name: str) -> Icon:
        icon = self._pictures.icon(name)
        return replace(icon, address=icon.address and self.to(icon.address))

    def unlinked(self, words: Words) -> Markup:
        return marked_up(words, plain, self._icon)

    def words(self, words: Words, mission: str = "") -> Markup:
        """Generated text, with each card linked to its page and each phrase to its rule."""
        if runs_of(words):
            return marked_up(words, lambda part: self.words(part, mission), self._icon)
        runs: list[tuple[str, str, str]] = []
        for piece in words:
            sort, href = "card", self.card(piece.card, mission) if piece.card else ""
            if not href and (rule := self._catalogue.rule_of(piece.phrase, mission)):
                sort, href = "term", self.rule(rule)
            if runs and runs[-1][:2] == (sort, href):
                runs[-1] = (sort, href, runs[-1][2] + piece.text)
            else:
                runs.append((sort, href, piece.text))
        return Markup().join(_linked(*run) for run in runs)


def _linked(sort: str, href: str, text: str) -> str:
    core = text.strip()
    if not href or not any(letter.isalnum() for letter in core):
        return text
    before, _, after = text.partition(core)
    return Markup('{}<a class="qd-{}-link" href="{}">{}</a>{}').format(
        before, sort, href, core, after
    )
