"""A story's passages by their roles, each read into pieces, and what is known of its variables."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from questdeck_compiler.interop.twine import pieces as p
from questdeck_compiler.interop.twine import values as v
from questdeck_compiler.interop.twine.archives import Archive, Passage
from questdeck_compiler.interop.twine.chapbook import Chapbook
from questdeck_compiler.interop.twine.expressions import Language
from questdeck_compiler.interop.twine.guesses import Guess, Guesser, changed_in
from questdeck_compiler.interop.twine.harlowe import Harlowe
from questdeck_compiler.interop.twine.markup import Markup, Setting
from questdeck_compiler.interop.twine.scripts import Scripts
from questdeck_compiler.interop.twine.structures import Structures
from questdeck_compiler.interop.twine.sugarcube import SugarCube, widgets_in
from questdeck_compiler.interop.twine.variables import Variables

SETUP = ("StoryInit", "startup", "init")
ABOVE = ("PassageReady", "PassageHeader", "header")
BELOW = (
    *("PassageFooter", "footer", "PassageDone"),
    *("StoryBanner", "StorySubtitle", "StoryCaption", "StoryMenu", "StoryShare"),
)
_UNPLAYED = (
    *("script", "widget", "stylesheet", "StoryInterface", "StoryAuthor", "StoryDisplayTitle"),
    *("StorySettings", "StoryIncludes", "Twine.private", "debug-header", "debug-footer"),
    *("debug-startup", "hal.tracks", "hal.config"),
)
_MARKUP = re.compile(r"\[\[|<[</A-Za-z]|\$[^\W\d]|\([\w-]+:|''|//|\*|&\w+;|\n|\{\w|\b_\w")
_SELECTOR = re.compile(r"<<(?:replace|remove)\s+[\"'] ?([.#][\w-]+)")
_EXPORTED = re.compile("Chapter |Ending ")
_STRING_ROUNDS = 3


def has_markup(value: v.Const) -> bool:
    return bool(_MARKUP.search(v.text_of(value) or ""))


class Library:
    """`unplayed` has all that is neither a page nor a part of one."""

    def __init__(self, archive: Archive) -> None:
        self.markup = _markup(archive)
        self.passages: dict[str, Passage] = {}
        self._special: dict[str, list[Passage]] = {}
        self.strays = list(archive.strays)
        for passage in archive.passages:
            self._file(passage, archive.start or "Start")
        self.start = archive.start or ("Start" if "Start" in self.passages else "")
        self.start = self.start or next(iter(self.passages), "")
        self.unplayed = self.all(_UNPLAYED)
        text = "\n".join(x.text for x in archive.passages)
        self._setting = setting = self._set_up(text)
        # As `export` writes a story in which some paragraph is added to.
        self.is_joined = "<p></p>" in text and all(map(_EXPORTED.match, self.passages))
        self._mentions = Counter(re.findall(r"\w+", text))
        widgets = {name: place.source for name, (place, _) in setting.widgets.items()}
        self.guess = Guesser(self.passages, widgets, setting.scripts)
        self.scripts = {
            passage: self.guess.of_script(setting.scripts.unread(passage.text))
            for passage in self.all(("script",))
        }
        scripts = setting.scripts
        self.steering = [x for x in self.scripts if scripts.may_steer(scripts.unread(x.text))]
        played = [*self.all(SETUP), *self.passages.values(), *self.all((*ABOVE, *BELOW))]
        self._raw: dict[object, list[p.Piece]] = {
            each: self.markup(each, setting).pieces() for each in played
        }
        self._raw[ABOVE], self._raw[BELOW] = list(self._returns()), list(self._interface())
        for _ in range(_STRING_ROUNDS):
            self._study()
            if not (strings := dict(self._strings())):
                break
            self._raw |= strings
        else:
            self._study()

    def all(self, roles: Sequence[str]) -> list[Passage]:
        return [
            passage
            for role in roles
            for passage in sorted(self._special.get(role, ()), key=lambda each: each.name)
            if passage.text.strip()
        ]

    def pieces(self, key: object) -> list[p.Piece] | None:
        """Of a passage, of a string that is shown, or of what scripts put `ABOVE` and `BELOW`."""
        return self._read.get(key)

    def is_only_set(self, name: str) -> bool:
        """Whether the story names the variable nowhere but on the left of its assignments."""
        sets = {x.at for x in self.pool if isinstance(x, p.Set) and x.name == name}
        return name[0] == "$" and "." not in name and self._mentions[name[1:]] <= len(sets)

    def _file(self, passage: Passage, start: str) -> None:
        roles = (*SETUP, *ABOVE, *BELOW, *_UNPLAYED)
        # These tags are Harlowe's, and mean nothing in SugarCube.
        idle = ("startup", "header", "footer") if self.markup is not Harlowe else ("init",)
        marks = [passage.name] if re.match(r"[A-Z]|hal\.", passage.name) else []
        role = next((m for m in (*marks, *passage.tags) if m in roles and m not in idle), None)
        if role and passage.name != start:
            self._special.setdefault(role, []).append(passage)
        elif self.passages.setdefault(passage.name, passage) is not passage:
            self.strays.append(passage)

    def _set_up(self, text: str) -> Setting:
        scripts = Scripts([each.text for each in self.all(("script",))])
        language, selectors = Language("sugarcube", scripts.functions), _SELECTOR.findall(text)
        if self.markup is Harlowe:
            language, selectors = Language("harlowe"), re.findall(r"[\"'](\w+)[\"']\s*,", text)
        elif self.markup is Chapbook:
            language = Language("chapbook")
        widgets = {name: x for each in self.all(("widget",)) for name, x in widgets_in(each)}
        return Setting(self.passages, scripts, language, set(selectors), widgets)

    def _returns(self) -> Iterator[p.Piece]:
        for tag, name in self._setting.scripts.returns:
            at = p.Place(self.all(("script",))[0], 0, 0)
            test = v.op("not", v.op("has", v.Op("tags", (v.HERE,)), v.const(tag)))
            yield p.If([p.Arm(at, test, [p.Set(at, f"${name}", v.HERE)])])

    def _interface(self) -> Iterator[p.Piece]:
        for passage in self.all(("StoryInterface",)):
            for found in re.finditer(r"data-(?:init-)?passage=[\"']([^\"']+)", passage.text):
                at = p.Place(passage, *found.span())
                if found[1] in self.passages:
                    yield p.Quiet(at, [p.Include(at, v.const(found[1]))], has_links=True)

    def _study(self) -> None:
        raw = _pool(self._raw)
        guesses: list[Guess] = [*self.scripts.values()]
        guesses += (self.guess(each.at.source) for each in raw if isinstance(each, p.Unknown))
        touched = set[str]().union(*(guess.variables for guess in guesses))
        for each in (x for piece in raw for x in p.reads(piece)):
            if v.holds(each.value, "unknown"):
                own = {each.name[1:].partition(".")[0]} if isinstance(each, p.Set) else set()
                touched |= changed_in(each.at.source) - own
        scripts = self._setting.scripts
        constants = dict(scripts.constants(replace(self._setting.language, functions={})))
        for name in set(constants):
            assigned = rf"{re.escape(name)}\b[.\w]*\s*(?:[-+*]?=(?!=)|\+\+|--|\.push|\.pop)"
            if len(re.findall(assigned, scripts.text)) > 1 and name != "setup":
                constants[name] = v.UNKNOWN
        structures = Structures(raw, constants, touched)
        self._read = {key: structures.pieces(block) for key, block in self._raw.items()}
        self.pool = _pool(self._read)
        touched = touched.union(
            *(self.guess(x.at.source).variables for x in self.pool if isinstance(x, p.Unknown))
        )
        is_all_lost = any(guess.any_variable for guess in guesses)

        def is_lost(name: str) -> bool:
            if name.startswith("setup"):
                return name in scripts.text
            return name[0] != "%" and (is_all_lost or name[1:].partition(".")[0] in touched)

        self.variables = Variables(self.pool, self.passages, is_lost, has_markup)
        is_open = (
            x for x in self.pool if isinstance(x, p.Include) and not v.holds(x.value, "tags")
        )
        if not is_all_lost and any(self.variables.values(x.value) is None for x in is_open):
            is_all_lost = True  # Any passage may be run at any time.
            self.variables = Variables(self.pool, self.passages, is_lost, has_markup)

    def _strings(self) -> Iterator[tuple[object, list[p.Piece]]]:
        """Twine reads a string as markup when it shows it."""
        for piece in self.pool:
            if isinstance(piece, p.Show) and not piece.is_plain:
                for value in self.variables.values(piece.value) or ():
                    if has_markup(value) and value not in self._raw:
                        reader = self.markup(piece.at.passage, self._setting)
                        yield value, reader.quoted(v.shown(value), piece.at)


def _pool(blocks: dict[object, list[p.Piece]]) -> list[p.Piece]:
    found = (x for block in blocks.values() for x in p.every(block, into_links=True))
    return [each for each in dict.fromkeys(found) if not isinstance(each, p.Words)]


def _markup(archive: Archive) -> type[Markup]:
    if name := archive.format.lower():
        known = {"harlowe": Harlowe, "sugar": SugarCube, "chapbook": Chapbook}
        return next((markup for word, markup in known.items() if word in name), Markup)
    text = "\n".join(passage.text for passage in archive.passages)
    signs: dict[type[Markup], str] = {
        Harlowe: r"\([a-z-]+:",
        SugarCube: r"<<[a-z=]",
        Chapbook: r"(?m)^--$|^\[(?:if|cont|align|after)\b.*\]$|\{[a-z]+ (?:link|passage)",
    }
    return max(signs, key=lambda markup: len(re.findall(signs[markup], text)))
