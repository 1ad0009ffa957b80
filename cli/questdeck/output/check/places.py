"""Names a file as a code host does."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from questdeck_compiler.project.folders import real_path


def in_repository(file: str) -> Path:
    """From the top of the git repository that the command runs in, and by way of no link.

    GitHub finds a file by no other name. One outside the repository keeps the name that it has.
    """
    return _from_the_top(file, Path.cwd())


@lru_cache(maxsize=1)  # Faults come file by file.
def _from_the_top(file: str, here: Path) -> Path:
    top = next((each for each in (here, *here.parents) if (each / ".git").exists()), None)
    real = real_path(here / file)
    return real.relative_to(top) if top and real.is_relative_to(top) else Path(file)
