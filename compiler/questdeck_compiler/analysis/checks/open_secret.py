"""`open-secret`: an open choice sets or shows a variable that is not public."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set

from questdeck_dsl.diagnostics import Diagnostic, as_span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.display import STANDING
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.texts import values_in
from questdeck_runtime.graph.walk import field_id, walk

_DEEPEST_CALL = 3
_BLANKS = (g.Constant(None), g.Constant(0), g.Constant(False), g.Items(()))


def open_secrets(edition: Edition, blocks: Sequence[g.Block]) -> Iterator[Diagnostic]:
    reader = _Reader(edition)
    if edition.players[1] < 2 or not reader.secrets:
        return
    together = {line.at_once for block in blocks for line in block if isinstance(line, g.ForEach)}
    for block in blocks:
        for at, line in enumerate(block):
            if isinstance(line, g.Choice | g.Pick) and not (line.secret or line.id in together):
                yield from reader.in_decision(line, block[at + 1 :])
    for procedure in edition.procedures.get(STANDING, ()):
        if any(block is procedure.body for block in blocks):
            yield from reader.at_a_glance(procedure.body)


class _Reader:
    def __init__(self, edition: Edition) -> None:
        self._procedures = edition.procedures
        fields = [*edition.fields.values(), *(f for k in edition.kinds.values() for f in k.fields)]
        unseen = [field for field in fields if field.visibility != "public"]
        self.secrets = {field.id: field for field in unseen if field.role == "state"}
        self._unseen = {field.id for field in unseen}

    def in_decision(self, line: g.Choice | g.Pick, rest: g.Block) -> Iterator[Diagnostic]:
        """One at most, since one fix mends all its options."""
        if isinstance(line, g.Pick):
            if field := next(self._set(rest, self._told(line), False, 0), None):
                yield _warning(line.origin, "this `pick`", "sets", field, "`pick` line")
            return
        where = "`choose` line" if line.explicit else "`choose` line, written above the options"
        for option in line.options:
            if field := next(self._read(tuple(values_in(option.text))), None):
                yield _warning(option.origin, "this option", "shows", field, where)
                return
            has_rivals = len(line.options) > 1
            if field := next(self._set(option.body, self._told(option), has_rivals, 0), None):
                yield _warning(option.origin, "this option", "sets", field, where)
                return

    def at_a_glance(self, body: g.Block) -> Iterator[Diagnostic]:
        """Prose under an `if` may be meant to reveal it, as at the end of the game."""
        for line in (each for each in body if isinstance(each, g.Prose)):
            if field := next(self._read(tuple(values_in(line.text))), None):
                message = (
                    "Everyone reads what is described at a glance, so this gives away "
                    f"the {field.visibility} `{field.name}`."
                )
                fix = "Move it to `describe the moment to <viewer: player>`, which one seat reads."
                yield Diagnostic.warning("open-secret", as_span(line.origin), message, fix)

    def _told(self, offer: g.Option | g.Pick) -> set[str]:
        """The local that the log names. It does not name a card that lies face down."""
        if offer.source is None or self._may_be_face_down(offer.source, 0):
            return set()
        is_named = isinstance(offer, g.Pick) or g.Local(offer.name) in walk(offer.text)
        return {offer.name} if is_named else set()

    def _may_be_face_down(self, cards: object, depth: int) -> bool:
        match cards:
            case g.Each(source=source):
                return self._may_be_face_down(source, depth)
            case g.Builtin("range" | "players" | "players-from"):
                return False
        for node in walk(cards):
            if isinstance(node, g.Call) and depth < _DEEPEST_CALL:
                if self._may_be_face_down(self._procedures[node.procedure][-1].body, depth + 1):
                    return True
            elif field_id(node) in self._unseen or (node is cards and isinstance(node, g.Local)):
                return True
        return False

    def _read(self, root: object) -> Iterator[g.Field]:
        return (self.secrets[name] for n in walk(root) if (name := field_id(n)) in self.secrets)

    def _is_known(self, value: g.Expression, told: Set[str]) -> bool:
        """Whether no luck and no other secret goes into it."""
        for node in walk(value):
            is_luck = isinstance(node, g.Builtin) and node.name in ("random", "shuffled")
            if is_luck or isinstance(node, g.Dice) or field_id(node) in self._unseen:
                return False
            if isinstance(node, g.Call) and not self._procedures[node.procedure][-1].pure:
                return False
        return _mentions(value, told) or not any(isinstance(n, g.Local) for n in walk(value))

    def _set(self, body: g.Block, told: Set[str], is_told: bool, depth: int) -> Iterator[g.Field]:
        """The secrets that follow from the locals in `told`, or if `is_told`, from being here."""
        for line in body:
            match line:
                case g.Assign(_, g.Local(name), _, value):
                    is_known = _mentions(value, told) and self._is_known(value, told)
                    told = {*told, name} if is_known else {*told} - {name}
                case g.Assign(_, target, operator, value):
                    field = self.secrets.get(field_id(target))
                    if field and self._is_known(value, told):
                        # Putting a variable back to where it started hides nothing.
                        is_new = operator == "=" and value not in (*_BLANKS, field.initial)
                        if _mentions(value, told) or (is_told and is_new):
                            yield field
                case g.If(_, branches):
                    tests = [branch.condition for branch in branches if branch.condition]
                    if all(self._is_known(test, told) for test in tests):
                        follows = is_told or any(_mentions(test, told) for test in tests)
                        for branch in branches:
                            yield from self._set(branch.body, told, follows, depth)
                case g.As(body=inner) | g.Phase(body=inner):
                    yield from self._set(inner, told, is_told, depth)
                case g.Do(_, g.Call(name, arguments)) if depth < _DEEPEST_CALL:
                    action = self._procedures[name][-1]
                    passed = {
                        hole.name
                        for hole, value in zip(action.signature.parameters, arguments, strict=True)
                        if self._is_known(value, told) and (is_told or _mentions(value, told))
                    }
                    if passed:
                        yield from self._set(action.body, passed, False, depth + 1)


def _mentions(value: g.Expression, names: Set[str]) -> bool:
    return any(isinstance(node, g.Local) and node.name in names for node in walk(value))


def _warning(origin: g.Origin, what: str, verb: str, field: g.Field, where: str) -> Diagnostic:
    message = (
        f"The log tells everyone what is chosen here, so {what} gives away "
        f"the {field.visibility} `{field.name}` that it {verb}."
    )
    fix = (
        f"Add `, in secret` to the {where}. "
        "For a sealed bid, ask under `for each … in players, all at once`."
    )
    return Diagnostic.warning("open-secret", as_span(origin), message, fix)
