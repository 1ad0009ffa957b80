"""Finds a way to write some words so that the language spaces them as ink does.

ink keeps the spaces inside braces, and the language drops or moves them. So each candidate is
tried against the language's own rules, for the ways in which its alternatives can fall.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import prod
from random import Random
from typing import Any, NamedTuple

from msgspec.structs import replace

from questdeck_compiler.interop.ink import steps as s
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.texts import composed, following

Parts = tuple[s.Part, ...]
_Fall = tuple[int, ...]  # the alternative that each pair of braces shows
_MOST_FALLS = 128
SPACE, NOTHING = s.Const(" "), s.Const("")


class Outcome(NamedTuple):
    """One way in which the words can come out, by their edges in ink."""

    is_empty: bool
    leads: bool  # with a space
    trails: bool
    keeps: bool = False  # That space is written with a word, so a function does not trim it.


class Spelling(NamedTuple):
    parts: Parts
    joins: bool
    outcomes: frozenset[tuple[Outcome, bool]]  # each with whether the language leads with a space


def _merged(parts: Sequence[s.Part]) -> Parts:
    made: list[s.Part] = []
    for part in parts:
        if isinstance(part, str) and made and isinstance(made[-1], str):
            made[-1] += part
        elif part != "":
            made.append(part)
    return tuple(re.sub("[ \t]+", " ", x) if isinstance(x, str) else x for x in made)


def _stripped(parts: Parts, end: int) -> Parts:
    """Without the spaces at its start, or at its end."""
    made = list(parts)
    if made and isinstance(edge := made[end], str):
        made[end] = edge.rstrip(" ") if end else edge.lstrip(" ")
        return _merged(made) if made[end] else _stripped(_merged(made), end)
    if made and isinstance(edge, s.Forms):
        made[end] = replace(edge, forms=tuple(_stripped(_merged(x), end) for x in edge.forms))
    return tuple(made)


def _has_space(parts: Sequence[s.Part], end: int) -> bool:
    return bool(parts) and isinstance(edge := parts[end], str) and edge[end] == " "


def _hoisted(parts: Parts) -> Parts:
    """As a person would write it: the spaces that every alternative has are outside the braces."""
    made: list[s.Part] = []
    for part in parts:
        if not isinstance(part, s.Forms):
            made.append(part)
            continue
        forms = [_hoisted(form) for form in part.forms]
        before, after = (
            all(_has_space(x, end) for x in forms if x) and any(forms) for end in (0, -1)
        )
        bare = tuple(_stripped(_stripped(form, 0), -1) for form in forms)
        made += " " * before, replace(part, forms=bare), " " * after
    return _merged(made)


def _spelt_out(parts: Parts, is_literal: bool, is_inner: bool = False) -> Parts:
    """A space that would be dropped is `{" "}`. If it `is_literal`, so is one that could move."""
    made: list[s.Part] = []
    parts = _merged(parts)
    for index, part in enumerate(parts):
        before, after = parts[:index][-1:], parts[index + 1 :][:1]
        if isinstance(part, s.Forms):
            forms = []
            for form in map(_merged, part.forms):
                form = _stripped(form, 0) if _has_space(before, -1) else form
                form = _stripped(form, -1) if _has_space(after, 0) else form
                forms.append(_spelt_out(form, is_literal, True))
            made.append(replace(part, forms=tuple(forms)))
        elif isinstance(part, str):
            for end, near in ((0, before), (-1, after)):
                is_at_risk = (is_literal and isinstance(near[0], s.Forms)) if near else is_inner
                if is_at_risk and part and part[end] == " ":
                    made += [part[:-1]] * bool(end) + [SPACE]
                    part = "" if end else part[1:]
            made.append(part)
        else:
            made.append(part)
    return _merged(made)


def _numbered(parts: Parts, sizes: list[int]) -> Parts:
    """Gives each pair of braces its own line number, as an index into a fall."""
    made = list(parts)
    for index, part in enumerate(parts):
        if isinstance(part, s.Forms):
            at = part.at._replace(line=len(sizes))
            sizes.append(2 if part.manner == "if" else len(part.forms) + (part.manner == "once"))
            forms = tuple(_numbered(form, sizes) for form in part.forms)
            made[index] = replace(part, at=at, forms=forms)
    return tuple(made)


def _falls(sizes: list[int]) -> list[_Fall]:
    if prod(sizes) <= _MOST_FALLS:
        return list(product(*map(range, sizes)))
    chance = Random(0)
    return [tuple(map(chance.randrange, sizes)) for _ in range(_MOST_FALLS)]


def _in_ink(parts: Parts, fall: _Fall) -> Iterator[str]:
    for part in parts:
        if isinstance(part, s.Forms):
            for form in part.forms[fall[part.at.line] :][:1]:
                yield from _in_ink(form, fall)
        else:
            yield part.replace("\t", " ") if isinstance(part, str) else "x"


def _outcome(pieces: list[str]) -> Outcome:
    text, words = "".join(pieces), [each for each in pieces if each.strip(" ")]
    keeps = bool(words) and words[-1].endswith(" ")
    return Outcome(not words, text.startswith(" "), text.endswith(" "), keeps)


def _lowered(parts: Parts) -> g.Text:
    def one(part: s.Part) -> str | g.Placeholder:
        if isinstance(part, s.Forms):
            manner: Any = part.manner
            return g.Alternatives(
                manner, g.Constant(part.at.line), tuple(map(_lowered, part.forms))
            )
        if isinstance(part, str):
            return part
        return g.Constant(part.value if isinstance(part, s.Const) else "x")

    return composed("", map(one, parts))


def _in_play(text: g.Text, fall: _Fall) -> str:
    def one(part: str | g.Placeholder) -> str:
        match part:
            case g.Alternatives(_, g.Constant(int(index)), forms):
                return "".join(_in_play(form, fall) for form in forms[fall[index] :][:1])
        return str(part.value) if isinstance(part, g.Constant) else str(part)

    return "".join(map(one, text.parts))


def _candidates(parts: Parts) -> Iterator[Parts]:
    yield _stripped(_stripped(_hoisted(parts), 0), -1)
    for is_literal in (False, True):
        yield _spelt_out(_stripped(_stripped(_merged(parts), 0), -1), is_literal)


@lru_cache(maxsize=50_000)
def spelling(parts: Parts, opening: Parts | None = None) -> Spelling:
    """With an `opening`, the words come after `and >` and that."""
    sizes: list[int] = []
    parts = _numbered(parts, sizes)
    falls = _falls(sizes)
    pieces = [list(_in_ink(parts, fall)) for fall in falls]
    wanted = [re.sub(" +", " ", "".join(each)) for each in pieces]
    outcomes = list(map(_outcome, pieces))
    best: tuple[int, Spelling] | None = None
    for candidate in _candidates(parts):
        written = _merged((*(opening or ()), *candidate))
        text = _lowered(written) if opening is None else following(_lowered(written))
        shown = [_in_play(text, fall) for fall in falls]
        pairs = list(zip(shown, wanted, strict=True))
        start = 1 if opening is not None else 0
        faults = 1000 * sum(one.split() != other.split() for one, other in pairs)
        faults += sum(
            one[start * one.startswith(" ") :].rstrip(" ") != other.strip(" ")
            for one, other in pairs
        )
        leads = (each.startswith(" ") for each in shown)
        made = Spelling(written, opening is not None, frozenset(zip(outcomes, leads, strict=True)))
        if best is None or faults < best[0]:
            best = faults, made
        if not faults:
            break
    assert best is not None
    return best[1]
