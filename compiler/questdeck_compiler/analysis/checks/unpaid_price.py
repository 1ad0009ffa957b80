"""`unpaid-price`: an option asks that the player can afford it, and then takes nothing.

A price and a threshold are written alike: `if coins >= 3`, `if courage >= 3`. So the test counts as
a price only where other options take what they test, or where the option's words speak of paying.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from questdeck_compiler.analysis.economy.ledger import Ledger, field_of, name_of, number
from questdeck_compiler.analysis.economy.purchases import Purchase, purchases
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk

# A payment may come this many chapters after its test.
_FURTHEST = 8


def unpaid_prices_in_story(story: g.Story, ledger: Ledger) -> Iterator[Diagnostic]:
    chapters = {chapter.label: chapter.body for chapter in story.chapters}
    bodies = [*chapters.values(), *(trigger.body for trigger in story.behaviour.triggers)]
    found = [each for body in bodies for each in purchases(ledger, body)]
    counters = ledger.fields | {each.id: each for each in story.variables}
    for purchase in _suspects(found, counters, ledger):
        later = tuple(trigger.body for trigger in story.behaviour.triggers)
        if not _is_paid_nearby(purchase, ledger, chapters, later):
            yield _unpaid(purchase)
    yield from _short_tests(found, counters)


def unpaid_prices_in_rules(ledger: Ledger, triggers: Sequence[g.Trigger]) -> Iterator[Diagnostic]:
    actions = [each for versions in ledger.edition.procedures.values() for each in versions]
    owners: list[g.Procedure | g.Trigger] = [*actions, *triggers]
    found = {id(each): (owner, each) for owner in owners for each in purchases(ledger, owner.body)}
    every = [each for _, each in found.values()]
    for purchase in _suspects(every, ledger.fields, ledger):
        name = found[id(purchase)][0].id
        callers = tuple(
            each.body
            for each in owners
            if any(type(node) is g.Call and node.procedure == name for node in walk(each.body))
        )
        # A trigger may collect the price of what was bought.
        heard = {node.moment for node in ledger.within(purchase.body) if type(node) is g.Announce}
        hearers = tuple(each.body for each in triggers if each.moment in heard)
        if not _is_paid_nearby(purchase, ledger, {}, (*callers, *hearers)):
            yield _unpaid(purchase)
    yield from _short_tests(every, ledger.fields)


def _suspects(
    found: Sequence[Purchase], fields: Mapping[str, g.Field], ledger: Ledger
) -> Iterator[Purchase]:
    paid = Counter(each.price.field for each in found if each.is_paid)
    shops = {(id(each.choice), each.price.field) for each in found if each.is_paid}
    told: set[int] = set()
    for each in found:
        key = each.price.field
        if each.is_paid or id(each.option) in told or not _is_counter(fields.get(key)):
            continue
        is_usual = each.gives and ((id(each.choice), key) in shops or paid[key] >= 2)
        if not (is_usual or each.speaks_of_paying(each.price.amount)):
            continue
        body = each.option.body
        if not each.body or _is_last_use(each, ledger):
            continue
        # Where something else is taken, the test is of who may buy.
        if key not in ledger.lowered(body) and not _takes_something(ledger, body):
            told.add(id(each.option))
            yield each


def _is_last_use(purchase: Purchase, ledger: Ledger) -> bool:
    """Nothing would notice a payment made as the counter's story ends, or as the game is won."""
    is_storys = purchase.price.field not in ledger.fields
    return any(
        (type(line) is g.End and is_storys and not line.epilogue)
        or (type(line) is g.Do and any(map(_ends_game, ledger.within(line, depth=2))))
        for line in purchase.body
    )


def _ends_game(node: g.Node) -> bool:
    return type(node) is g.Leave and node.name == "game"


def _is_counter(field: g.Field | None) -> bool:
    return field is not None and field.role == "state" and field.type.name == "number"


def _takes_something(ledger: Ledger, body: g.Block) -> bool:
    return any(
        type(node) is g.Assign and node.operator == "-=" and field_of(node.target)
        for node in ledger.within(body, depth=1)
    )


def _is_paid_nearby(
    purchase: Purchase, ledger: Ledger, chapters: Mapping[str, g.Block], more: tuple[g.Block, ...]
) -> bool:
    """Looks around the option and where it leads, but not in options that have their own test."""
    key = purchase.price.field
    blocks = [purchase.option.body, purchase.around, *more]
    labels: set[str] = set()
    for block in blocks:  # grows as it goes
        nodes = list(walk(block))
        tested = (
            node.body
            for node in nodes
            if type(node) is g.Option
            and purchase.gives
            and any(each.field == key for each in ledger.minimums(node.condition))
        )
        apart = {id(node) for body in tested for node in walk(body)}
        for node in nodes:
            if id(node) in apart:
                continue
            if isinstance(node, g.Assign | g.Call) and key in ledger.lowered(node, depth=2):
                return True
            if type(node) is g.Goto and node.chapter not in labels and len(labels) < _FURTHEST:
                labels.add(node.chapter)
                blocks.append(chapters[node.chapter])
    return False


def _unpaid(purchase: Purchase) -> Diagnostic:
    name, amount = name_of(purchase.price.field), purchase.price.amount
    needs = f"enough `{name}`" if amount is None else f"`{name}` to be {amount} or more"
    return Diagnostic.warning(
        "unpaid-price",
        Span(*purchase.option.origin),
        f'The option "{purchase.option.text.source}" needs {needs}, but takes none away.',
        f"A condition only looks. Add a line under the option that lowers `{name}`.",
    )


def _short_tests(found: Sequence[Purchase], fields: Mapping[str, g.Field]) -> Iterator[Diagnostic]:
    """Options that test for less than they take, so that the counter's bound pays the rest."""
    tests = Counter(id(each.option) for each in found)
    for each in found:
        key, asked = each.price
        field = fields.get(key)
        if not each.is_paid or asked is None or field is None or field.low != 0:
            continue
        # With a second test, such as `… and coins > 3`, the first says little.
        if tests[id(each.option)] > 1:
            continue
        taken = sum(
            number(line.value) or 0
            for line in each.body
            if type(line) is g.Assign and line.operator == "-=" and field_of(line.target) == key
        )
        if taken > asked and each.speaks_of_paying(taken):
            yield Diagnostic.warning(
                "unpaid-price",
                Span(*each.option.origin),
                f'The option "{each.option.text.source}" takes {taken} from `{name_of(key)}`, but'
                f" needs only {asked}. It stops at 0, so a player with {asked} pays no more.",
                f"Test for the whole price, with `>= {taken}`.",
            )
