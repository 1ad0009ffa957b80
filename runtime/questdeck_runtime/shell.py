"""The words of a command that we print for the user to paste into a shell."""

from __future__ import annotations

import os
import re
import shlex
import sys


def shell_word(word: str) -> str:
    """Quoted, if need be, for the shells of this system."""
    # Git Bash, which sets MSYSTEM, is a POSIX shell on Windows.
    if sys.platform == "win32" and "MSYSTEM" not in os.environ:
        return _windows_word(word)
    return shlex.quote(word)


def shell_path(path: str) -> str:
    """A path that cannot be taken for an option."""
    return shell_word(f"./{path}" if path.startswith("-") else path)


def _windows_word(word: str) -> str:
    """Double quotes are the only ones that both PowerShell and Command Prompt know."""
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    # PowerShell obeys these even inside quotes. Command Prompt keeps the backtick, so there such
    # a name is not found, but neither shell runs any of it.
    escaped = re.sub("[$`“”„]", r"`\g<0>", word)
    # A backslash before a quote would escape it.
    return '"' + re.sub(r'(\\+)("|$)', r"\1\1\2", escaped).replace('"', '""') + '"'
