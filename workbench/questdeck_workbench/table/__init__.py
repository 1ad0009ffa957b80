"""`questdeck serve`: one shared playtest table, and the page that shows it.

- A game is its setup and its steps. All else is replayed, so undo, saves and edits agree.
- Only `seeing.py` decides what a seat may know, and a choice is named by its place in the list.
- No address is ever looked up as a path in the project.
"""
