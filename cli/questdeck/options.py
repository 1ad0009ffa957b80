"""The arguments and options that several commands take."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from questdeck_compiler.cache.store import Cache
    from questdeck_compiler.load import Opened

F = TypeVar("F", bound=Callable[..., Any])

paths_argument = click.argument(
    "paths", nargs=-1, metavar="[PATH]...", callback=lambda _context, _name, paths: paths or (".",)
)

language_option = click.option(
    "--language", metavar="CODE", help="Use the project's translation into this language."
)


def format_option(help_text: str, *formats: str) -> Callable[[F], F]:
    """`--format`, as `output_format`. The first of `formats` is the default."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats),
        default=formats[0],
        show_default=True,
        help=help_text,
    )


def read_choices(_context: click.Context, _option: click.Parameter, text: str) -> tuple[str, ...]:
    """An option's id may hold a comma, which is then written with a backslash before it."""
    words = re.split(r"(?<!\\),", text) if text.strip() else ()
    return tuple(word.strip().replace("\\,", ",") for word in words)


def set_option(description: str) -> Callable[[F], F]:
    return click.option(
        "--set",
        "settings",
        metavar="NAME=VALUE",
        multiple=True,
        callback=read_settings,
        help=description,
    )


def read_settings(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    settings = {}
    for each in given:
        name, _, value = (part.strip() for part in each.partition("="))
        if not name or not value:
            raise click.BadParameter(f"{each!r} is not a setting. Write it as NAME=VALUE.")
        settings[name] = value
    return settings


def read_rolls(context: click.Context, option: click.Parameter, text: str) -> tuple[int, ...]:
    words = read_choices(context, option, text)
    for word in words:
        if not re.fullmatch(r"-?\d{1,18}", word):
            what, each = ("draw", "item") if option.name == "draws" else ("roll", "die")
            raise click.BadParameter(
                f"{word!r} is not a {what}. Give one number for each {each}: 4,2."
            )
    return tuple(map(int, words))


def open_content(paths: Sequence[str], language: str | None, cache: Cache | None = None) -> Opened:
    """What PATHS and `--language` name. Translations are slow to import, and seldom asked for."""
    if language is None:
        from questdeck_compiler.load import open_paths

        return open_paths(paths, cache)
    from questdeck.language import open_in_language

    return open_in_language(paths, language, cache)
