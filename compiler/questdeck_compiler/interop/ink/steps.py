"""A story on its way from ink to `.quest`: values, the steps that use them, and pieces of steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from questdeck_dsl.diagnostics import Span


class Const(Struct, frozen=True):
    value: bool | int | str


class Var(Struct, frozen=True):
    key: str


class Address(Struct, frozen=True):
    """A divert target as a value, by its piece."""

    piece: str


class Op(Struct, frozen=True):
    """A sign of the language; or `negative`, `either`, `min`, `max`, `roll` or `offered`."""

    sign: str
    operands: tuple[Value, ...] = ()


class Built(Struct, frozen=True):
    """A text with values in it."""

    parts: tuple[Part, ...]


class Forms(Struct, frozen=True):
    """Words that vary: by a `test`, or else in turns, in a `manner` of the language."""

    at: Span
    manner: str
    forms: tuple[tuple[Part, ...], ...]
    test: Value | None = None


Value = Const | Var | Address | Op | Built
Part = str | Value | Forms
TRUE, FALSE, ZERO, ONE = Const(True), Const(False), Const(0), Const(1)
Sort = Literal["flag", "number", "text", "word"]


class Step(Struct, eq=False):
    at: Span


class Note(Step):
    words: str


class Say(Step):
    parts: tuple[Part, ...]
    joins: bool = False
    run_on: str | None = None


class Gap(Step):
    """What may part two texts. `enter` and `leave` stand round a function, which is trimmed."""

    sort: Literal["newline", "glue", "tag", "enter", "leave", "mark"]


class Set(Step):
    key: str
    value: Value


class Count(Step):
    """One more visit."""

    key: str


class Branch(Step):
    test: Value | None
    body: list[Step]
    is_added: bool = False  # The ink has no such branch.


class If(Step):
    branches: list[Branch]
    is_random: bool = False


class Play(Step):
    piece: str
    values: tuple[Value, ...] = ()


class Tunnel(Step):
    piece: str


class Thread(Step):
    piece: str


class Goto(Step):
    piece: str
    leaves_tunnel: bool = False


class Return(Step):
    pass


class Stop(Step):
    pass


class End(Step):
    pass


class Stuck(Step):
    """ink runs out of content."""


class Option(Step):
    words: tuple[Part, ...] | None  # A fallback has none.
    test: Value | None
    body: list[Step]
    count: str  # the key of its count
    once: bool
    notes: list[str] = []
    flow: str = ""  # whose temporary variables it may use
    gather: str = ""  # the piece that its loose ends lead to


class Wait(Step):
    """ink stops here, and shows what is on offer. If nothing is, the story may be `done`."""

    done: bool


class Offer(Step):
    """The options of a piece that several choices share."""

    piece: str


class Choice(Step):
    options: list[Option | Offer]
    otherwise: Branch | None = None


LEAVING = (Goto, Return, Stop, End, Stuck, Wait)


class Piece(Struct, eq=False):
    at: Span
    name: str  # the writer's, if it has one
    flow: str  # the path of the knot or stitch that it is in
    body: list[Step] = []
    sort: Literal["knot", "part", "scene", "offer"] = "part"  # Only a part can be moved.
    holes: tuple[str, ...] = ()
    notes: list[str] = []


class Variable(NamedTuple):
    at: Span
    name: str
    role: Literal["variable", "constant", "temporary", "hole", "count", "added"]
    start: Value | None = None
    flow: str = ""
    notes: tuple[str, ...] = ()


def is_mark(step: Step) -> bool:
    """Whether it only holds a place."""
    return isinstance(step, Gap) and step.sort == "mark"


def blocks_under(step: Step) -> list[list[Step]]:
    if isinstance(step, If):
        return [each.body for each in step.branches]
    if isinstance(step, Choice):
        ways = (*step.options, step.otherwise)
        return [each.body for each in ways if isinstance(each, Option | Branch)]
    return [step.body] if isinstance(step, Option) else []


def every_step(block: Iterable[Step]) -> Iterator[Step]:
    for step in block:
        yield step
        if isinstance(step, Choice):
            yield from step.options
        for inner in blocks_under(step):
            yield from every_step(inner)


def every_block(block: list[Step]) -> Iterator[list[Step]]:
    yield block
    for step in block:
        for inner in blocks_under(step):
            yield from every_block(inner)


def pieces_named(block: Iterable[Step]) -> Iterator[str]:
    return (
        x.piece for x in every_step(block) if isinstance(x, Goto | Tunnel | Thread | Play | Offer)
    )


def leading_to(
    pieces: dict[str, Piece],
    is_goal: Callable[[Step], bool],
    jumps: tuple[type[Goto | Tunnel | Thread], ...] = (Goto,),
) -> set[str]:
    """The pieces from which such jumps lead to such a step."""
    sources: dict[str, list[str]] = {}
    found = []
    for key, piece in pieces.items():
        for step in every_step(piece.body):
            if is_goal(step):
                found.append(key)
            elif isinstance(step, jumps) and not getattr(step, "leaves_tunnel", False):
                sources.setdefault(step.piece, []).append(key)
    for key in found:  # grows as it goes
        found += sources.pop(key, ())
    return set(found)


def leaves(block: list[Step]) -> bool:
    """Whether play never comes out at its foot."""
    if not block:
        return False
    last = block[-1]
    if isinstance(last, If) and last.branches[-1].test is not None:
        return False
    if isinstance(last, If | Choice):
        return all(map(leaves, blocks_under(last)))
    return isinstance(last, LEAVING)


def parts_of(step: Step) -> Iterator[Part]:
    """Its own values and words, and not those of its blocks."""
    if isinstance(step, Say):
        yield from step.parts
    elif isinstance(step, Set):
        yield step.value
    elif isinstance(step, Play):
        yield from step.values
    elif isinstance(step, If):
        yield from (each.test for each in step.branches if each.test)
    elif isinstance(step, Option):
        yield from (*(step.words or ()), step.test or TRUE)


def within(parts: Iterable[Part]) -> Iterator[Part]:
    for part in parts:
        yield part
        if isinstance(part, Op):
            yield from within(part.operands)
        elif isinstance(part, Built):
            yield from within(part.parts)
        elif isinstance(part, Forms):
            yield from within((part.test or TRUE, *(each for form in part.forms for each in form)))


def reads(parts: Iterable[Part]) -> set[str]:
    return {part.key for part in within(parts) if isinstance(part, Var)}


Change = Callable[[Value], Value | None]


def changed(value: Value, change: Change) -> Value:
    if made := change(value):
        return made
    if isinstance(value, Op):
        return Op(value.sign, tuple(changed(each, change) for each in value.operands))
    return Built(changed_parts(value.parts, change)) if isinstance(value, Built) else value


def changed_parts(parts: Iterable[Part], change: Change) -> tuple[Part, ...]:
    def one(part: Part) -> Part:
        if isinstance(part, Forms):
            forms = tuple(changed_parts(form, change) for form in part.forms)
            return replace(part, forms=forms, test=part.test and changed(part.test, change))
        return part if isinstance(part, str) else changed(part, change)

    return tuple(map(one, parts))


def with_values(step: Step, change: Change) -> Step:
    """A copy in which its own values are changed."""
    if isinstance(step, Say):
        return replace(step, parts=changed_parts(step.parts, change))
    if isinstance(step, Set):
        return replace(step, value=changed(step.value, change))
    if isinstance(step, Play):
        return replace(step, values=tuple(changed(each, change) for each in step.values))
    if isinstance(step, If):
        tested = [replace(x, test=x.test and changed(x.test, change)) for x in step.branches]
        return replace(step, branches=tested)
    if isinstance(step, Option):
        words = step.words and changed_parts(step.words, change)
        return replace(step, words=words, test=step.test and changed(step.test, change))
    return step


def negated(test: Value) -> Value:
    match test:
        case Const(value):
            return Const(not value)
        case Op("not", (inner,)):
            return inner
        case Op("==" | "!=" as sign, operands):
            return Op("!=" if sign == "==" else "==", operands)
    return Op("not", (test,))


def both(*tests: Value | None) -> Value | None:
    made = None
    for test in filter(None, tests):
        made = Op("and", (made, test)) if made else test
    return made


def when(at: Span, test: Value, *body: Step) -> If:
    return If(at, [Branch(at, test, list(body))])
