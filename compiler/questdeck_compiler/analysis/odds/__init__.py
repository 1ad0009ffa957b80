"""How likely each ending of a story is: exactly where possible, and otherwise within bounds.

`standalone` and `rehearsal` give the odds of the two sorts of story. Each lays play out as numbered
states, which `solver` works out in fractions, and `bounds` when some are left unexplored.
`estimates` plays at random where the bounds do not meet.

Invariants: a `Fraction` is exact, and the ends of `Bounds` are proved. No figure is for a player
who uses what their seat cannot see.
"""
