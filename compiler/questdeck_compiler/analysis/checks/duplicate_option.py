"""`duplicate-option`: options that a player sees side by side, and cannot tell apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from questdeck_compiler.analysis.evaluation import conjuncts
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g

# An option is compared with this many like it, so that a long choice takes linear time.
MOST_COMPARED = 16


def duplicate_options(blocks: Sequence[g.Block]) -> Iterator[Diagnostic]:
    for block in blocks:
        for line in block:
            if type(line) is g.Choice:
                yield from _in_choice(line)


def offered_together(one: g.Option, other: g.Option) -> bool:
    """Whether one is on offer whenever the other is. Unlike conditions may exclude each other."""
    first, second = conjuncts(one.condition), conjuncts(other.condition)
    return one.source == other.source and (
        all(each in second for each in first) or all(each in first for each in second)
    )


def _in_choice(choice: g.Choice) -> Iterator[Diagnostic]:
    by_words: dict[str, list[g.Option]] = {}
    for option in choice.options:
        words = option.text.source
        if option.source and all(type(part) is str for part in option.text.parts):
            yield Diagnostic.warning(
                "duplicate-option",
                Span(*option.origin),
                f'This line offers "{words}" once for each `{option.name}`, in the same words.',
                f"Put `{{{option.name}}}` in the words, so that a player can tell them apart.",
            )
            continue
        earlier = by_words.setdefault(words.strip(), [])
        twins = (each for each in earlier[-MOST_COMPARED:] if offered_together(each, option))
        if twin := next(twins, None):
            yield Diagnostic.warning(
                "duplicate-option",
                Span(*option.origin),
                f'The option "{words}" is offered beside the one on line {twin.origin[1]},'
                " which has the same words.",
                "Reword one of them, or give them conditions that cannot both hold.",
            )
        earlier.append(option)
