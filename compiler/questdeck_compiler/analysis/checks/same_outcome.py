"""`same-outcome`: two options, or the blocks of an `if` or `check`, that are copies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from questdeck_compiler.analysis.checks.duplicate_option import offered_together
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g

# The ids of these nodes come from where they stand, and not from what they do.
_PLACED = (g.Prose, g.Option, g.Choice, g.Pick, g.Deferred)
_FIX = "If one was copied from the other, change the copy. Otherwise write those lines once."


def same_outcomes(blocks: Sequence[g.Block]) -> Iterator[Diagnostic]:
    for block in blocks:
        for line in block:
            if type(line) is g.Choice:
                yield from _options(line.options)
            elif type(line) is g.Check:
                if line.success and line.failure and _alike(line.success.body, line.failure.body):
                    yield _finding(
                        max(line.success.origin, line.failure.origin),
                        "`success` and `failure` say and do the same, so the roll changes nothing.",
                    )
            elif type(line) is g.If and line.branches[-1].condition is None:
                *tested, last = line.branches
                if last.body and all(_alike(each.body, last.body) for each in tested):
                    yield _finding(
                        last.origin,
                        "The `if` and its `else` say and do the same, so the test changes nothing.",
                    )


def _options(options: Sequence[g.Option]) -> Iterator[Diagnostic]:
    """Options that only move on are left alone: they let a player choose a tone of voice."""
    by_start: dict[object, list[g.Option]] = {}
    for option in options:
        body = option.body
        if not body or type(body[0]) is g.Goto or type(body[0]) is g.End:
            continue
        start = body[0].text.source if type(body[0]) is g.Prose else type(body[0])
        earlier = by_start.setdefault((start, len(body)), [])
        twins = [each for each in earlier if _alike(each.body, body)]
        earlier.append(option)
        # Two ways to the same effect are common in a longer list; the same prose is not.
        is_telling = len(twins) == len(options) - 1 or any(type(x) is g.Prose for x in body)
        for twin in twins if is_telling else ():
            # With the same words too, they are a `duplicate-option`.
            if offered_together(twin, option) and twin.text.source != option.text.source:
                yield _finding(
                    option.origin,
                    f'The option "{option.text.source}" says and does the same as'
                    f' "{twin.text.source}" on line {twin.origin[1]}, so choosing between them'
                    " changes nothing.",
                )
                break


def _alike(one: object, other: object) -> bool:
    """Whether they are equal, but for where they are written."""
    pending = [(one, other)]
    for first, second in pending:  # grows as it goes
        if type(first) is not type(second):
            return False
        if type(first) is tuple and type(second) is tuple:
            if len(first) != len(second):
                return False
            pending += zip(first, second, strict=True)
        elif isinstance(first, g.Node):
            skipped = ("origin", "id") if type(first) in _PLACED else ("origin",)
            names = (name for name in first.__struct_fields__ if name not in skipped)
            pending += ((getattr(first, name), getattr(second, name)) for name in names)
        elif first != second:
            return False
    return True


def _finding(origin: g.Origin, message: str) -> Diagnostic:
    return Diagnostic.warning("same-outcome", Span(*origin), message, _FIX)
