"""Keeps what `check` has worked out, so that checking again costs about as much as the edit.

Invariants: every result is filed under digests of all that it depends on, so none is ever out of
date, only no longer asked for. A result that cannot be read or written is worked out again, and
nothing is said. What is stored is data, never code.
"""
