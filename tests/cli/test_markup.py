"""Emphasis, icons, line breaks, speakers and chapters' pictures: in play, and in `check`."""

import json
from pathlib import Path

import pytest
from marked_up import GAME, STORY, write_project

import questdeck
from questdeck import Run
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.menus import describe
from questdeck_workbench.table.table import Table

SAID = "Keeper: Stand very still.\nIt costs 2[coin], *or* <b>."


@pytest.fixture
def skep():
    return write_project(Path("skep"))


@pytest.fixture
def hive():
    return write_project(Path("hive"), GAME)


def found(folder):
    return [(each.code, each.line, each.column, each.message) for each in questdeck.check(folder)]


def test_a_pipe_gets_plain_words_and_the_line_break(run, skep):
    shown = run("play skep --seed 1", "A\n").stdout
    assert f"\n{SAID}\n" in shown
    assert "You chose: Follow the [bee] home\n" in shown
    assert "\x1b" not in shown


def test_a_terminal_gets_styles_across_wrapped_lines(run, skep, write, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "21")
    write(
        "long.quest",
        "story s\n  chapter 1\n    > a {italic: bbbbbbbbbbbbbb cccccc} d\n    end ended",
    )
    shown = run("play long.quest --seed 1").stdout
    assert "a \x1b[3mbbbbbbbbbbbbbb\x1b[0m\n\x1b[3mcccccc\x1b[0m d\n" in shown
    assert "\x1b[36m\x1b[1mKeeper:\x1b[0m Stand \x1b[1mvery" in run("play skep --seed 1").stdout


def test_a_value_of_several_lines_still_runs_on(run, write):
    story = 'story s\n  variable v: text = lines "a", "b"\n  chapter 1\n    > {v}.\n    end ended\n'
    assert "\na b.\n" in run(f"play {write('s.quest', story)} --seed 1").stdout


def test_cards_and_rules_are_looked_up_with_their_markup(run, hive):
    shown = run("play hive --bots 1 --seed 1", "card queen\nrule H-1\n").stdout
    assert "Gain 2 [drop].\n  She never leaves.\n  Ask the [bee] {twice}.\n" in shown
    assert "  Deal one [cards].\n" in shown
    assert "| All is calm.\n" in shown


def test_json_adds_runs_only_where_there_is_markup(run, skep):
    follow, wait = json.loads(run("play skep --format json").stdout)["options"]
    assert follow["text"] == "".join(each["text"] for each in follow["runs"])
    assert follow["runs"][1] == {"text": "[bee]", "styles": [], "icon": "bee"}
    assert set(wait) == {"letter", "id", "text"}


def test_the_api_gives_plain_text_and_runs(skep):
    game = questdeck.load(skep).start()
    chapter, prose = game.log()
    assert (chapter.text, chapter.runs, chapter.picture) == ("The Orchard", (), "art/orchard.png")
    assert prose.text == SAID
    assert prose.runs == (
        Run(text="Keeper:", styles=("speaker",)),
        Run(text=" Stand "),
        Run(text="very ", styles=("bold",)),
        Run(text="still", styles=("bold", "italic")),
        Run(text="."),
        Run(text="\n"),
        Run(text="It costs 2"),
        Run(text="[coin]", icon="coin"),
        Run(text=", *or* <b>."),
    )
    assert (game.prompt, game.prompt_runs[1]) == ("Which way?", Run(text="way", styles=("italic",)))
    assert [len(option.runs) for option in game.options] == [4, 0]
    game.choose("A")
    assert game.log()[-2].picture == ""


def test_the_flavour_of_a_card_keeps_its_markup(hive):
    told = questdeck.load(hive).start().log()[0]
    assert told.text == "Dealt: a face-down card. She never leaves.\nAsk the [bee] {twice}."
    assert Run(text="never", styles=("italic",)) in told.runs


def test_the_recap_of_a_save_keeps_markup_and_picture_on_edited_content(skep):
    game = questdeck.load(skep).start()
    game.save("s.json")
    write_project(skep, STORY.replace("Stand", "Sit").replace("= 2", "= 3"))
    assert questdeck.load(skep).resume("s.json").log() == game.log()


def test_the_table_is_sent_icons_and_pictures(skep):
    table = Table([str(skep)], m.Setup(seed=1))
    shown, art = table.shown(None, 99), table.drawn[0].art
    assert art[shown.log[0].picture.removeprefix("/art/")].media_type == "image/png"
    assert shown.log[1].runs[7].icon.path.startswith("M")
    bee = shown.choices[0].runs[1].icon
    assert (art[bee.address.removeprefix("/art/")].media_type, bee.aspect) == ("image/svg+xml", 1.5)
    table.choose(m.Choose(0))
    badge = table.shown(None, 99).log[-1].runs[1].icon
    assert (badge.label, badge.path, badge.address) == ("royal jelly", "", "")


@pytest.mark.parametrize(
    ("seat", "card"), [("0", "Drone"), ("all", "Drone"), ("1", "a face-down card")]
)
def test_runs_at_the_table_keep_secrets(hive, seat, card):
    table = Table([str(hive)], m.Setup(seed=1, seats=("person", "person")))
    shown = table.shown(seat, 99)
    assert shown.log[0].runs[1] == m.Run(card, ("italic",), None)
    assert shown.description_runs[0][1] == m.Run("calm", ("bold",), None)
    assert describe(table.playable, *table.drawn).rules[0].text == ["Deal one [cards]."]


def test_sound_pictures_and_badges_are_not_reported(skep):
    assert found(skep) == []


def test_an_unknown_icon_is_reported_once_at_its_name(skep):
    write_project(skep, STORY.replace("icon: bee", "icon: bea").replace("badge:", "icon:"))
    assert found(skep) == [
        ("unknown-icon", 2, 38, "There is no icon called `bea`. It is used in 2 places."),
        ("unknown-icon", 16, 22, "There is no icon called `royal_jelly`."),
    ]
    near, far = (each.suggestion for each in questdeck.check(skep))
    assert near == "Did you mean `bee`?"
    assert "`icons/royal_jelly.svg`" in far


def test_an_icon_with_a_script_is_reported_and_not_shown(skep):
    (skep / "icons/Royal Jelly.svg").write_text('<svg viewBox="0 0 1 1"><script/></svg>')
    assert found(skep) == [("art", 16, 23, "The art `icons/Royal Jelly.svg` holds a script.")]
    table = Table([str(skep)], m.Setup(seed=1))
    table.choose(m.Choose(0))
    assert table.shown(None, 99).log[-1].runs[1].icon.address == ""


@pytest.mark.parametrize("heading", ["", "ruleset r\nextend kind chapter\n  act: number = 1\n"])
@pytest.mark.parametrize(
    ("art", "reason"),
    [
        ('"art/Orchard.PNG"', "is not in the project"),
        ('"../orchard.png"', "is outside the project"),
        ('"a sketch of hives"', None),
        ("7", None),
    ],
)
def test_the_art_of_a_chapter_is_looked_for_if_it_names_an_image(skep, heading, art, reason):
    write_project(skep, f"{heading}story s\n  chapter 1\n    art: {art}\n    end ended\n")
    faults = [each[3] for each in found(skep) if each[0] in ("art", "unknown-field")]
    assert faults == ([f"The art `{art[1:-1]}` {reason}."] if reason else [])
