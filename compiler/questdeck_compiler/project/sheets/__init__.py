"""Cards from spreadsheets, YAML and JSON.

`reader.py` makes tables of a file, and `lower/sheets` makes `.quest` lines of the tables. A live
source and `questdeck import` share both steps, so they always give the same cards.
"""
