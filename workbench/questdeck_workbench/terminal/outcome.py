"""Where a game stands, for a program to read."""

from __future__ import annotations

from questdeck_runtime.vm.markup import Run
from questdeck_runtime.vm.seats import played_by, winners
from questdeck_runtime.vm.state import State
from questdeck_workbench.terminal.game import TerminalGame


def outcome(game: TerminalGame) -> dict[str, object]:
    state, status = game.session.state, game.session.status
    options = [
        {"letter": o.letter, "id": o.key, "text": o.text} | _markup("runs", o.runs)
        for o in state.choices()
    ]
    if state.story is not None:
        return {
            "status": status,
            "chapter": state.chapter.label if state.chapter else None,
            "variables": state.variables,
            "stuck": state.stuck,
            "options": options,
        }
    told: dict[str, object] = {
        "status": status,
        "winners": [_winner(state, seat) for seat in winners(state) if status == "finished"],
        "turns": min(state.turn, game.options.max_turns) if status == "stalled" else state.turn,
        "decisions": state.decisions,
    }
    if status == "waiting":
        told |= {"seat": state.seat + 1, "prompt": state.prompt, "options": options}
        if len(state.waiting_for) > 1:
            told["waiting_for"] = [seat + 1 for seat in state.waiting_for]
        told |= _markup("prompt_runs", state.prompt_runs)
    elif status == "stuck":
        told["stuck"] = state.stuck
    return told


def _markup(key: str, runs: tuple[Run, ...]) -> dict[str, object]:
    return {key: [run._asdict() for run in runs]} if runs else {}


def _winner(state: State, seat: int) -> dict[str, object]:
    played = played_by(state, seat)
    return {
        "seat": seat + 1,
        "character": played.key if played else None,
        "name": (played or state.machine.world.players[seat]).title,
    }
