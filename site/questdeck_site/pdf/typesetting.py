"""Running Typst on one of our templates. Users' text reaches it only as data, never as markup."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import typst

from questdeck_runtime.errors import QuestdeckError


class Typesetter:
    def __init__(self, fonts: typst.Fonts) -> None:
        self._fonts = fonts

    def pdf(self, template: str, data: object, files: Mapping[str, bytes]) -> bytes:
        """The template reads `data` from data.json, and can reach no other file but `files`."""
        sources = {"main.typ": f"{template}.typ", "markup.typ": "markup.typ"}
        given = {name: Path(__file__).with_name(own).read_bytes() for name, own in sources.items()}
        given |= {**files, "data.json": msgspec.json.encode(data)}
        with _folder_of(given) as folder:
            compiler = typst.Compiler(folder / "main.typ", root=folder, font_paths=self._fonts)
            try:
                pdf = compiler.compile(format="pdf", pdf_tags=False)
            except typst.TypstError as error:
                raise QuestdeckError(f"The pages could not be set: {error.message}.") from None
        assert isinstance(pdf, bytes)
        return pdf


@contextmanager
def typesetter_with(fonts: Iterable[Path]) -> Iterator[Typesetter]:
    """It knows only these fonts, so every machine sets the same pages."""
    # Typst takes whole folders, and reads a font when it first needs it.
    files = {f"{index:04}{font.suffix}": font.read_bytes() for index, font in enumerate(fonts)}
    with _folder_of(files) as folder:
        yield Typesetter(
            typst.Fonts(
                include_system_fonts=False, include_embedded_fonts=False, font_paths=[folder]
            )
        )


@contextmanager
def _folder_of(files: Mapping[str, bytes]) -> Iterator[Path]:
    with TemporaryDirectory(prefix="questdeck-") as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        yield Path(folder)
