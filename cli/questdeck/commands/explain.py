"""`questdeck explain`."""

from __future__ import annotations

import sys

import click

from questdeck_compiler.check.codes import explained_codes, explanation, summary
from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.console.screen import Screen


@click.command("explain")
@click.argument("code", required=False)
def command(code: str | None) -> None:
    """Say what a fault's code means, and how to fix it.

    CODE is the word in square brackets, such as dead-end. Without one, all codes are listed.
    """
    screen, codes = Screen(sys.stdout), explained_codes()
    if code is None:
        width = max(map(len, codes)) + 2
        for each in codes:
            screen.paragraph(summary(each), label=each.ljust(width))
    elif code.lower() in codes:
        _show_page(screen, explanation(code.lower()))
    else:
        hint = did_you_mean(code, codes) or "Run `questdeck explain` to list the codes."
        raise QuestdeckError(f"There is no code `{code}`. {hint}")


def _show_page(screen: Screen, markdown: str) -> None:
    """Headings lose their marks and examples are indented; the rest reads well as it is."""
    in_example = False
    for line in markdown.splitlines():
        if line.startswith("```"):
            in_example = not in_example
        elif in_example:
            screen.say(f"    {line}".rstrip())
        elif line.startswith("#"):
            screen.say(line.lstrip("# "), "accent")
        else:
            screen.say(line)
