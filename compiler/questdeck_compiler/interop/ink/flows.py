"""Translates the weave of a knot or a stitch. Each gather, and each choice, is a piece."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.book import Place
from questdeck_compiler.interop.ink.draft import TOP, TURN, Draft
from questdeck_compiler.interop.ink.functions import FunctionReader
from questdeck_compiler.interop.ink.lines import is_tag
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.syntax import Node
from questdeck_compiler.interop.ink.values import Out, count_key
from questdeck_dsl.diagnostics import Span

_DECLARATIONS = ("variable", "constant", "list", "external")


class _Loose(NamedTuple):
    """A block that leads to the next gather, and how it ends if there is none."""

    block: Out
    instead: s.Step


class FlowReader(FunctionReader):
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
