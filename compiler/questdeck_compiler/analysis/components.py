"""Strongly connected components of a story's steps and states, a board, or triggers.

Not by networkx: importing that takes longer than checking a small story, and it would need its own
copy of up to half a million states.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator

_DONE = sys.maxsize


def components(
    roots: Iterable[int], successors: Callable[[int], Iterable[int]]
) -> Iterator[list[int]]:
    """Yield the components reachable from `roots`, each after all those that it leads to.

    This is Tarjan's algorithm with its own stack. Members come in the order the search left
    them, which puts most of them after their successors.
    """
    lowest: dict[int, int] = {}
    left: list[int] = []
    for root in roots:
        if root in lowest:
            continue
        lowest[root] = len(lowest)
        path = [(root, lowest[root], len(left), iter(successors(root)))]
        while path:
            node, number, first, onward = path[-1]
            for target in onward:
                low = lowest.get(target)
                if low is None:
                    lowest[target] = low = len(lowest)
                    path.append((target, low, len(left), iter(successors(target))))
                    break
                if low < lowest[node]:
                    lowest[node] = low
            else:
                path.pop()
                left.append(node)
                if lowest[node] == number:
                    members = left[first:]
                    del left[first:]
                    for member in members:
                        lowest[member] = _DONE
                    yield members
                elif lowest[node] < lowest[path[-1][0]]:
                    lowest[path[-1][0]] = lowest[node]
