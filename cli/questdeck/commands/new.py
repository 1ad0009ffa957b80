"""`questdeck new`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from questdeck_runtime.shell import shell_path
from questdeck_workbench.console.screen import Screen


@click.command("new")
@click.argument("name")
@click.option("--ruleset", metavar="GAME", help="Start an addition to this bundled game.")
def command(name: str, ruleset: str | None) -> None:
    """Start a project in a new folder called NAME.

    It has a short story, some cards, and GitHub workflows that check every change and publish the
    game's site. Nothing is ever overwritten: the folder must be new or empty.
    """
    from questdeck_compiler.project.scaffold import create_project

    written = create_project(Path(name), ruleset)
    screen = Screen(sys.stdout)
    screen.say(f"Made {name}:", "good")
    for file in written:
        screen.say(f"  {file}")
    screen.line()
    screen.say("Try it:")
    screen.say(f"  questdeck serve {shell_path(name)} --open", "accent")
    for action in ("play", "check", "test") if ruleset else ("play", "check"):
        screen.say(f"  questdeck {action} {shell_path(name)}", "accent")
