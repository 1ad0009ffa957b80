"""Whatever is edited, and whatever befalls the cache, a check says what a cold one says."""

import shutil
from random import Random

import edited_projects as projects
import pytest

from questdeck_compiler.analysis.limits import DEFAULT_LIMITS
from questdeck_compiler.cache.cached_reuse import CachedReuse
from questdeck_compiler.cache.store import Cache
from questdeck_compiler.check.report import check_project
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import find_projects


def compile_again(project, cache):
    with cache.results(project) as results:
        return compile_project(project, reuse=CachedReuse(results, DEFAULT_LIMITS))


class Workshop:
    def __init__(self, folder, files):
        self.root, self.folder, self.in_memory = folder / "game", folder / "cache", Cache()
        projects.lay_out(self.root, files)

    def codes(self):
        (project,) = find_projects([self.root])
        cold = check_project(project)
        assert check_project(project, Cache(self.folder)) == cold
        assert check_project(project, self.in_memory) == cold
        return [each.code for each in cold.diagnostics]

    def replace(self, name, old, new):
        text = (self.root / name).read_text("utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new, 1), "utf-8")


def edit_at_random(folder, files, seed, edits):
    """Returns the codes that came up."""
    rng, shop, seen = Random(seed), Workshop(folder, files), set()
    for _ in range(edits):
        seen.update(shop.codes())
        if rng.random() < 0.2:  # Not always, since whole stories would displace summaries.
            (project,) = find_projects([shop.root])
            assert compile_again(project, Cache(shop.folder)) == compile_project(project)
        if rng.random() < 0.4:  # or faults would pile up, and hide the deeper checks
            shutil.rmtree(shop.root)
            projects.lay_out(shop.root, files)
        projects.edit(shop.root, rng)
        if rng.random() < 0.15:
            projects.damage(shop.folder, rng)
    return seen


@pytest.mark.parametrize(("name", "edits"), [("ISLAND", 100), ("HEATH", 25), ("MARKET", 20)])
def test_random_edits_and_damage(tmp_path, name, edits):
    assert len(edit_at_random(tmp_path, getattr(projects, name), 1, edits)) >= 4


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "code"),
    [
        ("ISLAND", "cards/shell.quest", "relic shell", "relic conch", "unknown-name"),
        ("ISLAND", "cards/shell.quest", "number: 2", "number: 1", "duplicate-number"),
        ("ISLAND", "kinds.quest", "dim, bright", "dim, dark", "type"),
        ("ISLAND", "kinds.quest", "  twin", "  age: number\n  twin", "missing-field"),
        ("ISLAND", "cave.quest", "story cave", "story ferry", "duplicate"),
        ("ISLAND", "cave.quest", "depth += 1", "depth += 3", "false-claim"),
        ("ISLAND", "questdeck.yaml", "", "story: harbour", "project"),
        ("HEATH", "saga.quest", "health > 3", "health > 300", "dead-option"),
        ("MARKET", "feast.quest", "phase feast", "phase fast", "unknown-name"),
        ("MARKET", "feast.quest", "<n: number>", "<n: ware>", "type"),
        ("MARKET", "market.quest", "copies: 3", "copies: 0", "unknown-name"),
        ("MARKET", "market.quest", "copies: 6", "copies: 3", "requirement"),
        ("MARKET", "market.quest", "      announce sold to card\n", "", "dead-trigger"),
    ],
)
def test_an_edit_is_felt_wherever_it_matters(tmp_path, name, file, old, new, code):
    shop = Workshop(tmp_path, getattr(projects, name))
    before = shop.codes()
    shop.replace(file, old, new)
    assert code not in before
    assert code in shop.codes()
    assert code in shop.codes()  # now that no file is new
    for each in shop.root.rglob("*.quest"):  # The finding moves with its line.
        each.write_text("\n" + each.read_text("utf-8"), "utf-8")
    assert code in shop.codes()


def test_a_name_that_cannot_be_stored(tmp_path):
    shop = Workshop(tmp_path, projects.ISLAND | {"questdeck.yaml": r'name: "\ud800"'})
    assert shop.codes() == shop.codes()


def test_a_picture_is_judged_by_its_content(tmp_path):
    shop = Workshop(tmp_path, projects.ISLAND)
    sound = projects.picture()
    for content, faulty in [(sound, False), (bytes(len(sound)), True), (sound, False)]:
        (shop.root / "lamp.png").write_bytes(content)
        assert ("art" in shop.codes()) == faulty


def test_more_effort_is_not_answered_from_less(tmp_path, monkeypatch):
    few = type(DEFAULT_LIMITS)(states=-398, work=-3990, nodes=1, set_work=-9999, search=-39999)
    shop = Workshop(tmp_path, {"ferry.quest": projects.ISLAND["ferry.quest"]})
    assert "unknown" not in shop.codes()
    monkeypatch.setattr("questdeck_compiler.analysis.limits.DEFAULT_LIMITS", few)
    assert "unknown" in shop.codes()


def test_a_bundled_ruleset_comes_back_whole(tmp_path, monkeypatch):
    projects.lay_out(tmp_path / "game", {"a.quest": "use ooo\n"})
    (project,) = find_projects([tmp_path / "game"])
    first = compile_again(project, Cache(tmp_path / "cache"))
    monkeypatch.delattr("questdeck_compiler.cache.cached_reuse.parse")
    assert compile_again(project, Cache(tmp_path / "cache")) == first


def test_a_cell_that_moves_sideways_changes_the_result(tmp_path):
    from openpyxl import Workbook

    rules = "ruleset r\nkind item\n  attack: number = 0\n  armour: number = 0\n"
    rules += '  require attack > 0\n    says "{this} has no attack."\n'
    manifest = "sources:\n  - file: items.xlsx\n    kind: item\n"
    shop = Workshop(tmp_path, {"r.quest": rules, "questdeck.yaml": manifest})
    for row, codes in ((["Sword", 3, None], []), (["Sword", None, 3], ["requirement"])):
        book = Workbook()
        book.active.append(["title", "attack", "armour"])
        book.active.append(row)
        book.save(shop.root / "items.xlsx")
        assert shop.codes() == codes


def test_an_edit_to_prose_alone_can_make_two_blocks_alike(tmp_path):
    rules = """ruleset toss
replace action take a turn
  check d6 > 3
    success
      > Heads.
    failure
      > Tails.
  winners = you
  end the game
"""
    shop = Workshop(tmp_path, {"questdeck.yaml": "", "rules.quest": rules})
    assert shop.codes() == []
    shop.replace("rules.quest", "Tails", "Heads")
    assert shop.codes() == ["same-outcome"]
