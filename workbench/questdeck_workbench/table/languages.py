"""The game again in each language that somebody reads it in, a step behind at most."""

from __future__ import annotations

from contextlib import suppress

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.session.session import Session
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.store import shared_length


class Translations:
    """No translation changes a rule or an id, so the same steps lead to the same position."""

    def __init__(self) -> None:
        self._twins: dict[str, tuple[Session, Session]] = {}  # the game, and its translation

    def of(self, game: Session, content: Content, language: str) -> tuple[Session, Content]:
        """Falls back on the original."""
        translated = content.in_language(language)
        if translated is not content:
            with suppress(QuestdeckError):
                twin = self._caught_up(game, translated, language)
                if twin.position == game.position:
                    return twin, translated
        return game, content

    def _caught_up(self, game: Session, content: Content, language: str) -> Session:
        original, twin = self._twins.get(language, (None, game))
        shared = min(shared_length(game.steps, twin.steps), twin.position, game.position)
        if original is not game or twin.graph is not content.graph or shared < twin.earliest:
            if game.earliest:
                twin = game.at(game.earliest).moved_to(content.graph)
            else:
                twin = Session(content.graph, game.setup)
            self._twins[language], shared = (game, twin), twin.position
        twin.go_to(shared)
        twin.replay(game.steps, game.position)
        return twin
