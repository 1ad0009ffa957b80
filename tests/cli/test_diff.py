import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

DUEL = (Path(__file__).parents[1] / "runtime/simulation/duel.quest").read_text(encoding="utf-8")
CARDS = """\
kind tool
  weight: number = 1
tool rope "Rope"
  weight: 2
tool lamp "Lamp"
  > It smokes.
"""
WAGER = """\
use duel
story wager
  chapter 1
    check d6 >= stake
      success
        end completed
      failure
        end failed
"""
UNCHANGED = "No card, story or rule has changed."


@pytest.fixture
def diff(run, write):
    """The report on a text and its edited copy."""

    def diff(text, *edits, options=""):
        write("old/game.quest", text)
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        write("new/game.quest", text)
        return run(f"diff old new {options}").stdout

    return diff


@pytest.fixture
def story(ferry):
    return ferry.read_text(encoding="utf-8")


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


def test_a_harder_check_shows_its_line_and_the_odds(diff, story):
    assert diff(story, ("d6 >= 5", "d6 >= 6")).split("\n")[2:] == [
        "- Stories: 1 changed",
        "- Chapters: 1 changed",
        "- Odds: changed in 1 story",
        "",
        "## Stories",
        "",
        "### `The Last Ferry` (`ferry`)",
        "",
        "**Changed** chapter `The Gangway` (`2`), at `game.quest:14`.",
        "",
        "```diff",
        "    The story is completed.",
        '  Option "Jump":',
        "-   Check d6 is at least 5.",
        "+   Check d6 is at least 6.",
        "    Success:",
        "      The story is completed.",
        "```",
        "",
        "| Ending | Best | Worst | Random |",
        "| --- | --- | --- | --- |",
        "| completed | 100% | 33.3% (1/3) to **16.7% (1/6)** | 50.0% (1/2) to **37.5% (3/8)** |",
        "| failed | 66.7% (2/3) to **83.3% (5/6)** | 0% | 50.0% (1/2) to **62.5% (5/8)** |",
        "",
    ]


def test_an_ending_that_is_swapped_for_another(diff, story):
    report = diff(story, ("end failed", "end ended"))
    assert "- Ending added: ended, in chapter `2`\n- Ending removed: failed, in" in report
    assert "| failed (**can no longer be reached**) | 66.7% (2/3) to **0%** |" in report
    assert "Best" not in diff(story, ("end failed", "end ended"), options="--odds none")


def test_reworded_prose_shows_one_sentence_and_no_odds(diff, story):
    report = diff(story, ("You have", "You hold"))
    assert "\n- > You have {coins} coins.\n+ > You hold {coins} coins.\n" in report
    assert "odds" not in report.lower()


def test_layout_comments_and_moves_between_files_are_no_change(run, write, story):
    write("new/a.quest", "# The rules.\n\n" + DUEL.replace(" += ", "  +=  "))
    write("new/deep/b.quest", story.replace("begun\n    > to", "begun to"))
    write("old/all.quest", DUEL)
    write("old/story.quest", story)
    assert UNCHANGED in run("diff old new").stdout


def test_cards_added_changed_renamed_and_removed(diff):
    report = diff(CARDS, ("weight: 2", "weight: 3\ntool saw"), ("tool lamp", "tool light"))
    assert "- Cards: 1 added, 1 changed, 1 renamed\n" in report
    assert "- weight: 2\n+ weight: 3\n" in report
    assert "**Renamed** card `Lamp` (`light`), which was `lamp`" in report
    assert "**Removed** card `Rope` (`rope`)." in diff(CARDS, ('tool rope "Rope"\n  weight: 2', ""))


def test_a_new_default_changes_the_cards_that_take_it(diff):
    report = diff(CARDS, ("= 1", "= 4"))
    assert "**Changed** card `Lamp`" in report and "Rope" not in report
    assert "**Changed** kind `tool`" in report


def test_a_renamed_chapter_keeps_its_endings_and_odds(diff, story):
    report = diff(story, ("goto 2", "goto plank"), ("chapter 2", "chapter plank"))
    assert "- Chapters: 1 changed, 1 renamed\n\n" in report
    assert "The odds are the same." in report


def test_a_change_that_the_words_hide_is_listed(diff):
    report = diff(DUEL, ("zone shown of trick in play", "zone shown of trick"))
    assert "**Changed** kind `fighter`, at `game.quest:6`. It reads the same, but" in report


def test_a_rule_changes_the_odds_of_a_story_that_was_not_edited(run, write):
    for side, stake in (("old", 4), ("new", 6)):
        write(f"{side}/duel.quest", f"{DUEL}setting stake: number = {stake}\n")
        write(f"{side}/wager.quest", WAGER)
    report = run("diff old new").stdout
    assert "- stake: number = 4\n+ stake: number = 6\n" in report
    assert "| completed | 50.0% (1/2) to **16.7% (1/6)** |" in report
    for number in range(5):
        for side in ("old", "new"):
            write(f"{side}/{number}.quest", WAGER.replace("wager", f"wager{number}"))
    assert "The odds of 6 other stories may have changed" in run("diff old new").stdout
    assert "- Odds: changed in 6 stories" in run("diff old new --odds all").stdout


@pytest.mark.parametrize(
    "words", ["<img src=x> [a](b) @all #1 *b* | www.example.com", "` <b> ``", "``` <i>", "\\` <u>"]
)
def test_a_designers_words_stay_words(diff, story, words):
    quoted = words.replace("\\", "\\\\")
    report = diff(story, ("The Quay", quoted), ("The Last Ferry", quoted), ("You have", words))
    blocks = MarkdownIt("commonmark").enable("table").parse(report)
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    assert not [t for t in tokens if t.type.startswith(("html", "link", "image", "em_"))]
    assert sum(t.type == "code_inline" and words[-3:] in t.content for t in tokens) == 2
    assert not [t for t in tokens if t.type == "text" and words[-3:] in t.content]


def test_git_refs_and_graphs_give_the_same_report_as_folders(run, write, story):
    git("init")
    git("commit", "--allow-empty", "-m", "Nothing")
    write("game/questdeck.yaml", "name: game\ntitle: Tides\n")
    write("game/story.quest", story)
    run("build game --out old.json")
    git("add", "game")
    git("commit", "-m", "First")
    write("game/questdeck.yaml", "name: game\ntitle: Waves\n")
    write("game/story.quest", story.replace("d6 >= 5", "d6 >= 6"))
    commands = ["diff old.json game", "diff HEAD game", "diff HEAD --project game"]
    reports = [run(command).stdout for command in commands]
    git("commit", "-am", "Second")
    reports.append(run("diff HEAD~1 HEAD --project game").stdout)
    (report,) = {each.partition("\n")[2] for each in reports}
    assert "- title: Tides\n+ title: Waves" in report and "16.7%" in report
    assert "**Added**, with 2 chapters." in run("diff HEAD~2 game").stdout
    assert "`mian` is no file or folder" in run("diff mian game", status=2).stderr


def test_errors_stop_the_new_version_but_not_the_old(run, write, lost):
    write("found.quest", lost.read_text(encoding="utf-8").replace("harbor", "harbour"))
    assert "unknown-chapter" in run("diff found.quest lost.quest", status=1).stderr
    report = run("diff lost.quest found.quest").stdout
    assert "The old version has 1 error" in report and "+ Go to chapter harbour." in report


def test_odds_that_are_not_exact_are_marked_and_never_called_the_same(diff):
    wide = "story wide\n  chapter 1\n    check 100d1000 * 100d1000 > 5\n      success\n"
    report = diff(wide + "        end completed\n    end failed\n", ("> 5", "> 6"))
    assert "| completed | not exact: 0% to 100% |" in report
    assert "The odds are the same." not in report
    assert "Odds: changed" not in report
