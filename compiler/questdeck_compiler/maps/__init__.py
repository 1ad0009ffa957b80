"""A story's map: its chapters and endings, the ways between them, and what is dead.

`builder.story_map` makes the `model`, and `svg`, `dot` and `mermaid` each turn it into a string.
Their `links` give an address for any chapter, by its label.

Invariants: only what the analysis proved is marked, and always in words. Users' text stays text.
"""
