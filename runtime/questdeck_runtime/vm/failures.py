"""Turns an exception from generated code into an error at the designer's line."""

from __future__ import annotations

from typing import NoReturn

from questdeck_runtime.errors import RuleError
from questdeck_runtime.vm.codegen.program import Program
from questdeck_runtime.vm.routines import Frame

FOUND_NOTHING = (
    "This line needs a card, a player or a number, and found nothing, or a card of"
    " a kind that lacks the field. Test for that first, with `if`."
)
RECURS = "This rule uses itself without end. Give it a way to stop."
DIVIDES_BY_ZERO = "This divides by zero. Test for zero first."
_MISSING = (AttributeError, TypeError, KeyError, ValueError)
# Only a damaged graph leads to these: not all that the compiler promises is checked on loading.
_UNSOUND = (NameError, IndexError, SyntaxError, AssertionError, OverflowError)
UNSOUND = "This line cannot be run as it stands. If it is from a built graph, build that again."
FAILURES = (RuleError, RecursionError, ZeroDivisionError, *_MISSING, *_UNSOUND)


def explain(program: Program, frames: list[Frame], error: Exception) -> NoReturn:
    match error:
        case RuleError(origin=None):
            message = error.message
        case RecursionError():
            message = RECURS
        case ZeroDivisionError():
            message = DIVIDES_BY_ZERO
        case _ if isinstance(error, _MISSING) and program.origins(error.__traceback__):
            raise _located(program, frames, error, FOUND_NOTHING) from error
        case _ if isinstance(error, _UNSOUND):
            raise _located(program, frames, error, UNSOUND) from error
        case _:
            raise error
    raise _located(program, frames, error, message) from None


def _located(program: Program, frames: list[Frame], error: Exception, message: str) -> RuleError:
    origins = program.origins(error.__traceback__)
    resting = getattr(frames[-1][0], "routine", None)
    origins = program.callers(frames) + (origins or ([resting.origin] if resting else []))
    return RuleError(message, origins[-1] if origins else None, tuple(origins[:-1]))
