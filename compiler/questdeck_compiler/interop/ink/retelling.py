"""Puts the findings of `check` in ink's words."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from msgspec.structs import replace

from questdeck_dsl.diagnostics import Diagnostic

# Advice on how `.quest` text is written, which says nothing about the ink.
_OF_STYLE = frozenset({
    "lone-option", "same-outcome", "duplicate-option", "no-dice", "free-loop", "unpaid-price",
    "unused-scene", "internal-name", "clamped-start",
})  # fmt: skip
_FIXES = {
    "dead-end": "Add a divert here, or `-> DONE` or `-> END`.",
    "no-option": "Add a sticky choice with `+`, or a fallback such as `+ -> END`.",
    "trap": "Add a way out: `-> END`, or a divert to a knot outside the loop.",
    "unreachable-chapter": "Divert to it, loosen the conditions on the way, or remove it.",
    "unset-flag": "Set it to `true` somewhere, or remove it.",
}
_WORDINGS = [
    (r"reach the end of chapter `[^`]*` with nowhere to go", "run out of content"),
    (r"reach this choice with no option on offer", "reach these choices with none on offer"),
    (
        r"This `otherwise` block never runs: some option",
        "This fallback is never taken: some choice",
    ),
    (
        r"Offer the options only `once`, or with an `if`",
        "Write the choices with `*`, or a condition",
    ),
    (r"This `(?:if|elif|else)` block", "This branch"),
    (r"no `goto` leads", "no divert leads"),
    (r"every `goto [^`]*`", "every divert to it"),
    (r"\bthe block\b", "the branch"),
    (r"\bthe option\b", "the choice"),
    (r"\bThe (?:flag|counter) `", "The variable `"),
    (r"` is not set\b", "` is false"),
    (r"` is never set\b", "` is never true"),
    (r"` is (always )?set\b", r"` is \1true"),
    (r"\bchapters? (?=`)", ""),
    (r"other chapters, options or blocks", "other knots, choices or branches"),
    (r"show it in prose", "show it"),
    (r"Narrow the range of its counters", "Keep its numbers within bounds by `MIN` and `MAX`"),
    (r", or `effort: 10` in questdeck.yaml,", ""),
]


def retold(
    fault: Diagnostic, names: Mapping[str, str], only_for_import: Collection[Diagnostic]
) -> Diagnostic | None:
    """`names` has the writer's name for each chapter and variable."""
    if fault.code in _OF_STYLE or fault in only_for_import:
        return None
    if fault.code == "not-imported":
        return fault

    def reworded(text: str) -> str:
        for pattern, words in _WORDINGS:
            text = re.sub(pattern, words, text)
        return re.sub(r"`([^`]+)`", lambda found: names.get(found[1], found[0]), text)

    fix = _FIXES.get(fault.code) or reworded(fault.suggestion)
    return replace(fault, message=reworded(fault.message), suggestion=fix)
