"""Guesses which name a misspelt one was meant to be."""

from __future__ import annotations

from collections.abc import Iterable


def closest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` is most likely a misspelling of."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extractOne(
        name,
        sorted(set(candidates) - {name}),
        scorer=OSA.distance,
        processor=str.casefold,
        score_cutoff=max(1, len(name) // 3) if len(name) > 1 else 0,
    )
    return found[0] if found else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A question that names the nearest known word, or nothing when none is near."""
    from rapidfuzz import fuzz, process

    nearest = process.extractOne(
        word, list(known), scorer=fuzz.ratio, processor=str.casefold, score_cutoff=60
    )
    return f"Did you mean `{nearest[0]}`?" if nearest else ""
