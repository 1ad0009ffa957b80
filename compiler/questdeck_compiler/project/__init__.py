"""A project as it lies on disk: its file, its sources, its sheets of cards and its pictures.

Invariant: nothing outside the project's folder is read, even through a link.
"""
