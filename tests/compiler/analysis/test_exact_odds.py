import random
from fractions import Fraction
from itertools import product

import pytest
from analysed import story_of

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.odds.figures import Odds
from questdeck_compiler.analysis.odds.standalone import story_odds

RUIN = """
    story ruin
      counter coins from 0 to 40 = 15
      chapter 1
        if coins == 0
          end failed
        elif coins == 40
          end completed
        option "Fair table"
          coins += 2 * d2 - 3
        option "Crooked table"
          check d3 == 3
            success
              coins += 1
            failure
              coins -= 1
        goto 1
"""


def test_the_gamblers_ruin_matches_its_formula():
    def chance(losses_per_win):
        return (1 - losses_per_win**15) / (1 - losses_per_win**40)

    expected = Odds(Fraction(15, 40), chance(Fraction(2)), chance(Fraction(7, 5)))
    assert story_odds(story_of(RUIN))["completed"] == expected


@pytest.mark.parametrize("limit", ["states", "arithmetic"])
def test_past_a_limit_the_odds_are_bounded(limit):
    story = story_of(RUIN.replace("40", "400"))
    exact, found = (
        story_odds(story, each)["completed"] for each in (Limits(), Limits(**{limit: 10}))
    )
    for player, bounds in found.by_player().items():
        assert bounds.low < bounds.high
        assert bounds.low <= getattr(exact, player) <= bounds.high


def reaching(matrix, goal):
    """The chance of getting from chapter 0 to `goal`, by dense elimination."""
    rows = [list(row) for row in matrix]
    for index, row in enumerate(rows):
        leaving, row[index] = 1 - row[index], 0
        row[:] = [value / leaving if leaving else 0 for value in row]
        for other in rows:
            share, other[index] = other[index], 0
            other[:] = [a + share * b for a, b in zip(other, row, strict=True)]
    return rows[0][goal]


@pytest.mark.parametrize("estimates", [0, 12])
def test_tangled_loops_match_trying_every_strategy(estimates, monkeypatch):
    monkeypatch.setattr("questdeck_compiler.analysis.odds.loops._ESTIMATES", estimates)
    exits = [*(f"goto {n}" for n in range(4)), "end completed", "end failed"]
    for seed in range(40):
        rng, lines, options = random.Random(seed), ["story tangle"], []
        for chapter in range(4):
            lines.append(f"  chapter {chapter}")
            options.append([])
            for _ in range(2):
                wins, (won, lost) = rng.randint(1, 4), rng.choices(range(6), k=2)
                lines += ['    option "Try"', f"      check d4 <= {wins}", "        success"]
                lines += [f"          {exits[won]}", f"      {exits[lost]}"]
                row = [Fraction(wins * (n == won) + (4 - wins) * (n == lost), 4) for n in range(6)]
                options[-1].append(row)
        odds = story_odds(story_of("\n".join(lines)))
        evenly = [[(a + b) / 2 for a, b in zip(*pair, strict=True)] for pair in options]
        for goal, ending in [(4, "completed"), (5, "failed")]:
            every = [reaching(strategy, goal) for strategy in product(*options)]
            assert odds[ending] == Odds(max(every), min(every), reaching(evenly, goal)), seed
