"""The types of values, and what a designer calls them."""

from __future__ import annotations

from questdeck_runtime.graph.nodes import Type

NUMBER = Type("number")
FLAG = Type("flag")
TEXT = Type("text")
CONDITION = Type("condition")
THING = Type("thing")
NOTHING = Type("thing", "#nothing")
UNKNOWN = Type("any")


def thing(kind: str) -> Type:
    return Type("thing", kind)


def list_of(item: Type) -> Type:
    return Type("list", item=item)


def as_read(declared: Type) -> Type:
    """A number that may be a mark, such as X, is shown and compared like text, never added."""
    return (
        Type("text", words=declared.words)
        if declared.name == "number" and declared.words
        else declared
    )


def item_of(sequence: Type) -> Type:
    return sequence.item or UNKNOWN


ANY_LIST = list_of(UNKNOWN)
THINGS = list_of(THING)
ANY_ZONE = Type("zone", item=THING)


def plain_name(identifier: str) -> str:
    """An id without the suffix that tells it from a ruleset's name that it shadows."""
    return identifier.partition("~")[0]


def described(value: Type) -> str:
    match value.name:
        case "thing" if value != NOTHING:
            kind = plain_name(value.kind) or "card"
            return f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"
        case "number" | "text" if value.words:
            return f"a number or {' or '.join(f'`{mark}`' for mark in value.words)}"
        case "word" if len(value.words) == 1:
            return f"the word `{value.words[0]}`"
        case "word":
            return f"one of {', '.join(value.words)}"
        case "list" | "zone" if value.item not in (None, UNKNOWN, THING):
            return f"a {value.name} (each item {described(item_of(value))})"
    names = {"flag": "yes or no", "text": "text", "thing": "nothing", "any": "a value"}
    return names.get(value.name, f"a {value.name}")
