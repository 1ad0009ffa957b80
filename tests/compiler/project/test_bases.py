"""The `ruleset` setting: a game in another folder."""

import pytest
from expansions import CAVES, SETTINGS, TROLL, expansion, write_files

from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project import discovery
from questdeck_compiler.project.discovery import find_projects


def compiled(folder):
    (project,) = find_projects([folder])
    return compile_project(project)


def only_fault(folder):
    made = compiled(folder)
    (fault,) = made.diagnostics
    assert fault.span.file in made.sources
    return fault.span.file, fault.span.line, f"{fault.message} {fault.suggestion}"


def naming(path):
    return {"questdeck.yaml": f"version: 2\nruleset: {path}\n", "a.quest": TROLL}


@pytest.mark.parametrize(
    ("game", "own", "path"),
    [
        ("a game", "more", "../a game/"),
        ("games/caves", "more", r"..\games\caves"),
        ("caves", "caves/expansions/more", "../.."),
        ("more/vendor/caves", "more", "vendor/caves"),
    ],
)
def test_the_game_may_lie_anywhere(tmp_path, game, own, path):
    write_files(tmp_path / game, CAVES)
    write_files(tmp_path / own, naming(path))
    made = compiled(tmp_path / own)
    assert not made.diagnostics
    assert [layer.id for layer in made.own_layers] == ["more", "mine+more"]


def test_expansions_can_have_expansions(tmp_path):
    expansion(tmp_path, {"a.quest": TROLL, "b.quest": "ruleset deep\n"})
    text = "use deep\nextend mission mine\nremove card troll\n"
    write_files(tmp_path / "most", naming("../more") | {"a.quest": text})
    made = compiled(tmp_path / "most")
    assert not made.diagnostics
    assert [each.id for each in made.graph.layers[-1].removals] == ["troll"]


def test_the_folder_wins_over_a_bundled_game_of_its_name(tmp_path):
    write_files(tmp_path / "fork", {"questdeck.yaml": "", "a.quest": "ruleset ooo\nkind hat\n"})
    write_files(tmp_path / "more", naming("../fork") | {"a.quest": "use ooo\nhat cap\n"})
    assert [card.id for card in compiled(tmp_path / "more").graph.cards] == ["cap"]


def test_both_may_have_a_sheet_of_one_name(tmp_path):
    sources = "sources: [{file: finds.csv, kind: find}]\n"
    game = {"questdeck.yaml": sources, "finds.csv": "name,worth\nOpal,many\n"}
    own = {"questdeck.yaml": SETTINGS + sources, "finds.csv": "name\nJet\n", "a.quest": TROLL}
    assert only_fault(expansion(tmp_path, own, game))[:2] == ("caves:finds.csv", 2)
    made = compiled(expansion(tmp_path, own, game | {"finds.csv": "name\nOpal\n"}))
    assert {"opal", "jet"} <= {card.id for card in made.graph.cards}


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("../cave", "`../cave` does not exist. Give its folder from"),
        ("ooo", "A bundled game needs only its `use` line"),
        ("../caves/rules.quest", "is not a folder"),
        ("../caves/mine", "has no questdeck.yaml"),
        (".", "is this project's own folder"),
        ("../notes", "holds no ruleset"),
        ("https://example.invalid/caves", "is not a folder on this computer"),
        (r'"a\0b"', "is not a folder on this computer"),
    ],
)
def test_a_wrong_folder_is_the_only_fault(tmp_path, path, words):
    write_files(tmp_path / "notes", {"questdeck.yaml": "private: 1", "a.quest": "private"})
    file, line, said = only_fault(expansion(tmp_path, naming(path)))
    assert (file, line) == ("questdeck.yaml", 2)
    assert words in said
    assert "private" not in said


def test_the_files_must_use_it(tmp_path):
    assert "Write `use caves`" in only_fault(expansion(tmp_path, {"a.quest": "use ooo\n"}))[2]
    assert "No file says `use caves`" in only_fault(expansion(tmp_path, {"a.quest": "kind a"}))[2]


def test_a_circle_of_folders(tmp_path):
    game = {"questdeck.yaml": "version: 2\nruleset: ../more\n"}
    file, line, said = only_fault(expansion(tmp_path, {"a.quest": TROLL}, game))
    assert (file, line) == ("caves:questdeck.yaml", 2)
    assert "`../more` is part of a circle" in said


def test_a_chain_of_folders_has_a_limit(tmp_path):
    for n in range(9):
        text = f"ruleset g{n}\nuse g{n + 1}\n"
        write_files(tmp_path / f"g{n}", naming(f"../g{n + 1}") | {"a.quest": text})
    assert "8 deep" in only_fault(tmp_path / "g0")[2]


@pytest.mark.parametrize("link", ["stolen.quest", "questdeck.yaml"])
def test_no_link_leads_out_of_the_game(tmp_path, link):
    more = expansion(tmp_path, {"a.quest": TROLL})
    (tmp_path / "caves" / link).unlink(missing_ok=True)
    (tmp_path / "caves" / link).symlink_to(more / "a.quest")
    assert "is a link that leads outside its project" in only_fault(more)[2]


def test_no_source_leads_out_of_the_game(tmp_path):
    game = {"questdeck.yaml": "sources: [../more/a.csv]\n"}
    file, _, said = only_fault(expansion(tmp_path, {"a.quest": TROLL, "a.csv": "name\nA"}, game))
    assert file == "caves:questdeck.yaml"
    assert "is outside the project" in said


def test_the_game_has_the_limits_of_a_project(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "MOST_FILES", 2)
    assert "is past the limit of 2" in only_fault(expansion(tmp_path, {"a.quest": TROLL}))[2]


def test_its_errors_are_shown_and_its_warnings_are_not(tmp_path):
    own, slip = {"a.quest": TROLL}, {"z.quest": "action finish the turn\n  dig\n"}
    assert not compiled(expansion(tmp_path, own, slip)).diagnostics
    assert only_fault(expansion(tmp_path, own, {"z.quest": "hat cap"}))[0] == "caves:z.quest"
