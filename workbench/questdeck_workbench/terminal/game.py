"""Starts or resumes the session that the options of `play` ask for, and saves it."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.load import Opened
from questdeck_compiler.saves.resume import resume_file
from questdeck_runtime.atomic import refuse_to_replace_content
from questdeck_runtime.bots import LEARNED
from questdeck_runtime.bots.learned import Policy
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup, bots_in_last_seats, fresh_seed
from questdeck_runtime.session.steps import RollStep
from questdeck_runtime.shell import shell_path
from questdeck_runtime.text import counted
from questdeck_workbench.console.screen import Screen
from questdeck_workbench.settings import breach
from questdeck_workbench.terminal.options import PlayOptions


class TerminalGame(Struct, frozen=True):
    session: Session
    options: PlayOptions
    files: Mapping[str, str]  # as in `Opened`
    title: str = ""
    fresh_seed: int | None = None  # if none was given; the player is told it
    policy: Policy | None = None  # of the learned bot

    @property
    def is_solo_story(self) -> bool:
        """Whether one person reads one story, with no other seats."""
        state = self.session.state
        return state.story is not None and len(self.session.people) == state.machine.players == 1

    def play_bots(self) -> None:
        while self.session.play_bot(self.policy):
            pass

    def save(self, path: Path) -> None:
        refuse_to_replace_content(path)
        if any(path.resolve() == Path(played).resolve() for played in self.options.paths):
            raise QuestdeckError(f"{path} is what you are playing. Save under another name.")
        self.session.save(path)

    def autosave(self) -> None:
        if self.options.save is not None:
            self.save(self.options.save)

    def resume_command(self, path: Path) -> str:
        played = [*map(shell_path, self.options.paths)]
        played += ["--language", self.options.language] if self.options.language else []
        return " ".join(["questdeck play", *played, "--load", shell_path(str(path))])


def begin(options: PlayOptions, opened: Opened | None) -> TerminalGame:
    """Start or resume the game, and make the choices given on the command line."""
    if options.load is not None:
        game = _resume(options, options.load, opened)
    else:
        assert opened is not None
        game = _start(options, opened)
    game.session.max_turns = options.max_turns
    if LEARNED in game.session.setup.bots.values():
        from questdeck_runtime.simulation.workers import Workers
        from questdeck_workbench.console.training import trained, training_plan

        root = opened.root if opened else None
        game = replace(game, policy=trained(training_plan(game.session), root, Workers()))
    if opened and opened.errors:
        errors = counted(len(opened.errors), "error")
        named = " ".join(map(shell_path, options.paths))
        _note(f"This content has {errors}. For details: questdeck check {named}")
    for choice in options.choices:
        game.play_bots()
        if game.session.status == "stalled":
            raise PlayError(f"`{choice}` cannot be chosen: the game was stopped by --max-turns.")
        game.session.choose(choice)
    if options.output_format == "json":
        game.play_bots()
    game.autosave()
    return game


def _start(options: PlayOptions, opened: Opened) -> TerminalGame:
    story = opened.story_to_play(options.story, at_table=options.at_table)
    seed, chosen_seed = options.seed or 0, None
    if options.seed is None and options.output_format == "text":
        seed = chosen_seed = fresh_seed()
    edition = Edition(opened.graph, options.mission or opened.graph.default_mission)
    fewest, most = edition.players
    settings = dict[str, bool | int | str](options.settings)
    if options.character is not None:
        settings["character"] = _card_id(edition, options.character)
    players = options.players or min(max(fewest, (options.bots or 0) + 1), most)
    setup = Setup(
        story=story.id if story else None,
        mission=options.mission or None,
        players=players,
        bots=bots_in_last_seats(players, options.bots or 0, options.bot or "greedy"),
        settings=settings,
        seed=seed,
        rolls=options.rolls,
        draws=options.draws,
    )
    session = Session(opened.graph, setup)
    if broken := breach(session.state.machine):
        _note(broken)
    return TerminalGame(session, options, opened.files, edition.heading(story), chosen_seed)


def _card_id(edition: Edition, name: str) -> str:
    """A character may be named by its title, in any case."""
    for card in () if name in edition.cards else edition.cards.values():
        if name.casefold() in (card.id.casefold(), card.title.casefold()):
            return card.id
    return name


def _resume(options: PlayOptions, path: Path, opened: Opened | None) -> TerminalGame:
    session = resume_file(path, opened)
    if session.notice:
        _note(session.notice)
    if options.rolls:
        session.take(RollStep(options.rolls))
    files = opened.files if opened and session.graph is opened.graph else {}
    return TerminalGame(session, options, files)


def _note(message: str) -> None:
    screen = Screen(sys.stderr)
    screen.line(screen.paint("note:", "warning"), " ", screen.paint(message))
