"""The answer to `questdeck why`, as JSON and as sentences."""

from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import convert, to_builtins

from questdeck.output.check.advice import play_command
from questdeck.targets import Target
from questdeck_compiler.analysis.limits import DEFAULT_LIMITS
from questdeck_compiler.analysis.queries.probes import Setting
from questdeck_compiler.analysis.queries.why import Play, why_card, why_chapter, why_ending
from questdeck_compiler.analysis.statistics.arrival import Extent
from questdeck_compiler.diagnostics import Witness
from questdeck_compiler.load import Opened
from questdeck_compiler.project.text_files import read_file
from questdeck_dsl.source import UnreadableSource
from questdeck_runtime.graph import nodes as g
from questdeck_workbench.console.screen import Screen

_HEADINGS = {
    "reached": "Play can reach the {kind} `{target}`.",
    "unreachable": "No play reaches the {kind} `{target}`.",
    "unknown": "Play may or may not reach the {kind} `{target}`.",
}


def answer(opened: Opened, path: str, target: Target) -> dict[str, Any]:
    setting = Setting(opened.graph, target.mission, DEFAULT_LIMITS.times(opened.effort))
    name: Any = target.name
    if isinstance(target.owner, g.Card):
        why = why_card(target.owner, setting)
    else:
        why = (why_chapter if target.kind == "chapter" else why_ending)(target.owner, name, setting)
    return {
        "kind": target.kind,
        "target": target.path,
        "mission": target.mission,
        "verdict": why.verdict,
        "reason": why.reason,
        "shortest": why.shortest,
        "play": to_builtins(why.play),
        "command": _command(path, why.play) if why.play and not why.play.assumes else None,
        "conditions": [_condition(opened, origin) for origin in why.conditions],
        "ranges": to_builtins(why.ranges),
    }


def show(found: dict[str, Any]) -> None:
    screen, play = Screen(sys.stdout), found["play"]
    screen.say(_HEADINGS[found["verdict"]].format(**found), "strong")
    screen.say(found["reason"])
    for each in found["conditions"]:
        screen.say(f"  {each['file']}:{each['line']}: {each['text']}".rstrip(": "))
    if play is not None:
        _show_play(screen, play, found["command"])
    if found["ranges"]:
        screen.say("On arrival, over all plays:")
    for extent in convert(found["ranges"], list[Extent]):
        screen.say(f"  {extent.name}: {extent.words}")


def _show_play(screen: Screen, play: dict[str, Any], command: str | None) -> None:
    for number, step in enumerate(play["steps"], 1):
        screen.say(f"  {number}. {step}")
    if play["assumes"]:
        screen.say(f"This assumes that {', and that '.join(play['assumes'])}.")
        for name in filter(play.get, ("choices", "rolls")):
            screen.say(f"  {name}: {','.join(map(str, play[name]))}")
        return
    if not play["steps"]:
        screen.say("  It takes no choice and no roll.")
    screen.say(f"To see it happen: {command}")


def _command(path: str, play: Play) -> str:
    return play_command(path, convert(play, Witness, from_attributes=True))


def _condition(opened: Opened, origin: g.Origin) -> dict[str, Any]:
    """A built graph has no source, so its conditions have a place but no text."""
    name, line, column, end = origin
    text = ""
    if name in opened.files:
        with suppress(UnreadableSource, IndexError):
            lines = read_file(Path(opened.files[name]), name, name).text.split("\n")
            text = lines[line - 1][column - 1 : end - 1]
    return {"file": opened.files.get(name, name), "line": line, "text": text}
