"""`questdeck lsp`."""

from __future__ import annotations

import click


@click.command("lsp")
@click.option("--stdio", is_flag=True, help="Changes nothing. Some editors always add it.")
def command(stdio: bool) -> None:
    """Run the language server for an editor.

    An editor starts this itself, and talks to it through standard input and output.
    """
    from questdeck_workbench.lsp.server import serve

    serve()
