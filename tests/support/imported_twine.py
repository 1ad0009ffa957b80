"""Writes, imports and plays small Twine stories."""

from textwrap import dedent

from analysed import compiled, findings

from questdeck_compiler.interop.twine.reader import convert
from questdeck_dsl.source import SourceFile
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import start_game


def imported(text, name="a.twee"):
    return convert(SourceFile(name, name, dedent(text)))


def twee(passages, format="Harlowe", start="Start"):
    data = f':: StoryData\n{{"format": "{format}", "start": "{start}"}}\n'
    return data + "".join(f"\n:: {name}\n{text}\n" for name, text in passages.items())


def faults(text):
    lines = text.split("\n")
    found = (each for each in findings(text) if each.code != "unused-variable")
    return [(each.code, lines[each.span.line - 1].strip()) for each in found]


def play(text, *choices, rolls=()):
    state = start_game(Machine(compiled(text).graph), rolls=rolls)
    for words in choices:
        state.apply(offers(state).index(words))
    return state


def prose(state):
    return [entry.text for entry in state.read_log() if entry.kind == "prose"]


def offers(state):
    return [offer.text for offer in state.choices()]
