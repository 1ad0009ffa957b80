"""The one place where a failure becomes a message and an exit status."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import NoReturn

import click

from questdeck_compiler.diagnostics import ContentError
from questdeck_runtime.errors import QuestdeckError, describe_os_error
from questdeck_runtime.text import printable
from questdeck_workbench.console.screen import Screen

HAS_FAULTS = 1
COULD_NOT_RUN = 2
# What a shell reports for a program ended by SIGINT and by SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141


@contextlib.contextmanager
def error_boundary() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            sys.stdout.flush()  # A closed pipe or a full disk may not show until now.
    except click.ClickException as error:
        message = error.format_message()
        if printable(message) == message:
            raise
        # A shell's `*` can pass on any file's name.
        raise click.UsageError(printable(message), getattr(error, "ctx", None)) from None
    except click.exceptions.Exit:
        raise
    except (KeyboardInterrupt, click.Abort):
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        _discard_output()
        sys.exit(PIPE_CLOSED)
    except ContentError as error:
        from questdeck.output.check.text import show_diagnostics

        show_diagnostics(Screen(sys.stderr), error.diagnostics)
        _fail(error.summary, HAS_FAULTS)
    except QuestdeckError as error:
        _fail(str(error))
    except OSError as error:
        _discard_output()
        subject = f"{error.filename}: " if error.filename else ""
        _fail(f"{subject}{describe_os_error(error)}")
    except MemoryError:
        _fail("There is not enough memory for this.")
    except Exception as error:
        # Ctrl+C during an import can come out of a library as another error.
        if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
            sys.exit(INTERRUPTED)
        if os.environ.get("QUESTDECK_DEBUG"):
            raise
        # Python's own exit status would be 1, which a CI job reads as "the content has faults".
        _fail(
            f"Questdeck itself went wrong ({type(error).__name__}: {error}). Please report it; "
            "run again with QUESTDECK_DEBUG=1 for the details."
        )


def _fail(message: str, status: int = COULD_NOT_RUN) -> NoReturn:
    screen = Screen(sys.stderr)
    screen.line(screen.paint("error:", "error"), " ", screen.paint(message))
    sys.exit(status)


def _discard_output() -> None:
    """Stop Python from trying the failed write again, aloud, as it exits."""
    with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
