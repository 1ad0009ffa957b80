"""The decision diagrams of one story, and the limits on their size and on the work done."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterable

from oxidd.bcdd import BCDDFunction, BCDDManager
from oxidd.util import DDMemoryError

from questdeck_compiler.analysis.limits import Budget, LimitReached, Limits

States = BCDDFunction
Sets = dict[int, States]  # by step; a step with no states is left out
EXHAUSTED = (LimitReached, DDMemoryError)

# What handling any set costs in Python, in nodes that the library could visit meanwhile.
_HANDLING_COST = 100
_CACHE_ENTRIES = 1 << 20
_MOST_CAPACITY = 200_000_000  # the library reserves its address space at the start
_CHARGE_BETWEEN_COUNTS = 20_000
# The library ends the process if it cannot reserve what it wants, which for a stack is a gigabyte.
_STACK_BYTES = 32 << 20
_BYTES_PER_NODE = 128  # with its tables, and with room for the rest of the process


def _most_capacity() -> int:
    """How many nodes fit under a cap on memory, such as `ulimit -v` sets."""
    if sys.platform == "win32":
        return _MOST_CAPACITY
    import resource

    cap, _ = resource.getrlimit(resource.RLIMIT_AS)
    if cap == resource.RLIM_INFINITY:
        return _MOST_CAPACITY
    gc.collect()  # The diagrams of earlier searches hold their address space until then.
    return min(cap // _BYTES_PER_NODE, _MOST_CAPACITY)


class Diagrams:
    def __init__(self, limits: Limits) -> None:
        self._nodes, self._work = limits.nodes, limits.set_work
        # Twice the limit leaves room for garbage, and for tracing witnesses once it is reached.
        capacity = min(2 * limits.nodes + (1 << 17), _most_capacity())
        os.environ.setdefault("OXIDD_STACK_SIZE", str(_STACK_BYTES))
        self.manager = BCDDManager(capacity, min(capacity, _CACHE_ENTRIES), 1)
        self.true, self.false = self.manager.true(), self.manager.false()
        entries = min(limits.nodes, capacity)
        self._too_large = f"its situations take more than {entries:,} entries to describe"
        self._collect_at = limits.nodes // 2
        self._uncounted = 0
        self._budget = self.allow(1)

    def allow(self, share: float) -> Budget:
        """Start a stage, which may do this share of the work that the limit allows."""
        reason = f"following its situations takes more than {self._work:,} steps"
        self._budget = Budget(int(self._work * share), reason)
        return self._budget

    def resume(self, budget: Budget) -> None:
        self._budget = budget

    def charge(self, states: States) -> None:
        cost = states.node_count() + _HANDLING_COST
        self._budget.spend(cost)
        self._uncounted += cost
        if self._uncounted < _CHARGE_BETWEEN_COUNTS:
            return
        self._uncounted = 0
        if self.manager.num_inner_nodes() > self._collect_at:
            self.manager.gc()
            alive = self.manager.num_inner_nodes()
            self._collect_at = alive + self._nodes // 2
            if alive > self._nodes:
                raise LimitReached(self._too_large)

    def reason(self, error: Exception) -> str:
        return str(error) if isinstance(error, LimitReached) else self._too_large

    def all_of(self, parts: Iterable[States]) -> States:
        result = self.true
        for part in parts:
            result &= part
        return result
