"""Options that change nothing, and what comes of everyone taking them."""

from __future__ import annotations

from functools import lru_cache

from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.routines import OptionSite
from questdeck_runtime.vm.state import State

_MOST_PASSES = 12


def idle_option(state: State, *, may_answer: bool = True) -> int | None:
    """The one option on offer that changes nothing, as "Play no more" does.

    One that only answers its action, as "End the turn" may, counts with `may_answer`.
    """
    idle = [n for n, (option, _) in enumerate(state.offered) if _is_idle(option, may_answer)]
    return idle[0] if len(idle) == 1 and not state.is_asked_unseen() else None


@lru_cache(maxsize=4096)
def _is_idle(option: OptionSite, may_answer: bool) -> bool:
    if option.slot or not isinstance(option.node, g.Option):
        return False
    idle = (g.Break, g.Prose, g.Return) if may_answer else (g.Break, g.Prose)
    return all(isinstance(line, idle) for line in option.node.body)


def may_pass(state: State) -> bool:
    """Judged from how the question is written, since its options may not be listed yet."""
    return state.site is not None and any(_is_idle(each, False) for each in state.site.options)


def passed_out(state: State) -> tuple[State, int]:
    """Where the turn gets to if every seat passes for as long as it can, and after how many passes.

    A card that is played face down shows what it does only then.
    """
    after, passes = state, 0
    try:
        while passes < _MOST_PASSES and may_pass(after) and after.turn_began == state.turn_began:
            after = state.copy() if after is state else after
            after.list_options()
            if (option := idle_option(after, may_answer=False)) is None:
                break
            after.apply(option)
            passes += 1
    except RuleError:  # Perhaps only in this guess.
        return state, 0
    return (state, 0) if after.stuck else (after, passes)
