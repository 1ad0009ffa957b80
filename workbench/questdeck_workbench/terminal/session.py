"""One sitting at a game: how it starts, and where it is saved."""

from __future__ import annotations

import random
import sys
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from questdeck_compiler.load import Opened
from questdeck_runtime.atomic import refuse_to_replace_content
from questdeck_runtime.bots.autoplay import is_stalled
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.session.session import Game
from questdeck_runtime.shell import shell_path
from questdeck_runtime.text import counted
from questdeck_workbench.console.screen import Screen
from questdeck_workbench.terminal.options import PlayOptions

_FRESH_SEEDS = 1_000_000  # Few enough digits to read out and type again.


class Sitting(Struct, frozen=True):
    game: Game
    options: PlayOptions
    files: Mapping[str, str]  # as in `Opened`
    title: str = ""
    fresh_seed: int | None = None

    @property
    def status(self) -> str:
        state = self.game.state
        return "stalled" if is_stalled(state, self.options.max_turns) else state.status

    @property
    def is_lone_reading(self) -> bool:
        """One person and one story, as opposed to a game round a table."""
        game = self.game
        return game.state.story is not None and len(game.people) == game.state.machine.players == 1

    def play_bot(self) -> bool:
        return self.status == "waiting" and self.game.play_bot()

    def play_bots(self) -> None:
        while self.play_bot():
            pass

    def save(self, path: Path) -> None:
        refuse_to_replace_content(path)
        if any(path.resolve() == Path(played).resolve() for played in self.options.paths):
            raise QuestdeckError(f"{path} is what you are playing. Save under another name.")
        self.game.save(path)

    def autosave(self) -> None:
        if self.options.save is not None:
            self.save(self.options.save)

    def resume_command(self, path: Path) -> str:
        played = [*map(shell_path, self.options.paths)]
        played += ["--language", self.options.language] if self.options.language else []
        return " ".join(["questdeck play", *played, "--load", shell_path(str(path))])


def begin(options: PlayOptions, opened: Opened | None) -> Sitting:
    """Start or resume the game, and make the choices given on the command line."""
    if options.load is not None:
        sitting = _resume(options, options.load, opened)
    else:
        assert opened is not None
        sitting = _start(options, opened)
    if opened and opened.errors:
        errors = counted(len(opened.errors), "error")
        named = " ".join(map(shell_path, options.paths))
        _note(f"This content has {errors}. For details: questdeck check {named}")
    for choice in options.choices:
        sitting.play_bots()
        if sitting.status == "stalled":
            raise PlayError(f"`{choice}` cannot be chosen: the game was stopped by --max-turns.")
        sitting.game.choose(choice)
    if options.output_format == "json":
        sitting.play_bots()
    sitting.autosave()
    return sitting


def _start(options: PlayOptions, opened: Opened) -> Sitting:
    story = opened.story_to_play(options.story, at_table=options.at_table)
    seed, fresh_seed = options.seed or 0, None
    if options.seed is None and options.output_format == "text":
        seed = fresh_seed = random.randrange(_FRESH_SEEDS)
    edition = Edition(opened.graph, options.mission or opened.graph.default_mission)
    fewest, most = edition.players
    settings = dict(options.settings)
    if options.character is not None:
        settings["character"] = _card_id(edition, options.character)
    game = Game(
        opened.graph,
        story=story.id if story else None,
        seed=seed,
        rolls=options.rolls,
        mission=options.mission,
        players=options.players or min(max(fewest, (options.bots or 0) + 1), most),
        settings=settings,
        bots=options.bots or 0,
        bot=options.bot or "greedy",
    )
    title = edition.heading(story)
    return Sitting(game, options, opened.files, title, fresh_seed)


def _card_id(edition: Edition, name: str) -> str:
    """A character may be named by its title, in any case."""
    for card in () if name in edition.cards else edition.cards.values():
        if name.casefold() in (card.id.casefold(), card.title.casefold()):
            return card.id
    return name


def _resume(options: PlayOptions, path: Path, opened: Opened | None) -> Sitting:
    game = Game.load(path, opened.graph if opened else None)
    if game.notice:
        _note(game.notice)
    if options.rolls:
        game.state.rolls = options.rolls
    return Sitting(game, options, opened.files if opened and not game.notice else {})


def _note(message: str) -> None:
    screen = Screen(sys.stderr)
    screen.line(screen.paint("note:", "warning"), " ", screen.paint(message))
