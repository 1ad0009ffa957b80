"""What a project can build on: the prelude, and the bundled rulesets."""

from __future__ import annotations

from pathlib import Path

from questdeck_compiler.project.discovery import Project, bundled
from questdeck_dsl.source import SourceFile

PRELUDE = Path(__file__).with_name("prelude.quest")


class Library:
    """Those of this release. A subclass gives those of an earlier one."""

    def prelude(self) -> SourceFile:
        return SourceFile(PRELUDE.name, str(PRELUDE), PRELUDE.read_text(encoding="utf-8"))

    def project(self, name: str) -> Project | None:
        return bundled(name)


BUNDLED = Library()
