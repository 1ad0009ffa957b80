"""Keeps what `check` has worked out, so that checking again costs about as much as the edit.

Invariants: a result's key has digests of all that the result depends on, so a stale result is never
found. One that cannot be read or written is worked out again, silently. Only data is stored.
"""
