import json
import random

import pytest

from questdeck_runtime import formats as stored
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.file import dump_graph, load_graph

AT = ("a.quest", 1, 1, 2)
# Wording that looks like the place where `dump_graph` breaks a line.
WORDS = 'Zoë reads {"node":"End","origin"'
COINS = g.Field(AT, "s/coins", "coins", "state", g.Type("number"), g.Constant(1), 0, 3)
BODY = (
    g.Prose(AT, "s/1/text", g.Text(WORDS, (WORDS,))),
    g.Assign(AT, g.Variable("s/coins"), "+=", g.Dice(1, 6)),
    g.Goto(AT, "1"),
)
STORY = g.Story(AT, "s", "", (COINS,), (g.Chapter(AT, "s/1", "1", "", BODY),))
GRAPH = g.Graph("demo", (g.Layer("demo", "project", stories=(STORY,)),))
DATA = dump_graph(GRAPH)


def test_a_graph_comes_back_the_same():
    assert load_graph(DATA, "a.json") == GRAPH
    assert dump_graph(load_graph(DATA, "a.json")) == DATA


def test_each_statement_has_a_line():
    kinds = [line.split(b'"')[3] for line in DATA.splitlines()[1:]]
    assert kinds == [b"Story", b"Field", b"Chapter", b"Prose", b"Assign", b"Goto"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_graph_survives_other_tools(encoding):
    text = json.dumps(json.loads(DATA), indent=2, sort_keys=True, ensure_ascii=False)
    assert load_graph(text.replace("\n", "\r\n").encode(encoding), "a.json") == GRAPH


def changed(old, new):
    assert old in DATA
    return DATA.replace(old, new, 1)


DIE = b'{"node":"Dice","count":1,"sides":6}'


def negated(times):
    return b'{"node":"Unary","operator":"-","operand":' * times + DIE + b"}" * times


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "it is empty"),
        (b"story s", "not a JSON object"),
        (b'{"name": "a"}', '"format" is not "questdeck-graph"'),
        (b'{"format": []}', '"format" is not'),
        (b'{"format": "questdeck-save"}', "is a questdeck save, not a graph"),
        (DATA[:-20], "cut short"),
        (changed(b'"+="', b"+="), "line 6 is not valid JSON"),
        (changed(b"\xc3\xab", b"\xeb"), "not UTF-8"),
        (changed(b'"version":2', b'"version":99'), "newer questdeck"),
        (changed(b'"version":2', b'"version":true'), '"version" is not a whole number'),
        (changed(b'"sides":6', b'"sides":"6"'), "chapters[0].body[1].value.sides"),
        (changed(b'"sides":6', b'"sides":0'), "impossible dice 1d0"),
        (changed(b'"count":1', b'"count":999999'), "impossible dice 999999d6"),
        (changed(b'"chapter":"1"', b'"chapter":"2"'), "chapter `2` that it does not have"),
        (changed(b'"s/coins"', b'"s/gold"'), "variable `s/coins` that it does not have"),
        (changed(b'"high":3', b'"high":0'), "impossible bounds"),
        (changed(b'"Variable","id"', b'"Local","name"'), "needs a ruleset"),
        (changed(DIE, negated(100_000)), "nested too deeply"),
        (changed(DIE, negated(450)), "the story `s` is nested too deeply"),
        (changed(DIE, b'{"node":"Text","source":"","parts":[]}'), "uses a text as a number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_says_what_is_wrong(data, words):
    with pytest.raises(QuestdeckError, match=r"^a\.json ") as caught:
        load_graph(data, "a.json")
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'"sides":6', b'"sides":"6"', 'body[1].value.sides` must be a whole number, not "6"'),
        (b'"sides":6', b'"sids":6', 'has the unknown key "sids" (did you mean "sides"?)'),
        (b',"sides":6', b"", "body[1].value` lacks `sides`. Make it again"),
        (b'"Dice"', b'"Dices"', 'value.node` cannot be "Dices" (did you mean "Dice"?). Make'),
        (b'"node":"Dice",', b"", "body[1].value` lacks `node`. Make it again"),
        (DIE, b"[6]", "body[1].value` must be an object, not a list. Make it again"),
        (b'"high":3', b'"high":"3"', 'high` must be a whole number or null, not "3"'),
        (b'"count":1,"sides":6', b'"count":null,"sides":[]', "not null; `$.graph.layers[0]"),
        (b'"sides":6', b'"sides":6.0', "got `float` - at `$.graph.layers[0]"),
        (b'"graph":', b'"grahp":', "it lacks `graph`"),
    ],
)
def test_the_schema_explains_a_wrong_shape(old, new, words):
    with pytest.raises(QuestdeckError, match=r"^a\.json is damaged: ") as caught:
        load_graph(changed(old, new), "a.json")
    assert words in str(caught.value)


def test_only_the_damaged_part_of_a_large_graph_is_validated():
    chapters = tuple(g.Chapter(AT, f"s/{n}", str(n), "", BODY) for n in range(500))
    layer = g.Layer("demo", "project", stories=(g.Story(AT, "s", "", (COINS,), chapters),))
    data = dump_graph(g.Graph("demo", (layer,))).replace(b'"sides":6', b'"sides":"6"')
    with pytest.raises(QuestdeckError) as caught:
        load_graph(data, "a.json")
    assert str(caught.value).count("must be a whole number") == 1


def test_a_changed_byte_gives_a_graph_or_a_message():
    chance = random.Random(0)
    for position in range(len(DATA)):
        data = DATA[:position] + chance.randbytes(1) + DATA[position + 1 :]
        try:
            assert isinstance(load_graph(data, "a.json"), g.Graph)
        except QuestdeckError as error:
            assert str(error).startswith("a.json ")


def test_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(stored, "MAX_STORED_BYTES", 10)
    (tmp_path / "a.json").write_bytes(DATA)
    with pytest.raises(QuestdeckError, match="limit of 10 bytes"):
        stored.read_stored(tmp_path / "a.json")


def test_migrations_run_in_order_from_the_version_of_the_file():
    steps = {n: lambda old, n=n: old | {"steps": [*old["steps"], n]} for n in (1, 2, 3)}
    future = stored.Format("graph", 4, steps, "")
    data = b'{"format": "questdeck-graph", "version": 2, "steps": []}'
    assert future.decode(data, "a.json", dict) == json.loads(data) | {"version": 4, "steps": [2, 3]}
    with pytest.raises(QuestdeckError, match="not shaped as version 2"):
        future.decode(data.replace(b"steps", b"other"), "a.json", dict)
