"""Stories as books: `text` has one to read, `script` one to play, and `pages` publishes both.

Invariant: without spoilers, nothing from inside a chapter reaches any file.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from questdeck_site.pages import Asset, Page, Site


def build(site: Site) -> Iterator[Page | Asset]:
    from questdeck_site.books.pages import story_pages  # A booklet needs only `text`.

    return story_pages(site)
