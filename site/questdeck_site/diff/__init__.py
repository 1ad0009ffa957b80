"""What changed between two versions of a project, for whoever reviews it.

Invariants: graphs are compared, never files, so layout, comments and moves between files are no
change. No change goes unlisted because its words stay the same. Users' text is only ever put in
Markdown as code, where nothing makes a link, a mention or markup.
"""
