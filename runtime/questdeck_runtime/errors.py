"""What can go wrong. Each message is written for a designer and is shown as it stands."""

from __future__ import annotations

import sys


class QuestdeckError(Exception):
    """The work could not be done; the message says why and what to do instead."""


class PlayError(QuestdeckError):
    """A choice, roll or table that the game does not allow. The game is left as it was."""


class RuleError(QuestdeckError):
    """The content did something impossible while it ran, such as repeating for ever."""

    def __init__(
        self,
        message: str,
        origin: tuple[str, int, int, int] | None = None,
        callers: tuple[tuple[str, int, int, int], ...] = (),
    ) -> None:
        super().__init__(f"{origin[0]}:{origin[1]}: {message}" if origin else message)
        self.message = message
        self.origin = origin
        self.every_caller = callers  # what led there, outermost first
        # For showing. However deep it went, the outermost line says what began it.
        self.callers = callers[:1] + callers[1:][-6:]


class ExpectationFailed(RuleError):
    """A test's `expect` did not hold."""


def describe_os_error(error: OSError) -> str:
    """Why a file could not be used, to follow its name and a colon."""
    reason, fix = os_reason_and_fix(error)
    return f"{reason}. {fix}".rstrip()


def os_reason_and_fix(error: OSError) -> tuple[str, str]:
    """The reason has no full stop. The fix is a sentence, or empty if none is known."""
    # Windows gives the same error for a file that another program has open as for a forbidden one.
    if sys.platform == "win32" and isinstance(error, PermissionError):
        return (
            "it is open in another program, such as Excel or a PDF reader, or you do not have "
            "permission",
            "Close it there, and try again.",
        )
    return str(error.strerror or error), ""
