"""Writes the pieces as `.quest` lines, each with its place in the ink."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.bounds import Bounds
from questdeck_compiler.interop.ink.draft import TOP, Draft
from questdeck_compiler.interop.ink.naming import Naming
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.spacing import NOTHING, spelling
from questdeck_compiler.interop.ink.values import Out
from questdeck_compiler.interop.ink.wording import Wording, in_quotes
from questdeck_compiler.interop.quest_text import name_from, plain
from questdeck_compiler.lower.expressions import MOST_SIDES
from questdeck_dsl.diagnostics import Span
from questdeck_runtime.text import slug

MOST_DICE = 100  # for one `RANDOM` whose ends vary
_TYPES = {"flag": "yes or no", "number": "number", "text": "text"}


class Line(NamedTuple):
    text: str
    at: Span
    is_added: bool = False  # It stands for nothing that the writer could change.


def _under(head: Line, lines: Iterable[Line]) -> list[Line]:
    return [head, *(each._replace(text=f"  {each.text}" if each.text else "") for each in lines)]


def _comments(at: Span, notes: Iterable[str]) -> list[Line]:
    return [Line(f"# {plain(words)}".rstrip(), at, True) for words in notes]


def _is_code(line: Line) -> bool:
    return not line.text.lstrip().startswith("#")


def _filled(block: list[Line], at: Span) -> list[Line]:
    """A block cannot be empty, and a bare `>` does nothing."""
    return block if any(map(_is_code, block)) else [*block, Line(">", at, True)]


class Writer:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        _lift_loose_ends(draft)
        self.naming, self._bounds = Naming(draft), Bounds(draft)
        self._wording = Wording(draft, self.naming, self._bounds)

    def lines(self, stem: str) -> list[Line]:
        draft, top = self._draft, self._draft.pieces[TOP]
        title = draft.properties.pop("title", stem)
        name = name_from(title if slug(title) else stem, "story")
        head = Line(f"story {name} {in_quotes(plain(title))}", top.at, True)
        body = [
            Line(f"{k}: {in_quotes(plain(v))}", top.at, True) for k, v in draft.properties.items()
        ]
        body += self._declarations()
        files = list(draft.book.sources)
        for key, piece in sorted(
            draft.pieces.items(), key=lambda x: (x[0] != TOP, files.index(x[1].at.file), x[1].at)
        ):
            body += [Line("", piece.at, True)] * bool(body) + self._piece(key, piece)
        if rest := _comments(top.at, self._left_over()):
            body += Line("", top.at, True), *rest
        return _under(head, body)

    def _left_over(self) -> Iterator[str]:
        """The functions that nothing calls, and the comments at the foot of each file."""
        draft = self._draft
        flows = draft.book.flows
        for flow, following in zip(flows, [*flows[1:], None], strict=True):
            if flow.kind == "function" and flow.path not in draft.used:
                message = f"Nothing calls the function `{flow.name}`."
                draft.tell(flow.at, message, "It is kept as a comment.")
                end = (
                    following.at.line - 1
                    if following and following.at.file == flow.at.file
                    else None
                )
                lines = draft.book.lines(flow.at.file)[flow.at.line - 1 : end]
                yield from draft.notes(flow.at)
                yield from (f"| {line}" for line in lines if line.strip())
        for name in draft.book.sources:
            yield from draft.book.notes.get((name, 0), ())

    def _type(self, key: str) -> str:
        sort = self._draft.sort_of(s.Var(key))
        if sort != "word":
            return _TYPES[sort]
        pieces = self._draft.facts.of("addressed", "")
        if self._draft.variables[key].role == "added" and self._draft.variables[key].start:
            given = (x.value for x in self.naming.steps if isinstance(x, s.Set) and x.key == key)
            values = (self._draft.variables[key].start, *given)
            pieces = [each.piece for each in values if isinstance(each, s.Address)]
        words = (self.naming.words[each] for each in pieces if each in self.naming.words)
        return "one of " + ", ".join(dict.fromkeys(words))

    def _declarations(self) -> Iterator[Line]:
        for key, name in self.naming.variables.items():
            variable = self._draft.variables[key]
            if variable.role != "hole":
                yield from _comments(variable.at, variable.notes)
                is_added = variable.role not in ("variable", "constant")
                yield Line(self._declaration(key, name, variable), variable.at, is_added)

    def _declaration(self, key: str, name: str, variable: s.Variable) -> str:
        sort, start = self._draft.sort_of(s.Var(key)), variable.start
        value = f" = {self._wording.value(start)}" if start else ""
        if variable.role == "constant":
            return f"constant {name}{value}"
        if key in self.naming.flags or (sort == "flag" and start != s.TRUE):
            return f"flag {name}"
        if sort != "number":
            return f"variable {name}: {self._type(key)}{' = yes' if sort == 'flag' else value}"
        low, high = self._bounds.of(s.Var(key))
        line = f"counter {name} from {low} to {high}"
        line += "" if (start or s.ZERO) == s.Const(low) else value or " = 0"
        if key not in self._bounds.guessed:
            return line
        message = f"`{variable.name}` has no bounds in ink, and a counter needs them."
        self._draft.warn(variable.at, message, f"It is kept from {low:,} to {high:,}.")
        return f"{line}  # ink has no such bounds"

    def _piece(self, key: str, piece: s.Piece) -> list[Line]:
        is_scene = piece.sort in ("scene", "offer")
        head = f"{'scene' if is_scene else 'chapter'} {self.naming.labels[key]}"
        holes = ", ".join(f"<{self.naming.variables[x]}: {self._type(x)}>" for x in piece.holes)
        head += f" with {holes}" if holes else ""
        has_words = any(isinstance(x, s.Say | s.Option) for x in s.every_step(piece.body))
        is_added = piece.sort != "knot" and not has_words
        line = Line(head, piece.at, is_added or key == TOP)
        return _comments(piece.at, piece.notes) + _under(
            line, _filled(self._block(piece.body, True), piece.at)
        )

    def _block(self, block: Out, is_last: bool) -> list[Line]:
        """If it `is_last`, nothing in its chapter or scene comes after it."""
        lines: list[Line] = []
        above = ""
        for step in block:
            self._wording.at = step.at
            made = self._step(step, is_last and step is block[-1])
            first = next(filter(_is_code, made), None)
            if first and first.text.startswith(">") and above.startswith((">", "and >")):
                lines += [] if above.endswith("{and}") else [Line(">", step.at, True)]
            elif isinstance(step, s.Choice) and above.startswith(("option ", "offer ")):
                lines.append(Line("choose", step.at, True))
            lines += made
            above = next((x.text for x in reversed(made) if x.text[0] not in " #"), above)
        return lines

    def _step(self, step: s.Step, is_last: bool) -> list[Line]:
        at, wording, labels = step.at, self._wording, self.naming.labels
        match step:
            case s.Note():
                return _comments(at, [step.words])
            case s.Say():
                ending = "" if step.run_on is None else step.run_on + "{and}"
                return [Line(f"{'and ' * step.joins}> {wording.words(step.parts)}{ending}", at)]
            case s.Set(value=s.Op("roll", (sides,))) if step.key in self.naming.variables:
                return self._roll(step, sides)
            case s.Set() if step.key in self.naming.variables:
                return [Line(self._assignment(step), at)]
            case s.Count() if name := self.naming.variables.get(step.key):
                return [
                    Line(
                        f"set {name}" if step.key in self.naming.flags else f"{name} += 1", at, True
                    )
                ]
            case s.If():
                return self._branches(step, is_last)
            case s.Choice():
                return self._choice(step, is_last)
            case s.Play():
                values = ", ".join(map(wording.operand, step.values))
                return [Line(f"play {labels[step.piece]}{f' with {values}' if values else ''}", at)]
            case s.Goto():
                return [Line(f"goto {labels[step.piece]}", at)]
            case s.End():
                return [Line("end ended", at, at == self._draft.book.top.at)]
            case s.Stop() if not is_last:
                return [Line("stop", at)]
            case s.Stuck():
                return _comments(at, ["ink runs out of content here"])
        return []

    def _roll(self, step: s.Set, sides: s.Value) -> list[Line]:
        """A die has a fixed number of sides."""
        at, name, (low, high) = step.at, self.naming.variables[step.key], self._bounds.of(sides)
        sizes = range(max(low, 1), high + 1)
        if not 0 < len(sizes) <= MOST_DICE or high > MOST_SIDES:
            message = f"`RANDOM` may have {MOST_SIDES:,} values, and {MOST_DICE} different ranges."
            self._draft.refuse(
                Refusal(at, message, "Keep its ends in bounds with `MIN` and `MAX`.")
            )
            return []
        if low < 1:
            message = "This `RANDOM` may end below its start, which is an error in ink."
            self._draft.warn(at, message, "It gives its start then.")
        rolls = [Line(f"{name} = d{size}", at) for size in sizes]
        tests = [f"elif {self._wording.value(s.Op('<=', (sides, s.Const(x))))}" for x in sizes[:-1]]
        heads = [*(each if n else each.removeprefix("el") for n, each in enumerate(tests)), "else"]
        ways = (
            _under(Line(head, at, True), [roll]) for head, roll in zip(heads, rolls, strict=True)
        )
        return [line for way in ways for line in way] if tests else rolls

    def _assignment(self, step: s.Set) -> str:
        name, value, own = self.naming.variables[step.key], step.value, s.Var(step.key)
        low, high = self._bounds.of(own)
        # A counter keeps within its bounds by itself.
        while isinstance(value, s.Op) and value.sign in ("min", "max"):
            limit = (high, high) if value.sign == "min" else (low, low)
            rest = [each for each in value.operands if self._bounds.of(each) != limit]
            if len(rest) != 1:
                break
            value = rest[0]
        match value:
            case s.Const(bool(is_set)):
                return f"{'set' if is_set else 'clear'} {name}"
            case s.Op("+" | "-" as sign, (first, more)) if first == own:
                return f"{name} {sign}= {self._wording.value(more)}"
        return f"{name} = {self._wording.value(value)}"

    def _branches(self, step: s.If, is_last: bool) -> list[Line]:
        bodies = [self._block(branch.body, is_last) for branch in step.branches]
        if step.is_random:
            ways = zip(step.branches, bodies, strict=True)
            lines = (
                line
                for way, body in ways
                for line in _under(Line("weight 1", way.at), _filled(body, way.at))
            )
            return _under(Line("at random", step.at), lines)
        notes: list[Line] = []
        made: list[Line] = []
        passed: list[s.Value] = []  # The tests of the branches that are left out, being empty.
        for branch, body in zip(step.branches, bodies, strict=True):
            if not any(map(_is_code, body)):
                notes += body
                passed += [s.negated(branch.test)] if branch.test else []
                continue
            self._wording.at, test = branch.at, s.both(*passed, branch.test)
            head = f"{'elif' if made else 'if'} {self._wording.value(test)}" if test else "else"
            made += _under(Line(head, branch.at, branch.is_added), body)
        return notes + made

    def _choice(self, choice: s.Choice, is_last: bool) -> list[Line]:
        lines: list[Line] = []
        for option in choice.options:
            if isinstance(option, s.Offer):
                lines.append(Line(f"offer {self.naming.labels[option.piece]}", option.at))
                continue
            lines += _comments(option.at, option.notes)
            head = Line(self._option(option), option.at)
            lines += _under(head, self._block(option.body, is_last))
        if way := choice.otherwise:
            body = _filled(self._block(way.body, is_last), way.at)
            lines += _under(Line("otherwise", way.at, way.is_added), body)
        return lines

    def _option(self, option: s.Option) -> str:
        naming, test, self._wording.at = self.naming, option.test, option.at
        words = self._wording.words(spelling(option.words or ()).parts or (NOTHING,))
        line = f"option {in_quotes(words)}"
        if option.once and naming.options.get(option.count) is option:
            line += " once"
        elif option.once:
            test = s.both(s.Op("==", (s.Var(option.count), s.ZERO)), test)
        if name := next(
            (x for key, x in naming.called.items() if naming.options[key] is option), ""
        ):
            line += f" called {name}"
        return f"{line} if {self._wording.value(test)}" if test else line


def _lift_loose_ends(draft: Draft) -> None:
    """Only the foot of a chapter is a dead end, and one of its own tells which line is loose."""
    for piece in list(draft.pieces.values()):
        for block in list(s.every_block(piece.body)):
            if block and isinstance(last := block[-1], s.Stuck):
                key = draft.new_piece(last.at, piece.flow, [last])
                draft.pieces[key].name = f"{piece.name or piece.flow or 'opening'}-loose-end"
                block[-1] = s.Goto(last.at, key)
