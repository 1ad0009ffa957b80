"""Runs the checks that read an exploration of one story."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.checks.dead_branch import dead_branches
from questdeck_compiler.analysis.checks.dead_end import dead_ends
from questdeck_compiler.analysis.checks.dead_option import dead_options
from questdeck_compiler.analysis.checks.no_option import empty_choices
from questdeck_compiler.analysis.checks.trap import traps
from questdeck_compiler.analysis.checks.unknown import undecided
from questdeck_compiler.analysis.checks.unreachable_chapter import unreachable_chapters
from questdeck_compiler.analysis.exploration import Exploration
from questdeck_compiler.analysis.witnesses import Witnesses
from questdeck_dsl.diagnostics import Diagnostic


def proved(seen: Exploration, replayer: Witnesses) -> Iterator[Diagnostic]:
    yield from traps(seen, replayer)
    yield from empty_choices(seen, replayer)
    yield from dead_ends(seen, replayer)
    yield from unreachable_chapters(seen)
    yield from dead_options(seen)
    yield from dead_branches(seen)
    yield from undecided(seen)
