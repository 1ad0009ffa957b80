"""A project's tests: their results in the user's terms, what they leave untried or unnoticed.

Invariant: the command and the pytest plugin both run a `Suite`, so their verdicts agree.
"""
