"""The interpreter. A machine turns a graph into Python functions, and a state runs them.

Invariants: a state is plain data, never a call stack. The same graph, seed and choices give the
same game everywhere.
"""
