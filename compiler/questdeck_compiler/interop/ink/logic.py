"""Translates the lines that start with `~`."""

from __future__ import annotations

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.book import Place
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.syntax import Node, nodes_in
from questdeck_compiler.interop.ink.values import Out, ValueReader


class LogicReader(ValueReader):
    def logic(self, node: Node, out: Out) -> None:
        at, items = node.at, node.items
        if node.kind == "effect":
            self._effect(items[0], out)
        elif node.kind == "return":
            self._return(node, out)
        else:
            name = Node("path", items[:1], at)
            target = self.referred(name, self.value(name, out))
            if node.kind == "step":
                value = self.ops.binary(at, items[1][0], target, s.ONE)
            elif items[1] == "=":
                value = self.value(items[2], out)
            else:
                value = self.ops.binary(at, items[1][0], *self.values([name, items[2]], out))
            last = out[-1] if out else None
            if (
                isinstance(last, s.Set)
                and s.Var(last.key) == value
                and last.key.startswith("(roll")
            ):
                value = last.value
                out.pop()
            out.append(s.Set(at, target.key, self.ops.stored(at, target.key, value)))
        if any(each.kind == "call" for each in nodes_in(items)) and not s.leaves(out):
            out.append(s.Gap(at, "newline"))

    def _effect(self, node: Node, out: Out) -> None:
        if node.kind != "call":
            raise Refusal(node.at, "This line does nothing.", "Assign it, or remove it.", "syntax")
        name = node.items[0]
        if name in self.draft.book.externals and not self.flow.find([name]):
            self.values(node.items[1].items, out)
            out.append(s.Note(node.at, f"not imported: {self.draft.source_line(node.at)}"))
            message = f"`{name}` is a function of the game, and a story cannot call one."
            self.draft.warn(node.at, message, "The call is kept as a comment.")
        else:
            self.call(node, out)

    def _return(self, node: Node, out: Out) -> None:
        if self.flow.kind != "function":
            raise Refusal(node.at, "Only a function can `return`.", "Use a divert.", "syntax")
        if given := node.items[0]:
            value = self.call(given, out) if given.kind == "call" else self.value(given, out)
            if value:
                key = self.result(self.flow, self.owner).key
                out.append(s.Set(node.at, key, self.ops.stored(node.at, key, value)))
        out.append(s.Stop(node.at))

    def result(self, function: Place, owner: str) -> s.Var:
        return self.draft.added(function.at, f"{function.name}-result", key=f"(result {owner})")

    def referred(self, node: Node, value: s.Value) -> s.Var:
        if node.kind == "path" and isinstance(value, s.Var):
            role = self.draft.variables[value.key].role
            if role in ("variable", "temporary"):
                return value
        raise Refusal(node.at, "Only a variable can be changed.", "Name a variable here.", "type")
