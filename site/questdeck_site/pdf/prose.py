"""What the templates of running text share: the fonts, language and pictures of `markup.typ`."""

from __future__ import annotations

import re
from collections.abc import Mapping

import msgspec

from questdeck_compiler.english.pieces import Words, plain, runs_of
from questdeck_runtime.vm.markup import Run
from questdeck_site.catalogue import Catalogue
from questdeck_site.faces import Picture
from questdeck_site.faces.fonts import Fonts
from questdeck_site.faces.pictures import Pictures
from questdeck_site.pdf.layout import PAPERS
from questdeck_site.pdf.settings import Settings
from questdeck_site.pdf.typesetting import Typesetter


def runs(said: Words) -> list[dict[str, object]]:
    return [run._asdict() for run in runs_of(said) or [Run(plain(said))]]


class ProseSetter:
    """`lacking` has the characters of the last PDF that no font can draw."""

    def __init__(
        self, catalogue: Catalogue, settings: Settings, fonts: Fonts, typesetter: Typesetter
    ) -> None:
        self.catalogue, self.settings, self.typesetter = catalogue, settings, typesetter
        self.pictures = Pictures(catalogue, self._added)
        self.lacking: list[str] = []
        self._fonts = fonts
        self._files: dict[str, bytes] = {}

    def pdf(self, template: str, data: Mapping[str, object], files: Mapping[str, bytes]) -> bytes:
        fonts, written = self._fonts, msgspec.json.encode(data).decode()
        self.lacking = sorted(c for c in set(written) if c.isprintable() and not fonts.having(c))
        language = re.match(r"[A-Za-z]{2,3}\b", self.catalogue.language.replace("_", "-"))
        families = [font.family for font in fonts.all]
        common = {
            "page": PAPERS[self.settings.paper],
            "language": language[0].lower() if language else "en",
            "text_fonts": [fonts.named["text"].family, *families],
            "title_fonts": [fonts.named["title"].family, *families],
            "saves_ink": self.settings.ink_saver,
        }
        used = {name: content for name, content in self._files.items() if name in written}
        return self.typesetter.pdf(template, {**common, **data}, {**used, **files})

    def _added(self, picture: Picture) -> str:
        self._files[picture.name] = picture.data
        return picture.name
