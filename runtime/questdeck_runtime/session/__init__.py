"""A game in progress: its setup, its steps, undo and saves.

- One `Session` serves the terminal, the playtest table and the API.
- A game is its setup and its steps. Undo, redo and following an edit all replay them.
- Steps and saves name things by stable ids, never by their place in a list.
"""
