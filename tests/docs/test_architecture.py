"""ARCHITECTURE.md names only what exists, and leaves no package out."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
_, *_PARTS = re.split(r"(?m)^## (\w+)$", (ROOT / "ARCHITECTURE.md").read_text(encoding="utf-8"))
SECTIONS = dict(zip(_PARTS[::2], _PARTS[1::2], strict=True))


@pytest.mark.parametrize("folder", ["dsl", "runtime", "compiler", "site", "workbench", "cli"])
def test_the_map_matches_the_code(folder):
    (package,) = (each.parent for each in (ROOT / folder).glob("*/__init__.py"))
    named = set(re.findall(r"`([\w/]+(?:/|\.\w+))`", SECTIONS[folder]))
    assert [name for name in named if not (package / name).exists()] == []
    inner = {f"{each.parent.name}/" for each in package.glob("*/__init__.py")}
    assert inner - named == set()
