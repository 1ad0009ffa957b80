"""`dead-branch`: an `if` or `check` is reached, but one of its blocks never runs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from questdeck_compiler.analysis.exploration import Exploration
from questdeck_compiler.analysis.flow import Fork
from questdeck_compiler.analysis.messages import (
    values_there,
)
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g


def dead_branches(seen: Exploration) -> Iterator[Diagnostic]:
    if not seen.complete:
        return  # The next state might have run it.
    alive = cache(seen.lines_run)
    for index, taken in seen.taken.items():
        step = seen.flow.steps[index]
        if not isinstance(step, Fork):
            continue
        for position, branch in enumerate(step.branches):
            if branch is None or position in taken or branch.is_implied:
                continue
            if branch.origin not in alive():
                alive().add(branch.origin)  # One finding serves every copy of a scene.
                message, suggestion = _explain(step, position, max(taken))
                yield Diagnostic.warning(
                    "dead-branch",
                    Span(*branch.origin),
                    message + values_there(seen, index, step.conditions[: position + 1]),
                    suggestion,
                )


def _explain(fork: Fork, position: int, last_taken: int) -> tuple[str, str]:
    if isinstance(fork.statement, g.Check):
        block, verb, change = (("success", "succeed", "easier"), ("failure", "fail", "harder"))[
            position
        ]
        return (
            f"This `{block}` block never runs: the check cannot {verb}, whatever is rolled.",
            f"Make the check {change}, or remove the block.",
        )
    if fork.statement.branches[position].form == "otherwise":
        return (
            "This `otherwise` block never runs: some option above it is always on offer.",
            "Offer the options only `once`, or with an `if`; or remove the block.",
        )
    word = "else" if position == len(fork.conditions) else "elif" if position else "if"
    if position > last_taken:
        return (
            f"This `{word}` block never runs: a condition above it always holds.",
            "Tighten the conditions above it, or remove the block.",
        )
    unless = ", unless one above it holds too" if position else ""
    return (
        f"This `{word}` block never runs: its condition never holds here{unless}.",
        "Loosen the condition, make it come true earlier in the story, or remove the block.",
    )
