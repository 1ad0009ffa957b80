"""Stories from Twine: files to passages, passages to pieces, pieces to pages, pages to chapters.

Nothing is dropped: what is not understood becomes a comment and a warning. Every play that Twine
allows stays possible, so `check` never calls something unreachable that a reader can reach.
"""
