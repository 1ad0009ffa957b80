"""Writes the games that did not finish as files that `play` opens at the fault."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from questdeck_runtime.atomic import refuse_linked_folder, write_atomically
from questdeck_runtime.bots.autoplay import MOST_TURNS
from questdeck_runtime.errors import QuestdeckError, RuleError, describe_os_error
from questdeck_runtime.graph.file import dump_graph
from questdeck_runtime.session.saves import Save, dump_save
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.snapshot import capture
from questdeck_runtime.session.steps import ChoiceStep
from questdeck_runtime.shell import shell_path
from questdeck_runtime.simulation.games import Failure
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.results import Fault, Replay
from questdeck_runtime.simulation.tally import Example, Tally
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import start_game


class Replayer(Struct, frozen=True):
    plan: Plan
    machine: Machine
    files: Mapping[str, str]  # as in `Opened`
    folder: Path
    warn: Callable[[str], None]
    suffix: str = ""

    def faults(self, tally: Tally) -> tuple[Fault, ...]:
        return tuple(
            Fault(
                status=failure.status,
                message=failure.message,
                file=self.files.get(failure.file, failure.file) or None,
                line=failure.line or None,
                games=games,
                replays=tuple(self._replays(failure, tally.examples[failure])),
            )
            for failure, games in sorted(tally.counts["failure"].items())
        )

    def _replays(self, failure: Failure, examples: list[Example]) -> Iterator[Replay]:
        try:
            for example in examples:
                yield self._write(failure, example)
        except (OSError, QuestdeckError) as error:  # The results are worth having without them.
            reason = describe_os_error(error) if isinstance(error, OSError) else error
            advice = "Name another folder with --replays."
            self.warn(f"No replay in {self.folder}: {reason} {advice}")

    def _write(self, failure: Failure, example: Example) -> Replay:
        plan, (number, choices) = self.plan, example
        seed, path = plan.seed_of(number), self._path(number)
        refuse_linked_folder(self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            state = start_game(self.machine, story=plan.story, seed=seed, log=False)
        except RuleError:
            # There is no position to save yet, so the replay is the content and its seed.
            write_atomically(path, dump_graph(self.machine.graph))
            return _replay(number, seed, path, [str(path), *self._setup_options(seed)])
        steps = []
        words = ["--load", str(path)]
        for index in choices:
            before, key = state, state.key(index)
            if state.decisions == len(choices) - 1:
                state = state.copy()
            try:
                state.apply(index)
            except RuleError:
                state = before
                # Never a letter, which would mean another option once the content is edited.
                words += ["--choices", key.replace(",", "\\,")]
                break
            steps.append(ChoiceStep(key))
        if failure.status == "stalled" and state.turn >= MOST_TURNS:
            words += ["--max-turns", str(2 * plan.max_turns)]
        setup = Setup(
            story=plan.story,
            mission=plan.mission or "",
            players=self.machine.players,
            settings=dict(plan.settings),
            seed=seed,
        )
        save = Save(self.machine.graph, setup, tuple(steps), capture(state))
        write_atomically(path, dump_save(save))
        return _replay(number, seed, path, words, state.turn, state.decisions)

    def _path(self, number: int) -> Path:
        plan = self.plan
        parts = (self.machine.graph.name, plan.story or plan.mission)
        name = re.sub(r"\W+", "-", " ".join(dict.fromkeys(filter(None, parts))))[:50].strip("-")
        return self.folder / f"{name}-seed{plan.seed}-game{number + 1}{self.suffix}.json"

    def _setup_options(self, seed: int) -> list[str]:
        plan = self.plan
        options = [("--story", plan.story), ("--mission", plan.mission)]
        options += [("--players", str(plan.players)), ("--seed", str(seed))]
        options += [("--set", f"{name}={value}") for name, value in plan.settings.items()]
        return [word for name, value in options if value for word in (name, value)]


def _replay(
    number: int, seed: int, path: Path, words: list[str], turn: int = 0, decisions: int = 0
) -> Replay:
    quoted = (word if re.fullmatch(r"--[a-z-]+", word) else shell_path(word) for word in words)
    return Replay(
        game=number + 1,
        seed=seed,
        turn=turn,
        decisions=decisions,
        file=path.as_posix(),
        command=" ".join(["questdeck play", *quoted]),
    )
