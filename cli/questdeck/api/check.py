"""Finding the faults in content."""

from __future__ import annotations

from questdeck.api.paths import Paths, path_list
from questdeck_compiler.diagnostics import Diagnostic
from questdeck_compiler.interop.foreign import check_files


def check(paths: Paths) -> list[Diagnostic]:
    """Every fault that `questdeck check` finds in a file or folder, or in several.

    Raises `QuestdeckError` only when nothing could be checked, as when a path does not exist.
    """
    return check_files(path_list(paths)).diagnostics
