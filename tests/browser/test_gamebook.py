"""Playing a story on its page, and that page's player beside the interpreter."""

import json
import re
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import expect
from random_stories import RandomStory

import questdeck
from questdeck.publish.catalogue import open_catalogue
from questdeck_compiler.english.pieces import plain
from questdeck_runtime.vm.position import Position
from questdeck_site.books.script import script_of
from questdeck_site.templating import PACKAGE

EVERY_NODE = Path(__file__).parents[1] / "cli/every_node"
SUMS = """
story sums
  counter n from -1000000 to 1000000 = -7
  variable mood: one of calm, very-cross
  variable name: text = "no-one"
  scene asking with <who: text>, <how: one of calm, very-cross>
    "{who}" > {in sequence: One|Two|{bold: Many {at random: a|b}}} {if how is calm: yes}, {how}.
    and > {only once: Once.|Twice.}
  chapter 1
    > {n divided by 3 rounded down} {n divided by (-3) rounded up} {remainder of n divided by (-4)}
    > {remainder of n divided by 5} {n * n * n * n + 1} {n: step|steps} {mood} {name} {n > 0}
    option "Roll {in a cycle: a|b|c}" called rolling
      n = n * (2d6 - 7) + d3
      and > after {choices of rolling} and {visits to 1}
    option "Sulk" once if chose rolling
      mood = very-cross
      name = "{name} the {mood}"
      > You sulk, {and}
      > {if n == 12345: never}
      if n > 0
        and > {""}
    play asking with name, mood
    > {if n == 12345: never}
    and > !{and}
    goto 1
"""
FERRY = """
story ferry "The Ferry"
  flag ticket
  counter coins from 0 to 3 = 2

  chapter quay "The Quay"
    > You have {coins} {coins: coin|coins}. </script><img src=x onerror=alert(1)>
    if ticket
      > The ferryman nods.
    else
      > The ferryman scowls.
    option "Buy a ticket" once
      coins -= 1
      set ticket
      goto quay
    option "Board" if ticket
      check d6 >= 4
        success
          goto far-shore
        failure
          > You fall in.
          end failed
    option "Go home"
      end ended

  chapter far-shore
    > He was {italic: your} father.
    end completed
"""
WALK = """
ruleset walk "Walk"

kind place
place well "The Well"

extend kind player
  counter coins from 0 to 9

action goto <next: chapter> at <spot: place>
  says "Walk to {spot}."
  read next

moment night falls

story errand "The Errand"
  flag warned, tired
  counter toll from 0 to 5 = 2
  when night falls
    set tired
  chapter gate
    option "Pay" if your coins >= toll
      your coins -= toll
      set warned
    option "Boast" if warned and your coins > 5
    option "Sneak"
    goto yard at well
  chapter yard
    if not warned and your coins > 0
      > A thief!
    if tired
      > You yawn.
    check d6 + your coins > 4
      success
        for each spot in every place
          > Splash.
    end completed
"""
# Presses the buttons with these letters, and every button that rolls.
PLAY = """([script, plays]) => plays.map(([seed, letters]) => {
  const flat = (words) => words.map((each) => each.html ?? (each.words ? flat(each.words) || " " : each)).join("");
  for (const answers = []; ; ) {
    const luck = { ...questdeckLuck(seed), wording: (count) => count - 1 };
    const { log, question } = questdeckPlay(script, luck, answers);
    const offered = question.buttons.map((each) => each.letter);
    if (question.sort === "roll" && answers.length < 150) answers.push(0);
    else if (offered.includes(letters[0] ?? "")) answers.push(offered.indexOf(letters.shift()));
    else return {
      log: log.slice(0, 300).map((each) => [each.sort, each.sort === "chapter" ? "" : flat(each.words)]),
      options: question.buttons.map((each) => [each.letter, flat(each.words)]),
      status: { choice: "waiting", roll: "stuck", stop: log.at(-1).ending }[question.sort] ?? question.sort,
    };
  }
})"""  # noqa: E501
WANDER = """(script) => Array.from({ length: 20 }, (_, seed) => {
  const dice = questdeckLuck(seed);
  for (const answers = []; answers.length < 300; ) {
    const { log, question } = questdeckPlay(script, questdeckLuck(seed), answers);
    if (!question.buttons.length) return log.findLast((each) => each.sort === "end")?.ending ?? question.sort;
    answers.push(dice.roll(question.buttons.length) - 1);
  }
  return "endless";
})"""  # noqa: E501


@pytest.fixture(scope="module")
def player(browser):
    page = browser.new_page()
    page.add_script_tag(path=PACKAGE / "static/story-player.js")
    yield page
    page.close()


def scripts_of(path):
    catalogue = open_catalogue([str(path)])
    made = {s.id: script_of(s, catalogue.edition(), plain) for s in catalogue.graph.stories}
    return json.loads(json.dumps(made))


def tidy(pairs):
    kinds = ("effect", "outcome", "end")  # Only the page words these.
    return [(kind, " ".join(text.split())) for kind, text in pairs if kind not in kinds]


def assert_plays_alike(player, path, stories, seeds):
    content, scripts = questdeck.load(str(path)), scripts_of(path)
    for story in stories:
        plays, games = [], []
        for seed in seeds:
            game, letters, chance = content.start(story, seed=seed), [], Random(seed)
            while game.status == "waiting" and len(letters) < 2 + seed % 13:
                letters.append(chance.choice(game.options).letter)
                game.choose(letters[-1])
            plays.append((str(seed), letters))
            games.append(game)
        for game, got in zip(games, player.evaluate(PLAY, [scripts[story], plays]), strict=True):
            assert got["status"] == game.status, story
            log = tidy((e.kind, "" if e.kind == "chapter" else e.text) for e in game.log()[:300])
            if len(got["log"]) == 300:  # It loops for ever, and each gives up in its own time.
                shorter = min(len(log), len(tidy(got["log"])))
                assert tidy(got["log"])[:shorter] == log[:shorter], story
                continue
            assert tidy(got["log"]) == log, story
            assert tidy(got["options"]) == tidy((o.letter, o.text) for o in game.options), story


def test_the_page_plays_every_form_as_the_interpreter_does(player, tmp_path, monkeypatch):
    monkeypatch.setattr(Position, "wording", lambda self, occasion, limit: limit - 1)
    seeds = [*range(14), 2**62 + 5]
    (tmp_path / "sums.quest").write_text(SUMS)
    assert_plays_alike(player, tmp_path / "sums.quest", ["sums"], seeds)
    assert_plays_alike(player, EVERY_NODE, ["lane", "road"], seeds)
    assert_plays_alike(player, "examples", ["dead-letter"], seeds)


def test_the_page_plays_random_stories_as_the_interpreter_does(player, tmp_path):
    texts = {f"s{n}": RandomStory(n).text.replace("random", f"s{n}") for n in range(12)}
    (tmp_path / "all.quest").write_text("".join(texts.values()))
    assert_plays_alike(player, tmp_path / "all.quest", texts, range(8, 12))


def test_every_bundled_story_of_a_game_can_be_played_to_an_ending(player):
    for story, script in scripts_of("neverland").items():
        assert set(player.evaluate(WANDER, script)) <= {"completed", "ended", "failed"}, story


@pytest.fixture(scope="module")
def site(publish, tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    (folder / "ferry.quest").write_text(FERRY)
    (folder / "walk.quest").write_text(WALK)
    return publish(folder).url


@pytest.fixture
def read(visit, site):
    return lambda path, width=360: visit(
        f"{site}stories/{path}", viewport={"width": width, "height": 720}
    )


def offered(page):
    return [
        " ".join(each.split()) for each in page.locator(".qd-question button").all_inner_texts()
    ]


def press(page, *names):
    for name in names:
        page.locator("#story-play").get_by_role("button", name=name).click()


def seen(page):
    return page.locator("main").inner_text()


@pytest.mark.parametrize("width", [360, 1280], ids=["phone", "desk"])
def test_a_reader_sees_only_what_applies_and_no_outcome_before_choosing(read, width):
    page = read("ferry.html?seed=1", width)
    assert "You have 2 coins. </script><img" in seen(page)
    assert "scowls" in seen(page) and not re.search("nods|fall in|father", seen(page))
    assert offered(page) == ["A Buy a ticket", "C Go home"]
    press(page, "Buy a ticket")
    assert "You have 1 coin." in seen(page) and "nods" in seen(page)
    assert offered(page) == ["B Board", "C Go home"]
    press(page, "Board")
    assert not re.search("fall in|father", seen(page))
    press(page, "Roll")
    won = int(re.search(r"d6: (\d)", seen(page))[1]) >= 4
    assert ("father" in seen(page), "fall in" in seen(page)) == (won, not won)
    expect(page.locator(".qd-read > :last-child")).to_be_in_viewport()
    assert offered(page) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_play_survives_a_reload_and_can_be_taken_back(read):
    page = read("ferry.html")
    page.locator(".qd-question button").first.press("Enter")
    expect(page.locator(".qd-taken")).to_be_focused()
    press(page, "Board", "Roll")
    before = seen(page)
    page.reload()
    assert seen(page) == before
    press(page, "Go back")
    assert offered(page) == ["Roll"]
    press(page, "Start again")
    assert offered(page) == ["A Buy a ticket", "C Go home"]


def test_a_story_in_a_game_asks_only_what_the_page_cannot_know(read):
    page = read("errand.html")
    assert offered(page) == ["A Pay only if your coins is at least “toll” (“toll”: 2)", "C Sneak"]
    press(page, "Pay")
    assert "Take “toll” from your coins. (“toll”: 2)" in seen(page)
    expect(page.locator(".qd-read a")).to_have_attribute("href", "../cards/well.html")
    press(page, "Next is chapter 2")
    expect(page.locator(".qd-asked")).to_contain_text("“tired” is ticked")
    press(page, "Yes", "Success", "Next one", "Next one", "No more")
    assert re.findall("thief|yawn|Splash|completed", seen(page)) == [
        "yawn", "Splash", "Splash", "completed",
    ]  # fmt: skip


def test_the_whole_text_is_kept_and_names_each_chapter_as_the_map_does(read):
    page = read("ferry.html#chapter-far-shore")
    expect(page.locator("#story-text").get_by_text("father")).to_be_in_viewport()
    expect(page.locator("#story-play")).to_be_hidden()
    page.get_by_role("button", name="Show all spoilers").click()
    assert all(word in seen(page) for word in ("scowls", "nods", "fall in"))
    assert page.locator(".qd-chapter h2").all_inner_texts() == ["Chapter 1: The Quay", "Chapter 2"]
    boxes = page.locator(".story-map a").all_text_contents()
    assert [re.search(r"Chapter \d", each)[0] for each in boxes] == ["Chapter 1", "Chapter 2"]
    assert "far-shore" not in "".join(boxes)
    page.get_by_role("link", name="Play", exact=True).click()
    assert offered(page) == ["A Buy a ticket", "C Go home"] and "father" not in seen(page)


def test_without_scripts_the_whole_text_is_there(visit, site):
    page = visit(f"{site}stories/ferry.html", java_script_enabled=False)
    expect(page.get_by_text("scowls")).to_be_visible()
    expect(page.locator("#story-play")).to_be_hidden()
