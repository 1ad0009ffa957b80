"""`questdeck fmt`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from questdeck.errors import HAS_FAULTS
from questdeck.options import paths_argument
from questdeck_compiler.gc_pause import collector_paused
from questdeck_runtime.text import counted
from questdeck_workbench.console.screen import Screen, Style

if TYPE_CHECKING:
    from questdeck_compiler.formatter import Plan, Rewrite

_DIFF_STYLES: dict[str, Style] = {"+": "good", "-": "error", "@": "accent"}


@click.command("fmt")
@paths_argument
@click.option("--check", is_flag=True, help="Write nothing, and fail if a file would change.")
@click.option("--diff", is_flag=True, help="Like --check, and show the changes.")
@collector_paused(until_exit=True)
def command(paths: tuple[str, ...], check: bool, diff: bool) -> None:
    """Tidy the indentation and spacing of .quest files.

    Each PATH is a file or a folder; the default is the current folder. Comments, prose and the
    game itself stay as they are. A file with a syntax error is left alone.

    Exits with 1 when a file has a syntax error, or when --check finds one to format.
    """
    from questdeck.output.check.text import show_diagnostics
    from questdeck_compiler.formatter import plan_formatting

    plan, screen, writes = plan_formatting(paths), Screen(sys.stdout), not (check or diff)
    show_diagnostics(screen, plan.faults)
    for rewrite in plan.rewrites:
        if writes:
            rewrite.write()
        if diff and rewrite.text != rewrite.source.text:
            _show_diff(screen, rewrite)
        else:
            only = " (line ends or encoding marks)" if rewrite.text == rewrite.source.text else ""
            screen.say(f"{'Formatted' if writes else 'Would format'} {rewrite.source.path}{only}")
    _show_summary(screen, plan, writes)
    if plan.faults or (plan.rewrites and not writes):
        sys.exit(HAS_FAULTS)


def _show_diff(screen: Screen, rewrite: Rewrite) -> None:
    from difflib import unified_diff

    old, new = (_lines(text) for text in (rewrite.source.text, rewrite.text))
    for line in unified_diff(old, new, rewrite.source.path, rewrite.source.path):
        screen.say(line.removesuffix("\n"), _DIFF_STYLES.get(line[0], "plain"))
        if not line.endswith("\n"):
            screen.say("\\ No newline at end of file", "faint")


def _lines(text: str) -> list[str]:
    """`splitlines` would also cut at characters that end no line of a .quest file."""
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + ([rest] if rest else [])


def _show_summary(screen: Screen, plan: Plan, writes: bool) -> None:
    changed, faulty = len(plan.rewrites), len({fault.file for fault in plan.faults})
    counts = (
        (changed, "formatted" if writes else "to format"),
        (plan.files - changed - faulty, "already tidy"),
        (faulty, "left alone because of errors"),
    )
    summary = ", ".join(f"{counted(count, 'file')} {what}" for count, what in counts if count)
    style: Style = "error" if faulty else "warning" if changed and not writes else "good"
    screen.say(f"{summary or 'There are no .quest files to format'}.", style)
