"""The file patterns of the `exclude` and `allow` settings."""

from __future__ import annotations

from fnmatch import fnmatchcase


def matches(names: tuple[str, ...], pattern: str) -> bool:
    """As in .gitignore: a bare name matches at any depth, and `**` spans folders."""
    pattern = pattern.replace("\\", "/").rstrip("/")
    pieces = pattern.split("/") if "/" in pattern else ["**", pattern]
    matched = {0}  # how many of the names the pieces so far can account for
    for piece in pieces:
        if piece == "**":
            matched = set(range(min(matched), len(names) + 1))
        elif piece not in ("", "."):
            matched = {n + 1 for n in matched if n < len(names) and fnmatchcase(names[n], piece)}
        if not matched:
            return False
    return len(names) in matched
