"""A language's plural forms, from a `Plural-Forms` header."""

from __future__ import annotations

import gettext
import re
from typing import NamedTuple

from questdeck_runtime.graph.terms import COUNTS_LISTED

_HEADER = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+);?\s*")


class Plurals(NamedTuple):
    header: str
    forms: int
    picks: tuple[int, ...]  # the form for each count; a graph holds these, and never the formula

    @property
    def advice(self) -> str:
        """Which counts take which form, for a translator."""
        counts = ([n for n, at in enumerate(self.picks) if at == f][:3] for f in range(self.forms))
        return " | ".join(f"as for {', '.join(map(str, each))}" for each in counts if each)


def read_plurals(header: str) -> Plurals | None:
    found = _HEADER.fullmatch(header)
    if found is None:
        return None
    try:
        picks = tuple(map(gettext.c2py(found[2]), range(COUNTS_LISTED)))
    except (ValueError, ZeroDivisionError, SyntaxError):
        return None
    forms = int(found[1])
    return Plurals(header, forms, picks) if set(picks) <= set(range(forms)) else None


def usual_plurals(language: str) -> Plurals:
    """English's, for a language that Babel does not know."""
    from babel import UnknownLocaleError
    from babel.messages.plurals import get_plural

    try:
        header = get_plural(language.partition("@")[0].replace("-", "_")).plural_forms
    except (UnknownLocaleError, ValueError):
        header = get_plural("en").plural_forms
    plurals = read_plurals(header)
    assert plurals is not None, header
    return plurals
