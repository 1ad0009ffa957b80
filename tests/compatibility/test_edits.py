"""After an edit, a save or a replay goes on as it would have, or stops. It never strays."""

import json
import random
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from compatibility.edited_stories import RULES, EditedStory

from questdeck.main import cli
from questdeck_compiler.load import open_paths
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.snapshot import Incompatible, capture, restore
from questdeck_runtime.vm.machine import Machine

CONTENT = Path(__file__).parents[2] / "content"
HARMLESS = ("edit_prose", "add_chapter")
EDITS = (*HARMLESS, "insert_option", "insert_choice", "reorder_options", "reword_option")


@pytest.fixture
def content(tmp_path):
    def content(text):
        (tmp_path / "maze.quest").write_text(text, encoding="utf-8")
        made = open_paths([str(tmp_path / "maze.quest")])
        assert not made.errors
        return made

    return content


def marks(state, start=0):
    """The serial numbers in the log: which options were taken and left."""
    return [entry.text for entry in state.read_log(0, start) if entry.text.startswith("#")]


def outcomes(state):
    """What each option on offer does, up to the next decision."""
    found = set()
    for index in range(len(state.offered)):
        following = state.copy()
        following.apply(index)
        found.add(tuple(marks(following, state.log[1] if state.log else 0)))
    return found


def check_edit(content, seed, ruled, edit):
    """Gives how many of a game's positions were carried over, and how many it had."""
    story, rng = EditedStory(seed, ruled), random.Random(seed)
    game, positions = Session(content(story.text()).graph), []
    while game.status == "waiting":
        positions.append(game.state)
        game.choose_index(rng.randrange(len(game.state.offered)))
    getattr(story, edit)()

    again = game.replayed_on(content(story.text()).graph, game.setup)
    stopped = again.why_stopped()
    assert marks(again.state) == marks(game.state)[: len(marks(again.state))]
    assert not (stopped and edit in HARMLESS)

    carried = 0
    for before in positions:
        try:
            after = restore(again.state.machine, capture(before), before.machine)
        except Incompatible:
            assert edit not in (*HARMLESS, "reword_option")
            continue
        assert outcomes(before) <= outcomes(after)
        carried += 1
    return carried, len(positions)


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(("ruled", "seeds"), [(False, 20), (True, 5)], ids=["story", "rules"])
def test_no_edit_leads_to_another_option(content, ruled, seeds, edit):
    carried, positions = zip(
        *(check_edit(content, seed, ruled, edit) for seed in range(seeds)), strict=True
    )
    # Refusing every save would pass the checks above.
    assert sum(carried) >= sum(positions) * (0 if ruled and edit == "insert_choice" else 0.25)


def resumed(content, tmp_path, old, new, choices):
    game = Session(content(old).graph)
    for choice in choices:
        game.choose(choice)
    game.save(tmp_path / "save.json")
    return Session.load(tmp_path / "save.json", content(new).graph)


def offers(game):
    return [offer.text for offer in game.state.choices()]


def test_one_more_pause_in_a_chapter_does_not_pay_twice(content, tmp_path):
    head = "story s\n  counter coins from 0 to 9\n  chapter 1\n"
    pause = '    > Time passes.\n    option "Go on"\n'
    rest = f"{pause}    coins += 1\n{pause}    end ended\n"
    game = resumed(content, tmp_path, head + rest, head + pause + rest, "A")
    game.choose("A")
    assert (game.state.status, game.state.variables) == ("ended", {"coins": 1})


def test_options_of_one_shape_that_change_places_keep_their_choices(content, tmp_path):
    left, right = (f'  option "{side}"\n    option "{side} again"\n' for side in ("Left", "Right"))
    game = resumed(content, tmp_path, RULES + left + right, RULES + right + left, "A")
    assert (game.notice, offers(game)) == ("", ["Left again"])


def test_moved_options_are_seen_even_when_their_ids_change(content, tmp_path):
    head = RULES + '  option "Go"\n  option "{}"\n'
    go, stay = (
        f'    option "{words}"\n      pause\n      > {words}.\n' for words in ("Go", "Stay")
    )
    rest = '  > Later.\n  option "Stay"\n'
    old, new = head.format("In") + go + stay + rest, head.format("Up") + stay + go + rest
    game = resumed(content, tmp_path, old, new, "BA")
    game.choose("A")
    assert "Go." in [entry.text for entry in game.state.read_log()]


def test_a_rule_can_gain_an_option_while_it_waits(content, tmp_path):
    pay = '  option "Pay"\n    coins += fee\n'
    game = resumed(content, tmp_path, RULES + pay, RULES + '  option "Rest"\n    pause\n' + pay, "")
    assert (game.notice, offers(game)) == ("", ["Rest", "Pay"])


def test_a_choice_that_takes_over_anothers_words_is_not_mistaken_for_it(content, tmp_path):
    text = 'story s\n  chapter 1\n    option "{}"\n    > Later.\n    option "{}"\n    end ended\n'
    game = resumed(content, tmp_path, text.format("Go", "Stay"), text.format("Run", "Go"), "")
    assert "is gone, or much changed" in game.notice


def test_a_finished_story_outlives_its_last_chapter(content, tmp_path):
    text = RULES + "story s\n  chapter last\n    end ended\n"
    Session(content(text).graph, Setup(story="s")).save(tmp_path / "save.json")
    game = Session.load(tmp_path / "save.json", content(text.replace("last", "final")).graph)
    assert (game.state.chapter.label, "`last`" in game.notice) == ("last", True)


def test_a_simulations_replay_finds_its_fault_after_an_option_is_inserted(content, tmp_path):
    faulty = '  option "{price}" for each price in prices\n'
    faulty += "    coins = 1 divided by (fee - 1) rounded up\n"
    faulty += 'variable prices: list of text = "1, or so", "2, or so"\n'
    content(RULES + faulty)
    game = str(tmp_path / "maze.quest")
    words = ["--games", "1", "--jobs", "1", "--bot", "random", "--replays", str(tmp_path)]
    found = CliRunner().invoke(cli, ["simulate", game, *words, "--format", "json"])
    command = json.loads(found.stdout)["faults"][0]["replays"][0]["command"]
    content(RULES + '  option "Leave"\n  option "Rest"\n' + faulty)
    played = CliRunner().invoke(cli, [*shlex.split(command)[1:], game, "--format", "json"])
    assert re.fullmatch(r"error: .*maze.quest:14: This divides by zero.*\n", played.stderr)


def edit_everywhere(text, rng):
    """New prose, a new chapter in each story, and a new option ahead of some others."""

    def insert(found):
        return f'{found[1]}option "Dawdle {found.start()}"\n' * (rng.random() < 0.3) + found[0]

    text = re.sub(r"(?m)^( +> )(?=\w)", r"\1Well. ", text)
    text = re.sub(r"(?m)^( +)option ", insert, text)
    return re.sub(r"(?m)^(?=  chapter 2\b)", "  chapter aside\n    end failed\n", text)


@pytest.mark.parametrize("name", ["examples", "neverland", "ooo"])
def test_a_bundled_game_is_played_the_same_after_edits(name, tmp_path):
    rng = random.Random(1)
    copy = shutil.copytree(CONTENT / name, tmp_path / name)
    for file in sorted(copy.rglob("*.quest")):
        text = edit_everywhere(file.read_text(encoding="utf-8"), random.Random(file.name))
        file.write_text(text, encoding="utf-8")
    old, new = open_paths([str(CONTENT / name)]), open_paths([str(copy)])
    assert not new.errors
    game, replay = (
        Session(old.graph, Setup(story=old.first_story)),
        Session(new.graph, Setup(story=new.first_story)),
    )
    edited = Machine(new.graph, mission=game.state.machine.mission)

    def on_offer(state):
        return [offer for offer in state.choices() if not offer.text.startswith("Dawdle")]

    carried = 0
    while game.state.status == "waiting" and game.state.decisions < 40:
        offered = [(offer.key, offer.text) for offer in game.state.choices()]
        assert [(offer.key, offer.text) for offer in on_offer(replay.state)] == offered
        try:
            after = restore(edited, capture(game.state), game.state.machine)
            assert on_offer(after) == on_offer(replay.state)
            carried += 1
        except Incompatible as error:
            assert "was changed part-way" in str(error) or "much changed" in str(error)
        key = rng.choice(offered)[0]
        game.choose(key)
        replay.choose(key)
    assert carried > 1
