"""What pays and what costs, worked out from what the rules read and write.

These modules read the text of a game and play none of it. They serve warnings, so they err by
silence: a line that they do not understand counts as a cost.
"""
