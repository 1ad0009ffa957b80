"""Names and strings for the `.quest` text that an import writes."""

from __future__ import annotations

import re

from questdeck_dsl.tokens import MOST_DIGITS
from questdeck_runtime.text import slug

RESERVED = ("and", "or", "not", "if", "true", "false")
KEYWORDS = re.findall(
    r"\w+",
    """story chapter flag counter set clear elif else option choose check success failure goto end
    kind use always never chance""",
)


def plain(text: str) -> str:
    """On one line, and without the characters that no editor shows."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ufeff]", " ", text).split())


def quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", plain(text)) + '"'


def name_from(text: str, otherwise: str) -> str:
    """A slug that the language cannot mistake for a keyword, a number or dice."""
    name = slug(text, longest=60) or otherwise
    is_numeral = re.match(rf"\d*d\d+\b|\d{{{MOST_DIGITS + 1}}}", name)
    return f"{otherwise}-{name}" if name in RESERVED or is_numeral else name
