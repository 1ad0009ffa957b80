"""One drawing of each card, for the site, the PDF and the PNG.

- Lines are broken here, so every renderer shows the same card.
- Text that does not fit is reported in `Face.problems`, never dropped in silence.
- A face holds no script and no address but its art's, and many can share a page.
- A project's own fonts come with `font_files(*catalogue.roots)` and `font_css(prefix, *roots)`.
"""

from questdeck_site.faces.drawing import Faces
from questdeck_site.faces.fonts import TEXT_FAMILY, TITLE_FAMILY, font_css, font_files
from questdeck_site.faces.model import SIZES, Face, Icon, Picture, Size
from questdeck_site.faces.raster import to_png

__all__ = [
    "SIZES",
    "TEXT_FAMILY",
    "TITLE_FAMILY",
    "Face",
    "Faces",
    "Icon",
    "Picture",
    "Size",
    "font_css",
    "font_files",
    "to_png",
]
