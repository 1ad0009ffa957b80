"""Prose and statements in words, one short line to each, so that a change stands out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import plain, sentence
from questdeck_compiler.english.statements import decider, simple_step
from questdeck_runtime.graph import nodes as g


def prose_lines(paragraphs: Iterable[g.Prose]) -> list[str]:
    sentences = (re.split(r"(?<=[.!?]) (?=[^a-z])", each.text.source) for each in paragraphs)
    return [f"> {line}" for paragraph in sentences for line in paragraph]


def block_lines(body: g.Block, phrasing: Phrasing) -> list[str]:
    return [line for statement in body for line in _statement(statement, phrasing)]


def _under(heading: str, body: g.Block, phrasing: Phrasing) -> list[str]:
    return [f"{heading}:", *(f"  {line}" for line in block_lines(body, phrasing))]


def _statement(statement: g.Statement, phrasing: Phrasing) -> Iterator[str]:
    def said(value: g.Expression) -> str:
        return plain(phrasing.of(value))

    def holds(condition: g.Expression) -> str:
        return plain(phrasing.condition(condition))

    match statement:
        case g.Prose():
            yield from prose_lines([statement])
        case g.Choice(prompt=prompt):
            if (who := plain(decider(statement.by, phrasing))) or prompt:
                yield f"Ask {who or 'the player'}" + (f': "{prompt.source}"' if prompt else ":")
            for option in statement.options:
                heading = f'Option "{option.text.source}"'
                heading += f", for each of {said(option.source)}" if option.source else ""
                heading += f", if {holds(option.condition)}" if option.condition else ""
                yield from _under(heading, option.body, phrasing)
        case g.If():
            for index, branch in enumerate(statement.branches):
                test = branch.condition
                start = "Otherwise, if" if index else "If"
                heading = f"{start} {holds(test)}" if test else "Otherwise"
                yield from _under(heading, branch.body, phrasing)
        case g.Check():
            yield f"Check {re.sub('^[Cc]heck ', '', holds(statement.condition))}."
            for name, outcome in (("Success", statement.success), ("Failure", statement.failure)):
                yield from _under(name, outcome.body, phrasing) if outcome else ()
        case g.ForEach():
            heading = f"For each {statement.name} among {said(statement.source)}"
            yield from _under(heading, statement.body, phrasing)
        case g.Repeat(times=times, condition=test):
            how = f" {said(times)} times" if times else f" while {holds(test)}" if test else ""
            yield from _under(f"Repeat{how}", statement.body, phrasing)
        case g.As():
            yield from _under(f"As {said(statement.who)}", statement.body, phrasing)
        case g.Phase():
            yield from _under(f"Phase {statement.name}", statement.body, phrasing)
        case g.Announce():
            yield f"Announce {statement.moment}."
        case g.Return(value=value) if value is not None:
            yield f"Answer {said(value)}."
        case _:
            step = simple_step(statement, phrasing)
            yield from [plain(sentence(step))] if step else ()
