"""The callbacks by which an editor learns what lowering takes each word to mean."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol

from questdeck_compiler.lower.vocabulary import Match
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g


class Listener(Protocol):
    """Lowering may try several readings of a word. The last call for a word is the final one."""

    def name(
        self,
        name: syntax.Name,
        value: g.Expression,
        of: g.Type,
        locals: dict[str, g.Type],
        story_variables: Mapping[str, g.Field],
    ) -> None: ...

    def member(self, owner: g.Expression, name: syntax.Name, fields: list[g.Field]) -> None: ...

    def phrase(self, match: Match, terms: syntax.Terms, in_ending: bool) -> None: ...
