"""The phrases in scope, as patterns of fixed words and holes."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from functools import cache
from typing import Literal, NamedTuple

from questdeck_compiler import types
from questdeck_dsl.syntax import Terms
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.story_core import DIVISIONS

Use = Literal["value", "statement", "moment", "announcement"]


class Hole(NamedTuple):
    """A hole takes a value of `type`; or, if `takes` is set, a name of that sort."""

    name: str
    type: g.Type
    takes: Literal["", "kind", "words", "phase", "flag"] = ""


class Pattern(NamedTuple):
    parts: tuple[str | Hole, ...]
    sort: Literal["builtin", "procedure", "moment", "responds", "special"]
    id: str
    depth: int = 0

    @property
    def words(self) -> list[str]:
        return [part for part in self.parts if isinstance(part, str)]

    def __str__(self) -> str:
        return " ".join(p if isinstance(p, str) else f"<{p.name}>" for p in self.parts)


class Match(NamedTuple):
    """One way to fit a line's terms to a pattern."""

    pattern: Pattern
    runs: tuple[Terms, ...]  # one for each hole

    @property
    def holes(self) -> list[tuple[Hole, Terms]]:
        holes = (part for part in self.pattern.parts if isinstance(part, Hole))
        return list(zip(holes, self.runs, strict=True))


_SPECIAL = {
    "every": "every <kind>",
    "every-in": "every <kind> in <list>",
    "every-word": "every <words>",
    "empty-list": "empty list of <kind>",
    "is-a": "<thing> is a <kind>",
    "is-flag": "<thing> is <flag-field>",
    "is": "<item> is <item>",
    "usual": "usual answer",
}


def _declared(signature: g.Signature) -> tuple[str | Hole, ...]:
    return tuple(
        plain_word(part) if isinstance(part, str) else Hole(part.name, part.type)
        for part in signature.parts
    )


def plain_word(word: str) -> str:
    return "a" if word == "an" else word


class Vocabulary:
    """`you` and `board` are kinds. Phrases with a greater depth (a later layer) are tried first."""

    def __init__(
        self,
        procedures: Iterable[g.Procedure],
        moments: Iterable[g.Moment],
        depths: Mapping[str, int],
        you: str,
        board: str,
        only: Container[str] | None = None,
    ) -> None:
        self._kinds = {"player": "player", "chapter": "chapter", "you": you, "place": board}
        self.patterns: dict[Use, list[Pattern]] = {
            "value": [],
            "statement": [Pattern(("do", "as", "usual"), "special", "usual")],
            "moment": [],
            "announcement": [],
        }
        for name, builtin in BUILTINS.items():
            use: Use = "value" if builtin.result else "statement"
            for wording in builtin.wordings:
                self.patterns[use].append(Pattern(self._parts(wording), "builtin", name))
        for name, wording in _SPECIAL.items():
            self.patterns["value"].append(Pattern(self._parts(wording), "special", name))
        for procedure in procedures:
            depth = depths[procedure.id]
            pattern = Pattern(_declared(procedure.signature), "procedure", procedure.id, depth)
            if procedure.result is not None:
                self.patterns["value"].append(pattern)
            if not procedure.pure:
                self.patterns["statement"].append(pattern)
        for moment in moments:
            self._add_moment(moment, depths[f"moment {moment.id}"])
        self._by_word: dict[tuple[Use, str], list[tuple[int, frozenset[str], Pattern]]] = {}
        for use, patterns in self.patterns.items():
            patterns[:] = [each for each in patterns if only is None or each.id in only]
            # The sort is stable, so the catch-all `<item> is <item>` is the last of its rank.
            patterns.sort(key=lambda pattern: (-pattern.depth, -len(pattern.words)))
            for rank, pattern in enumerate(patterns):
                entry = (rank, frozenset(pattern.words), pattern)
                self._by_word.setdefault((use, max(pattern.words, key=len)), []).append(entry)

    def builtin_type(self, name: str) -> g.Type:
        """The type that a word in the table of built-in phrases stands for."""
        if name in ("numbers", "texts", "things", "players", "places"):
            return types.list_of(self.builtin_type(name[:-1]))
        if name in self._kinds:
            return types.thing(self._kinds[name])
        plain = {
            "number": types.NUMBER,
            "flag": types.FLAG,
            "text": types.TEXT,
            "thing": types.THING,
        }
        plain |= {"list": types.ANY_LIST, "zone": types.ANY_ZONE, "condition": types.CONDITION}
        return plain.get(name, types.UNKNOWN)

    def _parts(self, wording: str) -> tuple[str | Hole, ...]:
        def hole(name: str) -> Hole:
            if name == "flag-field":
                return Hole("flag", types.FLAG, "flag")
            if name == "kind" or name == "words" or name == "phase":
                return Hole(name, types.UNKNOWN, name)  # type: ignore[arg-type, unused-ignore]
            return Hole(name, self.builtin_type(name))

        return tuple(hole(word[1:-1]) if word[0] == "<" else word for word in wording.split())

    def _add_moment(self, moment: g.Moment, depth: int) -> None:
        parts = _declared(moment.signature)
        plain = Pattern(parts, "moment", moment.id, depth)
        directed = plain._replace(parts=(*parts, "to", Hole("cards", types.THINGS)))
        asked = (Hole("card", types.THING), "responds", "to", *parts)
        self.patterns["moment"].append(plain)
        self.patterns["announcement"] += [plain, directed]
        self.patterns["value"].append(Pattern(asked, "responds", moment.id, depth))

    def candidates(self, use: Use, words: Iterable[str]) -> list[Pattern]:
        """The patterns whose fixed words are all among these, best first."""
        present = {form for word in words for form in (word, f"{word}s")}
        found = [
            (rank, pattern)
            for word in present
            for rank, needed, pattern in self._by_word.get((use, word), ())
            if needed <= present
        ]
        return [pattern for _, pattern in sorted(found, key=lambda each: each[0])]


@cache
def core_vocabulary() -> Vocabulary:
    """The phrases of a story that stands alone."""
    return Vocabulary((), (), {}, "", "", only={*DIVISIONS, "is"})
