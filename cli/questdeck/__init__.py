"""Questdeck from Python: check content, load it, and step through a game.

    import questdeck

    for fault in questdeck.check("my-game"):
        print(fault.file, fault.line, fault.message)

    game = questdeck.load("my-game").start(seed=1)
    while game.status == "waiting":
        game.choose(game.options[0])

The names in `__all__` are the whole public interface, and later releases keep them. Everything
else, in this package and in the `questdeck_*` packages, may change without notice.
"""

# This file runs before the command can catch Ctrl+C, so it imports nothing, not even `typing`.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from questdeck.api.check import check
    from questdeck.api.content import Content, load
    from questdeck.api.game import Game, LogEntry, Option, Question, Run
    from questdeck_compiler.diagnostics import ContentError, Diagnostic, Witness
    from questdeck_runtime.errors import PlayError, QuestdeckError

__all__ = [
    "Content",
    "ContentError",
    "Diagnostic",
    "Game",
    "LogEntry",
    "Option",
    "PlayError",
    "QuestdeckError",
    "Question",
    "Run",
    "Witness",
    "check",
    "load",
]

# Every command imports this package, so each name is imported only when it is first used.
_HOMES = {
    "Content": "questdeck.api.content",
    "ContentError": "questdeck_compiler.diagnostics",
    "Diagnostic": "questdeck_compiler.diagnostics",
    "Game": "questdeck.api.game",
    "LogEntry": "questdeck.api.game",
    "Option": "questdeck.api.game",
    "PlayError": "questdeck_runtime.errors",
    "QuestdeckError": "questdeck_runtime.errors",
    "Question": "questdeck.api.game",
    "Run": "questdeck.api.game",
    "Witness": "questdeck_compiler.diagnostics",
    "check": "questdeck.api.check",
    "load": "questdeck.api.content",
}

if not TYPE_CHECKING:  # A type checker that saw these would accept any misspelt name.

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_HOMES[name]), name)

    def __dir__():
        return sorted({*globals(), *__all__})
