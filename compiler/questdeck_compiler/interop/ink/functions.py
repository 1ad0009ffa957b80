"""Translates a call of a function: into a value, into words, or into a scene."""

from __future__ import annotations

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.book import Place
from questdeck_compiler.interop.ink.lines import LineReader
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.syntax import Node, nodes_in
from questdeck_compiler.interop.ink.values import Out
from questdeck_dsl.diagnostics import Span

DEEPEST_CALLS = 12
_LARGEST_INLINED = 60  # values and signs
_BLANKS = {"flag": s.FALSE, "number": s.ZERO, "text": s.Const("")}


class FunctionReader(LineReader):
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
            inlined = type(self)(draft, function, values, key)
            if not (changed or self.facts.of("counted", function.path)):
                if found := inlined._as_value(function.body):
                    return found
                if self.is_quoting and inlined._as_words(out):
                    return None
            return self._played(at, type(self)(draft, function, fixed, key), values, changed, out)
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
        self,
        at: Span,
        inner: FunctionReader,
        values: dict[str, s.Value],
        changed: set[str],
        out: Out,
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
