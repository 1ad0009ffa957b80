"""Tables of cards as `.quest` lines, each with the cell that it came from."""
