"""Cards from spreadsheets, YAML and JSON.

`reading.py` makes tables of a file, and `writing.py` makes `.quest` lines of the tables, each line
with the cell that it came from. A live source and `questdeck import` share both steps, so they
always give the same cards.
"""
