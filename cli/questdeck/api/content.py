"""Loading content, ready to be played."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from questdeck.api.game import Game
from questdeck.api.paths import Paths, StrPath, path_list
from questdeck_compiler.diagnostics import ContentError
from questdeck_compiler.load import Opened, open_paths, real_paths
from questdeck_compiler.saves.resume import resume_file
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup


class Content:
    """A loaded project, as `load` returns it. Any number of games can be started from one."""

    def __init__(self, opened: Opened, /) -> None:
        self._opened = opened

    @property
    def name(self) -> str:
        """The project's name."""
        return self._opened.graph.name

    @property
    def stories(self) -> tuple[str, ...]:
        """The ids of the stories in the files and folders that were named."""
        return tuple(story.id for story in self._opened.stories)

    @property
    def missions(self) -> tuple[str, ...]:
        """The ids of the game's missions."""
        return tuple(mission.id for mission in self._opened.graph.missions)

    def start(
        self,
        story: str | None = None,
        *,
        seed: int = 0,
        rolls: Iterable[int] = (),
        players: int | None = None,
        mission: str | None = None,
        settings: Mapping[str, bool | int | str] | None = None,
        draws: Iterable[int] = (),
    ) -> Game:
        """Begin a game and run it to its first decision.

        Without `story`, content with a ruleset plays its whole game, by default with the fewest
        `players`. Other content plays its only story, or the one that `questdeck.yaml` names.
        Dice show `rolls`, one number for each die, and then follow `seed`; `draws` does the same
        for random picks and shuffles. The same content, seed
        and choices always give the same game. Raises `QuestdeckError` if there is no such story,
        and `PlayError` if the game does not allow a roll, `players`, `mission` or a setting.
        """
        opened = self._opened
        at_table = players is not None or mission is not None or bool(settings)
        alone = opened.story_to_play(story, at_table=at_table)
        setup = Setup(
            story=alone.id if alone else None,
            mission=mission or None,
            players=players,
            settings=dict(settings or {}),
            seed=seed,
            rolls=tuple(rolls),
            draws=tuple(draws),
        )
        with real_paths(opened.files):
            return Game(Session(opened.graph, setup), opened.files)

    def resume(self, path: StrPath) -> Game:
        """Continue a saved game on this content, which may have been edited since.

        If the save no longer fits, it continues on the content that it was made with, and
        `Game.notice` says why. It also reads a playtest of release 0.1.0.
        Raises `QuestdeckError` if the save cannot be read.
        """
        opened = self._opened
        session = resume_file(Path(path), opened)
        return Game(session, opened.files if session.graph is opened.graph else None)

    def __repr__(self) -> str:
        return f"<Content {self.name!r}>"


def load(paths: Paths) -> Content:
    """Load one project, some loose `.quest` files, or a graph written by `questdeck build`.

    Raises `ContentError` for errors of syntax, name or type, and `QuestdeckError` when there is
    nothing to read. Faults that only `check` finds, such as a dead end, do not stop it loading.
    """
    opened = open_paths(path_list(paths))
    if opened.errors:
        raise ContentError("The content has errors.", opened.errors)
    return Content(opened)
