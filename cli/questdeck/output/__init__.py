"""How commands show their results, as text or JSON.

Invariant: an answer that the analysis could not settle says so, in text and in JSON alike.
"""
