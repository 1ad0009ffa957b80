"""The formats of `questdeck check`. Each is a module with a function `show(report)`.

Invariants: a format finds no fault of its own and hides none. Users' text stays text in each.
"""

FORMATS = ("text", "json", "github", "sarif")
