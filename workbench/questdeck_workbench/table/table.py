"""The one table that every page shares: its game, its content, and what was found in that."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from questdeck_compiler.diagnostics import Diagnostic, Witness
from questdeck_compiler.load import open_graph, open_paths
from questdeck_compiler.saves.resume import resume
from questdeck_runtime.bots.autoplay import MOST_DECISIONS
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Premise
from questdeck_runtime.session.steps import Step
from questdeck_runtime.text import counted
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.setups import session_setup, setup_form
from questdeck_workbench.table.view import show, viewer_for

MOST_STEPS = 2 * MOST_DECISIONS


class Outdated(QuestdeckError):
    """The request was made from a page that had not caught up."""


class Table:
    """Use it from one thread. Others may read `pulse`."""

    def __init__(self, paths: Sequence[str], setup: m.Setup) -> None:
        self._paths, self._first_setup = paths, setup
        self.latest = Content(open_paths(paths))  # as the files are now
        self.playable = self.latest  # for new games: the newest that can be played
        self._played = self.latest  # what the game is on, which may be the copy in a save
        self._on_saved_copy = False
        self.game: Session | None = None
        self.diagnostics: Sequence[Diagnostic] = self.latest.opened.errors
        self.checking = True
        self.paused = False
        self.notice: m.Notice | None = None
        self.pulse = m.Pulse(1, 1, 1)
        self._unreadable = False
        try:
            self.game = _new_game(self.latest, setup)
        except QuestdeckError as error:
            if setup != m.Setup() and not self.latest.opened.errors:
                raise
            self._changed("error", self.latest.explain(error))

    @property
    def playing(self) -> Session:
        if self.game is None:
            raise PlayError("No game is under way. Fix any errors, and start a new one.")
        return self.game

    @property
    def drawn(self) -> tuple[Content, str]:
        """The content and the mission that cards and the board are drawn from."""
        return (self._played, self.game.setup.mission or "") if self.game else (self.playable, "")

    @property
    def bot_is_due(self) -> bool:
        return self.game is not None and self.game.waits_for_bot and not self.paused

    def shown(self, seat: str | None, lines: int) -> m.Table:
        shown = m.Table(pulse=self.pulse, notice=self.notice, errors=[*self.latest.opened.errors])
        shown.title = self.playable.catalogue.title
        if self.game is not None:
            show(shown, self.game, self._played, viewer_for(self.game, seat), lines)
            if self.game.waits_for_bot:
                shown.bots = "paused" if self.paused else "playing"
        return shown

    def report(self) -> m.Report:
        findings = [self.latest.finding(*each) for each in enumerate(self.diagnostics)]
        return m.Report(self.pulse.report, self.checking, findings)

    # Playing

    def start(self, setup: m.Setup) -> None:
        self._set_game(_new_game(self.playable, setup), self.playable)
        self._changed()

    def choose(self, choice: m.Choose) -> None:
        if choice.step not in (None, self.playing.position):
            raise Outdated("Play has moved on since that choice was offered. Choose again.")
        was_bots = self.playing.waits_for_bot
        if self.playing.status != "waiting":
            raise PlayError("That choice is not on offer.")
        self._refuse_long_game()
        self.playing.choose_index(choice.index)
        self.paused = self.paused and was_bots
        self._changed()

    def intervene(self, step: Step) -> None:
        self._refuse_long_game()
        self.playing.take(step)
        self._changed()

    def _refuse_long_game(self) -> None:
        if self.playing.position >= MOST_STEPS:
            raise PlayError(f"A game may have {MOST_STEPS:,} steps at most. Start a new one.")

    def undo(self) -> None:
        position = self.playing.before_last_person
        if position is None:
            raise PlayError("There is nothing to undo.")
        self.rewind(position)

    def rewind(self, position: int) -> None:
        self.playing.go_to(position)
        self.paused = self.playing.waits_for_bot  # or it would make the same move again at once
        self._changed("warning", self.playing.why_stopped(self._played.explain))

    def direct_bots(self, order: m.Bots) -> None:
        if order.action == "step":
            if not self.playing.waits_for_bot:
                raise PlayError("It is not a bot's turn to decide.")
            self.playing.play_bot()
        self.paused = order.action != "play"
        self._changed()

    def play_bot(self) -> None:
        """Make one decision, if one is due. Any notice stays, since nobody may have read it."""
        if not self.bot_is_due:
            return
        try:
            self.playing.play_bot()
        except QuestdeckError as error:
            self.halt(f"A bot could not go on. {self._played.explain(error)}")
        else:
            self.pulse = replace(self.pulse, table=self.pulse.table + 1)

    def halt(self, reason: str) -> None:
        self.paused = True
        self._changed("error", reason)

    def load(self, data: bytes) -> None:
        game = resume(data, "That file", self.playable.opened)
        self._set_loaded(game, self.playable, "Loaded the game.", paused=game.waits_for_bot)

    def play_witness(self, wanted: m.PlayWitness) -> None:
        if wanted.report not in (None, self.pulse.report) or wanted.index >= len(self.diagnostics):
            raise Outdated("The list of findings has changed. Pick one again.")
        found = self.diagnostics[wanted.index]
        if found.witness is None:
            raise PlayError("No one play shows this finding, so there is nothing to play.")
        game = _witness_game(self.latest, found.witness, self.latest.premises(found))
        self._set_game(game, self.latest)
        facts = ", and that ".join(found.witness.assumes)
        assumed = f" It assumes that {facts}." if facts else ""
        self._changed("info", f"This play shows the fault. {found.message}{assumed}")

    # Edits

    def reload(self) -> None:
        """Read the files again, and carry the game over to them if it can be."""
        before, recovering, self._unreadable = self.latest, self._unreadable, False
        try:
            self.latest = content = Content(open_paths(self._paths))
        except QuestdeckError as error:
            self._unreadable = True
            self._changed("error", f"{error} The game goes on as it was.")
            return
        self.diagnostics, self.checking = content.opened.errors, True
        if not content.opened.errors:
            self.playable = content
        is_same = replace(content.opened, project=None) == replace(before.opened, project=None)
        if is_same and self.game and (self._played is before or self._on_saved_copy):
            # Only pictures have changed, or nothing at all.
            if not self._on_saved_copy:
                self.playable = self._played = content
            self._changed("info", "Reloaded." if recovering else None)
        else:
            self._carry_over(content)
        pulse = self.pulse
        self.pulse = m.Pulse(pulse.table, pulse.content + 1, pulse.report + 1)

    def checked(self, content: Content, diagnostics: Sequence[Diagnostic]) -> None:
        if content is self.latest:
            self.diagnostics, self.checking = diagnostics, False
            self.pulse = replace(self.pulse, report=self.pulse.report + 1)

    def _carry_over(self, content: Content) -> None:
        old = self.game
        if old and (self._on_saved_copy or old.earliest) and not content.opened.errors:
            # Its steps were played on other content, so a replay would lose the position.
            game = old.moved_if_it_fits(content.graph)
            self._set_loaded(game, content, "Reloaded.", paused=self.paused)
            return
        try:
            game = self._replayed_on(content)
        except QuestdeckError as error:
            kept = " The game goes on with the content as it was before." if old else ""
            self._changed("error", content.explain(error) + kept)
            return
        stopped = game.why_stopped(content.explain)
        # A pause for a replay that stopped ends when the replay gets through.
        was_paused = self.paused and old is not None and not old.why_stopped()
        self._set_game(game, content, paused=was_paused or bool(stopped))
        replayed = f", and replayed {counted(game.position, 'step')}" if game.position else ""
        self._changed("warning" if stopped else "info", stopped or f"Reloaded{replayed}.")

    def _replayed_on(self, content: Content) -> Session:
        old = self.game
        if old is None:
            return _new_game(content, self._first_setup)
        if self._on_saved_copy or old.earliest:
            content.opened.refuse_errors("The game cannot move on to this content yet")
        setup = session_setup(content, setup_form(old.setup), old.setup.premises)
        return old.replayed_on(content.graph, setup)

    def _set_loaded(self, game: Session, content: Content, done: str, *, paused: bool) -> None:
        """For a game that has moved on to `content` if it could, and has a notice if not."""
        if game.graph is content.graph:
            self._set_game(game, content, paused=paused)
        else:
            self._set_game(game, Content(open_graph(game.graph)), paused=paused, saved_copy=True)
        if game.earliest:
            done += f" Undo stops at step {game.earliest}, since the content has changed."
        self._changed("warning" if game.notice else "info", game.notice or done)
        game.notice = ""

    def _set_game(
        self, game: Session, content: Content, *, paused: bool = False, saved_copy: bool = False
    ) -> None:
        if self.drawn != (content, game.setup.mission):
            self.pulse = replace(self.pulse, content=self.pulse.content + 1)
        self.game, self._played, self._on_saved_copy = game, content, saved_copy
        self.paused = paused
        if not saved_copy:
            self.playable = content

    def _changed(
        self, level: Literal["info", "warning", "error"] = "info", text: str | None = ""
    ) -> None:
        """Tell the pages. An empty `text` clears the notice, and None leaves it as it is."""
        number = self.pulse.table + 1
        if text is not None:
            self.notice = m.Notice(number, level, text) if text else None
        self.pulse = replace(self.pulse, table=number)


def _new_game(content: Content, form: m.Setup, premises: tuple[Premise, ...] = ()) -> Session:
    return Session(content.graph, session_setup(content, form, premises))


def _witness_game(content: Content, witness: Witness, premises: tuple[Premise, ...]) -> Session:
    mission = witness.mission or content.graph.default_mission
    seats = (m.PERSON,) * (witness.players or Edition(content.graph, mission).players[0])
    settings, luck = dict[str, bool | int | str](witness.settings), (witness.rolls, witness.draws)
    form = m.Setup(witness.story, mission, seats, witness.seed or 0, settings, *luck)
    game = _new_game(content, form, premises)
    for letter in witness.choices:
        game.choose(letter)
    return game
