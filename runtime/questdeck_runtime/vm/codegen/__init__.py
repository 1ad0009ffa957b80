"""Writes a graph's routines as Python functions, each when it is first needed.

Invariant: generated code holds only numbers, operators and numbered names. Every word and name
from the content reaches it as a constant in the namespace.

In that code `s` is the state, `v` its values, and `f` the running routine's frame.
"""
