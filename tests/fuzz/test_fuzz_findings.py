"""Faults that damaged graphs and odd rulesets once caused."""

import re

import pytest
from rulesets import compile_files, with_market

from questdeck_compiler.check.findings import check_compilation
from questdeck_runtime.errors import QuestdeckError, RuleError
from questdeck_runtime.graph.file import dump_graph, load_graph
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import start_game


@pytest.fixture(scope="module")
def built():
    return dump_graph(with_market("story s\n  chapter 1\n    end ended\n").graph).decode()


def damaged(built, old, new):
    text, count = re.subn(old, new, built, count=1)
    assert count
    return text.encode()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"procedure":"draw <number> wares"', '"procedure":"dig"', "a phrase `dig` that the"),
        ('"procedure":"draw <number> wares"', '"procedure":"take a turn"', "with those holes"),
        ('"moment":"sold"', '"moment":"bought"', "a moment `bought` that the graph lacks"),
        ('"name":"count"', '"name":"steps"', "a built-in phrase `steps`"),
        ('"Variable","id":"deck"', '"Variable","id":"dock"', "a variable `dock`"),
        ('"field":"coins"', '"field":"corns"', "a field `corns`"),
        ('"Named","id":"gate"', '"Named","id":"grate"', "card, story or chapter `grate`"),
        ('"Local","name":"prize"', '"Local","name":"price"', "`price` that nothing gives a value"),
        ('"id":"apple","kind":"ware"', '"id":"apple","kind":"wear"', "a kind `wear`"),
        ('"parent":"ware"', '"parent":"charm"', "`charm` descends from itself"),
        ('"start":"gate"', '"start":"grate"', "a place `grate`"),
        ('"value":6}', '"value":"six"}', "`apple` has an impossible number of copies"),
        ('"id":"play the game"', '"id":"play"', "its prelude lacks `play the game`"),
        ('"id":"s/1"', '"id":"s/2"', "a chapter `1` with the id `s/2`"),
        (r'"players":\[2,3\]', '"players":[3,2]', "impossible number of players"),
        (r'"Leave",("origin":\[.*?\]),"name":"turn"', r'"Break",\1', "stops a loop where there"),
        ('"layers":', '"has_errors":true,"layers":', "made from content with errors"),
    ],
)
def test_a_damaged_ruleset_is_refused_on_loading(built, old, new, words):
    with pytest.raises(QuestdeckError, match=r"^a\.json is damaged: ") as caught:
        load_graph(damaged(built, old, new), "a.json")
    assert words in str(caught.value)


def test_damage_that_loading_cannot_see_names_its_line(built):
    # The formula of a value cannot stop to ask anyone.
    asking = '"initial":{"node":"Call","procedure":"take a turn","arguments":[]}'
    data = damaged(built, r'(?<="name":"luck","role":"value",)(.*?)"initial":{.*?}', rf"\1{asking}")
    machine = Machine(load_graph(data, "a.json"))
    with pytest.raises(RuleError, match=r"^market\.quest:\d+: This line cannot be run"):
        machine.read(start_game(machine), machine.world.players[0], "luck")


def test_a_sound_story_beside_faulty_rules_is_saved_and_loaded(tmp_path):
    rules = "ruleset r\naction go\n  if nobody\n    > Hm.\n"
    story = 'story s\n  chapter 1\n    option "Go"\n    option "Stay"\n    end ended\n'
    compilation = compile_files({"rules.quest": rules, "story.quest": story})
    assert compilation.failed
    Session(compilation.graph, Setup(story="s")).save(tmp_path / "save.json")
    offers = Session.load(tmp_path / "save.json").state.choices()
    assert [offer.text for offer in offers] == ["Go", "Stay"]


def errors(compilation):
    return [each.message for each in check_compilation(compilation) if each.severity == "error"]


@pytest.mark.parametrize("of", ['text = "many"', "number or X = X", "list of number"])
def test_copies_cannot_be_declared_as_anything_but_a_number(of):
    assert errors(with_market(f"kind coin\n  copies: {of}\n\ncoin penny\n")) == [
        "`copies` says how many of a card there are, so it must be a plain number."
    ]


@pytest.mark.parametrize("count", [-1, 10_001])
def test_a_kinds_default_copies_are_within_the_limit(count):
    compilation = with_market(f"kind coin\n  copies: number = {count}\n")
    assert errors(compilation) == ["A card may have 0 to 10,000 copies."]


@pytest.mark.parametrize(
    ("text", "card"),
    [
        ("kind coin\n  copies: number = 0\n\ncoin penny\nvariable till: coin = penny\n", "penny"),
        ('mission shut "Shut"\nextend card cellar\n  copies: 0\n', "cellar"),
    ],
)
def test_a_card_that_the_table_needs_cannot_lose_every_copy(text, card):
    (message,) = errors(with_market(text))
    assert message.endswith(f"The game needs `{card}`, but has no copy of it.")


@pytest.mark.parametrize("innermost", ["announce sold", "announce you buy apple"])
def test_loops_run_as_deep_as_they_may_be_nested(innermost):
    def nested(depth):
        loops = "".join("  " * level + "repeat 1 times\n" for level in range(1, depth + 1))
        body = "".join(f"{'  ' * depth}  {line}\n" for line in (innermost, "> Deep."))
        return with_market(f"replace action play the game\n{loops}{body}")

    (entry,) = start_game(Machine(nested(16).graph)).read_log()
    assert entry.text == "Deep."
    assert errors(nested(25)) == ["Loops may be nested 16 deep at most."]


@pytest.mark.parametrize(
    "text",
    [
        "action go\n  let n = 1 2\n",
        'action go\n  if 1 "a"\n    > Hm.\n',
        "story s\n  chapter 1\n    end failed 1\n",
    ],
)
def test_a_phrase_with_no_word_in_it_is_not_dropped_in_silence(text):
    (message,) = errors(with_market(text))
    assert message.startswith("The rules have no ")
