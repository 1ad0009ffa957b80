"""Cards, story booklets and the parts of a box, as one PDF. `document.print_pdf` is the way in.

Invariant: users' text reaches Typst only as data, never as markup.
"""
