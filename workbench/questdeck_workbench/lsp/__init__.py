"""The language server. `server.py` ties requests to the other modules, one for each feature.

Invariants: an open file is read from the editor, never from the disk, and nothing is written.
Columns count characters everywhere but in `documents.py`. The slow checks run in another process,
and what they find is dropped if the text has changed meanwhile.
"""
