"""The `questdeck` command, which finds its subcommands in `questdeck.commands`."""

from __future__ import annotations

import gc
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from questdeck import commands
from questdeck.errors import error_boundary
from questdeck_workbench.console.streams import prepare_streams


class LazyCommands(click.Group):
    """Imports a subcommand only when it is asked for, so that each pays for itself alone."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = Path(commands.__file__).parent.glob("[a-z]*.py")
        return sorted(module.stem.rstrip("_").replace("_", "-") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = import_module(f"{commands.__name__}.{commands.module_name(cmd_name)}")
        command: click.Command = module.command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not args[0].startswith("-") and not ctx.resilient_parsing:
            from questdeck_dsl.spelling import did_you_mean

            hint = did_you_mean(args[0], names) or f"The commands are {', '.join(names)}."
            ctx.fail(f"There is no command {args[0]!r}. {hint}")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args:  # The help comes as an error then, and its lines must stay as they are.
            return super().parse_args(ctx, args)
        with error_boundary():  # --help and --version print here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with error_boundary():
            return super().invoke(ctx)


@click.group(
    "questdeck", cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="questdeck", message="questdeck %(version)s")
def cli() -> None:
    """Check, play and build card and story games written in .quest files.

    Start with `questdeck new my-game`. Each command has its own --help.
    """


def main() -> None:
    prepare_streams()
    try:
        cli(prog_name="questdeck")
    finally:
        gc.freeze()  # Python would otherwise search a whole project for cycles on its way out.
