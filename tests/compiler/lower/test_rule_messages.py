"""What a designer is told about each slip in a rule. After changing one: --snapshot-update."""

from textwrap import dedent, indent

import pytest
from rulesets import compile_files

RULES = """
ruleset fair
  players: 2 to 4
words colour: red, blue
kind prize
  worth: number = 1
  tint: colour = red
  flag wrapped
kind stall is a piece
  fee: number = 1
extend kind player
  counter coins from 0 to 99
  value luck from 0 to 9 = 1
  zone bag of prize in play
hidden zone barrel of prize
setting long-game: yes or no = no
moment you win <won: prize>
action gain <n: number> coins
  your coins += n
action hand <gift: prize> to <someone: player>
  move gift to someone's bag
define <someone: player> is rich: yes or no = someone's coins > 5
rule F-1 "Turns"
  replace action take a turn
    gain 1 coins
prize teddy "Teddy"
stall hoopla "Hoopla"
"""


def steps(text):
    return "action try it\n" + indent(text, "  ")


SLIPS = {
    "misspelt phrase": steps("gian 2 coins"),
    "misspelt last word": steps("gain 2 coinz"),
    "misspelt built-in phrase": steps("shufle every prize into barrel"),
    "word left out": steps("hand teddy you"),
    "value left out": steps("gain coins"),
    "invented phrase": steps("juggle wildly"),
    "text for a number": steps('gain "two" coins'),
    "number in words": steps("gain two coins"),
    "article left out": steps("end turn"),
    "article too many": steps("shuffle the barrel"),
    "my for your": steps("move teddy to my bag"),
    "all for every": steps("shuffle all the prizes into barrel"),
    "player by number": steps("hand teddy to player 2"),
    "card for a kind": steps("if top of barrel is a teddy\n  stop"),
    "phrase for a field": steps("gain your score coins"),
    "answers outside tests": steps('will choose "Rest"'),
    "titled card of a kind like a keyword": 'find kite "Kite"',
    "values swapped": steps("hand you to teddy"),
    "card of the wrong kind": steps("hand hoopla to you"),
    "misspelt card": steps("hand tedy to you"),
    "misspelt zone": steps("move teddy to barel"),
    "move to a player": steps("move teddy to you"),
    "sum without brackets": steps("gain your luck + 1 coins"),
    "where without brackets": steps("if any your bag where its worth > 1\n  gain 1 coins"),
    "unclosed bracket": steps("gain (your luck + 1 coins"),
    "no your on the left": steps("coins += 1"),
    "no your in a condition": steps("if coins > 1\n  gain 1 coins"),
    "no your in a phrase": steps("move teddy to bag"),
    "you for your": steps("you coins += 1"),
    "your before a table zone": steps("move teddy to your barrel"),
    "misspelt field": steps("your coin += 1"),
    "field of another kind": steps("gain teddy's fee coins"),
    "field without apostrophe": steps("gain teddys worth coins"),
    "field with a dot": steps("gain teddy.worth coins"),
    "field of a list": steps("gain barrel's worth coins"),
    "changing a value": steps("your luck += 1"),
    "changing a printed field": steps("teddy's worth = 3"),
    "changing a setting": steps("set long-game"),
    "assigning to a zone": steps("your bag += teddy"),
    "no let": steps("total = 3"),
    "let after its block": steps("if long-game\n  let total = 3\ngain total coins"),
    "misspelt word": steps("if teddy's tint is rde\n  gain 1 coins"),
    "misspelt flag": steps("if teddy is wraped\n  gain 1 coins"),
    "single equals": steps("if your coins = 3\n  gain 1 coins"),
    "zone as a condition": steps("if barrel\n  gain 1 coins"),
    "action as a condition": steps("if gain 1 coins\n  stop"),
    "definition as a step": steps("you is rich"),
    "dice in an if": steps("if d6 > 3\n  gain 1 coins"),
    "for without each": steps("for gift in barrel\n  gain 1 coins"),
    "for each over a kind": steps("for each gift in prize\n  gain 1 coins"),
    "repeat without times": steps("repeat 3\n  gain 1 coins"),
    "while as a loop": steps("while your coins < 3\n  gain 1 coins"),
    "pick without from": steps("pick gift in barrel"),
    "it outside where": steps("gain its worth coins"),
    "this outside a card": steps("move this to barrel"),
    "goto outside a story": steps("goto 2"),
    "stop repeating outside a loop": steps("stop repeating"),
    "unknown phase": steps("leave trun"),
    "unknown rule": steps("cite F-2"),
    "announcing an unknown moment": steps("announce you wins teddy"),
    "usual outside a replacement": steps("do as usual"),
    "when with an unknown moment": "prize kite\n  when you loose a won\n    gain 1 coins",
    "when with another name": "prize kite\n  when you win a gift\n    gain 1 coins",
    "when without a block": "prize kite\n  when you win a won",
    "when at the margin": "when you win a won\n  gain 1 coins",
    "step directly on a card": "prize kite\n  gain 1 coins",
    "action in a modifier": "prize kite\n  while in play\n    gain 1 coins",
    "modifier on a counter": "prize kite\n  while in play\n    your coins += 1",
    "misspelt while in play": "prize kite\n  while in paly\n    your luck += 1",
    "card with another kind's field": "prize kite\n  fee: 2",
    "card of an unknown kind": 'prise kite "Kite"',
    "no replace": "action take a turn\n  gain 2 coins",
    "replacing nothing": "replace action take turn\n  gain 2 coins",
    "replacing a kind's value at the margin": "replace value luck = 5",
    "replacing a printed field": "extend kind prize\n  replace value worth = 5",
    "replace without action": "replace take a turn\n  gain 2 coins",
    "replacing with other types": "replace action gain <n: text> coins\n  stop",
    "replacing a define as an action": "replace action score of <someone: player>\n  stop",
    "no answer": "action gamble: yes or no\n  gain 1 coins",
    "answer on one way only": "define bonus: number\n  if long-game\n    answer 2",
    "answer without a type": "action gamble\n  answer 3",
    "return for answer": "define bonus: number\n  return 2",
    "define without a type": "define bonus = 2",
    "define that changes things": "define bonus: number\n  your coins += 1\n  answer 2",
    "define that acts": "define bonus: number\n  gain 1 coins\n  answer 2",
    "define that rolls": "define bonus: number = d6",
    "hole without a type": "action lose <n> coins\n  stop",
    "hole in braces": "action lose {n} coins\n  stop",
    "hole of an unknown type": "action lose <n: integer> coins\n  stop",
    "keyword in a phrase": "action rest and recover\n  stop",
    "extending an unknown kind": "extend kind playr\n  flag tired",
    "extend without kind": "extend player\n  flag tired",
    "a kind for a moment's hole": "prize kite\n  when you win a prize\n    gain 1 coins",
    "a word for a moment's hole": "prize kite\n  when you win a red\n    gain 1 coins",
    "a word for a kind": steps("if teddy is a red\n  stop"),
    "the before a word": steps("if teddy's tint is the red\n  stop"),
    "another verb for a card": 'action receive <gift: prize>\n  says "Gain {gift}."\n'
    + steps("gain teddy"),
    "undeclared moment": "prize kite\n  when dusk falls\n    gain 1 coins",
    "goal without brackets": "story tale\n  chapter 1\n    goto 1 once your coins >= 5",
    "zone without of": "zone heap",
    "test without quotes": "test it works\n  expect 1 == 1",
    "test covering an unknown rule": 'test "it" covers F-2\n  expect 1 == 1',
    "answer without quotes": 'test "it"\n  will choose Teddy\n  expect 1 == 1',
}
NO_USE = {
    "story without use": "story tale\n  chapter 1\n    gain 1 coins\n    end completed",
    "misspelt use": "use fiar\nprize kite",
}


def told(text):
    text = dedent(text) + "\n"
    found = compile_files({"fair.quest": RULES, "more.quest": text}).diagnostics
    lines = text.split("\n")
    return [
        f"{lines[fault.span.line - 1].strip()} | {fault.code}: {fault.message} {fault.suggestion}"
        for fault in found
    ]


@pytest.mark.parametrize(
    "text", ["action rest\n  stop", "kind toy\ntoy kite\n  when you win\n    gain 1 coins"]
)
def test_rules_in_a_project_without_a_ruleset_ask_for_use(text):
    (fault,) = compile_files({"more.quest": text}).diagnostics
    assert "`use`" in fault.suggestion


def test_the_rules_themselves_are_sound():
    assert told("use fair") == []


@pytest.mark.parametrize("slip", [*SLIPS, *NO_USE])
def test_message(slip, snapshot):
    messages = told(NO_USE.get(slip) or f"use fair\n{SLIPS[slip]}")
    assert messages
    assert "\n".join(messages) == snapshot


@pytest.mark.parametrize("text", ["Captain {name", "{name?}", "{}"])
@pytest.mark.parametrize("heading", ["", "use r\n"])
def test_faulty_braces_in_a_text_that_is_stored(heading, text):
    story = f'story s\n  variable name: text\n  chapter 1\n    name = "{text}"\n    end ended\n'
    (found,) = compile_files({"r.quest": "ruleset r\n", "s.quest": heading + story}).diagnostics
    assert (found.code, found.span.line) == ("syntax", 4 + bool(heading))
