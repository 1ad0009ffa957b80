"""Cards from spreadsheets, YAML and JSON.

`reader.py` makes tables of a file, and `lower/sheets` makes `.quest` lines of the tables. A live
source and `questdeck import` share both steps, so with the same `Reading` they give the same cards.
"""
