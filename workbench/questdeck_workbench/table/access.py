"""Who a request comes from: the links of `serve --invite`, and the role that each one gives."""

from __future__ import annotations

import base64
import hmac
from typing import NamedTuple

from questdeck_runtime.graph.nodes import MOST_PLAYERS
from questdeck_runtime.session.session import Session
from questdeck_workbench.table.messages import Link, Role

PREFIX = "/join/"
_TOKEN_BYTES = 18


class Access(NamedTuple):
    role: Role
    seat: int | None = None

    @property
    def is_guest(self) -> bool:
        return self.role in ("seat", "watcher")


OPEN, DESIGNER, WATCHER = Access("open"), Access("designer"), Access("watcher")


class Invitations:
    """Every token is made from one secret, so a seat keeps its link from game to game."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        everyone = [DESIGNER, WATCHER, *(Access("seat", seat) for seat in range(MOST_PLAYERS))]
        self._tokens = {each: self.sign(f"{each.role} {each.seat}") for each in everyone}

    def sign(self, text: str) -> str:
        digest = hmac.digest(self._secret, text.encode(), "sha256")
        return base64.b32encode(digest[:_TOKEN_BYTES]).decode().rstrip("=").lower()

    def path(self, access: Access) -> str:
        return f"{PREFIX}{self._tokens[access]}/"

    def holder(self, token: str) -> Access | None:
        given = token.encode(errors="replace")
        tokens = self._tokens.items()
        return next((who for who, own in tokens if hmac.compare_digest(own.encode(), given)), None)


def links(invitations: Invitations | None, game: Session | None) -> list[Link]:
    """One for each person's seat in the game, one for watchers and one for the designer."""
    if invitations is None:
        return []
    holders = {f"Player {n + 1}": Access("seat", n) for n in (game.people if game else ())}
    holders |= {"Watchers": WATCHER, "Designer": DESIGNER}
    return [Link(title, invitations.path(access)) for title, access in holders.items()]
