"""Proofs about a whole game, mission by mission, from what `analysis.reach` leaves out.

`findings` reports them, helped by `locks` and `loops`. `ruled_out` answers for one part at a time.
"""
