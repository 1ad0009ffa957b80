"""The phrases that every ruleset starts with: wording, types, meaning and code in one table.

In a wording, `<list>` takes any list or zone and `<item>` one of its items; `<things>` takes one
card or several. In the code, `{0}` is the first hole, and the functions are in `operations`.
"""

from __future__ import annotations

from typing import Literal, NamedTuple


class BuiltinPhrase(NamedTuple):
    wordings: tuple[str, ...]
    result: str
    code: str
    meaning: str
    effect: Literal["pure", "chance", "action", "test"] = "pure"


def _phrase(wordings: str, result: str, code: str, meaning: str) -> BuiltinPhrase:
    return BuiltinPhrase(tuple(wordings.split("|")) if wordings else (), result, code, meaning)


def _action(wording: str, code: str, meaning: str) -> BuiltinPhrase:
    return BuiltinPhrase((wording,), "", code, meaning, "action")


def _script(wording: str, code: str, meaning: str) -> BuiltinPhrase:
    return BuiltinPhrase((wording,), "", code, meaning, "test")


# fmt: off
BUILTINS: dict[str, BuiltinPhrase] = {
    # Lists
    "count": _phrase("count of <list>", "number", "len({0})", "How many it holds."),
    "empty": _phrase("<list> is empty", "flag", "(not {0})", "Whether it holds nothing."),
    "any": _phrase("any <list>", "flag", "(not not {0})", "Whether it holds anything."),
    "contains": _phrase(
        "<item> is in <list>", "flag", "({0} in {1})",
        "Whether the list holds it. A card's name stands for any copy."),
    "first": _phrase(
        "top of <list>|first of <list>", "item", "first({0})", "The first item, or nothing."),
    "last": _phrase(
        "bottom of <list>|last of <list>", "item", "first({0}[-1:])", "The last, or nothing."),
    "firsts": _phrase(
        "top <number> of <list>|first <number> of <list>", "list", "firsts({0}, {1})",
        "The first few, or all if there are fewer."),
    "nth": _phrase(
        "item <number> of <list>", "item", "nth({0}, {1})", "Counting from 1; or nothing."),
    "position": _phrase(
        "position of <item> in <list>", "number", "position({0}, {1})", "From 1; 0 if absent."),
    "distinct": _phrase(
        "distinct <list>", "list", "distinct({0})", "Without repeats, or further copies."),
    "reverse": _phrase("reverse of <list>", "list", "{0}[::-1]", "Last first."),
    "sum": _phrase("sum of <numbers>", "number", "sum({0})", "The total."),
    "highest": _phrase(
        "highest of <numbers>", "number", "max({0} or (0,))", "The largest; 0 if none."),
    "lowest": _phrase(
        "lowest of <numbers>", "number", "min({0} or (0,))", "The smallest; 0 if none."),
    "range": _phrase(
        "numbers from <number> to <number>", "numbers", "numbers(s, {0}, {1})", "Both included."),
    "random": BuiltinPhrase(
        ("random <list>",), "item", "s.random_item({0})", "One item by chance, or nothing.",
        "chance"),
    "shuffled": BuiltinPhrase(
        ("<list> in random order",), "list", "s.shuffled({0})", "A shuffled list.", "chance"),
    # Numbers
    "divide-up": _phrase(
        "<number> divided by <number> rounded up", "number", "(-(-{0} // {1}))", "Division."),
    "divide-down": _phrase(
        "<number> divided by <number> rounded down", "number", "({0} // {1})", "Division."),
    "remainder": _phrase(
        "remainder of <number> divided by <number>", "number", "({0} % {1})", "What is left."),
    # Cards and zones
    "contents": _phrase("cards in <zone>", "list", "v[{0}.slot]", "What it holds just now."),
    "title": _phrase("title of <thing>", "text", "{0}.title", "Its title."),
    "flavour": _phrase("flavour of <thing>", "text", "{0}.flavour", "The prose on the card."),
    "copies": _phrase("copies of <thing>", "same things", "{0}.copies", "Every copy of the card."),
    "same-card": _phrase(
        "<thing> is a copy of <thing>", "flag", "same_card({0}, {1})", "Whether they are alike."),
    "zone": _phrase("zone of <thing>", "zone", "v[{0}.at]", "Where it lies, or nothing."),
    "owner": _phrase(
        "owner of <thing>", "thing", "owner(v, {0})", "What its zone belongs to, or nothing."),
    "holder": _phrase("holder of <thing>", "you", "holder(v, {0})", "Who is `you` on it."),
    "in-play": _phrase(
        "<thing> is in play", "flag", "in_play(v, {0})", "Whether its zone is `in play`."),
    "face-up": _phrase(
        "<thing> is face up", "flag", "face_up(v, {0})", "Whether everyone may see it."),
    "knows": _phrase(
        "<player> can see <thing>", "flag", "knows(s, {0}, {1})", "Whether they may see it."),
    "move": _action(
        "move <things> to <zone>", "move(v, {0}, {1}, None)", "Put under what is there."),
    "move-top": _action("move <things> to top of <zone>", "move(v, {0}, {1}, 0)", "Put on top."),
    "move-at": _action(
        "move <things> to position <number> of <zone>", "move(v, {0}, {2}, max({1} - 1, 0))",
        "Slip in, counting from 1 at the top."),
    "remove": _action("remove <things>", "remove(v, {0})", "Take out of every zone."),
    "shuffle": _action(
        "shuffle <zone>", "s.shuffle((), {0})", "Shuffle; what was seen there is forgotten."),
    "shuffle-into": _action(
        "shuffle <things> into <zone>", "s.shuffle({0}, {1})", "Move, then shuffle."),
    "turn-up": _action(
        "turn <things> face up", "set_seen(v, {0}, -1)", "Show to all, until it moves."),
    "turn-down": _action(
        "turn <things> face down", "set_seen(v, {0}, 0)", "Hide from all, until it moves."),
    "show": _action(
        "show <things> to <player>", "show(s, {0}, {1})", "Let one player see, until it moves."),
    # The table
    "players": _phrase("players", "players", "s.machine.world.players", "All, in seat order."),
    "players-from": _phrase(
        "players from <player>", "players", "players_from(s, {0})", "All, clockwise from one."),
    "player-after": _phrase(
        "player after <player>", "player", "beside(s, {0}, 1)", "The one on their left."),
    "player-before": _phrase(
        "player before <player>", "player", "beside(s, {0}, -1)", "The one on their right."),
    "exits": _phrase(
        "exits of <place>", "places", "s.machine.board.exits[{0}]", "Where one step can lead."),
    "neighbours": _phrase(
        "neighbours of <place>", "places", "s.machine.board.neighbours[{0}]",
        "The places that share a border of any sort with it."),
    "steps": _phrase(
        "steps from <place> to <place>", "number", "s.machine.board.distances[{0}][{1}]",
        "The fewest steps, obeying borders; 9999 if there is no way."),
    "during": _phrase("during <phase>", "flag", "during(s, {0})", "Whether it is under way."),
    # Stories
    "holds": _phrase(
        "<condition> holds", "flag", "holds(s, {you}, {0})", "Judge it now, as `you`."),
    "chapter": _phrase(
        "current chapter", "chapter", "current_chapter(s)", "The one being read, or nothing."),
    "read": _action("read <chapter>", "", "Play the chapter, as `you`."),
    # Tests
    "will-roll": _script("will roll <numbers>", "will_roll(s, {0})", "Fix the next dice."),
    "will-choose": _script(
        "will choose <texts>", "will(s, 'choose', {0})", "Answer the next decisions, in order."),
    "will-offer": _script(
        "will be offered <texts>", "will(s, 'offered', {0})", "The next decision has these."),
    "will-not-offer": _script(
        "will not be offered <texts>", "will(s, 'not-offered', {0})", "It lacks these."),
    "will-ask": _script(
        "will ask <player>", "will(s, 'ask', ({0},))", "The next decision is theirs."),
    "will-default": _script(
        "otherwise choose <texts>", "will_default(s, {0})",
        "With no answer left, take the first of these on offer; \"\" matches any option."),
    # What the compiler writes for operators, kinds and conversions
    "is-a": _phrase("", "flag", "is_a({0}, {1})", ""),
    "either": _phrase("", "item", "({1} if {0} else {2})", ""),
    "just": _phrase("", "list", "just({0})", ""),
    "joined": _phrase("", "list", "({0} + {1})", ""),
    "without": _phrase("", "list", "without({0}, {1})", ""),
    "in-words": _phrase("", "text", "in_words({0})", ""),
}
# fmt: on
