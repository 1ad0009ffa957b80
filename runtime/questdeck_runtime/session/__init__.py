"""A game in progress: its setup, its steps, undo and saves."""
