"""The drawn parts of one mission's box, each made when it is first asked for."""

from __future__ import annotations

from functools import cached_property

from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_site.box.canvas import Studio
from questdeck_site.box.components import Components
from questdeck_site.box.cutouts import Cutout
from questdeck_site.box.map_layout import laid_out
from questdeck_site.box.maps import Map
from questdeck_site.box.mats import Mats
from questdeck_site.box.tokens import token_cutout
from questdeck_site.faces import Size
from questdeck_site.reference.board import board_of

MOST_PLACES = 2_000  # Finding room for each costs their number squared.
MOST_TOKENS = 20_000


class Kit:
    """With no `mission`, for the default one. Without a ruleset, all its parts are empty."""

    def __init__(self, studio: Studio, mission: str | None, card: Size) -> None:
        if mission is None:
            mission = studio.catalogue.graph.default_mission or ""
        self.studio, self.mission, self._card = studio, mission, card
        self.edition = studio.catalogue.edition(mission)

    @cached_property
    def components(self) -> Components | None:
        has_rules = self.studio.catalogue.graph.has_rules
        return Components(self.studio, self.mission) if has_rules else None

    @cached_property
    def map(self) -> Map | None:
        board = board_of(self.studio.catalogue, self.mission)
        if board is None or self.components is None:
            return None
        if len(board.places) > MOST_PLACES:
            raise QuestdeckError(
                f"The board has {len(board.places):,} places, and one of {MOST_PLACES:,} is the "
                "largest that can be drawn. Choose the other parts with --what."
            )
        layout = laid_out(board, self.components.card_places, self._card, self.components.players)
        return Map(board, layout, self.studio, self.studio.catalogue.title)

    @cached_property
    def table(self) -> list[Cutout]:
        """The tracks and the places for cards that all the players share."""
        found = self.components
        return list(self._mats.of_table(found.table, found.shared_tracks)) if found else []

    @cached_property
    def player_boards(self) -> list[Cutout]:
        mats = self.components.player_mats if self.components else ()
        return [each for mat in mats for each in self._mats.of_player(mat)]

    @cached_property
    def tokens(self) -> list[Cutout]:
        tokens = self.components.tokens if self.components else []
        if (total := sum(token.copies for token in tokens)) > MOST_TOKENS:
            most = max(tokens, key=lambda token: token.copies)
            raise QuestdeckError(
                f"That is {total:,} tokens, {most.copies:,} of them “{most.title}”, and a box "
                f"holds at most {MOST_TOKENS:,}. Lower their `copies`, or use `off-table`."
            )
        return [token_cutout(token, self.studio) for token in tokens]

    @property
    def origin(self) -> g.Origin:
        """A line of the rules, for a warning about them as a whole."""
        own = (layer for layer in self.edition.layers if layer.role != "prelude")
        declared = (each.origin for layer in own for each in layer.procedures or layer.kinds)
        return next(declared, ("", 1, 1, 1))

    @property
    def _mats(self) -> Mats:
        return Mats(self.studio, self._card, self.origin)
