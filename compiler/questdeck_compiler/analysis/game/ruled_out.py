"""Whether no play of a whole game can reach a part of it, and why."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from questdeck_compiler.analysis.blocks import block_owners
from questdeck_compiler.analysis.flow import Ask, Fork
from questdeck_compiler.analysis.game.findings import why_no_victory
from questdeck_compiler.analysis.limits import DEFAULT_LIMITS
from questdeck_compiler.analysis.reach.reasons import line, told
from questdeck_compiler.analysis.reach.whole_game import Reach, reach
from questdeck_compiler.analysis.ruled.effects import Surroundings
from questdeck_compiler.analysis.ruled.search import Search
from questdeck_compiler.analysis.ruled.steps import Lowered
from questdeck_runtime.graph import nodes as g

Part = g.Branch | g.Option | g.Trigger | g.Card | g.Chapter | g.End

# For each story by its id, the reasons by the `id` of each node.
_in_stories: WeakKeyDictionary[Reach, dict[str, dict[int, str]]] = WeakKeyDictionary()


def ruled_out(
    graph: g.Graph,
    mission: str | None,
    node: Part,
    story: g.Story | None = None,
    *,
    alone: bool = False,
) -> str:
    """Why no play of `play the game` can run, offer, fire or bring in the node; or else "".

    With `alone`, no story that is played alone can either. The node must be the graph's own
    object, and `story` the one that it lies in. Nothing is said of a story that uses no ruleset.
    """
    game = reach(graph, mission, alone=alone)
    if not game.complete:
        return ""
    if isinstance(node, g.Card):
        return game.why_not(node.id)
    if not game.runs(node):
        return _why_not(game, node)
    if story is None or story is not game.edition.stories.get(story.id):
        return ""
    known = _in_stories.setdefault(game, {})
    if story.id not in known:
        known[story.id] = _dead_in(story, game)
    return known[story.id].get(id(node), "")


def is_never_read(graph: g.Graph, mission: str | None, story: g.Story) -> bool:
    game = reach(graph, mission, alone=True)
    return game.complete and story.id in game.unread


def victory_ruled_out(graph: g.Graph, mission: str | None) -> str:
    """Why no play can end with a winner; or else ""."""
    game = reach(graph, mission)
    return why_no_victory(game) if game.complete else ""


def _why_not(game: Reach, node: g.Branch | g.Option | g.Trigger | g.Chapter | g.End) -> str:
    reasons = game.reasons
    if isinstance(node, g.Trigger):
        if not any(node is each for each, _ in game.atoms.triggers.get(node.moment, ())):
            return "Nothing in this game has the trigger."
        return told(reasons.of_trigger(node))
    if isinstance(node, g.Chapter):
        return told(reasons.of_chapter(node)) if f"chapter:{node.id}" in game.atoms.things else ""
    site = game.sites.get(id(node))
    if site is None:
        return ""
    steps = reasons.of_site(site) if isinstance(node, g.End) else reasons.of_block(node)
    return told(steps) or f"Play never gets to {line(node.origin)}."


def _dead_in(story: g.Story, game: Reach) -> dict[int, str]:
    """By identity, what following the story in order rules out."""
    dead: dict[int, str] = {}
    if story.stands_alone or story.faulty or not story.chapters:
        return dead
    lowered = Lowered(story, Surroundings(game.graph), is_read=not game.alone)
    search = Search(lowered, DEFAULT_LIMITS)
    visited = {at for at, _ in search.states}
    for at, step in () if search.limit else enumerate(lowered.steps):
        owners: tuple[g.Chapter | g.Branch | g.Option | None, ...] = ()
        if at < len(story.chapters) and at not in visited:
            owners = (story.chapters[at],)
        elif isinstance(step, Ask | Fork):
            written = step.choice.options if isinstance(step, Ask) else step.branches
            taken = search.taken.get(at, ())
            owners = tuple(each for n, each in enumerate(written) if n not in taken)
        for owner in filter(None, owners):
            _bury(owner, f"No way through the story leads into {line(owner.origin)}.", dead)
    return dead


def _bury(owner: g.Chapter | g.Branch | g.Option, reason: str, dead: dict[int, str]) -> None:
    dead[id(owner)] = reason
    blocks = [owner.body]
    for block in blocks:  # grows as it goes
        for statement in block:
            dead.setdefault(id(statement), reason)
            blocks += [inner.body for inner in block_owners(statement)]
