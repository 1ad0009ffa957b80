"""`questdeck site`, `print` and `export`: from paths and options to calls of `questdeck_site`.

Invariants: nothing is published from a project with errors. What is chosen, and what is said about
it, is decided here; how it looks is decided in `questdeck_site`.
"""
