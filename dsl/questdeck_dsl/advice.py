"""Says, in a designer's words, why a line does not parse and how such a line is written."""

from __future__ import annotations

import re

from questdeck_dsl.faults import Fault
from questdeck_dsl.spelling import closest
from questdeck_dsl.tokens import Token

# An example line for each keyword. The core keywords are those that a story needs.
CORE_FORMS = {
    "use": "use RULESET",
    "story": 'story the-ferry "The Ferry"',
    "kind": "kind weapon",
    "flag": "flag lantern, warned",
    "counter": "counter coins from 0 to 5 = 2",
    "chapter": 'chapter 2 "The Harbour"',
    "option": 'option "Pay the fare" if coins >= 2',
    "choose": "choose",
    "set": "set lantern",
    "clear": "clear lantern",
    "if": "if coins >= 2 and not warned",
    "elif": "elif coins == 1",
    "else": "else",
    "check": "check d6 + nerve >= 5",
    "success": "success",
    "failure": "failure",
    "goto": "goto 2",
    "end": "end completed`, `end ended` or `end failed",
}
STORY_FORMS = {
    "variable": 'variable mood: one of calm, cross = calm` or `variable name: text = "Ada"',
    "constant": "constant toll = 3",
    "scene": "scene small-talk` or `scene haggle with <price: number>, <seller: text>",
}
RULESET_FORMS = {
    "ruleset": 'ruleset my-game "My Game"',
    "mission": 'mission the-heist "The Heist"` or `mission short "Short" based on the-heist',
    "extend": "extend kind player`, `extend card rusty-sword` or `extend mission the-heist",
    "rule": 'rule R-1 "Setup"',
    "replace": "replace action take a turn` or `replace define …",
    "action": "action draw <n: number> cards",
    "define": "define <p: player> is rich: yes or no = p's coins > 5",
    "moment": "moment you gain <prize: treasure>",
    "words": "words suit: hearts, spades",
    "variable": "variable leader: player",
    "setting": "setting long-game: yes or no = no",
    "value": "value hand-limit = 7",
    "zone": "private zone hand of treasure",
    "board": "board of room",
    "test": 'test "a tie goes to the defender" covers R-1',
    "teach": 'teach setup "Deal the cards"`, with `setup`, `turn`, `winning` or `term',
    "when": "when you gain a prize if prize's worth > 2",
    "while": "while in play",
    "require": "require worth > 0",
    "let": "let total = coins + 2",
    "pick": 'pick card from your hand asking "Discard which?"',
    "repeat": "repeat 3 times`, `repeat while …` or `repeat until …",
    "for": "for each card in your hand",
    "answer": "answer coins + 2",
    "announce": "announce you gain prize",
    "expect": "expect coins == 2",
    "says": 'says "Draw {n} {n: card|cards}."',
}
_CLAIM_FORMS = {
    "always": "always coins >= 1",
    "never": "never lantern and warned",
    "chance": "chance of completed at least 60%` or, in full and directly in a story,"
    " `chance of failed at most 1 in 3 for CHARACTER at level 2 with random play",
}
# Words from other languages, each with the keyword that does its job here.
_SYNONYMS = {"go": "goto", "jump": "goto", "elseif": "elif", "elsif": "elif", "choice": "option"}
_SYNONYMS |= {"return": "answer", "foreach": "for", "assert": "expect", "roll": "check"}
_SYNONYMS |= {"pass": "success", "succeed": "success", "fail": "failure", "otherwise": "else"}
_SYNONYMS |= {"knot": "chapter", "passage": "chapter", "section": "chapter"}
# What a writer who knows ink may type, by a pattern for the faulty line.
_INK_HABITS = {
    r"[*+][*+ ]* \[?([^\"{}\[\]\\]+)\]?": r'An option is written `option "\1"`.',
    r"-> *END": "A story ends with `end completed`, `end ended` or `end failed`.",
    r"-> *([\w-]+)": r"To go to a chapter, write `goto \1`.",
    r"={2,} *(\w+)[ =]*": r"A chapter starts with `chapter \1`.",
    r"~ *(\w.*)": r"Leave the `~` out: `\1`.",
    r"VAR +(\w+) *= *(true|false)": r"Write `flag \1` under the `story` line.",
    r"VAR +(\w+) *= *(\d+)": r"Write `counter \1 from 0 to 100 = \2`, with bounds that suit it.",
    r"CONST +(\w.*)": r"Write `constant \1`.",
    r".*> .*\{&([^{}:]*\|[^{}]*)\}.*": r"Write `{in a cycle: \1}`.",
    r".*> .*\{!([^{}:]*\|[^{}]*)\}.*": r"Write `{only once: \1}`.",
    r".*> .*\{~([^{}:]*\|[^{}]*)\}.*": r"Write `{at random: \1}`.",
    r".*> .*\{([^{}:|]*\|[^{}:|][^{}:]*)\}.*": r"For words that vary, write `{in sequence: \1}`.",
}
_LONGEST_HABIT = 300
_TITLED = ("story", "chapter", "ruleset", "mission", "rule")


def form_of(word: str) -> str:
    """How a line that starts with this word, or one like it, is written; or nothing."""
    forms = CORE_FORMS | RULESET_FORMS | _CLAIM_FORMS
    if word.lower() in forms:
        return f"It is written like this: `{forms[word.lower()]}`."
    meant = _SYNONYMS.get(word.lower()) or closest(word, CORE_FORMS)
    return f"Did you mean `{meant}`? It is written like this: `{forms[meant]}`." if meant else ""


def ink_advice(line: str) -> str:
    """For a line that has not parsed; or nothing."""
    for habit, advice in _INK_HABITS.items() if len(line) < _LONGEST_HABIT else ():
        if found := re.fullmatch(habit, line):
            return found.expand(advice)
    return ""


def intended_block_keyword(word: str) -> str:
    """The keyword that this word stands for, if that is one which takes a block."""
    meant = _SYNONYMS.get(word, "")
    return "" if meant in ("goto", "answer", "expect") else meant


def explain_mismatch(tokens: list[Token], position: int, fix: str = "") -> Fault:
    words = [token.text for token in tokens]
    fix = fix or form_of(words[0])
    opened: list[Token] = []
    for token in tokens:
        if token.text == "(":
            opened.append(token)
        elif token.text == ")" and not (opened and opened.pop()):
            return Fault(token.span, "This `)` closes no bracket.", "Remove it, or add its `(`.")
    if opened:
        return Fault(opened[-1].span, "This bracket is never closed.", "Add `)` on the same line.")
    if position >= len(tokens):
        fix = fix or "Finish it on the same line, as in `coins += 1`."
        return Fault(tokens[-1].span, f"The line stops short after `{words[-1]}`.", fix)
    word = words[position]
    return Fault(
        tokens[position].span,
        f"`{word}` does not fit here.",
        _mistake_advice(words, position)
        or _quoting_advice(words, position)
        or fix
        or "Story text needs `>` at the start of its line.",
    )


def _quoting_advice(words: list[str], position: int) -> str:
    """The corrected line, where a name has spaces or a title lacks its quotes."""
    keyword, rest = words[0], words[1:]
    label = rest[0] if rest[1:2] == [":"] else ""
    rest = rest[2:] if label else rest
    if not rest or not all(word.isalnum() for word in rest) or "if" in rest:
        return ""
    title, name = " ".join(rest), "-".join(rest).lower()
    if keyword == "option" and position == 1:
        return f'Its words go in double quotes: `option "{title}"`.'
    if keyword == "flag" and position == 2:
        return f"A name has no spaces: `flag {name}`. Several names have commas between them."
    if keyword in _TITLED and position == 2:
        if not label and rest[0].isdecimal():
            label, title = rest[0], " ".join(rest[1:])
        return (
            f'Give a short name, then the title in quotes: `{keyword} {label or name} "{title}"`.'
        )
    return ""


def _signature_advice(before: list[str], word: str) -> str:
    if word == ">" and before[-2:-1] == ["<"]:
        return f"A hole needs a type, as in `<{before[-1]}: number>`."
    if word == "=" and "define" in before[:2] and before.count(":") == before.count("<"):
        return "Say what it works out before the `=`, as in `define bonus: number = 2`."
    if word in ("and", "or", "not", "if", "true", "false") and ":" not in before[-3:]:
        return f"`{word}` is a word of the language, so a phrase cannot use it. Choose another."
    return ""


def placement_advice(word: str, where: str) -> str:
    """Advice for a ruleset's line in the wrong block, where its usual form would not help."""
    if word == "when":
        return "Indent it under a card, a kind, a story or a `rule`."
    if word == "while":
        return "A modifier goes under a card or a `rule`. For a loop, write `repeat while …`."
    if "`while`" in where:
        return "`while` only changes values. Things that happen go under `when`."
    return ""


def _mistake_advice(words: list[str], position: int) -> str:
    """The fix for a common mistake at `position`, or nothing."""
    word, before = words[position], words[:position]
    if words[0] in ("action", "define", "moment", "replace") and (
        advice := _signature_advice(before, word)
    ):
        return advice
    if words[0] == "you" and word in ("=", "+=", "-=") and position == 2:
        return f"Write `your {words[1]}`."
    comparisons = ("==", "!=", "<", "<=", ">", ">=")
    if words[0] == "option" and word in ("once", "called"):
        return 'These come in order: `option "Ask" once called asking if lantern`.'
    if word == ">" and position == 1 and words[0][0].isupper():
        return f'A speaker goes in double quotes: `"{words[0]}" > …`.'
    if word == ":" and position == len(words) - 1:
        return "Leave the colon out: indenting the next lines is enough."
    if before == ["else"] and word == "if":
        return "Write `elif`."
    if before[:1] in (["set"], ["clear"]) and word == "=":
        return "`set` and `clear` are for flags. For a counter, write `coins = 3`."
    if (word, before[-1:]) in ((">", ["="]), ("<", ["="])) or words[position : position + 2] in (
        ["=", ">"],
        ["=", "<"],
    ):
        return "Write `>=` for at least, and `<=` for at most."
    if word == "=" and before[:1] != ["flag"] and {"if", "elif", "check", "expect"} & set(before):
        return "To compare two values, write `==`."
    if word == "=" and before[:1] == ["counter"] and position == 2:
        start = "".join(words[3:])
        if start.isdecimal() and len(start) < 10:
            most = "9" * (len(start) + 1)
            return f"A counter needs its bounds: `counter {words[1]} from 0 to {most} = {start}`."
    if word == "=" and before[:1] == ["flag"]:
        return "A flag always starts clear; `set` it in the first chapter."
    if word in (*comparisons, "and", "or") and words[0] in ("goto", "end") and position > 3:
        return "A condition inside a phrase needs brackets, as in `goto 9 once (coins >= 5)`."
    if word in comparisons and any(each in comparisons for each in before):
        return "Compare two values at a time, as in `1 < coins and coins < 5`."
    if word in ("and", "or", "not", "if", "true", "false") and len(before) == 1:
        return f"`{word}` is a word of the language, so it cannot be a name. Choose another."
    if word in ("+", "-", "*", *comparisons) and before and before[0] not in CORE_FORMS:
        return (
            "Change a counter with `=`, `+=` or `-=`. In a phrase, a sum needs brackets: `(a + b)`."
        )
    if before[1:2] == [":"]:
        return "Text goes in double quotes, and the items of a list have commas between them."
    return ""
