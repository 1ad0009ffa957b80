"""Codes of languages, as gettext writes them (`sr_RS@latin`) or as the web does (`sr-Latn-RS`)."""

from __future__ import annotations

import re

LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}(@[A-Za-z0-9]{2,12})?")
_SCRIPTS = {
    "latin": "Latn", "latn": "Latn", "cyrillic": "Cyrl", "cyrl": "Cyrl", "arabic": "Arab",
    "devanagari": "Deva", "shaw": "Shaw",
}  # fmt: skip
_LONGEST_PART = 8


def language_tag(code: str) -> str:
    """As a page or a PDF states it. A modifier that names no script becomes a private part."""
    plain, _, modifier = code.replace("_", "-").partition("@")
    language, *rest = plain.split("-")
    if script := _SCRIPTS.get(modifier.lower()):
        return "-".join([language, script, *rest])
    return f"{plain}-x-{modifier[:_LONGEST_PART]}" if modifier else plain


def same_language(code: str) -> str:
    """One spelling for `pt_BR` and `pt-br`, and for `sr@latin` and `sr-Latn`."""
    plain, at, modifier = code.lower().replace("_", "-").partition("@")
    return language_tag(code).lower() if modifier in _SCRIPTS else plain + at + modifier


def tongue(code: str) -> str:
    """Without a region, script or modifier."""
    return re.split("[-_@]", code.lower())[0]
