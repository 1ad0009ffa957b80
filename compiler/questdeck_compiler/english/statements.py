"""Statements as lines of rules text. Narration is left out: it changes nothing."""

from __future__ import annotations

from questdeck_compiler.english.expressions import Phrasing, Value
from questdeck_compiler.english.pieces import (
    Line,
    Words,
    capitalised,
    joined,
    plain,
    sentence,
    words,
)
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.walk import walk


def headed(heading: Words, body: g.Block, phrasing: Phrasing, empty: str = "") -> list[Line]:
    """`Heading: One step. Another.` on one line where the block is flat, and indented otherwise."""
    lines, flat = _block(body, phrasing)
    if not lines and not empty:
        return []
    heading = capitalised(heading)
    heading = words(_without_stop(heading), ":")
    if flat:
        return [Line(0, words(heading, " ", lines[0].words if lines else phrasing.say(empty)))]
    return [Line(0, heading), *(Line(line.depth + 1, line.words) for line in lines)]


def _without_stop(said: Words) -> Words:
    return (*said[:-1], said[-1]._replace(text=said[-1].text.removesuffix("."))) if said else ()


def _block(body: g.Block, phrasing: Phrasing) -> tuple[list[Line], bool]:
    lines: list[Line] = []
    flat, open_line = True, False
    for index, statement in enumerate(body):
        if _is_shorthand(statement, body[index + 1 :]):
            assert isinstance(statement, g.Assign) and isinstance(statement.target, g.Local)
            phrasing = phrasing.knowing(**{statement.target.name: phrasing.value(statement.value)})
        elif (said := simple_step(statement, phrasing)) is None:
            nested = _compound(statement, phrasing)
            lines += nested
            flat, open_line = flat and not nested, open_line and not nested
        elif said and open_line:
            lines[-1] = Line(0, joined([lines[-1].words, sentence(said)], " "))
        elif said:
            lines.append(Line(0, sentence(said)))
            open_line = True
    return lines, flat


def _is_shorthand(statement: g.Statement, rest: g.Block) -> bool:
    """A `let` that only names `you` or a card reads better with the name put back."""
    if not isinstance(statement, g.Assign) or not isinstance(statement.target, g.Local):
        return False
    changed = any(isinstance(n, g.Assign) and n.target == statement.target for n in walk(rest))
    return not changed and isinstance(statement.value, (g.Local, g.Named, g.Constant))


def simple_step(statement: g.Statement, phrasing: Phrasing) -> Words | None:
    """Empty for a statement that prints nothing, and None for one that has blocks."""
    match statement:
        case g.Prose() | g.Cite() | g.Announce() | g.Expect():
            return ()
        case g.Do(action=g.Builtin() as action) if BUILTINS[action.name].effect == "test":
            return ()
        case g.Do():
            return phrasing.of(statement.action)
        case g.Assign():
            return _assignment(statement, phrasing)
        case g.Pick():
            what = phrasing.the(statement.name), phrasing.of(statement.source)
            if who := decider(statement.by, phrasing):
                return phrasing.say("{0} chooses {1} from {2}", who, *what)
            return phrasing.say("choose {0} from {1}", *what)
        case g.Goto():
            onward = phrasing.say("Go to chapter {0}.", statement.chapter)
            return words(onward, " ", phrasing.of(statement.gate)) if statement.gate else onward
        case g.End():
            return (
                phrasing.of(statement.gate)
                if statement.gate
                else phrasing.say(f"The story is {statement.ending}")
            )
        case g.Return() | g.Break():
            return phrasing.say("Stop")
        case g.Leave():
            return phrasing.say("The {0} ends", phrasing.speech.name(statement.name))
    return None


def decider(by: g.Expression | None, phrasing: Phrasing) -> Words:
    """Empty if it is you."""
    who = by.owner if isinstance(by, g.Member) and by.field == "player" else by
    if who is None or phrasing.value(who).known == g.Local(g.YOU):
        return ()
    return phrasing.of(who)


def _assignment(statement: g.Assign, phrasing: Phrasing) -> Words:
    target, value = statement.target, statement.value
    if isinstance(value, g.Constant) and isinstance(value.value, bool):
        return phrasing.say("now {0}", phrasing.condition(target, not value.value))
    if isinstance(target, g.Member) and phrasing.holds_a_place(target.field):
        place = _without_stop(phrasing.of(value))
        return phrasing.say("put {0} on {1}", phrasing.of(target.owner), place)
    if statement.operator == "+=":
        return phrasing.say("add {0} to {1}", phrasing.of(value), phrasing.of(target))
    if statement.operator == "-=":
        return phrasing.say("take {0} from {1}", phrasing.of(value), phrasing.of(target))
    return phrasing.say("{0} becomes {1}", phrasing.of(target), _without_stop(phrasing.of(value)))


def _compound(statement: g.Statement, phrasing: Phrasing) -> list[Line]:
    match statement:
        case g.If():
            return _branches(statement, phrasing)
        case g.Check():
            said = phrasing.condition(statement.condition)
            checking = plain(phrasing.say("check {0}", "")).strip().lower()
            if not plain(said).lower().startswith(checking):
                said = phrasing.say("check {0}", said)
            outcomes = (("Success", statement.success), ("Failure", statement.failure))
            taken = [(phrasing.say(name), branch.body) for name, branch in outcomes if branch]
            lines = [line for name, body in taken for line in headed(name, body, phrasing)]
            return [Line(0, sentence(said)), *lines]
        case g.Choice():
            who = decider(statement.by, phrasing)
            asks = phrasing.say("{0} chooses one:", who) if who else phrasing.say("choose one:")
            heading = Line(0, capitalised(asks))
            return [heading, *(x for each in statement.options for x in _option(each, phrasing))]
        case g.ForEach():
            name, among = phrasing.speech.name(statement.name), phrasing.of(statement.source)
            each = phrasing.say("for each {0} among {1}", name, among)
            return headed(each, statement.body, phrasing)
        case g.Repeat():
            return headed(_how_often(statement, phrasing), statement.body, phrasing)
        case g.As():
            # The vocabulary speaks to "you", so the heading says who that is here.
            inside = phrasing.knowing(you=Value(phrasing.say("you"), g.Local(g.YOU)))
            return headed(
                phrasing.say("as {0}", phrasing.of(statement.who)), statement.body, inside
            )
        case g.Phase():
            return _block(statement.body, phrasing)[0]
    raise AssertionError(statement)


def _how_often(repeat: g.Repeat, phrasing: Phrasing) -> Words:
    if repeat.times:
        return phrasing.say("{0} times", phrasing.of(repeat.times))
    if repeat.condition:
        return phrasing.say("while {0}", phrasing.condition(repeat.condition))
    return phrasing.say("repeat")


def _branches(statement: g.If, phrasing: Phrasing) -> list[Line]:
    lines: list[Line] = []
    for index, branch in enumerate(statement.branches):
        if branch.condition is None:
            heading = phrasing.say("otherwise")
        else:
            form = "otherwise, if {0}" if index else "if {0}"
            heading = phrasing.say(form, phrasing.condition(branch.condition))
        later = any(_block(each.body, phrasing)[0] for each in statement.branches[index + 1 :])
        lines += headed(heading, branch.body, phrasing, "Nothing happens." if later else "")
    return lines


def _option(option: g.Option, phrasing: Phrasing) -> list[Line]:
    heading = _without_stop(phrasing.text(option.text))
    notes = [phrasing.say("one of {0}", phrasing.of(option.source))] if option.source else []
    if option.condition:
        notes.append(phrasing.say("only if {0}", phrasing.condition(option.condition)))
    heading = words(heading, " (", joined(notes, "; "), ")") if notes else heading
    first, *rest = headed(heading, option.body, phrasing, "Nothing happens.")
    return [Line(0, words("• ", first.words)), *rest]
