"""Fits a value into the English around its hole: articles, signs, possessives and agreement."""

from __future__ import annotations

import re

from questdeck_compiler.english.pieces import Words, plain

_DETERMINER = re.compile(r"(the|an?|any|that|your|its|one of) ")
_CLAUSE_START = re.compile(r"(^|[.:;,] |\b(if|when|while|until|unless|once|and|then) )$", re.I)
_IRREGULAR = {"is": "are", "has": "have", "was": "were", "does": "do", "goes": "go"}
_POSSESSIVES = {"you": "your", "it": "its", "this": "its"}
_SECOND_PERSON = {"their": "your", "theirs": "yours", "themselves": "yourself"}


def is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us", "is"))


def singular(noun: str) -> str:
    """Also turns "gets" into "get"."""
    return re.sub(r"(?<=ch|sh|ss|zz)es$|(?<=x)es$|s$", "", re.sub(r"(?<=\w\w)ies$", "y", noun))


def fitted(before: str, value: Words, after: str, opens: bool) -> tuple[str, Words, str]:
    """`opens` says that `before` starts its text."""
    said = plain(value)
    if _DETERMINER.match(said):
        before = re.sub(r"\b([Tt]he|[Aa]n?) $", "", before)
    elif said.startswith(tuple("aeiou")) and not said.startswith(("uni", "use", "eu", "one")):
        before = re.sub(r"\b([Aa]) $", r"\1n ", before)
    elif said.startswith("-"):
        before = before.removesuffix("+")
    if after.startswith("'s") and said in _POSSESSIVES:
        return before, (value[0]._replace(text=_POSSESSIVES[said]),), after[2:]
    if after.startswith("'s") and said.endswith("s"):
        return before, value, "'" + after[2:]
    if said == "you" and (opens or before.strip()) and _CLAUSE_START.search(before):
        after = _addressed(after)
    return before, value, after


def _addressed(rest: str) -> str:
    """The rest of a sentence that was written about someone, now that its subject is "you"."""
    clause, stop, later = rest.partition(". ")
    if found := re.match(r" (\w+)", clause):
        verb = _IRREGULAR.get(found[1]) or (singular(found[1]) if is_plural(found[1]) else found[1])
        clause = f" {verb}{clause[found.end() :]}"
    clause = re.sub(r"\w+", lambda word: _SECOND_PERSON.get(word[0], word[0]), clause)
    return clause + stop + later


def factored(clauses: list[Words]) -> list[Words]:
    """Drops from later clauses the words that all begin with, short of an article."""
    shared = []
    for column in zip(*(plain(each).split(" ")[:-1] for each in clauses), strict=False):
        if len(set(column)) > 1 or column[0] in ("a", "an", "the", "no", "not"):
            break
        shared.append(column[0])
    size = sum(len(word) + 1 for word in shared)
    return [clauses[0], *(_without_start(each, size) for each in clauses[1:])]


def _without_start(said: Words, size: int) -> Words:
    kept = []
    for piece in said:
        kept.append(piece._replace(text=piece.text[max(size, 0) :]))
        size -= len(piece.text)
    return tuple(piece for piece in kept if piece.text)
