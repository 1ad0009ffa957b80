"""Stories from Twine: files to passages, passages to pieces, pieces to pages, pages to chapters.

No code of a story is ever run. What is not understood becomes a comment and a warning, and whatever
stands in for it, or depends on it, is marked `# a guess`.
"""
