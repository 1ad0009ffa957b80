"""What is worked out again after an edit."""

import edited_projects as projects
import pytest

from questdeck_compiler.analysis.checks import setup
from questdeck_compiler.cache import cached_reuse
from questdeck_compiler.cache.store import Cache
from questdeck_compiler.check import findings as checking
from questdeck_compiler.check import game
from questdeck_compiler.check.report import check_project
from questdeck_compiler.lower import properties
from questdeck_compiler.project.discovery import find_projects

SOUND = {name: text for name, text in projects.ISLAND.items() if name != "ferry.quest"} | {
    "pier.quest": "story pier\n  chapter 1\n    > Gulls.\n    end ended\n"
}


@pytest.fixture(params=["on disk", "in memory"])
def work_after(request, tmp_path, monkeypatch):
    """Checks, edits and checks again. Gives the calls that the second check made."""
    root, kept, calls = tmp_path / "game", Cache(), []

    def check():
        cache = Cache(tmp_path / "cache") if request.param == "on disk" else kept
        check_project(find_projects([root])[0], cache)

    def watch(module, name, describe):
        real = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *a, **k: calls.append(describe(*a)) or real(*a, **k)
        )

    def work_after(files, name, old, new):
        projects.lay_out(root, files)
        check()
        projects.lay_out(root, {name: files[name].replace(old, new)})
        watch(cached_reuse, "parse", lambda source, _: f"parse {source.name}")
        for module in (checking, game):
            watch(module, "proved", lambda seen, _: f"prove {seen.flow.story.id}")
        watch(properties, "of_kind", lambda _, __, name, kind: f"lower {name.text}")
        watch(setup, "_playable", lambda _: "set up")
        check()
        return calls

    return work_after


def test_one_story(work_after):
    assert work_after(SOUND, "pier.quest", "ended", "failed") == ["parse pier.quest", "prove pier"]


def test_a_new_card_spares_the_cards_of_other_files(work_after):
    added = "relic oar\n  worth: 1\nrelic shell"
    work = work_after(SOUND, "cards/shell.quest", "relic shell", added)
    assert work == ["parse cards/shell.quest", "lower oar", "lower shell"]


@pytest.mark.parametrize("new", ["> The wind rises.", "> The wind\n    > drops.\n    # Why?"])
def test_prose_and_layout_spare_the_whole_game(work_after, new):
    work = work_after(projects.HEATH, "tale.quest", "> The wind drops.", new)
    assert "parse tale.quest" in work
    assert not {"parse heath.quest", "parse saga.quest", "prove saga", "set up"} & set(work)


def test_a_test_spares_the_whole_game(work_after):
    assert "set up" not in work_after(projects.MARKET, "tests.quest", "== 1", "== 2")


def test_a_change_to_play_does_not(work_after):
    assert "set up" in work_after(projects.MARKET, "wares.quest", "tip 1", "tip 2")
