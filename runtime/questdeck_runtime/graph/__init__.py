"""The checked graph: its nodes, its file, and what is known of it without playing.

Invariant: nodes are frozen, and `Statement` and `Expression` are closed unions.
"""
