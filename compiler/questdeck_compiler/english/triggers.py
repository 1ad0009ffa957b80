"""A trigger's heading, and the patterns of bookkeeping that a card prints as an idiom."""

from __future__ import annotations

import re
from functools import reduce

from msgspec.structs import replace

from questdeck_compiler.english.expressions import Phrasing, Value
from questdeck_compiler.english.idioms import CardPhrasing, operands
from questdeck_compiler.english.pieces import Words, capitalised, spaced, words
from questdeck_compiler.english.subject import THIS
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk

_PERIOD = re.compile(r"\b(turn|round) (?:begins|starts|ends)$|\b(?:start|end) of \w+ (turn|round)$")
_LIMITS = {"turn": "{0}, once a turn", "round": "{0}, once a round"}


def trigger_heading(trigger: g.Trigger, phrasing: Phrasing, period: str = "") -> Words:
    """`period` is how often it may run, if that is limited."""
    moment = phrasing.edition.moments[trigger.moment]
    tests, details = operands(trigger.condition, "and"), []
    for hole, wanted in zip(moment.signature.parameters, trigger.filters, strict=True):
        if wanted and not _is_shown(hole, moment):
            tests.insert(0, g.Binary("==", g.Local(hole.name), wanted))
        if wanted:
            details.append(phrasing.value(wanted))
        elif isinstance(phrasing, CardPhrasing) and phrasing.is_english and _is_shown(hole, moment):
            details.append(Value(_detail(hole, tests, phrasing)))
        else:
            details.append(Value(phrasing.one(hole.name)))
    heading = words("" if moment.says else "when ", phrasing.phrase(moment, details))
    if period:
        heading = phrasing.say(_LIMITS[period], heading)
    if condition := _all_of(tests):
        heading = phrasing.say("{0}, if {1}", heading, phrasing.condition(condition))
    return capitalised(heading)


def with_holes(trigger: g.Trigger, phrasing: CardPhrasing) -> CardPhrasing:
    """What the heading calls "an area", the rest of the trigger calls "that area"."""
    moment = phrasing.edition.moments[trigger.moment]
    shown = [hole for hole in moment.signature.parameters if _is_shown(hole, moment)]
    if len(shown) != 1 or not phrasing.is_english:
        return phrasing
    noun = phrasing.noun_of(shown[0].type) or shown[0].name
    return phrasing.with_names({shown[0].name: Value(words(f"that {spaced(noun)}"))})


def without_bookkeeping(behaviour: g.Behaviour) -> list[tuple[g.Trigger, str]]:
    """Each trigger to print, with the period in which it runs only once, if there is one."""
    triggers = [(_with_hoisted_test(each), "") for each in behaviour.triggers]
    for reset in behaviour.triggers:
        period = _PERIOD.search(reset.moment)
        match reset.body:
            case (g.Assign(target=g.Member() as mark, operator="=", value=g.Constant(0)),) if (
                period and mark.owner == THIS and not (reset.condition or reset.says)
            ):
                # It is tested once, set once and reset once, and means nothing else.
                if sum(each == mark for each in walk(behaviour)) != 3:
                    continue
                for index, (trigger, _) in enumerate(triggers):
                    if limited := _without_mark(trigger, mark):
                        triggers[index] = limited, period[1] or period[2]
                        triggers = [each for each in triggers if each[0] is not reset]
                        break
    return triggers


def goal_counter(card: g.Card, edition: Edition) -> str:
    """The card's only counter, if it starts empty and the card counts it up to a number."""
    fields = edition.fields_of(card.kind).values()
    counters = [each for each in fields if each.role == "state" and each.type.name == "number"]
    if len(counters) != 1 or counters[0].low or counters[0].initial not in (None, g.Constant(0)):
        return ""
    own, nodes = g.Member(THIS, counters[0].id), list(walk(card.behaviour))
    counts = any(isinstance(n, g.Assign) and (n.target, n.operator) == (own, "+=") for n in nodes)
    tests = any(isinstance(n, g.Binary) and n.left == own for n in nodes)
    return own.field if counts and tests else ""


def _is_shown(hole: g.Parameter, moment: g.Moment) -> bool:
    return moment.says is None or g.Local(hole.name) in walk(moment.says)


def _all_of(tests: list[g.Expression]) -> g.Expression | None:
    return reduce(lambda left, right: g.Binary("and", left, right), tests) if tests else None


def _detail(hole: g.Parameter, tests: list[g.Expression], phrasing: CardPhrasing) -> Words:
    """Words for an open hole. A test that they take in is removed from `tests`."""
    local, noun = g.Local(hole.name), phrasing.noun_of(hole.type)
    some = phrasing.one(noun or hole.name) if noun or hole.type.name != "thing" else ()
    for test in tests:
        match test:
            case g.Binary("==", left, right) if left == local:
                said = phrasing.of(right)
            case g.Builtin("contains", (left, g.Items(items))) if left == local:
                said = phrasing.listed(items, "or")
            case _:
                rest = phrasing.qualifier(hole.name, test)
                said = rest and words(some or "anything", " ", rest)
        if said:
            tests.remove(test)
            return said
    return some or words("something")


def _with_hoisted_test(trigger: g.Trigger) -> g.Trigger:
    """An `if` around the whole block reads better in the heading."""
    match trigger.body:
        case (g.If(branches=(only,)),) if not (trigger.condition or trigger.says):
            return replace(trigger, condition=only.condition, body=only.body)
    return trigger


def _without_mark(trigger: g.Trigger, mark: g.Member) -> g.Trigger | None:
    unmarked = g.Unary("not", mark), g.Binary("==", mark, g.Constant(0))
    tests = operands(trigger.condition, "and")
    others = [each for each in tests if each not in unmarked]
    body = tuple(
        each
        for each in trigger.body
        if not isinstance(each, g.Assign)
        or (each.target, each.value) != (mark, g.Constant(1))
        or each.operator == "-="
    )
    if len(others) == len(tests) or len(body) == len(trigger.body):
        return None
    return replace(trigger, condition=_all_of(others), body=body)
