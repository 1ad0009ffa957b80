"""Story cards, read back from the PDF by somebody who has nothing else.

With QUESTDECK_WHOLE=1 every bundled story is followed through 200 plays, in place of a sample.
"""

import os
import re
from pathlib import Path
from random import Random

import pytest
from card_reader import Referee, decks_in, follow, passage
from click.testing import CliRunner
from PIL import Image
from pypdf import PdfReader
from rich_stories import RichStory

from questdeck.main import cli
from questdeck.publish.catalogue import open_catalogue
from questdeck_compiler.load import open_paths
from questdeck_site.books.text import books
from questdeck_site.box.canvas import Studio
from questdeck_site.box.story_cards import deck_of
from questdeck_site.faces import SIZES

IS_WHOLE = bool(os.environ.get("QUESTDECK_WHOLE"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def printed(path, *options, what="story-cards"):
    words = ["print", path, "--what", what, "--out", "out.pdf", *options]
    result = CliRunner().invoke(cli, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert "warning[" not in result.output
    return "out.pdf"


def written(text):
    Path("s.quest").write_text(text, encoding="utf-8")
    return "s.quest"


def play_all(path, plays, *options):
    decks, graph = decks_in(printed(path, *options)), open_paths([path]).graph
    own = [story for story in graph.stories if (story.title or story.id) in decks]
    for story in own:
        referee, deck = Referee(graph, story), decks[story.title or story.id]
        for seed in range(plays):
            follow(deck, referee.play(seed))
        for number, side in deck.items():
            assert all(row.side != number for row in side.rows), "It shows what it asks for."
    return decks


def everything(side):
    return " ".join(row.text for row in side.rows)


@pytest.mark.parametrize("game", ["examples", "neverland"])
def test_a_reader_meets_the_chapters_and_endings_of_the_interpreter(game):
    stories = open_paths([game]).graph.stories
    sample = stories if IS_WHOLE else Random(0).sample(stories, min(2, len(stories)))
    chosen = (word for story in sample for word in ("--story", story.id))
    decks = play_all(game, 200 if IS_WHOLE else 25, "--duplex", *chosen)
    assert set(decks) == {story.title for story in sample}


def test_so_does_a_reader_of_random_stories_with_scenes_counts_and_weights():
    seeds = range(100 if IS_WHOLE else 8)
    texts = (RichStory(seed).text.replace("story random", f"story r{seed}") for seed in seeds)
    assert len(play_all(written("\n".join(texts)), 6)) == len(seeds)


def test_a_changed_number_on_a_card_is_noticed():
    story = "story s\n  counter n from 0 to 9\n  chapter 1\n    n += {}\n    if n > 2\n"
    story += "      end failed\n    end ended\n"
    deck = decks_in(printed(written(story.format(2))))["s"]
    graph = open_paths([written(story.format(3))]).graph
    with pytest.raises(AssertionError):
        follow(deck, Referee(graph, graph.stories[0]).play(0))


FORK = """\
story fork "The Fork"
  flag armed
  chapter 7 "Crossroads"
    > Two roads.
    if not armed
      option "Left"
        > A BOG.
      option "Right"
        check d6 > 3
          success
            > A CROWN.
          failure
            > A WOLF.
    > At last, an INN.
    end ended
"""


def test_no_side_shows_what_follows_a_choice_or_a_check_that_it_asks_for():
    deck = play_all(written(FORK), 20)["The Fork"]
    assert not re.search("BOG|CROWN|WOLF|INN|d6", everything(deck["7"]))
    (asking,) = (side for side in deck.values() if "d6" in everything(side))
    assert not re.search("CROWN|WOLF|INN", everything(asking))


def test_with_duplex_the_results_are_on_the_back_of_the_chapter():
    deck = decks_in(printed(written(FORK), "--duplex"))["The Fork"]
    page, column, row = deck["7"].place
    assert page % 2 == 0
    assert deck["7.2"].place == (page + 1, 2 - column, row)


def test_long_chapters_and_many_options_run_on_and_nothing_is_cut():
    prose = " ".join(f"word{n}" for n in range(400))
    options = "".join(f'    option "Way {n}, {"far " * n}"\n      > Got {n}.\n' for n in range(30))
    text = f'story s\n  chapter 1 "One"\n    > {prose}\n{options}    > {"x" * 300}\n    end ended\n'
    deck = play_all(written(text), 40)["s"]
    assert [row.mark for row in passage(deck, "1") if row.mark][-5:] == [
        "Z",
        "AA",
        "AB",
        "AC",
        "AD",
    ]
    assert len(deck) > 10


def test_conditions_too_deep_for_a_card_go_on_in_a_part_of_their_own():
    lines = "".join(f"{'  ' * n}    if n > {n}\n{'  ' * n}      > Past {n}.\n" for n in range(14))
    after = "".join(f"{'  ' * n}    > Back at {n}.\n" for n in reversed(range(14)))
    text = f"story s\n  counter n from 0 to 20\n  chapter 1\n    n = d20\n{lines}{after}"
    deck = play_all(written(text + "    end ended\n"), 20)["s"]
    assert max(row.depth for side in deck.values() for row in side.rows if row.sort == "order") < 7


def test_a_title_too_long_for_the_head_of_a_card_is_whole_in_its_text():
    title = "Of the Many Things that Befell " * 6
    deck = decks_in(printed(written(f'story s\n  chapter 1 "{title}"\n    end ended\n')))["s"]
    assert title in everything(deck["1"])


def test_hundreds_of_choices_in_a_row_are_no_trouble():
    choices = '    choose\n    option "On"\n' * 400
    catalogue = open_catalogue([written(f"story s\n  chapter 1\n{choices}    end ended\n")])
    deck = deck_of(books(catalogue)[0], Studio(catalogue), SIZES["poker"])
    assert len(deck.sections[1].sides) == 401


def test_the_record_card_has_all_that_the_story_remembers():
    text = """\
story s
  flag old-key
  variable dry: yes or no = yes
  counter calm from -2 to 2 = 1
  counter gold from 0 to 500 = 7
  variable name: text = "Ada-Mae"
  chapter 1
    dry = calm - (gold - 7) > 0
    option "A secret" once
      goto 1
    option "Leave" if visits to 1 > 1 and dry
      end ended
"""
    deck = play_all(written(text), 5)["s"]
    record = " ".join(row.text.replace("  ", " ") for row in passage(deck, "*"))
    for each in ("old key", "dry (starts ticked)", "calm (starts at 1) -2 -1 0 1 2", "Ada-Mae"):
        assert each in record
    assert "from 0 to 500" in record
    assert "visits to 1" in record
    assert "secret" not in record


SCENE = """\
ruleset coven
use coven
extend kind player
  counter health from 0 to 9 = 5
action lose <n: number> health
  says "Lose {n} health."
  your health -= n
action consult <fee: number> witches
  > She does not look up from her knitting.
  option "Pay in blood"
    lose fee health
    stop
  option "Keep your question"
  > She sniffs.
story s "S"
  chapter intro
    consult 2 witches
    > Outside again.
    goto 9
  chapter 9
    repeat 2 times
      option "Knock"
      option "Give up"
        stop repeating
    end completed
"""


def test_an_action_that_is_a_scene_is_printed_with_its_chapter():
    deck = decks_in(printed(written(SCENE), "--story", "s"))["S"]

    def after(rows, mark):
        (row,) = (each for each in rows if each.mark == mark)
        return passage(deck, row.side, mark)

    opening = passage(deck, "1")
    paid, kept = after(opening, "A"), after(opening, "B")
    assert "knitting" in everything(deck["1"])
    assert paid[0].text == "Lose 2 health."
    assert kept[0].text == "She sniffs."
    assert after(paid, "§1") == after(kept, "§1")
    assert after(paid, "§1")[0].text == "Outside again."
    pages = PdfReader(printed("s.quest", "--story", "s", what="stories")).pages
    assert "Pay in blood" in pages[0].extract_text()


def test_a_ruleset_names_a_chapter_by_the_number_on_its_card():
    gate = 'action goto <next: chapter> later\n  says "Read {next} tomorrow."\n  read next\n'
    text = SCENE.replace("story s", gate + "story s").replace("goto 9", "goto coda later")
    deck = decks_in(printed(written(text + "  chapter coda\n    end ended\n")))["S"]
    assert any("Read Chapter 10 tomorrow." in everything(side) for side in deck.values())


def test_a_loop_with_a_choice_comes_back_to_its_heading():
    deck = decks_in(printed(written(SCENE), "--story", "s"))["S"]
    (start,) = passage(deck, "9")
    heading, body, _, after = passage(deck, start.side, start.mark)
    knock, give_up = passage(deck, body.side, body.mark)
    assert heading.text == "2 times:"
    assert passage(deck, knock.side, "A") == [start]
    assert passage(deck, give_up.side, "B") == passage(deck, after.side, after.mark)
    assert passage(deck, give_up.side, "B")[0].text == "The story is completed."


@pytest.mark.parametrize(
    ("labels", "numbers"),
    [
        ("a b c", "1 2 3"),
        ("intro 1 9 coda", "0 1 9 10"),
        ("intro 2 5", "1 2 5"),
        ("I II IV", "I II IV"),
        ("3 xi pier", "3 4 5"),
    ],
)
def test_the_writers_numbers_are_kept(labels, numbers):
    chapters = "".join(f'  chapter {each} "{each}"\n    end ended\n' for each in labels.split())
    deck = decks_in(printed(written(f"story s\n{chapters}")))["s"]
    assert [deck[each].title for each in numbers.split()] == labels.split()


def test_a_chapters_picture_is_on_its_first_side_unless_ink_is_saved():
    Path("questdeck.yaml").write_text("title: T\n")
    Image.new("RGB", (30, 20), "red").save("a.png")
    written('story s\n  chapter 1\n    art: "a.png"\n    end ended\n')
    assert len(PdfReader(printed(".")).pages[0].images) == 1
    assert len(PdfReader(printed(".", "--ink-saver")).pages[0].images) == 0


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("a - (b - 1) > 0", "“a” - (“b” - 1) is more than 0"),
        ("-(a + b) < 0", "-(“a” + “b”) is less than 0"),
        ("f and not (f and a > b)", "“f” is ticked and (“f” is not ticked or “a” is at most “b”)"),
        ("(a if f else b) + 1 > 2", "(“a” if “f” is ticked, or else “b”) + 1 is more than 2"),
    ],
)
def test_a_condition_has_the_brackets_that_its_meaning_needs(condition, words):
    head = "story s\n  flag f\n  counter a from 0 to 9\n  counter b from 0 to 9\n  chapter 1\n"
    text = f"{head}    if {condition}\n      end failed\n    end ended\n"
    assert passage(decks_in(printed(written(text)))["s"], "1")[0].text == f"If {words}:"
