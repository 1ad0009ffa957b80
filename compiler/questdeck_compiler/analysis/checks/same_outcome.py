"""`same-outcome`: two options, or the blocks of an `if` or `check`, that are copies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from questdeck_compiler.analysis.checks.duplicate_option import MOST_COMPARED, offered_together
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
    acting = [each for each in options if each.body and type(each.body[0]) not in (g.Goto, g.End)]
    if len({_start(each.body) for each in acting}) == len(acting):
        return  # Nearly every choice ends here, without its blocks being read.
    by_shape: dict[tuple[object, ...], list[g.Option]] = {}
    for option in acting:
        body = option.body
        alike = by_shape.setdefault(_shape(body), [])
        twins = alike[-MOST_COMPARED:]
        alike.append(option)
        # Two ways to the same effect are common in a longer list; the same prose is not.
        is_telling = len(alike) == len(options) or any(type(x) is g.Prose for x in body)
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


def _alike(one: g.Block, other: g.Block) -> bool:
    return _start(one) == _start(other) and _shape(one) == _shape(other)


def _start(block: g.Block) -> tuple[object, ...]:
    """Enough to tell most blocks apart."""
    if not block:
        return ()
    first = block[0]
    if type(first) is g.Assign:
        return len(block), first.target, first.operator
    return len(block), first.text.source if type(first) is g.Prose else type(first)


def _shape(block: g.Block) -> tuple[object, ...]:
    """All that a block says and does, without where it is written."""
    shape: list[object] = []
    pending: list[object] = [block]
    for part in pending:  # grows as it goes
        if type(part) is tuple:
            shape.append(len(part))
            pending += part
        elif isinstance(part, g.Node):
            shape.append(type(part))
            skipped = ("origin", "id") if type(part) in _PLACED else ("origin",)
            pending += (getattr(part, key) for key in part.__struct_fields__ if key not in skipped)
        else:
            shape.append((type(part), part))
    return tuple(shape)


def _finding(origin: g.Origin, message: str) -> Diagnostic:
    return Diagnostic.warning("same-outcome", Span(*origin), message, _FIX)
