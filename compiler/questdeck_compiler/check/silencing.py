"""Applies a project's silencers to its findings, and reports those that silence nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from questdeck_compiler.project.silencers import Silencer
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.graph.nodes import Story
from questdeck_runtime.graph.walk import walk

if TYPE_CHECKING:
    from questdeck_compiler.lower.compilation import Compilation

STOP_A_BUILD = frozenset(
    {"syntax", "type", "duplicate", "limit", "project", "missing-field"}
    | {"unknown-chapter", "unknown-name", "unknown-phrase", "unknown-field"}
)
# These need no search, so a search that is cut short misses none of them.
_FOUND_BY_READING = frozenset(
    {"no-dice", "lone-option", "unreachable-statement", "unused-variable"}
    | {"clamped-start", "missing-replace", "unknown"}
    | {"duplicate-option", "same-outcome", "same-cards", "epilogue-ending"}
    | {"free-loop", "unpaid-price", "internal-name", "open-secret"}
)


class Sifted(NamedTuple):
    reported: list[Diagnostic]
    silenced: list[Diagnostic]


def sift(
    found: Sequence[Diagnostic], compilation: Compilation, codes: Collection[str] = ()
) -> Sifted:
    """Given all the `codes` that exist, a misspelt one is reported as such."""
    if not compilation.silencers:
        return Sifted(list(found), [])
    by_line: dict[int | None, list[Silencer]] = defaultdict(list)
    for silencer in compilation.silencers:
        by_line[silencer.line].append(silencer)
    blocking = set(compilation.errors)
    sifted, used = Sifted([], []), set()
    for finding in found:
        near = () if finding in blocking else (*by_line[finding.span.line], *by_line[None])
        covering = [silencer for silencer in near if silencer.covers(finding)]
        used.update(covering)
        (sifted.silenced if covering else sifted.reported).append(finding)
    gaps = _Gaps(found, compilation)
    for silencer in compilation.silencers:
        if silencer not in used and (complaint := _complaint(silencer, codes, gaps)):
            sifted.reported.append(Diagnostic.warning("unused-silencer", silencer.span, *complaint))
    sifted.reported.sort(key=lambda finding: (finding.span, finding.code))
    return sifted


def _complaint(silencer: Silencer, codes: Collection[str], gaps: _Gaps) -> tuple[str, str] | None:
    code = silencer.code
    if not code:
        return "This `allow` names no code.", "Add the code to silence, like `allow: no-dice`."
    if code in STOP_A_BUILD:
        message = f"`{code}` cannot be silenced: such a fault stops the game from being built."
        return message, "Fix the fault, and remove this."
    if code == "unused-silencer":
        return f"`{code}` cannot be silenced.", "Remove this, and any silencer that is unused."
    if codes and code not in codes:
        fix = did_you_mean(code, codes) or "`questdeck explain` lists the codes."
        if " " in code:
            fix = "Write one code for each entry, like `no-dice` or `no-dice in drafts/*.quest`."
        return f"There is no code called `{code}`, so this silences nothing.", fix
    if gaps.may_hide(silencer):
        return None
    if silencer.line is not None:
        where, fix = f"line {silencer.line}", "Remove it, or move it to the line that is reported."
    elif silencer.files:
        where, fix = f"`{silencer.files}`", "Remove it, or correct its pattern of files."
    else:
        where, fix = "the project", "Remove it."
    return f"This silences nothing: {where} has no `{code}` finding.", fix


class _Gaps:
    """Where the analysis was skipped or cut short, so that a finding may have been missed."""

    def __init__(self, found: Sequence[Diagnostic], compilation: Compilation) -> None:
        self._compilation = compilation
        self._failed = compilation.failed
        self._undecided = [each.span for each in found if each.code == "unknown"]

    @cached_property
    def _extents(self) -> dict[str, list[tuple[range, Story]]]:
        extents = defaultdict(list)
        for story in self._compilation.graph.stories:
            file, first = story.origin[:2]
            origins = (getattr(node, "origin", story.origin) for node in walk(story))
            last = max((origin[1] for origin in origins if origin[0] == file), default=first)
            extents[file].append((range(first, last + 1), story))
        return extents

    def _story_at(self, file: str, line: int) -> Story | None:
        return next((s for lines, s in self._extents.get(file, ()) if line in lines), None)

    def _cut_short(self) -> Iterator[tuple[str, Story | None]]:
        """No story means that the whole game's analysis was."""
        return ((span.file, self._story_at(span.file, span.line)) for span in self._undecided)

    def may_hide(self, silencer: Silencer) -> bool:
        if not self._failed and not self._undecided:
            return False
        cut = [] if silencer.code in _FOUND_BY_READING else list(self._cut_short())
        if silencer.line is None:
            return self._failed or any(not s or silencer.covers_file(file) for file, s in cut)
        story = self._story_at(silencer.span.file, silencer.line)
        if story and (story.faulty or any(each is story for _, each in cut)):
            return True
        if story and story.stands_alone:
            return False
        return self._failed or any(each is None for _, each in cut)
