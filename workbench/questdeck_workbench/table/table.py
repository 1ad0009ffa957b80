"""The one table that every page shares: its game, its content, and what was found in that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Literal

from msgspec.structs import replace

from questdeck_compiler.diagnostics import Diagnostic, Witness
from questdeck_compiler.load import open_graph, open_paths
from questdeck_runtime.bots.autoplay import MOST_DECISIONS
from questdeck_runtime.bots.learned import Policy
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Premise
from questdeck_runtime.session.steps import AssignStep, Step
from questdeck_runtime.text import counted
from questdeck_workbench.presentation import seat_name
from questdeck_workbench.settings import breach, read_after_setup
from questdeck_workbench.table import guests
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.access import OPEN, Access, Invitations
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.decisions import Decisions, Outdated
from questdeck_workbench.table.languages import Translations
from questdeck_workbench.table.loading import loaded
from questdeck_workbench.table.log_view import LogView
from questdeck_workbench.table.notes import leave_note, put_aside
from questdeck_workbench.table.renames import Renames
from questdeck_workbench.table.seat_view import SeatView, Viewer
from questdeck_workbench.table.setups import session_setup, setup_form
from questdeck_workbench.table.store import Progress, Store
from questdeck_workbench.table.view import show, viewer_for

MOST_STEPS = 2 * MOST_DECISIONS


class Table:
    """Use it from one thread. Others may read `pulse`."""

    def __init__(
        self,
        paths: Sequence[str],
        setup: m.Setup,
        store: Store | None = None,
        invitations: Invitations | None = None,
    ) -> None:
        self._paths, self._first_setup = paths, setup
        self.store, self._sign = store or Store(), invitations.sign if invitations else None
        self.latest = Content(open_paths(paths), self._sign)  # as the files are now
        self.playable = self.latest  # for new games: the newest that can be played
        self._played = self.latest  # what the game is on, which may be the copy in a save
        self._on_saved_copy = False
        self.game: Session | None = None
        self.diagnostics: Sequence[Diagnostic] = self.latest.opened.errors
        self.checking = True
        self.paused = False
        self.policies: dict[str, Policy] = {}  # of the learned bot, by `lesson_of`
        self.notice: m.Notice | None = None
        self.pulse = m.Pulse(1, 1, 1)
        self._unreadable = False
        self._number = 1  # of the game
        self.decisions = Decisions()
        self._visited: Session | None = None  # the last game that was opened only to be looked at
        self._translations = Translations()
        self._logs: dict[tuple[Content, Viewer], LogView] = {}
        self._sound = self.latest  # the newest with no errors, if there has been one
        if self._resume():
            return
        try:
            self.game = self._new_game(self.latest, setup)
        except QuestdeckError as error:
            if setup != m.Setup() and not self.latest.opened.errors:
                raise
            self._changed("error", self.latest.explain(error))

    def _resume(self) -> bool:
        """Go on with the stored game, unless `serve` now asks for another."""
        if (kept := self.store.kept()) is None:
            return False
        game, progress = kept
        self._number, self.decisions.epoch = progress.game, progress.epoch
        if self._first_setup not in (m.Setup(), progress.first_setup):
            self.game = game
            self._put_aside()
            self.game = None
            return False
        self._first_setup, is_same = progress.first_setup, game.graph == self.latest.graph
        if is_same:
            game.graph = self.latest.graph
        content = self.latest if is_same else Content(open_graph(game.graph), self._sign)
        on_copy = progress.on_saved_copy and not is_same
        self._set_game(game, content, paused=progress.paused, saved_copy=on_copy)
        if is_same:
            self._changed("info", f"The game goes on from step {game.position}.")
        else:
            if not self.latest.opened.errors:
                self.playable = self.latest
            self._carry_over(self.latest)
        return True

    def keep(self) -> None:
        if self.game is not None:
            counts = self.game.position, self._number, self.decisions.epoch
            progress = Progress(self._first_setup, *counts, self.paused, self._on_saved_copy)
            try:
                self.store.keep(self.game, progress)
            except QuestdeckError as error:
                if self.notice is None or self.notice.text != str(error):
                    self._changed("error", str(error))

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
        """A seat that is passing counts as one."""
        game = self.game
        if game is None or (game.waits_for_bot and self.paused) or self._waits_for_training:
            return False
        return game.waits_for_bot or self.decisions.is_pass_due(game)

    @property
    def _waits_for_training(self) -> bool:
        return self.playing.needs_policy and lesson_of(self.playing) not in self.policies

    def shown(
        self, seat: str | None, lines: int, access: Access = OPEN, language: str = ""
    ) -> m.Table:
        shown = m.Table(pulse=self.pulse, notice=self.notice, errors=[*self.latest.opened.errors])
        shown.title, shown.role = self.playable.catalogue.title, access.role
        shown.game, game = self._number, self.game
        if game is not None:
            game, content = self._translations.of(game, self._played, language)
            reader = content, self.viewer(seat, access)
            if reader not in self._logs:
                self._logs[reader] = LogView(*reader)
            show(shown, game, self._logs[reader], lines)
            if game.waits_for_bot:
                shown.bots = "paused" if self.paused else "playing"
            self.decisions.show(shown, self.playing)
        if access.is_guest:
            guests.trim_table(shown, game)
        return shown

    def viewer(self, seat: str | None, access: Access) -> Viewer:
        if access.is_guest:
            seat = guests.seat_of(access, self.game)
        elif access.role == "designer" and seat is None and len(self.playing.people) > 1:
            seat = "none"
        return viewer_for(self.playing, seat)

    def variables(self, viewer: Viewer) -> list[m.Variable]:
        return SeatView(self.playing.state, viewer).variables(self._spent_settings())

    def map(self, story: str) -> m.Picture:
        """While the story has errors, the last map that could be drawn."""
        if not self.latest.opened.errors:
            return self.latest.map(story, self.diagnostics)
        for content in (self.latest, self._sound, self._played):
            with suppress(QuestdeckError):
                is_old = content is not self.latest
                if svg := content.map(story, () if is_old else self.diagnostics).svg:
                    return m.Picture(svg, is_old)
        return m.Picture("")

    def report(self) -> m.Report:
        findings = [self.latest.finding(*each) for each in enumerate(self.diagnostics)]
        return m.Report(self.pulse.report, self.checking, findings)

    # Playing

    def start(self, setup: m.Setup) -> None:
        game = self._new_game(self.playable, setup)
        self._put_aside()
        self._set_game(game, self.playable)
        self._changed()

    def choose(self, choice: m.Choose, viewer: Viewer = "all", access: Access = OPEN) -> None:
        with self._deciding() as game:
            self.decisions.choose(game, choice, viewer, access)

    def order_passing(self, order: m.Pass, viewer: Viewer, access: Access = OPEN) -> None:
        with self._deciding() as game:
            self.decisions.order_passing(game, order, viewer, access)
        self._changed(text=None)

    @contextmanager
    def _deciding(self) -> Iterator[Session]:
        """Of several cards, some may be taken before a rule fails."""
        self._refuse_long_game()
        game = self.playing
        before, was_bots = game.position, game.waits_for_bot
        try:
            yield game
        finally:
            if game.position != before:
                self.paused = self.paused and was_bots
                self._changed()

    def intervene(self, step: Step) -> None:
        self._refuse_long_game()
        if isinstance(step, AssignStep) and step.key in self._spent_settings():
            raise PlayError(
                f"Only the setup reads `{step.key}`, and that is over. Set it for a new game."
            )
        self.playing.take(step)
        self._unsettle()
        self._changed()

    def _spent_settings(self) -> set[str]:
        state = self.playing.state
        if any(phase[0] == "setup" for phase in state.phases):
            return set()
        edition = state.machine.edition
        settings = {key for key, field in edition.fields.items() if field.role == "setting"}
        return settings and settings - read_after_setup(edition)

    def _unsettle(self) -> None:
        self.decisions.unsettle(self.playing.position)
        self._logs = {}

    def _refuse_long_game(self) -> None:
        if self.playing.position >= MOST_STEPS:
            raise PlayError(f"A game may have {MOST_STEPS:,} steps at most. Start a new one.")

    def undo(self) -> None:
        position = self.decisions.before_last_person(self.playing)
        if position is None:
            raise PlayError("There is nothing to undo.")
        self.rewind(position)

    def rewind(self, position: int) -> None:
        self.playing.go_to(position)
        self._unsettle()
        self.paused = self.playing.waits_for_bot  # or it would make the same move again at once
        self._changed("warning", self.playing.why_stopped(self._played.explain))

    def direct_bots(self, order: m.Bots) -> None:
        if order.action == "step":
            if not self.playing.waits_for_bot:
                raise PlayError("It is not a bot's turn to decide.")
            if self._waits_for_training:
                raise PlayError("The learned bot is still training.")
            self._move_bot()
        self.paused = order.action != "play"
        self._changed()

    def play_bot(self) -> None:
        """Make one decision, if one is due. Any notice stays, since nobody may have read it."""
        if not self.bot_is_due:
            return
        try:
            if not self.decisions.pass_if_due(self.playing):
                self._move_bot()
        except QuestdeckError as error:
            self.halt(f"A bot could not go on. {self._played.explain(error)}")
        else:
            self.pulse = replace(self.pulse, table=self.pulse.table + 1)

    def _move_bot(self) -> None:
        self.playing.play_bot(self.policies.get(lesson_of(self.playing)))

    def seat_policy(self, lesson: str, policy: Policy) -> None:
        self.policies[lesson] = policy
        self.tell(f"The learned bot is ready, after {counted(policy.games, 'game')} of training.")

    def tell(self, news: str) -> None:
        """It does not take the place of a warning or an error."""
        if self.notice is None or self.notice.level == "info":
            self._changed("info", news)

    def halt(self, reason: str) -> None:
        self.paused = True
        if self.game is not None and self.decisions.is_pass_due(self.game):
            self._unsettle()  # or the same pass would fail for ever
        self._changed("error", reason)

    def load(self, data: bytes) -> None:
        game = loaded(data, self.playable)
        self._put_aside()
        self._set_loaded(game, self.playable, "Loaded the game.", paused=game.waits_for_bot)

    def play_witness(self, wanted: m.PlayWitness) -> None:
        if wanted.report not in (None, self.pulse.report) or wanted.index >= len(self.diagnostics):
            raise Outdated("The list of findings has changed. Pick one again.")
        found = self.diagnostics[wanted.index]
        if found.witness is None:
            raise PlayError("No one play shows this finding, so there is nothing to play.")
        game = _witness_game(self.latest, found.witness, self.latest.premises(found))
        self._put_aside()
        self._set_game(game, self.latest)
        self._visited = game.at(game.position)
        facts = ", and that ".join(found.witness.assumes)
        assumed = f" It assumes that {facts}." if facts else ""
        self._changed("info", f"This play shows the fault. {found.message}{assumed}")

    def _new_game(self, content: Content, form: m.Setup) -> Session:
        game = Session(content.graph, session_setup(content, form, invited=bool(self._sign)))
        if broken := breach(game.state.machine):
            raise PlayError(broken)
        return game

    # Notes, and games that are put aside

    def note(self, sent: m.NewNote, viewer: Viewer, access: Access, language: str = "") -> None:
        if sent.game not in (None, self._number):
            raise Outdated("Another game has begun since.")
        game, author = self.playing, "A watcher" if access.is_guest else "The designer"
        if isinstance(viewer, int) and access.role != "designer":
            author = seat_name(game.state, viewer)
        leave_note(
            self.store, game, self._translations.of(game, self._played, language)[0], author, sent
        )
        self._notes_changed()

    def open_shelved(self, number: int) -> None:
        """The game of a note, at its step, or a game that was put aside."""
        game = Session.loads(self.store.save_of(number), "That game")
        if not self.playable.opened.errors:
            game = game.moved_if_it_fits(self.playable.graph)
        self._put_aside()
        done = f"Opened the game at step {game.position}."
        self._set_loaded(game, self.playable, done, paused=game.waits_for_bot)
        self._visited = game.at(game.position)

    def remove_shelved(self, number: int) -> None:
        self.store.discard(number)
        self._notes_changed()

    def _put_aside(self) -> None:
        """Before another game takes this one's place."""
        game, visited = self.game, self._visited
        if game and game.steps and not (visited and visited.steps == game.steps):
            put_aside(self.store, game.at(len(game.steps)))
            self._notes_changed()
        self._number, self._visited = self._number + 1, None
        self.decisions.unsettle(0)

    def _notes_changed(self) -> None:
        self.pulse = replace(self.pulse, notes=self.pulse.notes + 1)

    # Edits

    def reload(self) -> None:
        """Read the files again, and carry the game over to them if it can be."""
        before, recovering, self._unreadable = self.latest, self._unreadable, False
        try:
            self.latest = content = Content(open_paths(self._paths), self._sign)
        except QuestdeckError as error:
            self._unreadable = True
            self._changed("error", f"{error} The game goes on as it was.")
            return
        self.diagnostics, self.checking = content.opened.errors, True
        if not content.opened.errors:
            self.playable = self._sound = content
        is_same = replace(content.opened, project=None) == replace(before.opened, project=None)
        if is_same and self.game and (self._played is before or self._on_saved_copy):
            # Only pictures have changed, or nothing at all.
            if not self._on_saved_copy:
                self.playable = self._played = content
            self._changed("info", "Reloaded." if recovering else None)
        else:
            self._carry_over(content)
        pulse = self.pulse
        self.pulse = replace(pulse, content=pulse.content + 1, report=pulse.report + 1)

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
        if stopped and old is not None and not old.why_stopped():
            # The next click, in any window, would drop the steps that no longer fit.
            put_aside(self.store, old)
            self._notes_changed()
        # A pause for a replay that stopped ends when the replay gets through.
        was_paused = self.paused and old is not None and not old.why_stopped()
        self._set_game(game, content, paused=was_paused or bool(stopped))
        replayed = f", and replayed {counted(game.position, 'step')}" if game.position else ""
        self._changed("warning" if stopped else "info", stopped or f"Reloaded{replayed}.")

    def _replayed_on(self, content: Content) -> Session:
        old = self.game
        if old is None:
            return self._new_game(content, self._first_setup)
        if self._on_saved_copy or old.earliest:
            content.opened.refuse_errors("The game cannot move on to this content yet")
        renames = Renames(old.graph, content.graph)
        form = setup_form(replace(old.setup, story=renames.story(old.setup.story)))
        setup = session_setup(content, form, old.setup.premises)
        return old.replayed_on(content.graph, setup, renames.step)

    def _set_loaded(self, game: Session, content: Content, done: str, *, paused: bool) -> None:
        """For a game that has moved on to `content` if it could, and has a notice if not."""
        if game.graph is content.graph:
            self._set_game(game, content, paused=paused)
        else:
            copy = Content(open_graph(game.graph), self._sign)
            self._set_game(game, copy, paused=paused, saved_copy=True)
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
        self._unsettle()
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


def lesson_of(game: Session) -> str:
    """What one training serves. An edit is no part of it, so that play never waits on one."""
    setup = game.setup
    return repr((setup.mission, setup.story, setup.players, sorted(setup.settings.items())))


def _witness_game(content: Content, witness: Witness, premises: tuple[Premise, ...]) -> Session:
    mission = witness.mission or content.graph.default_mission
    seats = (m.PERSON,) * (witness.players or Edition(content.graph, mission).players[0])
    settings, luck = dict[str, bool | int | str](witness.settings), (witness.rolls, witness.draws)
    form = m.Setup(witness.story, mission, seats, witness.seed or 0, settings, *luck)
    game = Session(content.graph, session_setup(content, form, premises))
    for letter in witness.choices:
        game.choose(letter)
    return game
