"""Syntax trees in, one layer of the graph out: names are resolved and types checked on the way.

Invariant: a fault is reported once. What is built on a faulty part gets the type `UNKNOWN`,
which fits everywhere, so nothing is reported again further on.

`compiler` runs `declarations` (the first pass) and `layers` (the second) over each layer.
`statements` lowers blocks, `expressions` values, and `phrases` the words of a ruleset.
"""
