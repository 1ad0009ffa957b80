"""Feeds damaged files to every reader. CONTRIBUTING.md says how to run it.

- An input is only bytes, and its judge needs nothing else, so each finding can be replayed.
- A refusal with a message is a right answer. Any other exception is a finding.
- The same seed gives the same inputs, in the same order.
"""
