import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote_plus

import polib
import pytest

import questdeck
from questdeck.options import open_content
from questdeck.publish.catalogue import open_catalogue
from questdeck_compiler.project.resources import content_folder
from questdeck_runtime.graph.terms import Speech
from questdeck_site import card_pages
from questdeck_site.builder import contents
from questdeck_site.pages import Site
from questdeck_site.query import select

ORCHARD = """\
ruleset orchard "Orchard"
  players: 1 to 2

kind fruit
  taste: one of sweet, very-sour
  motto: optional text

extend kind player
  counter coins from 0 to 999
  zone basket of fruit in play

moment you pick <prize: fruit>

action gain <n: number> coins
  says "Gain {n} {n: coin|coins}."
  your coins += n

action rest <n: number> turns

fruit pear "Pear"
  taste: very-sour
  motto: "Eat me."
  ruling: "It is not an apple."
  when you pick this
    gain 1 coins
    gain 22 coins
    if your coins >= 3
      gain 112 coins
      rest 2 turns

replace action take a turn
  if pear's motto == "Eat me." and pear's taste is very-sour
    > {pear} is {pear's taste}: {pear's motto}
  choose "What now?"
  option "Stop"
    end the game
  option "Go on"
"""
POLISH = {
    "Pear": "Gruszka",
    "very sour": "bardzo kwaśna",
    "taste": "smak",
    "coins": "monety",
    "Eat me.": "Zjedz mnie.",
    "It is not an apple.": "To nie jabłko.",
    "Gain {n} {n: coin|coins}.": "Weź {n} {n: monetę|monety|monet}.",
    "rest {n} turns": "odpocznij {n} {n: turę|tury|tur}",
    "when you pick {prize}": "gdy zrywasz {prize}",
    "this": "tę kartę",
    "if {0}": "jeśli {0}",
    "your {0}": "twoje {0}",
    "{0} is at least {1}": "co najmniej {1} wynoszą {0}",
    "{pear} is {pear's taste}: {pear's motto}": "{pear's motto} {pear} jest {pear's taste}",
    "What now?": "Co teraz?",
}
TOLL = """\
story toll "The Toll"
  counter coins from -5 to 5000 = 5
  chapter gate
    > The gate is shut for the night.
    >
    > You have {coins} {coins: coin|coins}.
    option "Pay the keeper of the gate"
      end completed
    option "Wait"
      end ended
"""
COINS = "You have {coins} {coins: coin|coins}."
PO = Path("translations/pl.po")


def translate(texts=None):
    """Fill in what is given, and copy the original for the rest."""
    file = polib.pofile(str(PO))
    given = {COINS: "Masz {coins} {coins: monetę|monety|monet}.", **(texts or {})}
    for entry in file:
        entry.msgstr = given.get(entry.msgid, entry.msgstr or entry.msgid)
    file.save()


def findings():
    return [(each.code, each.source_line) for each in questdeck.check(".")]


@pytest.fixture
def start(write, run):
    def start(source, texts=None):
        write("questdeck.yaml", "name: game\n")
        write("game.quest", source)
        run("export --to po --language pl")
        translate(texts)

    return start


def test_rules_text_is_translated_once_for_each_phrase_with_its_plurals(start):
    start(ORCHARD, POLISH)
    (pear,) = open_catalogue(["."], "pl").entries
    assert pear.text.split("\n") == [
        "Gdy zrywasz tę kartę:",
        "  Weź 1 monetę. Weź 22 monety.",
        "  Jeśli co najmniej 3 wynoszą twoje monety: Weź 112 monet. Odpocznij 2 tury.",
    ]
    assert (pear.id, pear.title, pear.rulings) == ("pear", "Gruszka", ("To nie jabłko.",))
    shown = [(value.label, value.text) for value in pear.values]
    assert shown == [("Smak", "bardzo kwaśna"), ("Motto", "Zjedz mnie.")]


def test_rules_compare_the_original_values_and_players_read_the_translated(start, run):
    start(ORCHARD, POLISH)
    played = run("play . --language pl", "quit\n").output
    assert "Zjedz mnie. Gruszka jest bardzo kwaśna" in played
    assert "Co teraz?" in played


@pytest.mark.parametrize(
    ("coins", "word"),
    [(0, "monet"), (1, "monetę"), (-2, "monety"), (12, "monet"), (201, "monet"), (1024, "monety")],
)
def test_play_picks_the_plural_form_of_the_language(start, run, coins, word):
    start(TOLL.replace("= 5", f"= {coins}"))
    assert f"Masz {coins} {word}.\n" in run("play . --language PL").output


def test_a_save_moves_between_languages_and_keeps_its_own(start, run):
    start(TOLL, {"Wait": "Czekaj"})
    run("play . --save english.json")
    moved = run("play . --language pl --load english.json --save polish.json")
    assert "B) Czekaj" in moved.output and not moved.stderr
    assert "Masz 5 monet." in run("play --load polish.json").output
    assert "B) Wait" in run("play . --load polish.json").output


def test_translating_every_text_changes_no_game(run):
    shutil.copytree(content_folder() / "ooo", "game")
    run("export game --to po --language de")
    file = polib.pofile("game/translations/de.po")
    for entry in file:
        entry.msgstr = f"«{entry.msgid}»"
    file.save()
    assert len({(entry.msgctxt, entry.msgid) for entry in file}) == len(file)

    def played(more):
        run(f"play game --players 2 --bots 2 --bot random --max-turns 12 --format json {more}")
        steps = json.loads(Path("s.json").read_text(encoding="utf-8"))["steps"]
        return [step["key"] for step in steps]

    before, after = played("--save s.json"), played("--save s.json --language de")
    assert len(before) > 10
    assert after == before
    cards = open_content(["game"], "de").graph.cards
    assert all(card.title.startswith("«") for card in cards if card.title)


VARYING = """
story s
  flag wet
  scene greet with <who: text>
    "Ferryman" > {in a cycle: Hello|Welcome back}, {bold: {who}}.
  chapter 1
    play greet with "Ada"
    and > It is {if wet: damp|dry}.
    option "Wade {only once: in}"
      set wet
      goto 1
    option "Leave" once
      end ended
"""


def test_words_that_vary_are_translated_whole(start, run):
    texts = {
        "It is {if wet: damp|dry}.": "Jest {if wet: mokro|sucho}.",
        "Wade {only once: in}": "Brodź {only once: dalej}",
    }
    start(VARYING, texts)
    (greeting,) = (each.msgid for each in polib.pofile(str(PO)) if "Hello" in each.msgid)
    translate({greeting: greeting.replace("Hello|Welcome back", "Cześć|Witaj znów")})
    said = run("play --language pl --choices A,A,B").stdout
    for words in ("Cześć, Ada. Jest sucho.", "Witaj znów, Ada. Jest mokro.", "Brodź dalej"):
        assert words in said
    assert said.count("dalej") == 1


def test_the_example_is_wholly_translated(run):
    assert questdeck.check("examples") == []
    result = run("play examples --language pl --choices A,A,A --seed 1")
    assert "Masz 1 pensa." in result.output and not result.stderr


def test_exporting_again_changes_nothing(start, run):
    start(TOLL)
    run("export --to po --language pl")
    first = PO.read_bytes()
    assert "0 to translate, 0 to revise" in run("export --to po --language pl").output
    assert PO.read_bytes() == first


def test_a_moved_paragraph_keeps_its_translation(start, write, run):
    start(TOLL, {"The gate is shut for the night.": "Zamknięte."})
    write("game.quest", TOLL.replace("    > The gate", "    > It rains.\n    >\n    > The gate"))
    assert [code for code, _ in findings()] == ["missing-translation"]
    played = run("play . --language pl")
    assert "It rains.\n\nZamknięte.\n\nMasz 5 monet." in played.output
    assert "not translated" in played.stderr
    assert "1 to translate, 0 to revise" in run("export --to po --language pl").output
    assert findings() == [("missing-translation", 'msgstr ""')]


def test_a_reworded_option_is_outdated_until_it_is_revised(start, write, run):
    start(TOLL, {"Pay the keeper of the gate": "Zapłać"})
    write("game.quest", TOLL.replace("Pay the keeper", "Rob the keeper"))
    for _ in ("before the export", "after it"):
        assert findings() == [("outdated-translation", 'msgstr "Zapłać"')]
        assert "A) Rob the keeper" in run("play . --language pl").output
        run("export --to po --language pl")
    assert '#| msgid "Pay the keeper of the gate"' in PO.read_text(encoding="utf-8")
    PO.write_bytes(PO.read_bytes().replace(b"#, fuzzy\n", b""))
    assert findings() == []


def test_a_removed_text_keeps_its_translation_for_its_return(start, write, run):
    start(TOLL, {"Wait": "Czekaj"})
    write("game.quest", TOLL.replace('option "Wait"', "# Not yet").replace("  end ended", ""))
    run("export --to po --language pl")
    assert '#~ msgstr "Czekaj"' in PO.read_text(encoding="utf-8")
    write("game.quest", TOLL)
    run("export --to po --language pl")
    assert '\nmsgstr "Czekaj"' in PO.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Masz monety.", "leaves out the placeholder `{coins}`"),
        ("Masz {monety}.", "no placeholder `{monety}`"),
        ("Masz {coins} {coins: a|b}.", "is 2, and this language has 3"),
        ("Masz {coins} {.", "has no partner"),
    ],
)
def test_a_faulty_placeholder_is_reported_and_the_original_shown(start, run, text, complaint):
    start(TOLL, {COINS: text})
    (fault,) = questdeck.check(".")
    assert (fault.code, fault.source_line) == ("translation-placeholder", f'msgstr "{text}"')
    assert complaint in fault.message
    assert "You have 5 coins." in run("play . --language pl").output


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('msgid "a"\nmsgstr "b\n', 2),
        ('msgid "a"\nmsgstr "say "b""\n', 2),
        ('msgid "a"\nmsgstr “b”\n', 2),
        ('msgid "a"\n\nmsgid "b"\nmsgstr ""\n', 3),
        ('msgid "a"\nmsgstr "b"\n\nmsgid "a"\nmsgstr "c"\n', 5),
        ('msgid "a"\nmsgstr "b"\n<<<<<<< HEAD\n', 3),
        ('msgid "a"\nmsgstr "b"\nmsgctxt "c"\n', 3),
        ('"stray"\n', 1),
        ('msgid ""\nmsgstr ""\n"Plural-Forms: nplurals=2; plural=n/0;\\n"\n', 3),
        ('msgid ""\nmsgstr ""\n"Plural-Forms: nplurals=2; plural=n;\\n"\n', 3),
    ],
)
def test_a_broken_file_is_reported_at_its_line_and_never_overwritten(start, run, text, line):
    start(TOLL)
    PO.write_text(text, encoding="utf-8")
    (fault,) = questdeck.check(".")
    assert (fault.code, fault.line) == ("broken-translation", line)
    for command in ("play . --language pl", "export --to po --language pl"):
        assert f"pl.po:{line}" in run(command, status=1).output
    assert PO.read_text(encoding="utf-8") == text


def test_an_empty_translation_does_not_bury_other_findings(write, run):
    write("questdeck.yaml", "name: game\n")
    write("game.quest", ORCHARD)
    run("export --to po --language pl")
    missing = [each for each in questdeck.check(".") if each.code == "missing-translation"]
    assert len(missing) == 10 and missing[-1].message.endswith(" more.")


def test_an_unknown_language_is_refused_with_those_that_exist(start, refused):
    start(TOLL)
    assert "The project has: pl." in refused("play . --language fr")
    assert "not a language code" in refused("export --to po --language ../x")
    assert "not a .po or .pot file" in refused("export --to po --out game.quest")
    assert "its language is `pl`" in refused(f"export --to po --language fr --out {PO}")


def test_a_link_cannot_lead_out_of_the_project(write, refused):
    write("game/questdeck.yaml", "name: game\n")
    write("game/game.quest", TOLL)
    write("elsewhere/pl.po", "private\n")
    Path("game/translations").symlink_to("../elsewhere")
    for command in ("check game", "play game --language pl", "export game --to po --language fr"):
        assert "outside its project" in refused(command)


def test_quotes_backslashes_and_braces_come_through_as_text(start, run):
    odd = 'He says "C:\\new" {{twice}},' + "  and - so on" * 20
    start(TOLL.replace("The gate is shut for the night.", odd), {odd: 'Mówi "C:\\new" {{2}} %s'})
    assert findings() == []
    assert 'Mówi "C:\\new" {2} %s' in run("play . --language pl").output


def test_the_file_offers_every_fixed_word_that_the_site_asks_for(run, monkeypatch):
    asked = set()
    run("export examples --to po --out texts.pot")
    monkeypatch.setattr(Speech, "fixed", lambda _, english: asked.add(english) or english)
    catalogue = open_catalogue(["examples"], "pl")
    asked.clear()
    list(contents(Site(catalogue)))
    offered = {entry.msgid for entry in polib.pofile("texts.pot")}
    assert "Cards" in asked
    assert {words for words in asked if any(map(str.isalpha, words))} - offered == set()


def test_a_translated_site_links_to_searches_that_find_the_card():
    catalogue = open_catalogue(["examples"], "pl")
    heron = catalogue.by_key["heron"]
    (page,) = (p for p in card_pages.build(Site(catalogue)) if p.path == "cards/heron.html")
    queries = [unquote_plus(query) for query in re.findall(r'\?query=([^"]+)"', page.body_html)]
    assert "temper=drażliwe" in queries
    for query in (*queries, "kind:mieszkaniec", "kind:local", "czapla"):
        assert heron in select(catalogue, query), query
    faces = Site(catalogue).faces
    assert "MIESZKANIEC" in faces.front(heron).svg and "Mieszkaniec" in faces.back(heron).svg


@pytest.mark.parametrize(
    ("code", "tag"),
    [("sr@latin", "sr-Latn"), ("sr_RS@latin", "sr-Latn-RS"), ("ca@valencia", "ca-x-valencia")],
)
def test_a_language_may_have_a_modifier(write, run, code, tag):
    write("questdeck.yaml", "name: game\n")
    write("game.quest", 'kind gem\ngem ruby "Ruby"\n')
    run(f"export --to po --language {code}")
    po = polib.pofile(f"translations/{code}.po")
    po.find("Ruby", by="msgid").msgstr = "Rubin"
    po.save()
    run(f"site --language {code} --out out")
    page = Path("out/cards/ruby.html").read_text("utf-8")
    assert f'lang="{tag}"' in page and "<h1>Rubin</h1>" in page
