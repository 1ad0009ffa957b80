"""Lays out prose and statements with one short line to each, so that a change stands out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import assert_never

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.statements import Step, block_steps
from questdeck_compiler.english.styles import DiffStyle, quoted_sentences
from questdeck_runtime.graph import nodes as g


def prose_lines(paragraphs: Iterable[g.Prose]) -> list[str]:
    return [line for each in paragraphs for line in quoted_sentences(each.text)]


def block_lines(body: g.Block, phrasing: Phrasing) -> list[str]:
    return list(_lines(block_steps(body, phrasing, DiffStyle())))


def _lines(steps: tuple[Step, ...]) -> Iterator[str]:
    for step in steps:
        match step.sort:
            case "prose" | "effect" | "goto" | "end" | "choice" | "check" | "group":
                yield from [step.text] if step.words else ()
                yield from _lines(step.steps)
            case "option" | "outcome" | "case":
                yield f"{step.text}, {step.note_text}:" if step.note else f"{step.text}:"
                yield from (f"  {line}" for line in _lines(step.steps))
            case _:
                assert_never(step.sort)
