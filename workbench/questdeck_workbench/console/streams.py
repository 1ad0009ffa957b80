"""Makes the standard streams behave alike on every system."""

from __future__ import annotations

import io
import os
import sys
from pathlib import Path


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by whoever started the command
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.platform == "win32":
        from colorama import AnsiToWin32

        if "PYTHONIOENCODING" not in os.environ:
            _make_pipes_utf8()
        # A console shows colour codes as text until told not to; an old one needs them translated.
        # On those, colorama's `just_fix_windows_console` leaves streams that can only `write`.
        for name in ("stdout", "stderr"):
            console = AnsiToWin32(getattr(sys, name))
            if console.convert:
                setattr(sys, name, console.stream)


def _make_pipes_utf8() -> None:
    """Windows would use the local code page for a pipe or a file, which lacks most letters."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
