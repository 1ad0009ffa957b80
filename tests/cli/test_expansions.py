"""An expansion of a game in another folder goes through each command."""

import json
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from drawn import picture
from expansions import SHORT, TROLL, expansion, write_files

from questdeck.publish.catalogue import open_catalogue
from questdeck_site.faces import Faces
from questdeck_workbench.table.watcher import Watcher

STORY = """
    use caves
    extend mission mine

    story echo "The Echo"
      chapter 1
        option "Shout"
          growl
          end completed
    """
FILES = {"troll.quest": TROLL, "short.quest": SHORT, "echo.quest": STORY}


@pytest.fixture
def more():
    return expansion("", FILES)


def edit(file, old, new):
    text = Path(file).read_text(encoding="utf-8")
    assert old in text
    Path(file).write_text(text.replace(old, new), encoding="utf-8")


def test_coverage_is_of_the_expansions_own_parts(run, more):
    (more / "echo.quest").unlink()
    report = json.loads(run("check more --coverage --format json").stdout)
    assert report["diagnostics"] == []
    assert [(Path(r["file"]).name, r["kind"], r["verdict"]) for r in report["coverage"]] == [
        ("short.quest", "victory", "shown"),
        ("troll.quest", "victory", "shown"),
        ("troll.quest", "card", "shown"),
        ("troll.quest", "trigger", "shown"),
    ]


def test_check_sees_an_edit_to_the_game_through_its_cache(run, more):
    (more / "echo.quest").unlink()
    run("check more --strict")
    edit("caves/mine/mission.quest", "announce a beast wakes to every beast", "trail += 0")
    assert "dead-trigger" in run("check more").stdout


def test_a_story_of_the_mission_is_in_its_variant(run, more):
    played = run("play more --story echo --mission short --choices A --format json")
    assert json.loads(played.stdout)["status"] == "completed"
    assert "1 story booklet" in run("print more --mission short --what stories").stdout
    assert "echo" in run("odds more --mission short --format json").stdout


def test_a_save_and_a_graph_need_neither_folder(run, more):
    run("play more --save game.json --format json")
    run("build more --out graph.json")
    shutil.rmtree("caves")
    shutil.rmtree("more")
    for command in ("play --load game.json", "play graph.json --mission mine"):
        assert (
            json.loads(run(f"{command} --choices A --format json").stdout)["status"] == "finished"
        )


def test_simulate_names_the_variant_and_refuses_a_card_that_is_out(run, refused, more):
    assert "A Short Shift" in run("simulate more --games 2 --jobs 1").stdout
    assert "is taken out" in refused("simulate more --games 2 --set coal.worth=2")


def test_each_mission_prints_the_cards_that_it_has(more):
    catalogue = open_catalogue(["more"])
    shared = ["pebble", "mine/lamp", "mine/mole", "mine/ruby"]
    assert [each.key for each in catalogue.in_mission("short")] == [*shared, "short/troll"]
    assert {each.key for each in catalogue.in_mission("mine")} == {
        *shared,
        "mine/coal",
        "mine/troll",
    }
    assert catalogue.find("troll", "short").text == "When a beast wakes: Growl."


def test_the_site_shows_one_mission_with_its_additions_and_how_a_variant_differs(run, more):
    run("site more --out out")
    mine, short = (Path(f"out/missions/{n}.html").read_text("utf-8") for n in ("mine", "short"))
    assert all(title in mine for title in ("Troll", "Mole", "The Echo", "M-1"))
    words = " ".join(re.sub("<[^>]*>", " ", short).split())
    assert "Based on: The Mine" in words
    designers = Path("out/designers.html").read_text("utf-8").partition('id="mission-short"')[2]
    assert "The Mine This mission Pace 2 3" in " ".join(re.sub("<[^>]*>", " ", designers).split())
    assert "Cards taken out Coal" in words
    assert "Worth: 4 → 2" in words


def test_art_comes_from_the_folder_that_names_it_and_templates_from_either():
    template = '<svg viewBox="0 0 63 88"><text>%s</text>{{ art(0, 0, 63, 40) }}</svg>'
    game = {
        "z.quest": 'find opal\n  art: "a.png"\nfind jet\n  art: "../more/a.png"\n',
        "a.png": picture(size=(40, 30)),
        "templates/find.svg": template % "of the game",
        "templates/beast.svg": template % "not used",
    }
    own = {
        "a.quest": TROLL + '  art: "a.png"\n',
        "a.png": picture(size=(30, 40)),
        "templates/beast.svg": template % "of the expansion",
    }
    expansion("", own, game)
    catalogue, pictures = open_catalogue(["more"]), []
    faces = Faces(catalogue, art_href=lambda each: pictures.append(each) or each.name)
    opal, troll, jet = (faces.front(catalogue.find(n, "mine")) for n in ("opal", "troll", "jet"))
    assert "of the game" in opal.svg
    assert "of the expansion" in troll.svg
    assert len({each.data for each in pictures}) == 2
    assert "is outside the project" in jet.problems[0].message


@pytest.mark.parametrize(("repository", "shows_game"), [(".", True), ("more", False)])
def test_diff_takes_the_game_as_it_was_if_the_repository_has_it(run, more, repository, shows_game):
    who = ["-c", "user.name=T", "-c", "user.email=t@example.invalid"]
    for words in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "First"]):
        subprocess.run(["git", *words], cwd=repository, check=True)
    edit("caves/rules.quest", '"Pebble"', '"Boulder"')
    edit("more/short.quest", "remove card coal", "remove card mole")
    report = run("diff HEAD more").stdout
    assert "coal" in report
    assert "mole" in report
    assert ("Boulder" in report) == shows_game


def test_fmt_lays_out_the_new_lines_and_leaves_the_game_alone(run):
    text = 'use caves\nmission  a  "A"  based  on  mine\nremove  cards  mole ,ruby\n'
    tests = "for tests only\nextend  mission  a\nUse  fixtures  of  mine\n"
    expansion("", {"a.quest": text, "b.quest": tests}, {"z.quest": "find   opal\n"})
    run("fmt more")
    lines = [x for name in "ab" for x in Path(f"more/{name}.quest").read_text().split("\n") if x]
    assert lines[1:3] == ['mission a "A" based on mine', "remove cards mole, ruby"]
    assert lines[4:] == ["extend mission a", "use fixtures of mine"]
    assert Path("caves/z.quest").read_text() == "find   opal\n"


def test_a_translation_starts_from_the_games(run, more):
    run("export caves --to po --language fr")
    edit("caves/translations/fr.po", '"Mole"\nmsgstr ""', '"Mole"\nmsgstr "Taupe"')
    run("export more --to po --language fr")
    edit("more/translations/fr.po", '"Troll"\nmsgstr ""', '"Troll"\nmsgstr "Ogre"')
    catalogue = open_catalogue(["more"], "fr")
    assert [catalogue.find(card, "short").title for card in ("mole", "troll")] == ["Taupe", "Ogre"]
    edit("more/translations/fr.po", "Taupe", "Mulot")
    run("export more --to po --language fr")
    assert open_catalogue(["more"], "fr").find("mole", "mine").title == "Mulot"


def test_the_table_watches_whichever_game_is_named(more):
    watcher = Watcher(["more"], more.resolve(), time.time_ns())
    for files in (
        {"caves/z.quest": "find opal"},
        {"more/questdeck.yaml": "version: 2\nruleset: ../pit\n"},
        {"pit/questdeck.yaml": ""},
        {"pit/rules.quest": "ruleset caves"},
    ):
        write_files("", files)
        assert [watcher.has_changed() for _ in range(3)] == [False, True, False]
