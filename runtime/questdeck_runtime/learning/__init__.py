"""Trains the learned bot by self-play, with no knowledge of any game.

Invariants: a round's games depend only on the policy, the seed and their numbers, and are taken in
order of number. So neither the workers nor the clock change what is learnt.
"""
