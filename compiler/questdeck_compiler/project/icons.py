"""The icons that a text can name: those that come with questdeck, and a project's own."""

from __future__ import annotations

import re
from pathlib import Path
from unicodedata import normalize

from questdeck_compiler.project.assets import files_in

FOLDER = "icons"
WRITTEN_ICON = re.compile(r"\{\s*(?:icon|badge)\s*:\s*([\w-]+)")

# Each is one path, filled by the even-odd rule, in a square of 24 units.
BUILT_IN = {
    "heart": "M12 22C5 16.5 1.5 12.5 1.5 8.2A5.4 5.4 0 0 1 12 6.3A5.4 5.4 0 0 1 22.5 8.2"
    "C22.5 12.5 19 16.5 12 22Z",
    "sword": "M23 1L22 6.5L12 15.5L8.5 12L17.5 2ZM5.5 10.5L13.5 18.5L11.7 20.3L8.9 17.5"
    "L5.4 21L5.6 22.4L3.5 23L1 20.5L1.6 18.4L3 18.6L6.5 15.1L3.7 12.3Z",
    "shield": "M12 1Q16 4 21.5 4V11Q21.5 19 12 23.5Q2.5 19 2.5 11V4Q8 4 12 1Z"
    "M12 4.2V20.5Q19 16.8 19 11V6.4Q15 6 12 4.2Z",
    "arrows": "M1.5 4H7L13.5 12L7 20H1.5L8 12ZM11 4H16.5L23 12L16.5 20H11L17.5 12Z",
    "coin": "M1.5 12a10.5 10.5 0 1 0 21 0a10.5 10.5 0 1 0-21 0ZM4 12a8 8 0 1 0 16 0a8 8 0 1 0-16 0Z"
    "M12 6L16.5 12L12 18L7.5 12Z",
    "star": "M12 1L15.2 8.4L23.2 9.2L17.2 14.5L18.9 22.4L12 18.3L5.1 22.4L6.8 14.5L.8 9.2L8.8 8.4Z",
    "eye": "M0 12Q12-3 24 12Q12 27 0 12ZM7 12a5 5 0 1 0 10 0a5 5 0 1 0-10 0Z"
    "M9.5 12a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0Z",
    "book": "M1 4Q7 2.5 11 6V21.5Q7 18 1 19.5ZM23 4Q17 2.5 13 6V21.5Q17 18 23 19.5Z",
    "bolt": "M15 .5L3.5 14H10.5L8.5 23.5L20.5 9.5H13.2Z",
    "weight": "M6 9H8.6A4.4 4.4 0 1 1 15.4 9H18L22 22H2ZM10 6.2a2 2 0 1 0 4 0a2 2 0 1 0-4 0Z",
    "hourglass": "M4 1.5H20V4H18.5Q18.5 9 14 12Q18.5 15 18.5 20H20V22.5H4V20H5.5"
    "Q5.5 15 10 12Q5.5 9 5.5 4H4ZM8 4Q8 6 9 7.5H15Q16 6 16 4Z",
    "peak": "M.5 21L9 3L14.2 13.5L17 9L23.5 21ZM9 7.5L6.6 12.6L9 11.3L11.4 12.4Z",
    "drop": "M12 1Q20 10.5 20 15A8 8 0 0 1 4 15Q4 10.5 12 1Z",
    "cards": "M9 2H21V19H9ZM3 6H7V21H16V23H3Z",
    "diamond": "M12 1L21.5 12L12 23L2.5 12Z",
    "hexagon": "M12 1L21.5 6.5V17.5L12 23L2.5 17.5V6.5ZM8 12a4 4 0 1 0 8 0a4 4 0 1 0-8 0Z",
    "spark": "M12 0Q13.5 10.5 24 12Q13.5 13.5 12 24Q10.5 13.5 0 12Q10.5 10.5 12 0Z",
    "triangle": "M12 2L23 21H1ZM12 10L7.8 17.2H16.2Z",
    "moon": "M13 1.5A10.5 10.5 0 1 0 22.3 15A8.5 8.5 0 0 1 13 1.5Z",
    "tiles": "M2 2H11V11H2ZM13 2H22V11H13ZM2 13H11V22H2ZM13 13H22V22H13Z",
    "skull": "M12 1.5C6 1.5 2.5 5.5 2.5 10.5"
    "Q2.5 15 6.5 17V22H9.3V19H10.7V22H13.3V19H14.7V22H17.5V17"
    "Q21.5 15 21.5 10.5C21.5 5.5 18 1.5 12 1.5Z"
    "M5.4 11a2.6 2.6 0 1 0 5.2 0a2.6 2.6 0 1 0-5.2 0Z"
    "M13.4 11a2.6 2.6 0 1 0 5.2 0a2.6 2.6 0 1 0-5.2 0ZM12 13.6L10.6 16.6H13.4Z",
    "die": "M6 2H18Q22 2 22 6V18Q22 22 18 22H6Q2 22 2 18V6Q2 2 6 2Z"
    "M5 7a2 2 0 1 0 4 0a2 2 0 1 0-4 0Z"
    "M10 12a2 2 0 1 0 4 0a2 2 0 1 0-4 0ZM15 17a2 2 0 1 0 4 0a2 2 0 1 0-4 0Z",
    "key": "M12.3 10.3H23.5V17.5H20.7V13.7H19V16.5H16.2V13.7H12.3A6 6 0 1 1 12.3 10.3Z"
    "M3.5 12a2.4 2.4 0 1 0 4.8 0a2.4 2.4 0 1 0-4.8 0Z",
    "flame": "M11 .5Q12 5 16.5 8.5Q20.5 12 20 16A8 7.5 0 0 1 4 16Q3.8 11.5 7 8Q7.3 10.5 8.8 11.3"
    "Q7.8 5 11 .5ZM12 13.5Q8.8 16.5 9 18.5A3 2.8 0 0 0 15 18.5Q15.2 16.5 12 13.5Z",
    "sun": "M6.5 12a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0ZM12 0L14 5H10ZM12 24L10 19H14Z"
    "M0 12L5 10V14ZM24 12L19 14V10Z"
    "M3.5 3.5L8.5 5.6L5.6 8.5ZM20.5 3.5L18.4 8.5L15.5 5.6ZM3.5 20.5L5.6 15.5"
    "L8.5 18.4ZM20.5 20.5L15.5 18.4L18.4 15.5Z",
    "leaf": "M22 2Q23 21 7 19.5L3.5 23L2 21.5L15 8.5L4.8 16.5Q2 1.5 22 2Z",
}


class IconFiles:
    """The pictures in a project's `icons` folder, each named by its file without the ending.

    `roots` are the folders of the project and of what it builds on; the first has the last word.
    """

    def __init__(self, *roots: Path) -> None:
        self.by_name: dict[str, tuple[Path, str]] = {}
        for root in reversed(roots):
            found = files_in(root, FOLDER, (".svg", ".png", ".jpg", ".jpeg", ".webp"))
            # Of two files with one name, the SVG is taken: it prints sharper.
            found.sort(key=lambda name: name.lower().endswith(".svg"))
            self.by_name |= {icon_key(Path(name).stem): (root, name) for name in found}

    def get(self, name: str) -> tuple[Path, str] | None:
        """A folder, and the file's path from there."""
        return self.by_name.get(icon_key(name))


def icon_key(name: str) -> str:
    """Capitals do not count, and `_` and a space are the same as `-`."""
    return normalize("NFC", name).casefold().replace("_", "-").replace(" ", "-")
