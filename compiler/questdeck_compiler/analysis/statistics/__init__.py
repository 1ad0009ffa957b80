"""The engine for a story with too many states even for sets, as one driven by statistics has.

From above, `bounds` gives each variable's values at each step, and `joint` those of a few variables
together. From below, `samples` keeps a few real plays at each chapter. `backward` works from what
is still open towards those plays: it meets one, or runs out of states to come from. `inquiry` runs
these for one goal, `stakes` says which goals are worth it, `held` and `traps` deal with loops,
`engine` puts it all together, and `arrival` gives a chapter's ranges. States are held as `boxes`,
which `formulas` and `course` take through expressions and steps.

Invariants: a box may hold too many states, and never too few. A search that has dropped a box
proves nothing absent. Only a play with real values shows that something happens.
"""
