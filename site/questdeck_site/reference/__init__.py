"""The game's own pages: how to play, the board, deck make-up, rules and glossary.

Invariant: all that they say is read from the graph or found by running it, so it cannot go stale.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from questdeck_site.pages import Asset, Page, Site


def build(site: Site) -> Iterator[Page | Asset]:
    from questdeck_site.reference.pages import reference_pages  # `board` alone needs no templates.

    return reference_pages(site)
