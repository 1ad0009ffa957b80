"""Decodes a user's file, and encodes text to be written back over such a file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# A story of 10,000 chapters takes about a third of this.
MAX_SOURCE_BYTES = 10_000_000

WINDOWS_1252 = "cp1252"
# Those that docs/language.md lists. `utf_16` and `utf_32` need their byte-order mark.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", WINDOWS_1252]
# These documents can be all ASCII, so they decode, but parsing them would give only noise.
_DOCUMENT_STARTS = ("{\\rtf", "%PDF-")


class SourceFile(Struct, frozen=True):
    """`name` is relative to the project and is what spans hold; `path` is what the user sees.

    `text` has no byte-order mark, and its lines end in `\\n`.
    """

    name: str
    path: str
    text: str
    encoding: str = "utf_8"

    def place(self, line: int, column: int) -> str:
        """The user's name for a place that has one, such as a sheet's cell. Otherwise empty."""
        return ""


class UnreadableSource(Exception):
    """A file that cannot be read as text. The message is one line, and names the file."""


def decode(data: bytes, name: str, path: str) -> SourceFile:
    """The text of a file in any of the listed encodings, with any kind of line end."""
    match = _match(data, path)
    # Old Windows tools end a file with Ctrl-Z; joining files leaves marks at the start of lines.
    text = unify_line_ends(str(match).removesuffix("\x1a"))
    text = text.lstrip("\ufeff").replace("\n\ufeff", "\n")
    return SourceFile(name, path, text, match.encoding)


def encode_like(text: str, original: bytes, path: str) -> bytes:
    """`text` with the encoding, byte-order mark and line ends of `original`."""
    match = _match(original, path)
    text, codec = text.replace("\n", line_end_of(str(match))), match.encoding
    if codec in ("utf_16", "utf_32"):  # These two would write in this machine's byte order.
        codec += "_le" if original.startswith("\ufeff".encode(f"{codec}_le")) else "_be"
    return ("\ufeff" + text if match.bom else text).encode(codec)


def _match(data: bytes, path: str) -> CharsetMatch:
    """The one place where bytes become text."""
    from charset_normalizer import from_bytes

    # The library scores a sample of the text for looking natural, and valid UTF-8 with symbols
    # or invisible characters can lose on that score. With an empty sample, only a byte-order mark
    # and validity decide. A `coding:` comment in the text is ignored too.
    match = from_bytes(
        data, cp_isolation=_ENCODINGS, chunk_size=0, steps=1, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match) or str(match).startswith(_DOCUMENT_STARTS):
        raise UnreadableSource(f"{path} is not plain text. Save it as plain text in UTF-8.")
    return match


def unify_line_ends(text: str) -> str:
    # CR CR LF is what a Windows line end becomes when it is converted twice.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def line_end_of(text: str) -> str:
    """The line end that most lines have. A lone CR is not kept: few programs can show it."""
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
