"""Opens a saved game of any release on a project, for `play`, `serve` and the API alike.

A playtest of release 0.1.0 holds no content, so that release's bundled rules are kept here.
"""
