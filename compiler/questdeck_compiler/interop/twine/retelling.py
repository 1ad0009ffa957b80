"""Puts the findings of `check` in Twine's words."""

from __future__ import annotations

import re

from msgspec.structs import replace

from questdeck_compiler.interop.quest_text import plain
from questdeck_compiler.interop.twine.conditions import GIVEN
from questdeck_compiler.interop.twine.structures import ITEM
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.text import listed

# Advice on how `.quest` text is written, which says nothing about the Twine story.
_OF_STYLE = frozenset({
    "lone-option", "same-outcome", "duplicate-option", "no-dice", "free-loop", "unpaid-price",
    "unused-scene", "internal-name", "clamped-start", "unreachable-statement",
})  # fmt: skip
_FIXES = {
    "trap": "Add a link that leads out, or tag the passage `end` if the story may stop there.",
    "unreachable-chapter": "Link to it, loosen the conditions on the way, or remove it.",
    "unset-flag": "Set it to `true` somewhere, or remove it.",
    "unused-variable": "Check its spelling, use it, or remove it.",
}
_WORDINGS = [
    (r"no choice or roll leads", "no link leads"),
    (r"This `(?:if|elif|else)` block", "This branch"),
    (r"no `goto` leads", "no link leads"),
    (r"every `goto [^`]*`", "every link to it"),
    (r"\b(the|a) block\b", r"\1 branch"),
    (r"its block\b", "its branch"),
    (r"\bthe option\b", "the link"),
    (r"is ever offered \"", 'is ever offered the link "'),
    (r"\bThe (?:flag|counter) `", "The variable `"),
    (r"nothing ever sets it", "nothing ever makes it true"),
    (r"other dead ends, empty choices or traps", "other traps"),
    (r"other chapters, options or blocks", "other passages, links or branches"),
    (r"The story `[^`]*`", "The story"),
    (r"Narrow the range of its counters, roll smaller dice,", "Keep its numbers within bounds,"),
    (r"fewer flags", "fewer variables"),
    (r", or `effort: 10` in questdeck.yaml,", ""),
    (r" No play gets here with the right combination of [^.]*\.", ""),
]
_MORE = r"(?P<more> and [\d,]+ more)?"  # It counts what the import added, too.
_CHAPTERS = re.compile(r'\bchapters? ((?:(?:, | and )?`[^`]+`)+)(?: \(".*?"\)(?=[:;. ]))?' + _MORE)
_FACT = (
    r'`([^`]+)` is ((?:always |never |not )?(?:set|-?\d+|".*?"(?=[,.:]| and ))'
    r"|between -?\d+ and -?\d+)"
)
_FACTS = re.compile(
    rf"( when | At this point )((?:(?:, | and )?{_FACT})+){_MORE}(?P<stop>\.|(?=:))"
)
_STATES = {
    "set": ("is true", "holds"),
    "always set": ("is always true", "always holds"),
    "not set": ("is false", "lacks"),
    "never set": ("is never true", "never holds"),
}


def _listed(items: list[str], found: re.Match[str]) -> str:
    return listed([*items, "more"] if found["more"] else items)


class Retelling:
    """`passages` and `variables` have the writer's name for each of ours."""

    def __init__(self) -> None:
        self.passages: dict[str, str] = {}
        self.variables: dict[str, str] = {}
        self.advice: dict[Diagnostic, str] = {}  # for each warning of the import

    def __call__(self, fault: Diagnostic) -> Diagnostic | None:
        if fault in self.advice:
            return replace(fault, suggestion=self.advice[fault]) if self.advice[fault] else None
        if fault.code in _OF_STYLE:
            return None
        fix = _FIXES.get(fault.code) or self._reworded(fault.suggestion)
        return replace(fault, message=self._reworded(fault.message), suggestion=fix)

    def _reworded(self, text: str) -> str:
        for pattern, words in _WORDINGS:
            text = re.sub(pattern, words, text)
        text = _CHAPTERS.sub(self._chapters, _FACTS.sub(self._facts, text))
        return re.sub(r"`([^`]+)`", lambda x: f"`{plain(self.variables.get(x[1], x[1]))}`", text)

    def _chapters(self, found: re.Match[str]) -> str:
        labels = re.findall(r"`([^`]+)`", found[1])
        names = [*dict.fromkeys(f'"{plain(self.passages.get(x, x))}"' for x in labels)]
        return f"the passage{'s' * (len(names) > 1)} {_listed(names, found)}"

    def _facts(self, found: re.Match[str]) -> str:
        """Those about the variables that the import added are left out."""
        facts = [x for fact in re.findall(_FACT, f"{found[2]}.") if (x := self._fact(*fact))]
        stop = found["stop"]
        return (
            f"{found[1]}{_listed(facts, found)}{stop}" if facts else stop * (found[1] == " when ")
        )

    def _fact(self, name: str, state: str) -> str:
        key = plain(self.variables.get(name, "%"))
        if key[0] == "%":
            return ""
        if key.endswith(GIVEN):
            return f"`{key.removesuffix(GIVEN)}` is {state}"
        bag, is_item, item = key.partition(ITEM)
        if is_item and state in _STATES:
            return f'`{bag}` {_STATES[state][1]} "{item}"'
        subject = f'the number of "{item}" in `{bag}`' if is_item else f"`{key}`"
        return f"{subject} {_STATES[state][0] if state in _STATES else f'is {state}'}"
