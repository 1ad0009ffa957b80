"""Joins the rows of many games into one sparse table."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from questdeck_runtime.learning.episodes import Rows

Vector = NDArray[np.float64]


class Table(NamedTuple):
    """Each of the three has an item for each cell that is not 0."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    values: Vector
    height: int

    def times(self, weights: Vector) -> Vector:
        return summed(self.rows, self.values * weights[self.columns], self.height)

    def by_column(self, cells: Vector, width: int) -> Vector:
        return summed(self.columns, cells, width)


def summed(places: NDArray[np.intp], values: Vector, size: int) -> Vector:
    return np.bincount(places, values, size).astype(np.float64, copy=False)


def joined(parts: Iterable[Rows], names: dict[str, int]) -> Table:
    """A name that is not yet in `names` is added to it."""
    lengths, columns, values = [], [], []
    for part in parts:
        numbers = np.array([names.setdefault(name, len(names)) for name in part.names], np.intp)
        lengths.append(np.asarray(part.lengths))
        columns.append(numbers[np.asarray(part.columns)])
        values.append(np.asarray(part.values, np.float64))
    each = np.concatenate(lengths)
    rows = np.repeat(np.arange(len(each)), each)
    return Table(rows, np.concatenate(columns), np.concatenate(values), len(each))
