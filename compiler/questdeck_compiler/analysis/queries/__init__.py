"""A designer's own questions: is this claim true, and why can or can't play get there?

Each is put to the ordinary engines. A copy of the story gets a `probe` at the places of interest,
which is a choice with nothing on offer; a play that sticks at one is the answer.
"""
