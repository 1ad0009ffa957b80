"""What a designer can do next about a fault."""

from __future__ import annotations

from questdeck_compiler.diagnostics import Diagnostic, Witness
from questdeck_runtime.shell import shell_path, shell_word


def replay_command(diagnostic: Diagnostic) -> str:
    """The command that plays the fault's witness, or nothing if no command can."""
    witness = diagnostic.witness
    return "" if witness is None or witness.assumes else play_command(diagnostic.file, witness)


def play_command(path: str, witness: Witness) -> str:
    words = ["questdeck play", shell_path(witness.file or path)]
    if witness.story:
        words += ["--story", shell_word(witness.story)]
    if witness.players is not None:
        words += ["--players", str(witness.players)]
    if witness.seed is not None:
        words += ["--seed", str(witness.seed)]
    if witness.mission:
        words += ["--mission", shell_word(witness.mission)]
    for name, value in witness.settings:
        words += ["--set", shell_word(f"{name}={value}")]
    if witness.choices:
        words += ["--choices", shell_word(",".join(witness.choices))]
    if witness.rolls:
        words += ["--rolls", shell_word(",".join(map(str, witness.rolls)))]
    if witness.draws:
        words += ["--draws", shell_word(",".join(map(str, witness.draws)))]
    return " ".join(words)


def assumptions(diagnostic: Diagnostic) -> str:
    """The play that shows the fault, if it needs something of the rest of the game."""
    witness = diagnostic.witness
    if witness is None or not witness.assumes:
        return ""
    lists = (("choices", witness.choices), ("rolls", witness.rolls))
    play = " and ".join(f"{name} {','.join(map(str, each))}" for name, each in lists if each)
    facts = ", and that ".join(witness.assumes)
    return f"This assumes that {facts}." + (f" It then happens with {play}." if play else "")


def sentences(diagnostic: Diagnostic) -> list[str]:
    """The message and its advice, for formats that have one field for them all."""
    command = replay_command(diagnostic)
    parts = [diagnostic.message, diagnostic.suggestion, command and f"To see it happen: {command}"]
    return [part for part in (*parts, assumptions(diagnostic)) if part]
