"""One module for each subcommand. To add one, add a module that defines a click `command`.

`questdeck --help` imports them all, so a module imports anything slow inside its function.
A command reports failure by raising `QuestdeckError`: see `questdeck.errors`.
"""

from __future__ import annotations

from keyword import iskeyword


def module_name(command: str) -> str:
    """`two-words` lives in `two_words.py`, and a keyword such as `import` in `import_.py`."""
    return f"{command}_" if iskeyword(command) else command.replace("-", "_")
