"""The words of a game that are looked up as they are shown, in the language of its graph.

Words and text values stay as written while a game is played, so no translation can change a rule.
"""

from __future__ import annotations

from typing import Any

from questdeck_runtime.graph import nodes as g

# Every language's plurals repeat by the hundred, once past the first hundred.
COUNTS_LISTED = 200


def plural_form(plural: g.Plural, count: object) -> str:
    """What is not a known number takes the last form."""
    if type(count) is not int:
        return plural.forms[-1]
    if not plural.picks:
        return plural.forms[0 if count == 1 else -1]
    size = abs(count)
    index = size if size < COUNTS_LISTED else 100 + size % 100
    return plural.forms[min(plural.picks[index % len(plural.picks)], len(plural.forms) - 1)]


class Speech:
    """Whatever has no translation comes back as it was written."""

    def __init__(self, translation: g.Translation | None = None) -> None:
        self.is_translated = translation is not None
        self._terms = {(t.sort, t.source): t.text for t in translation.terms} if translation else {}

    def look_up(self, sort: g.TermSort, source: str) -> str:
        return self._terms.get((sort, source), source)

    def fixed(self, english: str) -> str:
        """Questdeck's own words. Any holes in them are left for the caller to fill."""
        return self.look_up("fixed", english)

    def name(self, name: str) -> str:
        """A kind, field or variable, as it is read aloud."""
        return self.look_up("name", name.partition("~")[0].replace("-", " "))

    def value(self, value: Any) -> Any:
        """A word, a text or a list of them. Anything else passes through."""
        if type(value) is tuple:
            return tuple(map(self.value, value))
        if type(value) is not str:
            return value
        source = value if " " in value else value.replace("-", " ")
        found = self.look_up("value", source)
        return value if found == source else found

    def chapter(self, label: str) -> str:
        """The heading of a chapter that has no title."""
        return self.fixed("Chapter {label}").replace("{label}", label)
