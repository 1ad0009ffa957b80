"""Refuses a file that holds another game than the one being served."""

from __future__ import annotations

from questdeck_compiler.saves.resume import resume
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.session.saves import load_save
from questdeck_runtime.session.session import Session
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.renames import paired_stories

_NAME = "That file"


def loaded(data: bytes, content: Content) -> Session:
    try:
        save = load_save(data, _NAME)
    except QuestdeckError:
        # An old playtest does not name its game, but not even the first of its steps will fit.
        game = resume(data, _NAME, content.opened)
        if game.steps and not game.position:
            raise PlayError(
                f"{_NAME} is a playtest of another game. {game.why_stopped()}"
            ) from None
        return game
    game = Session.loads(data, _NAME)
    if not _is_same_game(save.graph, game.state.story, content.graph):
        title = game.state.machine.edition.heading(game.state.story)
        raise PlayError(
            f"{_NAME} is a save of another game, {title}. Go on with it at that game's table, "
            "or with `questdeck play --load`."
        )
    return game.moved_if_it_fits(content.graph)


def _is_same_game(saved: g.Graph, story: g.Story | None, graph: g.Graph) -> bool:
    if story is not None and story.stands_alone:
        return any(old.id == story.id for old, _ in paired_stories(saved, graph))
    return _rulesets(saved) == _rulesets(graph)


def _rulesets(graph: g.Graph) -> list[str]:
    return [layer.id for layer in graph.layers if layer.role == "ruleset"]
