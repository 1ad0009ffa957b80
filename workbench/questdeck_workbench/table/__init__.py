"""`questdeck serve`: one shared playtest table, and the page that shows it.

- The game is the runtime's `Session`. The table adds the project's files, notices and pausing.
- Only `seat_view.py` decides what a seat may know, and a choice is named by its place in the list.
- `routes.py` says which links may use each route, and `guests.py` what their answers leave out.
- A change is in the store before any page hears of it.
- No address is ever looked up as a path in the project.
"""
