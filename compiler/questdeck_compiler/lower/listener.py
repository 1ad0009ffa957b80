"""What an editor overhears of lowering; see `symbols/`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from questdeck_compiler.lower.context import Context, Typed
    from questdeck_compiler.lower.declarations import Declarations
    from questdeck_compiler.lower.phrases import Match
    from questdeck_dsl import syntax
    from questdeck_runtime.graph import nodes as g


class Listener(Protocol):
    """A word may be read in several ways. The last reading that is heard is the one that stands."""

    def declared(self, found: Declarations) -> None: ...
    def name(self, context: Context, name: syntax.Name, found: Typed) -> None: ...
    def member(self, owner: Typed, name: syntax.Name, fields: list[g.Field]) -> None: ...
    def phrase(self, context: Context, match: Match, terms: syntax.Terms) -> None: ...
