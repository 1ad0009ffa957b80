"""Emphasis, icons, line breaks, speakers and chapters' pictures: in play, and in `check`."""

import json
from pathlib import Path

import pytest
from marked_up import BEE, GAME, STORY, write_project

import questdeck
from questdeck import Run
from questdeck_compiler.cache.store import SWITCH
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


def imported(run, write, cell, column="text"):
    write("c.json", json.dumps([{"name": "Rake", column: cell}]))
    return run("import c.json --out -").stdout.partition('"Rake"\n')[2].strip()


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("<b>Dig.</b> 2[coin] <I>or</I>", '"{bold: Dig.} 2{icon: coin} {italic: or}"'),
        ("a<b> b </b>c", '"a {bold: b} c"'),
        ("<b>a <i>b</b> c</i>", '"{bold: a {italic: b}} {italic: c}"'),
        ("<i>a\n\nb</i> c", '"{italic: a}", "", "{italic: b} c"'),
        ('<b>{T}|"a\\"</b>', r'"{{{bold: T}}}|{bold: \"a\\\"}"'),
        ("[per_player][x](1) <b>", '"{badge: per_player}{badge: x}(1) <b>"'),
        ("<b></b>a <u>b</u>", '"a <u>b</u>"'),
    ],
)
def test_a_cell_is_imported_with_its_markup(run, write, cell, written):
    assert imported(run, write, cell) == f"text: formatted {written}"


@pytest.mark.parametrize(
    "cell", ["[[Tool]] [1] [two words] [a](b.html)", "a <b> *b* </i> <em>c</em> {bold: d}"]
)
def test_other_markup_stays_text(run, write, cell):
    assert imported(run, write, cell) == f'text: "{cell}"'


@pytest.mark.parametrize(
    ("column", "cell", "written"),
    [
        ("flavour", "<i>a</i> {b}\n[sun]", "> {italic: a} {{b}}\n  >\n  > {icon: sun}"),
        ("tags", ["<b>a</b>", "{b}"], 'tags: formatted "{bold: a}", "{{b}}"'),
        ("ruling", "<b>a</b>\nb", 'ruling: formatted "{bold: a}", "b"'),
        ("art", "a[old].png", 'art: "a[old].png"'),
        ("deck", [{"of": ["coin"]}], 'deck: "{of: [coin]}"'),
    ],
)
def test_which_columns_take_markup(run, write, column, cell, written):
    assert imported(run, write, cell, column) == written


@pytest.mark.parametrize(("version", "text"), [(1, "<b>a</b> [b]"), (2, "a [b]")])
def test_a_live_source_reads_markup_from_version_2(run, write, version, text):
    write("p/questdeck.yaml", f"version: {version}\nsources: [c.csv]\n")
    write("p/c.csv", "name,text,flavour\nRake,<b>a</b> [b],<b>a</b> [b]\n")
    (card,) = json.loads(run("export p --to json --out -").stdout)["cards"]
    assert (card["values"]["text"], card["flavour"]) == (text, [text])
    assert found("p") == []


def test_a_tag_in_an_export_imports_back_as_text(run, write):
    write("a.quest", 'kind tool\n  use: text\ntool t "T"\n  use: "<b>a</b>"\n')
    run("export a.quest --to json --out b.json")
    assert 'use: "<b>a</b>"' in run("import b.json --out -").stdout


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ('text: formatted "a {bold: {n}}"', (5, 30, "nothing that varies")),
        ('text: formatted "{at random: a|b}"', (5, 20, "nothing that varies")),
        ('text: formatted "a {bold: b"', (5, 22, "has no partner")),
        ('n: formatted "1"', (5, 6, "takes a number")),
        ('text: formatted "{icon: nope}"', (5, 27, "no icon called")),
    ],
)
def test_faults_in_a_formatted_field(write, line, fault):
    kind = "kind tool\n  text: optional text\n  n: optional number\n"
    ((_, number, column, message),) = found(write("t.quest", f"{kind}tool t\n  {line}\n"))
    assert (number, column) == fault[:2]
    assert fault[2] in message


def test_formatted_is_still_a_name(write):
    source = (
        "kind formatted\n  formatted: one of formatted, raw\nformatted a\n  formatted: formatted\n"
    )
    assert found(write("t.quest", source)) == []


def test_a_formatted_field_is_translated_once_with_its_markup(run, hive):
    source = GAME.replace("{italic: hums}.", "{italic: hums}.\n  cry: optional text")
    source = source.replace('"Drone"', '"Drone"\n  cry: formatted "{bold: Buzz} {icon: bee}"')
    write_project(hive, source.replace("{flavour of queen}", "Cry: {drone's cry}"))
    assert "Cry: Buzz [bee]" in run("play hive --bots 1 --seed 1").stdout
    run("export hive --to po --language de --out hive/translations/de.po")
    po = hive / "translations/de.po"
    listed = 'msgid "{bold: Buzz} {icon: bee}"\nmsgstr "'
    assert po.read_text().count("Buzz") == 1
    po.write_text(po.read_text().replace(listed, listed + "{icon: sun} {italic: Summ}"))
    shown = run("play hive --bots 1 --seed 1 --language de", "card drone\n").stdout
    assert "Cry: [sun] Summ" in shown
    assert "cry: [sun] Summ" in shown


def test_a_map_has_no_braces_and_every_alternative(run, skep):
    write_project(skep, STORY.replace('"Wait"', '"{at random: Wait|Sit}"'))
    drawn = run("graph skep --to mermaid").stdout
    assert "{" not in drawn
    assert "Sit" in drawn
    assert "home" in drawn


def test_a_change_of_emphasis_alone_is_in_a_diff(run, hive):
    write_project(Path("new"), GAME.replace("{italic: never}", "{bold: never}"))
    assert "{bold: never}" in run("diff hive new").stdout.replace("\\", "")


@pytest.mark.parametrize(
    ("line", "file", "code"),
    [('art: "b.svg"', "b.svg", "[art]"), ("> {icon: b}", "icons/b.svg", "[unknown-icon]")],
)
def test_a_cached_check_looks_for_pictures_afresh(
    run, write, monkeypatch, tmp_path_factory, line, file, code
):
    monkeypatch.delenv(SWITCH, raising=False)
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: cache)
    write("s.quest", f"story s\n  chapter 1\n    {line}\n    end ended\n")
    assert code in run("check s.quest").output
    write(file, BEE)
    assert "no faults" in run("check s.quest").output
    Path(file).unlink()
    assert code in run("check s.quest").output
    assert any(cache.rglob("checks/*"))
