"""Stories as books: their plain text, their pages, their odds, and what spoilers leave out."""

from fractions import Fraction
from textwrap import dedent

import pytest
from rulesets import compile_files

from questdeck.publish.catalogue import open_catalogue
from questdeck_runtime.text import percent
from questdeck_site import books as story_part
from questdeck_site.books.odds import chances
from questdeck_site.books.text import books, flattened
from questdeck_site.catalogue import Catalogue
from questdeck_site.pages import Page, Site

FERRY = """
story ferry "The <i>Last</i> Ferry"
  flag has-ticket
  counter coins from 0 to 3 = 2

  chapter quay "The Quay"
    > You have {coins} {coins: coin|coins}. <script>alert(1)</script>
    option "Buy a ticket" if coins >= 2 and not has-ticket
      coins -= 2
      set has-ticket
    option "Swim"
      check d6 >= 5
        success
          goto shore
      end failed
    if has-ticket
      goto shore
    else
      end ended

  chapter shore "The Secret Shore"
    > The ferryman was your father.
    end completed
"""
RULED = """
ruleset walk "Walk"

kind place

place well "The Well"

action goto <next: chapter> at <spot: place>
  says "Walk to {spot}."
  read next

story errand "The Errand"
  chapter 10
    choose by you
    option "Go"
      goto 20 at well
  chapter 20
    repeat 2 times
      > Splash.
    end completed
"""


def catalogue_of(text, **more):
    compilation = compile_files({"game.quest": text, **more})
    assert not compilation.failed, compilation.diagnostics
    return Catalogue(compilation.graph)


def outline(steps):
    return "\n".join(
        "  " * depth + " | ".join(filter(None, (s.mark, s.text, s.note_text, s.chapter)))
        for depth, s in flattened(steps)
        if s.words
    )


def pages_of(catalogue, **options):
    made = story_part.build(Site(catalogue, **options))
    return {page.path: page for page in made if isinstance(page, Page)}


@pytest.fixture(scope="module")
def ferry():
    return catalogue_of(FERRY)


def test_a_chapter_reads_as_a_gamebook(ferry):
    (book,) = books(ferry)
    assert outline(book.chapters[0].steps) == dedent("""\
        You have [coins] coins. <script>alert(1)</script>
        A | Buy a ticket | only if “coins” is at least 2 and “has ticket” is not ticked
          Take 2 from “coins”.
          Tick “has ticket”.
        B | Swim
          Check whether d6 is at least 5.
            success | Success
              Turn to 2. | shore
            failure | Failure
              Read on below.
          failed | The story is failed.
        If “has ticket” is ticked:
          Turn to 2. | shore
        Otherwise:
          ended | The story is ended.""")
    assert book.notes == (
        "“coins” starts at 2, and stays from 0 to 3.",
        "Not yet ticked: “has ticket”.",
    )


def test_a_rulesets_phrases_are_in_its_own_words_and_numbered_chapters_keep_their_numbers():
    catalogue = catalogue_of(RULED)
    first, second = books(catalogue)[0].chapters
    assert (first.number, second.number) == ("10", "20")
    assert outline(first.steps) == "A | Go\n  Next is chapter 20. | Walk to The Well. | 20"
    assert outline(second.steps).startswith("2 times:\n  Splash.")
    assert 'href="../cards/well.html"' in pages_of(catalogue)["stories/errand.html"].body_html


@pytest.mark.parametrize("project", ["examples", "neverland"])
def test_every_bundled_chapter_is_reached_by_a_link(project):
    for book in books(open_catalogue([project])):
        blocks = (book.standing, *(chapter.steps for chapter in book.chapters))
        targets = {step.chapter for steps in blocks for _, step in flattened(steps)}
        labels = [chapter.label for chapter in book.chapters]
        assert set(labels[1:]) <= targets - {""} <= set(labels), book.id


def test_only_the_opening_is_unfolded(ferry):
    body = pages_of(ferry)["stories/ferry.html"].body_html
    assert body.count(" open>") == 1
    assert 'id="chapter-quay" open>' in body
    assert 'id="chapter-shore">' in body
    assert body.count('href="#chapter-shore"') == 3  # Two in the text, and one on the map.


def test_markup_stays_text(ferry):
    for page in pages_of(ferry).values():
        assert "<script>" not in page.body_html
        assert "<i>" not in page.body_html
        assert "&lt;script&gt;" in page.body_html


def test_without_spoilers_nothing_of_a_chapter_is_left(ferry):
    secrets = ("ferryman", "Secret Shore", "shore", "ticket", "You have", "Swim", "33%")
    told, untold = (repr(pages_of(ferry, spoilers=each)) for each in (True, False))
    assert [secret for secret in secrets if secret not in told] == []
    assert [secret for secret in secrets if secret in untold] == []
    assert "Last" in untold


def test_the_odds_are_exact(ferry):
    found = chances(ferry.graph, ferry.graph.stories[0])
    odds = found.tables[0].odds["completed"]
    assert (odds.best, odds.random, odds.worst) == (1, Fraction(2, 3), Fraction(1, 3))
    assert found.whole


def test_odds_past_the_limit_are_left_out_and_said_to_be_unless_all_are_asked_for():
    graph = catalogue_of(FERRY.replace("d6 >= 5", "d200 * d100 >= 5")).graph
    found = chances(graph, graph.stories[0])
    assert (found.tables, found.whole) == ((), False)
    assert chances(graph, graph.stories[0], thorough=True).whole


def test_only_certainty_rounds_to_certainty():
    shown = [percent(Fraction(n, 1000), 0) for n in (0, 1, 500, 999, 1000)]
    assert shown == ["0%", "<1%", "50%", ">99%", "100%"]


def test_missions_may_each_have_a_story_of_one_name():
    story = 'story tale "{0}"\n  chapter 1\n    end completed\n'
    missions = {
        f"{name}/mission.quest": f"use walk\nmission {name}\n{story.format(name)}" for name in "ab"
    }
    pages = pages_of(catalogue_of('ruleset walk "Walk"\n', **missions))
    assert [page.title for page in pages.values()] == ["Stories", "a", "b"]


def test_a_list_of_cards_has_no_shelf():
    assert pages_of(catalogue_of('kind gear\ngear rope "Rope"\n')) == {}


def test_each_story_is_reported_as_it_is_done(ferry):
    site, reported = Site(ferry), []
    site.report_stories = lambda *counts: reported.append(counts)
    list(story_part.build(site))
    assert reported == [(1, 1)]
