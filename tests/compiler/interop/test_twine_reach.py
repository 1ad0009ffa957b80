"""Random Twine stories, beside a player of their own that shares no code with the importer.

A step is ("set", name, value), ("link", target), ("goto", target), ("include", target),
("if", name, value, steps, other steps), ("odd", steps): a macro that may run its steps or not, or
("timer", steps), which runs them once the page is shown, unless the reader has left.
"""

import os
import random
import re

import pytest
from analysed import findings

from questdeck_compiler.interop.twine.reader import convert
from questdeck_dsl.source import SourceFile

VALUES = {"a": ["true", "false"], "n": ["0", "1", "2"], "w": ['"x"', '"y"']}
FORMS = {
    "Harlowe": {
        "set": "(set: ${} to {})",
        "link": "[[Go->P{}]]",
        "goto": '(go-to: "P{}")',
        "include": '(display: "P{}")',
        "if": "(if: ${} is {})[{}](else:)[{}]",
        "odd": "(odd:)[{}]",
        "timer": "(after: 1s)[{}]",
    },
    "SugarCube": {
        "set": "<<set ${} to {}>>",
        "link": "[[Go|P{}]]",
        "goto": '<<goto "P{}">>',
        "include": '<<include "P{}">>',
        "if": "<<if ${} is {}>>{}<<else>>{}<</if>>",
        "odd": "<<odd>>{}<</odd>>",
        "timer": "<<timed 1s>>{}<</timed>>",
    },
}
PASSAGES = 8


def steps(rng, number, odd, depth=0):
    made = []
    for _ in range(rng.randint(0 if depth else 2, 3)):
        kinds = (
            ["set"] * 4 + ["link"] * 4 + ["goto"] + ["include"] * (odd and number < PASSAGES - 1)
        )
        kind = rng.choice(kinds + (["if"] * 5 + ["odd"] * odd + ["timer"]) * (depth < 2))
        name = rng.choice(list(VALUES))
        value = rng.choice(VALUES[name])
        blocks = [
            steps(rng, number, odd, depth + 1)
            for _ in range({"if": 2, "odd": 1, "timer": 1}.get(kind, 0))
        ]
        target = rng.randrange(number + 1 if kind == "include" else 0, PASSAGES)
        details = {"set": (name, value), "if": (name, value), "odd": (), "timer": ()}.get(
            kind, (target,)
        )
        made.append((kind, *details, *blocks))
    return made


def written(block, forms):
    return " ".join(
        forms[kind].format(*(written(x, forms) if isinstance(x, list) else x for x in details))
        for kind, *details in block
    )


def reached(story, is_harlowe):
    def run(todo, values, links, jump, timers):
        if not todo or (is_harlowe and jump is not None):
            for target in links if jump is None else [jump]:
                yield target, tuple(sorted(values.items()))
            for index, later in enumerate(timers if jump is None else []):
                yield from run(later, values, links, None, timers[:index] + timers[index + 1 :])
            return
        (kind, *details), *rest = todo
        if kind == "set":
            values = {**values, details[0]: details[1]}
        elif kind == "link":
            links = [*links, details[0]]
        elif kind == "goto":
            jump = details[0]
        elif kind == "include":
            rest = story[details[0]] + rest
        elif kind == "if":
            holds = values.get(details[0], "0" if is_harlowe else None) == details[1]
            rest = details[2 if holds else 3] + rest
        elif kind == "timer":
            timers = [*timers, details[0]]
        else:
            yield from run(rest + details[0], values, links, jump, timers)
        yield from run(rest, values, links, jump, timers)

    seen = [(0, ())]
    for number, values in seen:
        seen += set(run(story[number], dict(values), [], None, [])) - set(seen)
    return {number for number, _ in seen}


@pytest.mark.parametrize("format", FORMS)
@pytest.mark.parametrize("odd", [False, True])
def test_check_calls_unreachable_only_what_no_reader_reaches(format, odd):
    ever_lost = 0
    for seed in range(int(os.environ.get("QUESTDECK_TWINE_STORIES", "12"))):
        rng = random.Random(seed)
        story = [steps(rng, number, odd) for number in range(PASSAGES)]
        text = f':: StoryData\n{{"format": "{format}", "start": "P0"}}\n' + "".join(
            f":: P{n}\n{written(block, FORMS[format])}\n" for n, block in enumerate(story)
        )
        quest = convert(SourceFile("a.twee", "a.twee", text)).text
        found = findings(quest)
        assert not {each.code for each in found} & {"dead-end", "no-option", "unknown"}, text
        lost = {
            int(passage[1])
            for each in found
            if each.code == "unreachable-chapter"
            and (passage := re.search(r"`p(\d)` \(", each.message))
        }
        entered = reached(story, format == "Harlowe")
        assert not lost & entered, text
        assert odd or lost == set(range(PASSAGES)) - entered, text
        ever_lost += len(lost)
    assert ever_lost
