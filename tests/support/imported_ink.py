"""Plays a story that was imported from ink, to set it beside inkjs playing the original."""

import random
from pathlib import Path

import inkjs

from questdeck_compiler.interop.ink.reader import convert
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import Project
from questdeck_dsl.source import SourceFile
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import start_game


def imported(source):
    return convert(SourceFile("story.ink", "story.ink", source))


def errors_of(made):
    return [each for each in made.diagnostics if each.severity == "error"]


def machine_of(made):
    source = SourceFile("story.quest", "story.quest", made.text)
    return Machine(compile_project(Project("story", Path(), (source,))).graph)


def plays_of(made, count, most=None):
    """The choices of each seeded play, what it showed, and whether it ran out of content."""
    machine, plays = machine_of(made), []
    for seed in range(count):
        state = start_game(machine)
        choices, pages = inkjs.pages_of(state, random.Random(seed), most, ("prose",))
        if state.stuck != "loop":  # ink would never come back.
            plays.append((choices, pages, state.status == "stuck"))
    return plays


def differences(conversions, count, most=None, tidy=str):
    """For each, the plays that inkjs tells otherwise; or None, if inkjs cannot compile it."""
    ours = [plays_of(made, count, most) for made in conversions]
    jobs = [
        {
            "source": made.source.text,
            "files": {each.name: each.text for each in made.more_sources},
            "scripts": [{"choices": choices} for choices, _, _ in plays],
        }
        for made, plays in zip(conversions, ours, strict=True)
    ]

    def tidied(pages):
        return [
            [[*filter(None, map(tidy, lines))], [*map(tidy, offers)]] for lines, offers in pages
        ]

    for plays, told in zip(ours, inkjs.replay(jobs), strict=True):
        pairs = zip(plays, told["plays"], strict=False)
        found = [
            (choices, (tidied(pages), is_stuck), (tidied(theirs["pages"]), theirs["ranOut"]))
            for (choices, pages, is_stuck), theirs in pairs
        ]
        yield [each for each in found if each[1] != each[2]] if found or not plays else None


def single_spaced(text):
    return " ".join(text.split())


def transcript(made, choices):
    """As inklecate prints it."""
    state, seen, told = start_game(machine_of(made)), 0, ""
    for choice in (*choices, None):
        entries = state.read_log(start=seen)
        seen += len(entries)
        told += "".join(f"{each.text}\n" for each in entries if each.kind == "prose")
        if not state.offered:
            break
        offers = (f"{number}: {each.text}\n" for number, each in enumerate(state.choices(), 1))
        told += f"\n{''.join(offers)}?> "
        if choice is not None:
            state.apply(choice)
    if state.status == "stuck":
        told += "RUNTIME ERROR: ran out of content. Do you need a '-> DONE' or '-> END'?\n"
    return told
