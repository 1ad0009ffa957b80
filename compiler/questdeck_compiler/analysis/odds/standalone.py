"""The odds of a story that stands alone, where the player sees everything."""

from __future__ import annotations

from questdeck_compiler.analysis.flow import Ask, Finish, lower
from questdeck_compiler.analysis.limits import DEFAULT_LIMITS, Limits
from questdeck_compiler.analysis.odds.bounds import bounded
from questdeck_compiler.analysis.odds.figures import Table, inexact
from questdeck_compiler.analysis.state_space import StateSpace
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g


def story_odds(story: g.Story, limits: Limits = DEFAULT_LIMITS, *, estimate: bool = False) -> Table:
    """With `estimate`, each figure that is not exact gets one."""
    if story.faulty:
        raise QuestdeckError(f"The story `{story.id}` has errors; `questdeck check` lists them.")
    if not story.stands_alone:
        raise QuestdeckError(
            f"The story `{story.id}` uses a ruleset. Odds are for stories that stand alone."
        )
    space = StateSpace(flow := lower(story), limits, weighted=True)
    table = bounded(_StoryPlays(space), story, limits)
    if space.cut_short:
        from questdeck_compiler.analysis.odds.certainties import with_certainties

        del space  # It holds most of the memory.
        table = with_certainties(table, flow, limits)
    return _estimated(table, story, limits) if estimate and any(inexact(table)) else table


def _estimated(table: Table, story: g.Story, limits: Limits) -> Table:
    # Exact odds never need the interpreter, so it is not imported for them.
    from questdeck_compiler.analysis.odds.estimates import with_estimates
    from questdeck_runtime.vm.machine import Machine

    machine = Machine(g.Graph(story.id, (g.Layer(story.id, "project", stories=(story,)),)))
    return with_estimates(
        table, machine, lambda state: state.begin_game(story.id), 0, limits, len(story.chapters)
    )


class _StoryPlays:
    def __init__(self, space: StateSpace) -> None:
        self._space, self.successors, self.limit = space, space.successors, space.limit

    def weights(self, state: int) -> list[int]:
        return [move[4] for move in self._space.moves_from(state)]

    def is_choice(self, state: int) -> bool:
        return isinstance(self._space.flow.steps[self._space.step[state]], Ask)

    def endings(self, state: int) -> tuple[g.Ending, ...]:
        step = self._space.flow.steps[self._space.step[state]]
        return (step.ending,) if isinstance(step, Finish) else ()

    def is_explored(self, state: int) -> bool:
        if self.successors[state] or self.endings(state):
            return True
        space, step = self._space, self._space.step[state]
        return space.moves.known[step].get(space.packed[state] & space.moves.reads[step]) == ()
