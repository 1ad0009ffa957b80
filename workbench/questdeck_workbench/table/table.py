"""The one table that every page shares: its game, its content, and what was found in that."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from questdeck_compiler.diagnostics import Diagnostic, Witness
from questdeck_dsl.diagnostics import Premise
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.text import counted
from questdeck_workbench.table import messages as m
from questdeck_workbench.table import saves as saving
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.playthrough import Playthrough
from questdeck_workbench.table.steps import Jumped, Step
from questdeck_workbench.table.view import eyes_for, show


class Outdated(QuestdeckError):
    """The request was made from a page that had not caught up."""


class Table:
    """Use it from one thread. Others may read `pulse`."""

    def __init__(self, paths: Sequence[str], setup: m.Setup) -> None:
        self._paths, self._first_setup = paths, setup
        self.latest = Content(paths)  # as the files are now
        self.sound = self.latest  # the newest without errors, or that could be played in spite
        self.game: Playthrough | None = None
        self.diagnostics: Sequence[Diagnostic] = self.latest.opened.errors
        self.checking = True
        self.paused = False
        self.notice: m.Notice | None = None
        self.pulse = m.Pulse(1, 1, 1)
        self._unreadable = False
        try:
            self.game = Playthrough(self.latest, setup)
        except QuestdeckError as error:
            if setup != m.Setup() and not self.latest.opened.errors:
                raise
            self._changed("error", self.latest.explain(error))

    @property
    def playing(self) -> Playthrough:
        if self.game is None:
            raise PlayError("No game is under way. Fix any errors, and start a new one.")
        return self.game

    @property
    def drawn(self) -> tuple[Content, str]:
        """The content and the mission that cards and the board are drawn from."""
        return (self.game.content, self.game.setup.mission or "") if self.game else (self.sound, "")

    @property
    def bot_is_due(self) -> bool:
        return self.game is not None and self.game.waits_for_bot and not self.paused

    def shown(self, seat: str | None, lines: int) -> m.Table:
        shown = m.Table(pulse=self.pulse, notice=self.notice, errors=[*self.latest.opened.errors])
        shown.title = self.sound.catalogue.title
        if self.game is not None:
            show(shown, self.game, eyes_for(self.game, seat), lines)
            if self.game.waits_for_bot:
                shown.bots = "paused" if self.paused else "playing"
        return shown

    def report(self) -> m.Report:
        findings = [self.latest.finding(*each) for each in enumerate(self.diagnostics)]
        return m.Report(self.pulse.report, self.checking, findings)

    # Playing

    def start(self, setup: m.Setup) -> None:
        self._seat(Playthrough(self.sound, setup))
        self._changed()

    def choose(self, choice: m.Choose) -> None:
        if choice.step not in (None, self.playing.position):
            raise Outdated("Play has moved on since that choice was offered. Choose again.")
        was_bots = self.playing.waits_for_bot
        self.playing.choose(choice.index)
        self.paused = self.paused and was_bots
        self._changed()

    def intervene(self, step: Step) -> None:
        if isinstance(step, Jumped):
            self.playing.jump(step)
        else:
            self.playing.take(step)
        self._changed()

    def undo(self) -> None:
        position = self.playing.undo_position
        if position is None:
            raise PlayError("There is nothing to undo.")
        self.rewind(position)

    def rewind(self, position: int) -> None:
        stopped = self.playing.go_to(position)
        self.paused = self.playing.waits_for_bot  # or it would make the same move again at once
        self._changed("warning", stopped)

    def direct_bots(self, order: m.Bots) -> None:
        if order.action == "step":
            if not self.playing.waits_for_bot:
                raise PlayError("It is not a bot's turn to decide.")
            self.playing.play_bot()
        self.paused = order.action != "play"
        self._changed()

    def play_bot(self) -> None:
        """One decision, if one is due. Any notice stays, since nobody has answered it yet."""
        if not self.bot_is_due:
            return
        try:
            self.playing.play_bot()
        except QuestdeckError as error:
            self.halt(f"A bot could not go on. {self.playing.content.explain(error)}")
        else:
            self.pulse = replace(self.pulse, table=self.pulse.table + 1)

    def halt(self, reason: str) -> None:
        self.paused = True
        self._changed("error", reason)

    def load(self, data: bytes) -> None:
        saved = saving.load(data)
        game = Playthrough(self.sound, saved.setup, saved.premises)
        stopped = game.replay(saved.steps, len(saved.steps))
        self._seat(game, paused=game.waits_for_bot)
        self._changed("warning" if stopped else "info", stopped or "Loaded the game.")

    def play_witness(self, wanted: m.PlayWitness) -> None:
        if wanted.report not in (None, self.pulse.report) or wanted.index >= len(self.diagnostics):
            raise Outdated("The list of findings has changed. Pick one again.")
        found = self.diagnostics[wanted.index]
        if found.witness is None:
            raise PlayError("No one play shows this finding, so there is nothing to play.")
        self._seat(_played(self.latest, found.witness, self.latest.premises(found)))
        facts = ", and that ".join(found.witness.assumes)
        assumed = f" It assumes that {facts}." if facts else ""
        self._changed("info", f"This play shows the fault. {found.message}{assumed}")

    # Edits

    def reload(self) -> None:
        """Read the files again, and carry the game over to them if it can be."""
        before, recovering, self._unreadable = self.latest, self._unreadable, False
        try:
            self.latest = content = Content(self._paths)
        except QuestdeckError as error:
            self._unreadable = True
            self._changed("error", f"{error} The game goes on as it was.")
            return
        self.diagnostics, self.checking = content.opened.errors, True
        if not content.opened.errors:
            self.sound = content
        if content.opened == before.opened and self.game and self.game.content is before:
            # Only pictures, or nothing at all.
            self.sound = self.game.content = content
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
        try:
            began = (old.setup, old.premises) if old else (self._first_setup, ())
            game = Playthrough(content, *began)
        except QuestdeckError as error:
            kept = " The game goes on with the content as it was before." if old else ""
            self._changed("error", content.explain(error) + kept)
            return
        stopped = game.replay(old.steps, old.wanted) if old else ""
        # A pause for a replay that stopped ends when the replay gets through.
        was_paused = self.paused and old is not None and old.position == old.wanted
        self._seat(game, paused=was_paused or bool(stopped))
        replayed = f", and replayed {counted(game.position, 'step')}" if game.position else ""
        self._changed("warning" if stopped else "info", stopped or f"Reloaded{replayed}.")

    def _seat(self, game: Playthrough, paused: bool = False) -> None:
        if self.drawn != (game.content, game.setup.mission):
            self.pulse = replace(self.pulse, content=self.pulse.content + 1)
        self.game, self.sound, self.paused = game, game.content, paused

    def _changed(
        self, level: Literal["info", "warning", "error"] = "info", text: str | None = ""
    ) -> None:
        """With no text the notice goes, and with None it stays."""
        number = self.pulse.table + 1
        if text is not None:
            self.notice = m.Notice(number, level, text) if text else None
        self.pulse = replace(self.pulse, table=number)


def _played(content: Content, witness: Witness, premises: tuple[Premise, ...]) -> Playthrough:
    mission = witness.mission or content.graph.default_mission
    seats = (m.PERSON,) * (witness.players or Edition(content.graph, mission).players[0])
    setup = m.Setup(witness.story, mission, seats, witness.seed or 0, rolls=witness.rolls)
    game = Playthrough(content, setup, premises)
    for letter in witness.choices:
        letters = [offer.letter for offer in game.state.choices()]
        game.choose(letters.index(letter) if letter in letters else len(letters))
    return game
