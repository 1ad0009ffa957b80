"""The fonts of a card: those that come with questdeck, and those in a project's `fonts` folder."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from questdeck_compiler.project.assets import UnusableFile, files_in, read_inside
from questdeck_runtime.errors import QuestdeckError

TEXT_FAMILY = "Source Sans Pro"
TITLE_FAMILY = "Source Serif Pro"
MAX_FONT_BYTES = 40 * 2**20

_STANDARD = {
    "text": ("font_source_sans_pro", "SourceSansPro-Regular.ttf"),
    "bold": ("font_source_sans_pro", "SourceSansPro-Bold.ttf"),
    "flavour": ("font_source_sans_pro", "SourceSansPro-It.ttf"),
    "italic": ("font_source_sans_pro", "SourceSansPro-It.ttf"),
    "bold-italic": ("font_source_sans_pro", "SourceSansPro-BoldIt.ttf"),
    "title": ("font_source_serif_pro", "SourceSerifPro-Bold.ttf"),
}
_ITALIC_BIT = 1


class Font:
    """One font file. `widths` has each character's advance, as a share of the font's size."""

    def __init__(self, path: Path) -> None:
        from fontTools.ttLib import TTFont

        with TTFont(path, lazy=True) as font:
            em, advances, names = font["head"].unitsPerEm, font["hmtx"].metrics, font["name"]
            self.widths: dict[str, float] = {
                chr(code): advances[glyph][0] / em for code, glyph in font.getBestCmap().items()
            }
            self.family: str = names.getDebugName(16) or names.getDebugName(1)
            self.weight: int = font["OS/2"].usWeightClass
            self.style = "italic" if font["OS/2"].fsSelection & _ITALIC_BIT else "normal"
        if not re.fullmatch(r"[\w .+-]+", self.family):
            raise ValueError("The family's name could not stand in a style sheet.")
        self.path = path
        self.characters = frozenset(self.widths)
        self.attributes = f"font-family=\"'{self.family}', '{TEXT_FAMILY}', sans-serif\""
        if self.weight != 400:
            self.attributes += f' font-weight="{self.weight}"'
        if self.style != "normal":
            self.attributes += f' font-style="{self.style}"'


class Fonts:
    """Fonts by name: the standard roles, and each of a project's files without its ending.

    `roots` are the folders of the project and of what it builds on; the first has the last word.
    """

    def __init__(self, *roots: Path) -> None:
        own = {name: font for root in roots[::-1] for name, font in _own_fonts(root).items()}
        standard = {role: _standard(*file) for role, file in _STANDARD.items()}
        self.named = standard | own
        self.all = list(dict.fromkeys([*standard.values(), *own.values()]))
        self._spare = [self.named["text"], *own.values(), standard["text"]]

    def choose(self, name: str, text: str) -> Font:
        """The named font or, if it lacks some of the text, the first that lacks least."""
        wanted = self.named[name]
        if wanted.characters.issuperset(text):
            return wanted
        heavy = [self.named["bold"]] if wanted.weight > 500 else []
        letters = set(text)
        return min((wanted, *heavy, *self._spare), key=lambda f: len(letters - f.characters))

    def having(self, character: str) -> Font | None:
        return next((f for f in (*self._spare, *self.all) if character in f.characters), None)


def font_files(*roots: Path) -> list[Path]:
    """Every file that a renderer needs. Give a project's folder to include its own fonts."""
    return [font.path for font in Fonts(*roots).all]


def font_css(url_prefix: str, *roots: Path) -> str:
    """Rules for a page that has each of `font_files(*roots)` at `url_prefix` plus its name."""
    return "".join(
        f'@font-face {{ font-family: "{font.family}"; font-weight: {font.weight}; '
        f"font-style: {font.style}; font-display: swap; "
        f'src: url("{url_prefix}{quote(font.path.name)}"); }}\n'
        for font in Fonts(*roots).all
    )


@cache
def _standard(package: str, name: str) -> Font:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise QuestdeckError(f"The font {name} is missing. Install questdeck again.")
    return Font(Path(spec.origin).parent / "files" / name)


def _own_fonts(root: Path) -> dict[str, Font]:
    fonts = {}
    for name in files_in(root, "fonts", (".ttf", ".otf")):
        try:
            content = read_inside(root, name, MAX_FONT_BYTES)
        except UnusableFile as fault:
            raise QuestdeckError(f"{name} {fault.reason}. {fault.fix}") from None
        try:
            fonts[Path(name).stem] = _own_font(root / name, hash(content))
        except Exception:  # fontTools has no one error for a damaged file
            raise QuestdeckError(
                f"{name} cannot be read as a font. Replace it with a TrueType or OpenType file."
            ) from None
    return fonts


@lru_cache(maxsize=32)
def _own_font(path: Path, _version: int) -> Font:
    return Font(path)
