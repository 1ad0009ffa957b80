"""Translates diverts, with the values that they hand over and the visits that they count."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.book import Place
from questdeck_compiler.interop.ink.logic import LogicReader
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.syntax import Node
from questdeck_compiler.interop.ink.values import Out
from questdeck_dsl.diagnostics import Span


class DivertReader(LogicReader):
    def diverts(self, node: Node, out: Out) -> None:
        items = node.items
        if items and self.flow.kind == "function":
            message = "A function cannot divert."
            raise Refusal(node.at, message, "Make it a knot, and use it as a tunnel.", "syntax")
        if node.kind == "thread":
            self._divert(items[0], s.Thread, out)
            return
        for index, item in enumerate(items):
            is_last = index + 1 == len(items)
            if isinstance(item, str):
                out += [s.Return(node.at)] if item == "->->" and is_last else []
            elif items[index - 1] == "->->":
                self._divert(item, partial(s.Goto, leaves_tunnel=True), out)
                return
            else:
                self._divert(item, s.Goto if is_last else s.Tunnel, out)

    def _divert(self, node: Node, jump: Callable[[Span, str], s.Step], out: Out) -> None:
        at, (path, arguments) = node.at, node.items
        if path.items in (["END"], ["DONE"]):
            out.append(s.End(at) if path.items == ["END"] else s.Wait(at, done=True))
            return
        held = self.variable(path.items[0]) if len(path.items) == 1 else None
        ways = self.addresses(at, held) if held else [(None, self.place(path))]
        given = arguments.items if arguments else []
        branches = [s.Branch(at, test, [], is_added=True) for test, _ in ways]
        for branch, (_, place) in zip(branches, ways, strict=True):
            if place.kind == "function":
                message = f"`{place.name}` is a function, so nothing can divert to it."
                raise Refusal(at, message, f"Write `~ {place.name}()`.", "syntax")
            self.require_arguments(at, place.name, len(place.parameters), given)
            self._hand_over(place, given, branch.body)
            last = jump(at, place.path)
            if place.kind == "label" and place.parent and place.parent is not self.flow:
                self._bring_temporaries(at, place.parent, branch.body)
            is_by_value = held is not None or getattr(last, "leaves_tunnel", False)
            branch.body += (*self.entering(at, place, is_by_value), last)
        out += branches[0].body if len(branches) == 1 else [s.If(at, branches)]

    def _hand_over(self, place: Place, arguments: list[Node], out: Out) -> None:
        sets: list[s.Set] = []
        values = self.values(arguments, out)
        for parameter, node, value in zip(place.parameters, arguments, values, strict=True):
            is_ref, _, name = parameter.items
            if is_ref:
                key = self.referred(node, value).key
                self.facts.add("ref", (place.path, name), key)
                if self.facts.of("ref", (place.path, name))[0] != key:
                    message = f"`ref {name}` stands for several variables, in a knot or stitch."
                    raise Refusal(node.at, message, "Make it a function, or use one variable.")
                continue
            key = self.temporary(place, name, place.path).key
            if s.reads([value]) & {each.key for each in sets}:
                value = self.held(node.at, value, out)
            if value != s.Var(key):
                sets.append(s.Set(node.at, key, self.ops.stored(node.at, key, value)))
        out += sets

    def _bring_temporaries(self, at: Span, flow: Place, out: Out) -> None:
        """Past the line that declares one, ink finds any other of the same name."""
        others = [each for each in self.draft.book.flows if each.kind != "function"]
        for name in sorted(flow.temporaries):
            theirs = self.temporary(flow, name, flow.path)
            own = self.variable(name) if name in self.flow.temporaries else None
            if own and self.draft.sort_of(own) == self.draft.sort_of(theirs):
                out.append(s.Set(at, theirs.key, self.ops.stored(at, theirs.key, own)))
            elif any(name in each.temporaries for each in others if each is not flow):
                message = f"This may skip the line that sets `{name}`, in `{flow.path}`."
                self.draft.warn(at, message, f"There ink may find another `{name}`. Rename one.")

    def entering(self, at: Span, place: Place, is_by_value: bool = False) -> Out:
        """A knot or stitch counts a visit when play comes in from outside it, at any point.

        A divert that is a value counts for just the place that it names, from inside too.
        """
        around, steps = list(self.flow.outwards()), []
        for flow in reversed([x for x in place.outwards() if x.kind in ("knot", "stitch")]):
            is_inside = any(flow is each for each in around)
            counts = flow is place if is_by_value else not is_inside
            is_exact = "exactly" in self.facts.of("counted", flow.path)
            is_exact |= flow.path in self.facts.of("since", "")
            if (is_exact and not counts) if flow is place else not is_inside:
                self.facts.add("counted at the door", flow.path)
            if counts and self.facts.of("counted at the door", flow.path):
                steps += self.arrival(at, flow)
        # So does a gather that holds nothing before the one that is named.
        for name in () if is_by_value else self.facts.of("opens", place.path):
            steps += self.arrival(at, place.parent.children[name]) if place.parent else ()
        return steps
