"""Finds a kind's template, and runs it in a sandbox to get a drawing."""

from __future__ import annotations

import re
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize
from xml.etree.ElementTree import Element

from jinja2 import TemplateSyntaxError
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream

from questdeck_compiler.project.assets import UnusableFile, files_in, read_inside
from questdeck_compiler.project.svg import read_svg
from questdeck_dsl.source import UnreadableSource, decode
from questdeck_runtime.errors import QuestdeckError
from questdeck_site.faces.sandbox import Sandbox

FOLDER = "templates"
EVERY_KIND = "card"
MAX_BYTES = 5 * 2**20

_LINE_MARK = re.compile("\0(\\d+)\0")


class _LineMarks(Extension):
    """Marks each line of output with its line in the template, which loops would hide."""

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        for token in stream:
            if token.type == "data":
                lines = enumerate(token.value.split("\n"), token.lineno)
                token = token._replace(value="\n".join(f"\0{n}\0{line}" for n, line in lines))
            yield token


class Template:
    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name = root, name
        self._sandbox = Sandbox()
        try:
            self._source = decode(read_inside(root, name, MAX_BYTES), name, name).text
            self._compiled = self._sandbox.compile_counted(self._source)
        except UnusableFile as fault:
            raise self.error(1, f"The template {fault.reason}. {fault.fix}") from None
        except UnreadableSource as error:
            raise QuestdeckError(str(error)) from None
        except TemplateSyntaxError as error:
            fix = "Check the {{ }} and {% %} on this line."
            raise self.error(error.lineno, f"{_sentence(str(error.message))} {fix}") from None
        except (RecursionError, SyntaxError):
            raise self.error(1, "The template nests too deeply. Make it simpler.") from None

    @property
    def is_empty(self) -> bool:
        return not self._source.strip()

    def error(self, line: int, message: str) -> QuestdeckError:
        return QuestdeckError(f"{self.name}:{line}: {message}")

    def line_with(self, text: str) -> int:
        return self._source.count("\n", 0, max(0, self._source.find(text))) + 1

    def draw(self, what: str, values: Mapping[str, Any], linked: Callable[[str], str]) -> Element:
        text = self._render(what, values)
        try:
            return read_svg(text.lstrip(), linked)
        except UnusableFile as fault:
            skipped = text.count("\n", 0, len(text) - len(text.lstrip()))
            line = self._source_line(values, fault.line + skipped)
            message = f'For "{what}", the template {fault.reason}. {fault.fix}'
            raise self.error(line, message) from None

    def _render(self, what: str, values: Mapping[str, Any]) -> str:
        self._sandbox.restart()
        parts, length = [], 0
        try:
            for part in self._compiled.generate(values):
                parts.append(part)
                length += len(part)
                if length > 2 * MAX_BYTES:
                    raise OverflowError(f"it draws more than {2 * MAX_BYTES // 2**20} MB")
        except Exception as error:  # a template's expressions can raise anything
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno or 1 for frame in frames if frame.filename == "<template>"]
            message = f'"{what}" cannot be drawn: {_advice(error)}'
            raise self.error(lines[-1] if lines else 1, message) from None
        return "".join(parts)

    def _source_line(self, values: Mapping[str, Any], drawn_line: int) -> int:
        try:
            marked = Sandbox([_LineMarks]).compile_counted(self._source).render(values)
        except Exception:  # marks can upset a template that computes with its own output
            return drawn_line
        marks = _LINE_MARK.findall("\n".join(marked.split("\n")[:drawn_line]))
        return int(marks[-1]) if marks else 1


class Templates:
    """The templates of a project and then of what it builds on, each read when first needed."""

    def __init__(self, *roots: Path) -> None:
        self._names = {
            normalize("NFC", Path(name).stem).casefold(): (root, name)
            for root in roots[::-1]
            for name in files_in(root, FOLDER, (".svg",))
        }
        self._read: dict[tuple[Path, str], Template] = {}

    def find(self, kinds: Sequence[str], ending: str = "") -> Template | None:
        """The template of the most particular of these kinds that has one."""
        for kind in (*reversed(kinds), EVERY_KIND):
            if name := self._names.get(kind.casefold() + ending):
                if name not in self._read:
                    self._read[name] = Template(*name)
                return self._read[name]
        return None


def _advice(error: Exception) -> str:
    reason = str(error).removeprefix("Canvas.").rstrip(".")
    if field := re.fullmatch("'dict object' has no attribute '(.*)'", reason):
        return f"it has no `{field[1]}`. Put this inside {{% if '{field[1]}' in fields %}}."
    if reason.startswith("no loader"):
        return "a template cannot use another file. Copy that file's lines to here."
    return f"{reason or 'it needs too much memory'}. Mend this line."


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip(".") + "."
