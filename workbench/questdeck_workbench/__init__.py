"""The tools that stay running: play in a terminal, the playtest table and the language server."""
