"""Runs the `test` blocks of a graph."""
