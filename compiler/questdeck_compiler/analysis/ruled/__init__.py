"""Proofs about stories that use a ruleset.

`outside` says what the rest of the game may give a story, and `effects` what each action reads and
writes. `terms` turns expressions into tests on quantities, `steps` lowers the story, and `search`
follows sets of values through it, splitting a set only when a condition asks. That covers every
real play and perhaps more, so what it never meets cannot happen, but a fault that it meets is only
a suspicion until `replay` has made it happen in the interpreter.
"""
