"""Reads a routine for what a seat must be able to see, to know the locals of a waiting frame.

Play keeps no record of where a value came from, since that would slow it. The reading errs towards
doubt. That costs a bot little, because a local in doubt is worked out again in its guess.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple, assert_never

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.naming import is_by_name, offers_by_name
from questdeck_runtime.graph.texts import values_in
from questdeck_runtime.graph.walk import children, walk
from questdeck_runtime.vm.hidden_rolls import is_hidden_roll, visibility_of
from questdeck_runtime.vm.routines import Routine
from questdeck_runtime.vm.world import World


class Need(NamedTuple):
    """Something that the seat must see now.

    - `faces`: every card in the expression's value, or in its zone;
    - `field`: every card in the field with this id, whoever has it;
    - `owner`: the private variables of the expression's value;
    - `passed`: what the caller passed for the parameter with this name.
    """

    sort: Literal["faces", "field", "owner", "passed", "never"]
    subject: g.Expression | str = ""


Needs = frozenset[Need]
_NONE: Needs = frozenset()
_NEVER: Needs = frozenset({Need("never")})


class Value(NamedTuple):
    needs: Needs = _NONE  # to know it
    cards: Needs = _NONE  # to know what the cards in it are, as well as where they lie
    exact: g.Expression | None = None  # gives it again, on the waiting frame
    by_name: bool = False
    redo: g.Expression | None = None  # of a local: gives a value that it might have
    you: str = g.YOU  # the local that is `you` in `redo`

    @property
    def faces(self) -> Needs:
        return self.needs | self.cards

    def joined(self, other: Value) -> Value:
        return self._replace(
            needs=self.needs | other.needs,
            cards=self.cards | other.cards,
            exact=self.exact if self.exact == other.exact else None,
            by_name=self.by_name and other.by_name,
        )


Locals = dict[str, Value]
_PLAIN = Value()
# These look at where cards lie, and at no face.
_COUNTING = frozenset({"count", "empty", "any", "in-play", "face-up", "knows"})
_ARRANGING = frozenset(
    {"contents", "first", "last", "firsts", "nth", "reverse", "just", "joined", "either"}
    | {"in-words", "random", "shuffled"}
)
_FINDING = frozenset({"distinct", "copies", "zone", "owner", "holder"})
_MOVES = frozenset({"move", "move-top", "move-at"})
_BLANKS: dict[str, g.Expression] = {
    "number": g.Constant(0),
    "flag": g.Constant(False),
    "list": g.Items(()),
}
_DEEPEST_ACTION = 2  # that is read for what it does with a local which is passed to it
_DEEPEST_CALL = 12


class Doubts:
    """`at` has the locals in scope, by the `id` of each call, announcement and decision."""

    def __init__(self, world: World, routine: Routine) -> None:
        self.at: dict[int, Locals] = {}
        self.passed: dict[int, list[Value]] = {}  # the arguments of each call and announcement
        self.spare: Locals = {}  # what a frame may hold besides: locals that are out of scope
        self._world, self._routine = world, routine
        self._calls: dict[object, tuple[Value, Locals]] = {}
        self._depth = 0  # of calls that are being read
        self._answer = _PLAIN
        self._breaks = _NONE  # what decides whether the innermost loop has been left
        names = {g.YOU: Value(exact=g.Local(g.YOU))}
        for name in routine.parameters:
            own = frozenset({Need("faces", g.Local(name))})
            names[name] = Value(frozenset({Need("passed", name)}), own, g.Local(name))
        self._block(routine.body, names)

    # Statements

    def _block(self, body: g.Block, outer: Locals, bound: Locals | None = None) -> Locals:
        names = dict(outer)
        for name, value in (bound or {}).items():
            self._declare(names, name, value)
        for statement in body:
            names = self._statement(statement, names)
        for name in [name for name in names if name not in outer]:
            names = self._without(names, name)
        return names

    def _without(self, names: Locals, gone: str) -> Locals:
        if self._depth:  # Needs speak only of the routine's own locals.
            return {name: value for name, value in names.items() if name != gone}
        return _without(names, gone)

    def _lasting(self, needs: Needs, names: Container[str]) -> Needs:
        """For use where only these locals are in scope."""
        if self._depth or all(name in names for need in needs for name in _locals_in(need)):
            return needs
        return _NEVER

    def _declare(self, names: Locals, name: str, value: Value) -> None:
        if self._depth == 0:
            value = value._replace(exact=g.Local(name))
            before = self.spare.get(name, _PLAIN).needs
            before |= _faces(g.Local(name)) if value.by_name else _NONE
            self.spare[name] = Value(before | self._lasting(value.needs, self._routine.parameters))
        names[name] = value

    def _local(self, node: g.Expression, names: Locals) -> Value:
        """The value for a local that is set to this expression."""
        return self._kept(node, self._value(node, names), names)

    def _kept(self, node: g.Expression, value: Value, names: Locals) -> Value:
        if self._depth:
            return value
        you = names[g.YOU].exact
        return value._replace(
            by_name=is_by_name(node, _named(names)),
            redo=self._repeatable(node),
            you=you.name if isinstance(you, g.Local) else g.YOU,
        )

    def _repeatable(self, node: g.Expression) -> g.Expression:
        """An action cannot be run again, so a blank stands for its answer."""
        for each in walk(node):
            if isinstance(each, g.Call):
                procedure = self._world.edition.procedures[each.procedure][-1]
                if each.usual or not procedure.pure:
                    sort = procedure.result.name if procedure.result and each is node else "number"
                    return _BLANKS.get(sort, g.Constant(None))
        return node

    def _statement(self, node: g.Statement, names: Locals) -> Locals:
        match node:
            case g.Prose():
                return _shown(names, values_in(node.text))
            case g.Assign():
                return self._assign(node, names)
            case g.If():
                tests = [self._value(b.condition, names) for b in node.branches if b.condition]
                ways = [self._block(branch.body, names) for branch in node.branches]
                ways += [names] * (node.branches[-1].condition is not None)
                return self._fork(node, _needs_of(tests), ways)
            case g.Check():
                test = self._value(node.condition, names)
                sides = (node.success, node.failure)
                ways = [self._block(side.body if side else (), names) for side in sides]
                return self._fork(node, test.needs, ways)
            case g.Choice():
                return self._choice(node, names)
            case g.Pick():
                names, needs = self._ask(node, names)
                self._declare(names, node.name, self._item(node, needs, names))
            case g.Repeat() | g.ForEach():
                return self._loop(node, names)
            case g.As():
                who, held = self._local(node.who, names), self._held(node)
                you = who._replace(exact=g.Local(held), needs=_NONE) if held else who
                inner = self._block(node.body, names | {g.YOU: you}, {held: who} if held else {})
                return inner | {g.YOU: names[g.YOU]}
            case g.Phase():
                return self._block(node.body, names)
            case g.Do():
                return self._do(node.action, names)
            case g.Announce():
                if self._depth == 0:
                    self._announce(node, names)
            case g.Return(value=value):
                if value:
                    self._answer = self._answer.joined(self._value(value, names))
            case g.Goto() | g.End():
                return self._do(node.gate, names) if node.gate else names
            case g.Break() | g.Leave() | g.Cite() | g.Expect():
                pass
            case _:
                assert_never(node)
        return names

    def _announce(self, node: g.Announce, names: Locals) -> None:
        passed = self.passed[id(node)] = [self._local(each, names) for each in node.arguments]
        details = self._local(g.Items(node.arguments), names)
        named = _cards_of(each for each in passed if each.by_name)
        waiting = self.at[id(node)] = dict(names)
        self._declare(waiting, self._held(node), details._replace(needs=details.needs | named))

    def _held(self, node: g.Node) -> str:
        return "" if self._depth else self._routine.held.get(id(node), "")

    def _assign(self, node: g.Assign, names: Locals) -> Locals:
        target, value = node.target, self._local(node.value, names)
        if not isinstance(target, g.Local):
            is_public = visibility_of(self._world, target) == "public"
            return _shown(names, [node.value] * is_public)
        if self._depth == 0 and is_hidden_roll(self._world, node, self._routine.body):
            value = value._replace(needs=_NEVER)
        if old := names.get(target.name):
            if node.operator != "=":
                value = value.joined(old)
            value = value._replace(redo=old.redo, you=old.you, exact=None)
            names = self._without(names | {"#new": value}, target.name)
            value = names.pop("#new")
        names = dict(names)
        self._declare(names, target.name, value)
        return names

    def _fork(self, node: g.Statement, needs: Needs, ways: list[Locals]) -> Locals:
        """Whoever cannot tell which way was taken does not know what was set on any."""
        names = ways[0]
        for way in ways[1:]:
            names = {name: value.joined(way[name]) for name, value in names.items()}
        inside = {type(each) for each in walk(node)} if needs else set()
        if g.Break in inside:
            self._breaks |= needs
        if g.Return in inside:
            self._answer = self._answer.joined(Value(needs))
        for name in names.keys() & _set_unseen(node) if needs else ():
            names = dict(names)
            self._declare(
                names, name, names[name]._replace(needs=names[name].needs | needs, exact=None)
            )
        return names

    def _ask(self, node: g.Choice | g.Pick, names: Locals) -> tuple[Locals, Needs]:
        """Also what is needed to know the answer."""
        told = [node.by] if node.by else []
        names = _shown(names, told)
        chooser = self._value(node.by, names).exact if node.by else None
        own = frozenset({Need("owner", chooser)}) if chooser else _NEVER
        if self._depth == 0:
            texts = [node.prompt, *(each.text for each in getattr(node, "options", ()))]
            # Only the seat that is asked can be guessing while this waits.
            self.at[id(node)] = _shown(names, (v for t in texts if t for v in values_in(t)))
        return names, own if node.secret else _NONE

    def _item(self, offer: g.Option | g.Pick, needs: Needs, names: Locals) -> Value:
        assert offer.source is not None
        item = self._local(g.Builtin("random", (offer.source,)), names)
        return item._replace(needs=needs, by_name=offers_by_name(offer, _named(names)))

    def _choice(self, node: g.Choice, names: Locals) -> Locals:
        names, needs = self._ask(node, names)
        ways = []
        for option in node.options:
            bound = {option.name: self._item(option, needs, names)} if option.source else {}
            told = names if node.secret else _shown(names, values_in(option.text))
            ways.append(self._block(option.body, told, bound))
        return self._fork(node, needs, ways)

    def _loop(self, node: g.Repeat | g.ForEach, names: Locals) -> Locals:
        bound, held, needs = Locals(), self._held(node), _NONE
        if isinstance(node, g.ForEach):
            items = self._local(node.source, names)
            item = self._local(g.Builtin("first", (node.source,)), names)
            rest = g.Builtin("without", (node.source, g.Builtin("just", (g.Local(node.name),))))
            match node.source:
                case g.Builtin("shuffled", (source,)):
                    # Each round shows whose it is; only the order of the rest is unknown.
                    needs = self._value(source, names).needs
                    item = item._replace(needs=needs)
                    rest = g.Builtin("shuffled", (g.Local(held),)) if not needs else rest
                case _ if node.at_once:  # Everyone sees who is asked.
                    items, item = (each._replace(needs=_NONE) for each in (items, item))
                case _:  # A card that has been picked out by its face is known once that is seen.
                    needs = items.needs
                    own = _faces(g.Local(node.name)) if needs & items.cards else _NONE
                    item = item._replace(needs=needs if self._depth else needs - items.cards | own)
            is_repeatable = items.redo is node.source
            bound = {node.name: item, held: items._replace(redo=rest if is_repeatable else None)}
        elif node.times:
            times = self._local(node.times, names)
            left = g.Binary("-", times.redo or g.Constant(0), g.Constant(1))
            bound, needs = {held: times._replace(redo=left)}, times.needs
        bound.pop("", None)
        before, self._breaks = self._breaks, _NONE
        for _ in range(1 if self._depth else 2):  # The second round meets what the first has set.
            if isinstance(node, g.Repeat) and node.condition:
                needs |= self._value(node.condition, names).needs
            after = self._block(node.body, names, bound)
            names = self._fork(node, needs | self._lasting(self._breaks, names), [names, after])
        self._breaks = before
        return names

    def _do(self, action: g.Call | g.Builtin, names: Locals) -> Locals:
        """A card that is moved or turned up can be known from then on, whatever it was before."""
        arguments = [self._value(each, names) for each in action.arguments]
        changed: dict[int, Value] = {}  # by the place of the argument
        if isinstance(action, g.Call):
            self._note_call(action, names)
            is_worth_reading = any(
                isinstance(node, g.Local) and value.faces
                for node, value in zip(action.arguments, arguments, strict=True)
            )
            if is_worth_reading and self._depth < _DEEPEST_ACTION:
                procedure = self._world.edition.procedures[action.procedure][-1]
                after = self._call(procedure, arguments, names[g.YOU])[1]
                for at, parameter in enumerate(procedure.signature.parameters):
                    if after[parameter.name].faces != arguments[at].faces:
                        changed[at] = after[parameter.name]
        elif action.name in _MOVES:
            changed[0] = Value(cards=arguments[-1].cards)
        elif action.name == "remove":  # It then has no place by which to follow it.
            changed[0] = Value(arguments[0].faces, arguments[0].cards)
        elif action.name == "turn-up":
            changed[0] = _PLAIN
        elif action.name in ("shuffle", "shuffle-into") and self._depth == 0:
            # A local keeps its card through a shuffle, where no seat can follow it.
            lost = {
                name: v for name, v in names.items() if v.cards and not v.by_name and name != g.YOU
            }
            names = names | {
                name: v._replace(needs=v.needs | _faces(g.Local(name))) for name, v in lost.items()
            }
        elif action.name == "read" and self._depth == 0:
            self.at[id(action)] = names
        for at, value in changed.items():
            match action.arguments[at]:
                case g.Local(name) | g.Builtin("just", (g.Local(name),)) if name in names:
                    old = names[name]
                    cards = value.cards if value.cards != arguments[at].cards else old.cards
                    needs = value.needs or _pointed_out(old).needs
                    names = names | {name: old._replace(needs=needs, cards=cards)}
        return names

    def _note_call(self, call: g.Call, names: Locals) -> None:
        if self._depth == 0 and not self._world.edition.procedures[call.procedure][-1].pure:
            self.at[id(call)] = names
            self.passed[id(call)] = [self._local(each, names) for each in call.arguments]

    def _call(
        self, procedure: g.Procedure, arguments: list[Value], you: Value
    ) -> tuple[Value, Locals]:
        """Its answer, and its parameters as it leaves them."""
        given = [Value(*each[:3]) for each in (you, *arguments)]
        parameters = (g.YOU, *(each.name for each in procedure.signature.parameters))
        names = dict(zip(parameters, given, strict=True))
        key = (procedure.id, procedure.origin, self._depth < _DEEPEST_ACTION, *given)
        if self._depth > _DEEPEST_CALL:
            return Value(_NEVER, _NEVER), names
        if key not in self._calls:
            # For a call of itself from within.
            self._calls[key] = Value(_needs_of(given), _cards_of(given)), names
            outer = self._answer
            self._answer, self._depth = _PLAIN, self._depth + 1
            after = self._block(procedure.body, names)
            self._calls[key] = Value(self._answer.needs, self._answer.cards), after
            self._answer, self._depth = outer, self._depth - 1
        return self._calls[key]

    # Expressions

    def _value(self, node: g.Expression, names: Locals) -> Value:
        value = self._worked_out(node, names)
        if held := self._held(node):  # It is kept in the frame while something after it waits.
            self.spare[held] = self._kept(node, value, names)
        return value

    def _worked_out(self, node: g.Expression, names: Locals) -> Value:
        match node:
            case g.Constant() | g.Dice() | g.Deferred():
                return _PLAIN
            case g.Local(name):
                value = names.get(name, _PLAIN)
                if value.cards and value.exact and name != g.YOU:
                    return Value(value.needs, _faces(value.exact), value.exact)
                return Value(*value[:3])
            case g.Named() | g.OfKind(source=None):
                return Value(cards=_faces(node), exact=node)
            case g.Variable(name):
                return self._field([self._world.variables[name]], node, _PLAIN)
            case g.Member(owner, name):
                whose = self._value(owner, names)
                exact = whose.exact and g.Member(whose.exact, name)
                return self._field(self._world.members.get(name, []), exact, whose)
            case g.Unary(_, operand):
                return Value(self._value(operand, names).needs)
            case g.Binary(_, left, right):
                sides = [self._value(left, names), self._value(right, names)]
                reads_faces = g.Constant(None) not in (left, right)
                return Value(_needs_of(sides) | (_cards_of(sides) if reads_faces else _NONE))
            case g.Items() | g.Text():
                inside = node.items if isinstance(node, g.Items) else values_in(node)
                parts = [self._value(each, names) for each in inside]
                return Value(_needs_of(parts), _cards_of(parts))
            case g.Each(name, source, condition, made):
                items = self._value(source, names)
                inner = names | {name: Value(cards=items.cards)}
                test = self._value(condition, inner) if condition else _PLAIN
                value = self._value(made, inner)
                return Value(items.needs | test.needs | value.needs, value.cards)
            case g.OfKind(_, source):
                items = self._value(source, names) if source else _PLAIN
                return Value(items.faces, items.cards)
            case g.Responds(card, _, details):
                parts = [self._value(each, names) for each in (card, *details)]
                return Value(_needs_of(parts) | _cards_of(parts))
            case g.Builtin():
                return self._builtin(node, [self._value(each, names) for each in node.arguments])
            case g.Call():
                self._note_call(node, names)
                arguments = [self._value(each, names) for each in node.arguments]
                versions = self._world.edition.procedures[node.procedure]
                answers = [
                    self._call(version, arguments, names[g.YOU])[0]
                    for version in (versions[:-1] if node.usual else versions[-1:])
                ]
                return Value(_needs_of(answers), _cards_of(answers))
        assert_never(node)

    def _builtin(self, node: g.Builtin, parts: list[Value]) -> Value:
        needs, cards = _needs_of(parts), _cards_of(parts)
        if node.name in ("random", "shuffled"):
            needs |= _NEVER
        if node.name in _COUNTING:
            return Value(needs)
        if node.name in _ARRANGING:
            return Value(needs, cards)
        if node.name == "without":
            return Value(needs | parts[1].cards, parts[0].cards)
        if node.name in ("player-after", "player-before") and parts[0].exact:
            return Value(needs, exact=g.Builtin(node.name, (parts[0].exact,)))
        return Value(needs | cards, cards if node.name in _FINDING else _NONE)

    def _field(self, fields: list[g.Field], exact: g.Expression | None, whose: Value) -> Value:
        needs, cards = whose.faces, _NONE
        for field in fields:
            if field.role == "value" and field.initial:
                found = self._call(_as_definition(field), [whose], whose)[0]
                needs, cards = needs | found.needs, cards | found.cards
            elif field.role != "printed" and field.type.name in ("thing", "list", "zone", "text"):
                cards |= _faces(exact) if exact else {Need("field", field.id)}
            if field.role == "state" and field.visibility != "public":
                is_owned = field.visibility == "private" and whose.exact is not None
                needs |= {Need("owner", whose.exact)} if whose.exact and is_owned else _NEVER
        return Value(needs, cards, exact)


@lru_cache(maxsize=1024)
def _as_definition(value: g.Field) -> g.Procedure:
    this = g.Signature((g.Parameter(g.THIS, value.type),))
    return g.Procedure(value.origin, value.id, this, (g.Return(value.origin, value.initial),), True)


def _faces(cards: g.Expression) -> Needs:
    return frozenset({Need("faces", cards)})


def _needs_of(values: Iterable[Value]) -> Needs:
    return _NONE.union(*(value.needs for value in values))


def _cards_of(values: Iterable[Value]) -> Needs:
    return _NONE.union(*(value.cards for value in values))


def _named(names: Locals) -> set[str]:
    return {name for name, value in names.items() if value.by_name}


def _locals_in(need: Need) -> set[str]:
    return {each.name for each in walk(need.subject) if isinstance(each, g.Local)} - {g.YOU}


def _set_unseen(node: g.Node) -> Iterator[str]:
    """The locals that it may set, other than under an option which everyone sees taken."""
    if isinstance(node, g.Assign) and isinstance(node.target, g.Local):
        yield node.target.name
    elif not isinstance(node, g.Choice) or node.secret:
        for child in children(node):
            yield from _set_unseen(child)


def _shown(names: Locals, values: Iterable[g.Expression]) -> Locals:
    """Everyone has been told these values, which matters for any that is simply a local."""
    told = [each.name for each in values if isinstance(each, g.Local) and each.name in names]
    return names | {name: _pointed_out(names[name]) for name in told}


def _pointed_out(value: Value) -> Value:
    """A card that is in doubt stays so for as long as it lies face down."""
    is_card = bool(value.needs and value.cards)
    return value._replace(
        needs=(_faces(value.exact) if value.exact else _NEVER) if is_card else _NONE
    )


def _without(names: Locals, gone: str) -> Locals:
    """A local is about to change, or go out of scope, so nothing may be judged by it any more."""
    own, was = Need("faces", g.Local(gone)), names[gone].cards

    def kept(needs: Needs) -> Needs:
        found = set()
        for need in needs:
            if gone not in _locals_in(need):
                found.add(need)
            elif need == own and own not in was:
                found |= was
            elif need.sort == "faces" and isinstance(need.subject, g.Member):
                found.add(Need("field", need.subject.field))
            else:
                found.add(Need("never"))
        return frozenset(found)

    return {
        name: value._replace(needs=kept(value.needs), cards=kept(value.cards))
        for name, value in names.items()
        if name != gone
    }
