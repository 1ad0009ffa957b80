"""The manual builds as a web site, with no broken link."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder


def test_quest_blocks_are_coloured_and_named(site):
    page = (site / "index.html").read_text(encoding="utf-8")
    assert '<span class="filename">ford.quest</span>' in page
    assert '<span class="kd">story</span> <span class="nc">ford</span>' in page
    assert ".codehilite .kd " in (site / "colours.css").read_text(encoding="utf-8")


def test_every_page_is_in_the_menu_and_no_fence_is_left_as_text(site):
    front = (site / "index.html").read_text(encoding="utf-8")
    for page in ROOT.glob("docs/*.md"):
        assert f'class="reference internal" href="{page.stem}.html"' in front
    assert (site / "compiler/questdeck_compiler/check/explanations/dead-end.html").exists()
    for page in site.rglob("*.html"):
        assert "```" not in page.read_text(encoding="utf-8"), page


def test_pictures_styles_and_scripts_come_from_the_site(site):
    front = (site / "index.html").read_text(encoding="utf-8")
    needed = re.findall(r'(?:src|rel="stylesheet" href)="([^"]+)"', front)
    assert any(name.endswith(".png") for name in needed)
    assert [name for name in needed if not (site / name).exists()] == []
