"""Many games between bots, and what they say about balance.

Invariants: a game depends only on the content, the run's seed and its own number. All that is
kept of it is added to whole-number counts, so neither the workers nor their order change a result.
"""
