from collections import Counter
from itertools import product

import pytest

from questdeck_compiler.analysis.dice import Roller
from questdeck_compiler.analysis.limits import Budget
from questdeck_runtime.graph import nodes as g


@pytest.mark.parametrize(("count", "sides"), [(1, 1), (3, 1), (1, 6), (2, 6), (4, 3)])
def test_totals_are_weighted_as_the_faces_fall(count, sides):
    roller, dice = Roller(100, Budget(1000, ""), weighted=True), g.Dice(count, sides)
    expected = Counter(map(sum, product(range(1, sides + 1), repeat=count)))
    assert roller.spread(dice, {}) == expected
    for total in expected:
        faces = roller.faces(dice, {}, total)
        assert (len(faces), sum(faces)) == (count, total)
        assert all(1 <= face <= sides for face in faces)
