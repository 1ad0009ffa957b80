"""Solves the chances inside a loop exactly, by eliminating one state at a time."""

from __future__ import annotations

import heapq
from collections.abc import Iterable

from gmpy2 import mpq

from questdeck_compiler.analysis.limits import Budget

# GMP's fractions, because those of a long loop have thousands of digits and Python's are slow.
ZERO, ONE = mpq(0), mpq(1)

# A sum of unknowns, each with its factor. Negative keys are constants, one for each question.
Row = dict[int, mpq]


def cost(value: mpq) -> int:
    """Of one operation, in about microseconds. Reducing a fraction is worse than linear."""
    length = int(value.denominator.bit_length()) >> 8
    return 1 + length + length * length // 128


def solve(rows: dict[int, Row], wanted: Iterable[int], budget: Budget) -> dict[int, Row]:
    """Solve `x[state] = rows[state]`, using the rows up. The `wanted` answers hold only constants.

    States that lead only to each other come to nothing, as play that never ends does.
    """
    users: dict[int, set[int]] = {state: set() for state in rows}
    for state, row in rows.items():
        for target in row:
            if target >= 0:
                users[target].add(state)

    def growth(state: int) -> int:
        return len(users[state]) * len(rows[state])

    # Taking the least connected state first keeps the rows short.
    queue = [(growth(state), state) for state in rows]
    heapq.heapify(queue)
    order = []
    while queue:
        expected, state = heapq.heappop(queue)
        if growth(state) > expected:
            heapq.heappush(queue, (growth(state), state))
            continue
        order.append(state)
        row = rows[state]
        if again := row.pop(state, None):
            users[state].remove(state)
            if row:
                rows[state] = row = _scaled(row, 1 / (1 - again), budget)
        unknowns = [target for target in row if target >= 0]
        for target in unknowns:
            users[target].remove(state)
            users[target] |= users[state]
        for user in users[state]:
            add(rows[user], _scaled(row, rows[user].pop(state), budget).items())
    needed = set(wanted)
    for state in order:
        if state in needed:
            needed.update(rows[state])
    order = [state for state in order if state in needed]
    for state in reversed(order):
        answer: Row = {}
        for target, factor in rows[state].items():
            known = _scaled(rows[target], factor, budget) if target >= 0 else {target: factor}
            add(answer, known.items())
        rows[state] = answer
    return {state: rows[state] for state in order}


def add(row: Row, terms: Iterable[tuple[int, mpq]]) -> None:
    for key, value in terms:
        row[key] = row[key] + value if key in row else value


def _scaled(row: Row, factor: mpq, budget: Budget) -> Row:
    if factor is ONE:
        budget.spend(len(row))
        return row
    scaled = {key: factor if value is ONE else value * factor for key, value in row.items()}
    budget.spend(sum(map(cost, scaled.values())))
    return scaled
