"""Translates a knot, a stitch or a function. Each gather, and each choice's lines, is a piece."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.book import Place
from questdeck_compiler.interop.ink.draft import TOP, TURN, Draft
from questdeck_compiler.interop.ink.lines import LineReader, is_tag
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.syntax import Node, nodes_in
from questdeck_compiler.interop.ink.values import Out, count_key
from questdeck_dsl.diagnostics import Span

DEEPEST_CALLS = 12
_LARGEST_INLINED = 60  # values and signs
_DECLARATIONS = ("variable", "constant", "list", "external")
_BLANKS = {"flag": s.FALSE, "number": s.ZERO, "text": s.Const("")}


class _Loose(NamedTuple):
    """A block that leads to the next gather, and how it ends if there is none."""

    block: Out
    instead: s.Step


class FlowReader(LineReader):
    def __init__(self, draft: Draft, flow: Place, given: dict[str, s.Value], owner: str) -> None:
        super().__init__(draft, flow, given, owner)
        self.at = flow.at
        self._empty_gathers: list[str] = []  # the labels of those just above, with nothing since
        self._noted: set[tuple[str, int]] = set()  # A gather shares its line with what follows.

    def read(self) -> None:
        flow, draft = self.flow, self.draft
        for name in flow.temporaries:
            if referred := self.facts.of("ref", (flow.path, name)):
                self.given[name] = s.Var(referred[0])
        piece = s.Piece(flow.at, flow.name, flow.path, [], "knot")
        draft.pieces[flow.path or TOP] = piece
        nodes = [each for each in flow.body if each.kind not in _DECLARATIONS]
        is_empty = all(each.kind == "todo" for each in nodes)
        if flow.kind == "top":
            nodes = [*self._after_properties(nodes), Node("gather", ["-", None], flow.at)]
        else:
            piece.notes = draft.notes(flow.at)
        if not self.facts.of("counted at the door", flow.path):
            piece.body += self.arrival(flow.at, flow)
        first = next((x for x in draft.book.flows if x.parent is flow and x.kind == "stitch"), None)
        if first and is_empty and flow.kind == "knot" and not first.parameters:
            self.block(nodes, piece.body)
            piece.body += (*self.entering(flow.at, first), s.Goto(flow.at, first.path))
            return
        loose: list[_Loose] = []
        last = self._weave(nodes, piece.body, loose)
        last.append(s.Wait(self.at, done=flow.kind == "top"))
        for block, instead in loose:
            block.append(s.Wait(flow.at, done=True) if flow.kind == "top" else instead)

    def _after_properties(self, nodes: list[Node]) -> list[Node]:
        """Tags such as `# author: Ada`, at the very top, are about the story."""
        for index, node in enumerate(nodes):
            items = node.items[0].items if node.kind == "line" and not node.items[1].items else []
            name, _, words = (
                items[0].items[0].partition(":") if items and is_tag(items[0]) else "   "
            )
            name = name.strip().lower()
            if items[1:] or not (name.isascii() and name.isalpha() and words.strip()):
                return nodes[index:]
            self.draft.properties[name] = words.strip()
            self.draft.pieces[TOP].notes = [
                *self.draft.pieces[TOP].notes,
                *self.draft.notes(node.at),
            ]
        return []

    def block(self, nodes: Sequence[Node], out: Out) -> None:
        loose: list[_Loose] = []
        outer = self.at
        if self._weave(nodes, out, loose) is not out:
            raise Refusal(outer, "A gather cannot stand in braces.", "Move it out.", "syntax")
        for block, instead in loose:
            block.append(instead)
        self.at = outer

    def _weave(self, nodes: Sequence[Node], out: Out, loose: list[_Loose]) -> Out:
        """Gives the block in which ink runs on past the weave, perhaps with choices on offer."""
        section = target = out
        exit_: Out | None = None
        options: list[s.Option] = []
        ends: list[_Loose] = []
        is_loose_gather = False
        for item in _nested(nodes):
            if not isinstance(item, Node):
                is_in_option, is_loose_gather = target is not section, False
                ends[len(ends) - is_in_option :] = []
                target = self._weave(item, target, ends)
                if is_in_option:
                    target.append(s.Wait(self.at, done=False))
                else:
                    section = target
            elif item.kind == "choice":
                if s.leaves(section):  # No play gets here, which is for `check` to report.
                    exit_, section = section if exit_ is None else exit_, []
                    self.draft.new_piece(item.at, self.flow.path, section)
                option, target = self._option(item, section)
                options.append(option)
                ends.append(_Loose(target, s.Wait(item.at, done=False)))
                is_loose_gather = False
            elif item.kind == "gather":
                key = self._piece(item)
                if not options:
                    section.append(s.Goto(item.at, key))
                elif exit_ is None:
                    exit_ = section
                else:
                    section.append(s.Wait(options[0].at, done=False))
                for block, _ in ends:
                    block.append(s.Goto(item.at, key))
                for option in options:
                    option.gather = key
                section = target = self.draft.pieces[key].body
                options, ends, is_loose_gather = [], [], True
            else:
                self._statement(item, target)
        loose += ends
        if is_loose_gather:
            instead: s.Step = s.Wait(self.at, done=False)
            if exit_ is None:
                exit_ = []
                instead = s.Goto(self.at, self.draft.new_piece(self.at, self.flow.path, exit_))
            loose.append(_Loose(section, instead))
        elif exit_ is not None:
            section.append(s.Wait(self.at, done=False))
        return section if exit_ is None else exit_

    def _statement(self, node: Node, out: Out) -> None:
        if node.kind == "todo":
            return self._note(node.at, out)
        if node.kind in _DECLARATIONS:
            return None
        self.at, self._empty_gathers = node.at, []
        self._note(node.at, out)
        if s.leaves(out):
            return self._leave_out(node, out)
        try:
            self.draft.spend(node.at)
            if node.kind == "include":
                out.append(s.Gap(node.at, "newline"))
            elif node.kind == "line":
                self.line(node, out)
            else:
                self.logic(node, out)
        except Refusal as refusal:
            self.draft.refuse(refusal)
        return None

    def _leave_out(self, node: Node, out: Out) -> None:
        is_divert = node.kind == "line" and not node.items[0].items
        if not (is_divert or node.kind == "include" or self.given):
            out.insert(-1, s.Note(node.at, f"never reached: {self.draft.source_line(node.at)}"))
            message = "No player gets to this line: a divert or a `return` comes first."
            fix = "Move it above that, or remove it."
            self.draft.warn(node.at, message, fix, "unreachable-statement")

    def _note(self, at: Span, out: Out) -> None:
        index = len(out) - s.leaves(out)
        out[index:index] = (s.Note(at, words) for words in self._notes(at))

    def _notes(self, at: Span) -> list[str]:
        is_new = at[:2] not in self._noted
        self._noted.add((at.file, at.line))
        return self.draft.notes(at) if is_new else []

    def _piece(self, node: Node) -> str:
        self.at, label = node.at, node.items[1]
        if self.flow.kind == "function":
            message = "A function cannot hold choices, and one with gathers cannot be carried over."
            self.draft.refuse(Refusal(node.at, message, "Make it a knot, and use it as a tunnel."))
        key = self.draft.new_piece(node.at, self.flow.path, [])
        if label:
            place = self.flow.children[label]
            piece, key = self.draft.pieces.pop(key), place.path
            piece.name, piece.body = label, self.arrival(node.at, place)
            self.draft.pieces[key] = piece
        if node.kind == "gather" and self._empty_gathers:
            self.facts.add("opens", key if label else "", *self._empty_gathers)
        is_gather = node.kind == "gather"
        self._empty_gathers = [*self._empty_gathers, *filter(None, [label])] if is_gather else []
        if is_gather and node.at != self.flow.at:
            self._note(node.at, self.draft.pieces[key].body)
        return key

    def _option(self, node: Node, out: Out) -> tuple[s.Option, Out]:
        """Also the block that its lines go in."""
        at, (bullets, label, tests, start, bracketed, diverts) = node.at, node.items
        key = self._piece(node)
        body, count = self.draft.pieces[key].body, count_key(key)
        option = s.Option(at, None, None, [s.Goto(at, key)], count, "*" in bullets)
        option.notes, option.flow = self._notes(at), self.owner
        if option.once and not any(isinstance(each, s.Count) for each in body):
            name = self.flow.children[label].path if label else ""
            self.draft.variables[count] = s.Variable(at, name, "count", s.ZERO)
            body.insert(0, s.Count(at, count))
        only, after = bracketed.items if bracketed else (Node("words", [], at),) * 2
        try:
            if any(each.items for each in (start, only, after)):
                option.words = self._offer(start, only, out)
                option.body[:0] = [s.Play(at, TURN)] * self.draft.counts_turns
            steps: Out = []
            for test in tests.items:
                value = self.test(test, steps)
                option.test = s.both(option.test, value)
            if option.words and s.reads(option.words) & self.draft.writes(steps):
                option.words = (self.held(at, self.ops.text(option.words), out),)
            out += steps
            outer, self.takes_no_turns = self.takes_no_turns, True
            self.words(start.items, body)
            self.takes_no_turns = outer
            self.words(after.items, body)
            self.diverts(diverts, body)
            body += [] if s.leaves(body) else [s.Gap(at, "newline")]
        except Refusal as refusal:
            self.draft.refuse(refusal)
        out.append(option)
        return option, body

    def _offer(self, start: Node, only: Node, out: Out) -> tuple[s.Part, ...]:
        first = self.quoted(start, out)
        steps: Out = []
        second = self.quoted(only, steps, takes_turns=True)
        if s.reads(first) & self.draft.writes(steps):
            first = (self.held(start.at, self.ops.text(first), out),)
        out += steps
        return first + second

    def shown(self, node: Node, out: Out) -> s.Value | None:
        value = self.call(node, out)
        may_be_missing = isinstance(value, s.Var) and self.facts.of("may be missing", value.key)
        if value and may_be_missing and self.draft.sort_of(value) != "text":
            message = f"`{node.items[0]}` does not always give a value, and this line shows it."
            raise Refusal(node.at, message, "End every way through it with `~ return` and a value.")
        return value

    def called(self, node: Node, function: Place, out: Out) -> s.Value | None:
        at, arguments, draft = node.at, node.items[1].items, self.draft
        self.require_arguments(at, function.name, len(function.parameters), arguments)
        self.draft.used.add(function.path)
        names = [each.items[2] for each in function.parameters]
        values = dict(zip(names, self.values(arguments, out), strict=True))
        if any(each.partition("(")[0] == function.path for each in draft.calls):
            self.facts.add("recursive", function.path)
        changed, fixed = self._changed_parameters(function), dict[str, s.Value]()
        for parameter, argument, (name, value) in zip(
            function.parameters, arguments, values.items(), strict=True
        ):
            is_known = isinstance(self.known(value), s.Const) and name not in changed
            if parameter.items[0]:
                fixed[name] = self.referred(argument, value)
            elif is_known and self.facts.of("recursive", function.path):
                fixed[name] = self.known(value)
        key = function.path + (f"({fixed})" if fixed else "")
        if key in draft.calls or len(draft.calls) >= DEEPEST_CALLS:
            message = f"`{function.name}` calls itself, or calls go over {DEEPEST_CALLS} deep here."
            fix = (
                "Such a function is carried over only for fixed values. Make it a knot that loops."
            )
            raise Refusal(at, message, fix)
        draft.calls.append(key)
        try:
            inlined = FlowReader(draft, function, values, key)
            if not (changed or self.facts.of("counted", function.path)):
                if found := inlined._as_value(function.body):
                    return found
                if self.is_quoting and inlined._as_words(out):
                    return None
            return self._played(at, FlowReader(draft, function, fixed, key), values, changed, out)
        finally:
            draft.calls.pop()

    def _changed_parameters(self, function: Place) -> set[str]:
        names = set()
        for node in nodes_in(function.body):
            if node.kind in ("assignment", "step", "temporary"):
                names.add(node.items[0])
            elif node.kind == "call" and (other := function.find(node.items[:1])):
                pairs = zip(other.parameters, node.items[1].items, strict=False)
                names |= {x.items[0] for own, x in pairs if own.items[0] and x.kind == "path"}
        return names & {each.items[2] for each in function.parameters if not each.items[0]}

    def _as_value(self, nodes: list[Node]) -> s.Value | None:
        """A function that only works something out is written where it is used."""
        if not nodes or any(
            each.kind == "string" and _holds_a_call(each) for each in nodes_in(nodes)
        ):
            return None
        first, steps, found = nodes[0], list[s.Step](), None
        items = first.items[0].items if first.kind == "line" else []
        if first.kind == "return" and first.items[0]:
            given = first.items[0]
            found = self.call(given, steps) if given.kind == "call" else self.value(given, steps)
        elif len(items) == 1 and isinstance(items[0], Node) and items[0].kind == "block":
            ways: list[tuple[s.Value, s.Value | None]] = []
            for _, work_out, body in (*self.arms(items[0], steps), (None, None, None)):
                test = work_out(steps) if work_out else s.TRUE
                if test != s.FALSE:
                    ways.append((test, self._as_value((body.items if body else []) + nodes[1:])))
                    if ways[-1][1] is None:
                        return None
                if test == s.TRUE:
                    break
            for test, value in reversed(ways):
                found = self.ops.either(first.at, test, value, found) if found and value else value
        is_small = found and sum(1 for _ in s.within([found])) <= _LARGEST_INLINED
        return found if is_small and not steps else None

    def _as_words(self, out: Out) -> bool:
        """So is one that only gives words, where a scene cannot be played."""
        kinds = {each.kind for each in nodes_in(self.flow.body)}
        if "return" in kinds or "line" not in kinds:
            return False
        self.is_quoting = self.takes_no_turns = True
        steps: Out = []
        self.block(self.flow.body, steps)
        for end in (0, -1):
            _trim(steps, end)
        out += steps
        return True

    def _played(
        self, at: Span, inner: FlowReader, values: dict[str, s.Value], changed: set[str], out: Out
    ) -> s.Value | None:
        function, key, draft = inner.flow, inner.owner, self.draft
        fixed, holes, given = dict(inner.given), [], []
        for name, value in values.items():
            if name not in fixed:
                variable = inner.temporary(function, name, key)
                value = self.ops.stored(at, variable.key, value)
                if name in changed:
                    out.append(s.Set(at, variable.key, value))
                else:
                    draft.variables[variable.key] = draft.variables[variable.key]._replace(
                        role="hole"
                    )
                    holes.append(variable.key)
                    given.append(value)
        if key not in draft.pieces:
            marks = (
                draft.variables[x.key].name
                if isinstance(x, s.Var)
                else str(getattr(x, "value", ""))
                for x in fixed.values()
            )
            name, body = "-".join([function.name, *marks]), inner.arrival(function.at, function)
            inner.takes_no_turns = bool(fixed)
            inner.block(function.body, body)
            notes = draft.notes(function.at)
            draft.pieces[key] = s.Piece(function.at, name, key, body, "scene", tuple(holes), notes)
            inner._give_a_default(body)
        out += s.Gap(at, "enter"), s.Play(at, key, tuple(given)), s.Gap(at, "leave")
        return s.Var(result) if (result := f"(result {key})") in draft.variables else None

    def _give_a_default(self, body: Out) -> None:
        key, steps = f"(result {self.owner})", list(s.every_step(body))
        answers = sum(isinstance(each, s.Set) and each.key == key for each in steps)
        stops = sum(isinstance(each, s.Stop) for each in steps)
        code = [each for each in body if not isinstance(each, s.Gap)]
        if answers and (answers < stops or not s.leaves(code)):
            self.facts.add("may be missing", key)
            if self.draft.is_settled(s.Var(key)) and (
                blank := _BLANKS.get(self.draft.sort_of(s.Var(key)))
            ):
                body.insert(0, s.Set(self.flow.at, key, blank))


def _nested(nodes: Sequence[Node]) -> Iterator[Node | list[Node]]:
    """A run that starts deeper than the first choice or gather is a weave of its own."""
    base, inner = 0, list[Node]()
    for node in nodes:
        depth = len("".join(node.items[0].split())) if node.kind in ("choice", "gather") else 0
        base = base or depth
        if depth > base or (inner and not depth):
            inner.append(node)
            continue
        if inner:
            yield inner
        yield node
        inner = []
    if inner:
        yield inner


def _holds_a_call(node: Node) -> bool:
    return any(each.kind == "call" for each in nodes_in(node.items))


def _trim(steps: Out, end: int) -> None:
    """Takes the line ends off the start, or the end, of a function."""
    for step in list(reversed(steps) if end else steps):
        if isinstance(step, s.Gap):
            steps.remove(step)
        elif isinstance(step, s.If):
            for branch in step.branches:
                _trim(branch.body, end)
        if any(isinstance(each, s.Say) for each in s.every_step([step])):
            return
