"""Cuts a chapter into passages: what is read between one choice or roll and the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import Words, capitalised, words
from questdeck_compiler.english.statements import Step, block_steps
from questdeck_compiler.english.styles import BookStyle
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import children, is_code, walk
from questdeck_site.box.wording import Wording

# An ending this short is repeated after each result, which saves turning to it.
_MOST_REPEATED = 3
DEEPEST = 6  # indents; what lies further in has a passage of its own
_INDENTING = (g.If, g.Repeat, g.ForEach, g.As)


class Row(NamedTuple):
    """`sort` is a step's, or `pointer` for a row that only leads to its `target`."""

    sort: str
    words: Words
    depth: int = 0
    note: Words = ()
    target: Passage | None = None


class Passage:
    """A reader finds it by its `mark`, which the rows that lead to it have too."""

    def __init__(self, mark: str, rows: Iterable[Row] = ()) -> None:
        self.mark = mark
        self.rows = list(rows)

    @property
    def targets(self) -> list[Passage]:
        return [row.target for row in self.rows if row.target]


_Onward = Callable[[], list[Row]]


class _Scope(NamedTuple):
    """What is read when a block runs out, and when it is left early."""

    then: _Onward
    exits: dict[str | None, _Onward]  # by the name of a phase; `None` is the innermost loop
    letter: str = ""  # of the last option chosen


class Cutter:
    def __init__(self, phrasing: Phrasing, style: BookStyle) -> None:
        self._phrasing, self._style = phrasing, style
        self._say = Wording(phrasing.speech)
        self._unwritten: list[tuple[Passage, _Onward]] = []
        self._loops: set[Passage] = set()

    def rows(self, body: g.Block) -> list[Row]:
        """Those that are read first. They lead to all the others."""
        rows = self._block(body, _Scope(list, {}))
        while self._unwritten:  # No recursion, since a chapter may hold any number of choices.
            passage, write = self._unwritten.pop()
            passage.rows = write() or [self._effect(self._style.empty_block)]
        self._join_up(first := Passage("", rows))
        return first.rows

    def _join_up(self, first: Passage) -> None:
        """A passage that only one other leads on to, with nothing asked, is more of that one."""
        passages, uses = [first], Counter[Passage]()
        for passage in passages:
            passages += (each for each in dict.fromkeys(passage.targets) if not uses[each])
            uses.update(passage.targets)
        for passage in reversed(passages):
            last = passage.rows[-1] if len(passage.targets) == 1 else Row("", ())
            if last.sort == "pointer" and not last.depth and last.target and uses[last.target] == 1:
                passage.rows[-1:] = last.target.rows

    def in_order(self, first: Passage) -> list[Passage]:
        """Each comes after all that lead to it, unless they do so by going round a loop."""
        sorter: TopologicalSorter[Passage] = TopologicalSorter({first: ()})
        found = {first: 0}
        for passage in (queue := [first]):
            for target in passage.targets:
                if target not in found:
                    found[target] = len(found)
                    queue.append(target)
                elif target in self._loops:
                    continue
                sorter.add(target, passage)
        sorter.prepare()
        ordered: list[Passage] = []
        while ready := sorted(sorter.get_ready(), key=found.__getitem__):
            ordered += ready
            sorter.done(*ready)
        for number, passage in enumerate((each for each in ordered[1:] if not each.mark), 1):
            passage.mark = f"§{number}"
        return ordered

    def _block(self, body: g.Block, scope: _Scope) -> list[Row]:
        rows: list[Row] = []
        at = 0
        while at < len(body):
            statement, at = body[at], at + 1
            if isinstance(statement, g.Phase) and not _is_left(statement):
                body, at = (*statement.body, *body[at:]), 0
            elif _divides(statement):
                return rows + self._divided(statement, body[at:], scope)
            else:
                rows += _flat(self._steps(statement))
                if _always_leaves(statement) and _is_short(body[at:]):
                    rows.append(_case(self._phrasing.say(self._style.else_)))
                    return rows + [row._replace(depth=1) for row in self._block(body[at:], scope)]
                if isinstance(statement, g.Goto | g.End):
                    return rows
        return rows + scope.then()

    def _divided(self, statement: g.Statement, rest: g.Block, outer: _Scope) -> list[Row]:
        scope = outer._replace(then=self._shared(rest, outer))
        match statement:
            case g.Choice():
                return self._choice(statement, scope)
            case g.Check():
                return self._check(statement, scope)
            case g.If():
                return self._branches(statement, scope)
            case g.Phase(name=name, body=body):
                return self._block(body, scope._replace(exits=scope.exits | {name: scope.then}))
            case g.Repeat() | g.ForEach() | g.As():
                return self._loop(statement, scope)
            case g.Leave(name=name) if name in scope.exits:
                return scope.exits[name]()
            case g.Break():
                return scope.exits[None]()
        return list(_flat(self._steps(statement)))

    def _shared(self, rest: g.Block, scope: _Scope) -> _Onward:
        """What follows a line with several ways through it."""
        if not rest:
            return scope.then
        if _is_short(rest):
            return lambda: self._block(rest, scope)
        later = cache(lambda: self._later("", rest, scope._replace(letter="")))
        return lambda: [self._pointer(later())]

    def _later(self, mark: str, body: g.Block, scope: _Scope) -> Passage:
        passage = Passage(mark)
        self._unwritten.append((passage, lambda: self._block(body, scope)))
        return passage

    def _choice(self, choice: g.Choice, scope: _Scope) -> list[Row]:
        bare = tuple(replace(option, body=()) for option in choice.options)
        (step,) = self._steps(replace(choice, options=bare))
        rows = [Row("choice", step.words)] if step.words else []
        for option, each in zip(choice.options, step.steps, strict=True):
            result = self._later(each.mark, option.body, scope._replace(letter=each.mark))
            rows.append(Row("option", each.words, note=each.note, target=result))
        return rows

    def _check(self, check: g.Check, scope: _Scope) -> list[Row]:
        (step,) = self._steps(replace(check, success=None, failure=None))
        bodies = (branch.body if branch else () for branch in (check.success, check.failure))
        return [Row("check", step.words), *self._outcomes(step.steps, bodies, scope)]

    def _outcomes(
        self, steps: Iterable[Step], bodies: Iterable[g.Block], scope: _Scope
    ) -> Iterator[Row]:
        for step, body in zip(steps, bodies, strict=True):
            mark = " · ".join(filter(None, (scope.letter, step.text)))
            yield Row("outcome", (), target=self._later(mark, body, scope))

    def _branches(self, node: g.If, scope: _Scope) -> list[Row]:
        first, say = node.branches[0], self._phrasing.say
        if first.form == "otherwise":
            rows = self._block(node.branches[1].body, scope)
            way_on = self._pointer(self._later("", first.body, scope), 1)
            return [*rows, _case(say(self._style.otherwise)), way_on]
        bare = tuple(replace(branch, body=()) for branch in node.branches)
        steps = self._steps(replace(node, branches=bare))
        bodies = [branch.body for branch in node.branches]
        if first.weight:
            return list(self._outcomes(steps, bodies, scope))
        headings = [step.words for step in steps]
        if node.branches[-1].condition is not None:
            headings, bodies = [*headings, say(self._style.else_)], [*bodies, ()]
        asks = any(isinstance(each, g.Choice | g.Check) for each in walk(node))
        rows = []
        for heading, body in zip(headings, bodies, strict=True):
            inner = self._block(body, scope) if not asks or _hides(body) else None
            # What follows the `if` is also what follows a choice in another of its branches.
            if inner and max(row.depth for row in inner) >= DEEPEST - 1:
                inner = None
            inner = inner or [self._pointer(self._later("", body, scope))]
            rows += [_case(heading), *(row._replace(depth=row.depth + 1) for row in inner)]
        return rows

    def _loop(self, node: g.Repeat | g.ForEach | g.As, scope: _Scope) -> list[Row]:
        """Its heading has a passage, to which each round comes back."""
        _, (step,), head = self._say, self._steps(replace(node, body=())), Passage("")
        self._loops.add(head)
        exits = scope.exits if isinstance(node, g.As) else scope.exits | {None: scope.then}
        inside = _Scope(lambda: [self._pointer(head)], exits)
        head.rows = [_case(step.words), self._pointer(self._later("", node.body, inside), 1)]
        if not isinstance(node, g.Repeat) or node.times or node.condition:
            after = self._pointer(self._later("", (), scope), 1)
            head.rows += _case(words(_("When that is over"))), after
        return [self._pointer(head)]

    def _pointer(self, target: Passage, depth: int = 0) -> Row:
        _ = self._say
        return Row("pointer", words(_("Read on")), depth, target=target)

    def _effect(self, template: str) -> Row:
        return Row("effect", self._phrasing.say(template))

    def _steps(self, statement: g.Statement) -> tuple[Step, ...]:
        return block_steps((statement,), self._phrasing, self._style)


def _case(heading: Words, depth: int = 0) -> Row:
    return Row("case", capitalised(words(heading, ":")), depth)


def _flat(steps: Iterable[Step], depth: int = 0) -> Iterator[Row]:
    ended = False
    for step, after in pairwise((*steps, Step("group", ()))):
        if step.sort == "goto" and ended:
            continue
        if ended := step.sort == "end" and after.sort == "goto":  # The epilogue is part of it.
            yield Row("end", step.words, depth, after.words)
        elif step.sort == "case":
            yield _case(step.words, depth)
        elif step.words:
            yield Row(step.sort, step.words, depth, step.note)
        yield from _flat(step.steps, depth + bool(step.words))


def _is_short(rest: g.Block) -> bool:
    """Whether it is a few plain instructions that leave the chapter."""
    is_plain = all(isinstance(each, g.Goto | g.End | g.Assign | g.Do) for each in rest)
    return 0 < len(rest) <= _MOST_REPEATED and is_plain and isinstance(rest[-1], g.Goto | g.End)


def _always_leaves(node: g.Statement) -> bool:
    """Whether it is an `if` with no `else`, past which a reader goes only if it did not hold."""
    return isinstance(node, g.If) and all(
        each.condition is not None and each.body and isinstance(each.body[-1], g.Goto | g.End)
        for each in node.branches
    )


def _depth(node: g.Node) -> int:
    inner = (each for each in children(node) if not is_code(each) or hasattr(each, "origin"))
    return isinstance(node, _INDENTING) + max(map(_depth, inner), default=0)


def _is_left(phase: g.Phase) -> bool:
    return any(isinstance(node, g.Leave) and node.name == phase.name for node in walk(phase.body))


def _divides(statement: g.Statement) -> bool:
    """Whether the reader may have to turn to another passage somewhere in it."""
    return _depth(statement) >= DEEPEST or any(
        isinstance(node, g.Choice | g.Check | g.Leave | g.Break)
        or (isinstance(node, g.Branch) and node.weight)
        for node in walk(statement)
    )


def _hides(body: g.Block) -> bool:
    """Whether its first rows show nothing of what follows the block."""
    dividing = next(filter(_divides, body), None)
    if dividing is None:
        return any(isinstance(each, g.Goto | g.End) for each in body)
    return isinstance(dividing, g.Choice | g.Check)
