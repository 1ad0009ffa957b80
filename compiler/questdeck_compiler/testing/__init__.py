"""A project's tests: their results in the user's terms, and what they leave untried.

Invariant: the command and the pytest plugin both run a `Suite`, so their verdicts agree.
"""
