"""Adding to a mission, basing one on another, taking cards out, and using fixtures."""

import pytest
from expansions import SETTINGS, SHORT, TROLL, expansion
from msgspec.structs import replace

from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import find_projects
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.file import dump_graph, load_graph
from questdeck_runtime.graph.integrity import find_damage
from questdeck_runtime.graph.nodes import Removal
from questdeck_runtime.testing.runner import Runner, cases_of
from questdeck_runtime.vm.machine import Machine

MINE = "use caves\nextend mission mine\n"
TESTS = "use caves\nfor tests only\n"


@pytest.fixture
def compiled(tmp_path):
    def compiled(files, game=None):
        (project,) = find_projects([expansion(tmp_path, files, game)])
        return compile_project(project)

    return compiled


@pytest.fixture
def sound(compiled):
    """Its graph must survive a file, and its tests must pass."""

    def sound(files, game=None, tests=0):
        made = compiled(files, game)
        assert not made.diagnostics
        assert load_graph(dump_graph(made.graph), "graph") == made.graph
        runner = Runner(made.graph)
        assert [runner.run(case) for case in cases_of(made.own_layers)] == [None] * tests
        return made.graph

    return sound


def cards(graph, mission):
    things = Machine(graph, mission=mission).world.of_kind("find")
    return " ".join(thing.key for thing in things)


def digging(digit):
    return f"replace action dig\n  do as usual\n  trail = trail * 10 + {digit}\n"


def expecting(condition, steps="dig"):
    return f'test "{condition}"\n  {steps}\n  expect {condition}\n'


def test_each_mission_has_its_own_cards_and_those_of_its_base(sound):
    graph = sound({"troll.quest": TROLL, "short.quest": SHORT})
    assert cards(graph, "grotto") == cards(graph, None) == "pebble"
    assert cards(graph, "mine") == "coal lamp mole pebble ruby troll"
    assert cards(graph, "short") == "lamp mole pebble ruby troll"
    assert Edition(graph, "short").heading(None) == "Caves: A Short Shift"


def test_layers_replace_one_another_in_order(sound):
    files = {
        "all.quest": "use caves\n" + digging(3),
        "mine.quest": MINE + "  pace: 7\n" + digging(4) + expecting("trail == 1234 and pace == 7"),
        "b/b.quest": "mission b based on mine\n" + digging(5) + expecting("pace == 7"),
        "a/a.quest": "mission a based on b\n  pace: 8\n" + expecting("trail * pace == 12345 * 8"),
    }
    sound(files, tests=3)


def test_an_addition_reaches_the_games_own_variants_and_what_is_based_on_those(sound):
    game = {"deep/deep.quest": "mission deep based on mine\nfind opal\n" + digging(3)}
    own = "mission deeper based on deep\n" + expecting("trail == 1293 and opal is not troll")
    graph = sound({"troll.quest": TROLL, "own/own.quest": own}, game, tests=1)
    assert cards(graph, "deep") == "coal lamp mole opal pebble ruby troll"


def test_an_addition_uses_the_projects_names_and_shadows_the_missions(sound):
    files = {
        "all.quest": "use caves\nfind flint\n  worth: 6\nextend kind find\n  shine: number = 3\n",
        "mine.quest": MINE
        + "find lamp\n  worth: 9\n"
        + expecting("flint's worth + mole's shine + lamp's worth == 18 and lamp is not in haul"),
    }
    sound(files, tests=1)


def test_it_takes_its_own_file_or_a_folder_of_its_name_with_the_sheets(sound):
    files = {
        "questdeck.yaml": SETTINGS + "sources: [{file: mine/beasts.csv, kind: beast}]\n",
        "cards/a.quest": MINE + "beast imp\n",
        "cards/b.quest": "find flint\n",
        "mine/mission.quest": MINE,
        "mine/more/c.quest": "beast newt\n",
        "mine/beasts.csv": "name,worth,guards\nWorm,3,coal\n",
    }
    graph = sound(files)
    assert cards(graph, "grotto") == "flint pebble"
    assert cards(graph, "mine") == "coal flint imp lamp mole newt pebble ruby worm"
    assert Edition(graph, "mine").cards["worm"].kind == "beast"


@pytest.mark.parametrize(
    ("files", "mission"),
    [
        ({"a.quest": "use caves\n"}, "grotto"),
        ({"a.quest": TROLL}, "mine"),
        ({"a.quest": TROLL, "b.quest": SHORT}, "short"),
        ({"a.quest": TROLL, "b.quest": "extend mission grotto\n"}, "grotto"),
    ],
)
def test_the_default_mission(sound, files, mission):
    assert sound(files).default_mission == mission


def test_a_project_may_have_the_name_of_its_mission(sound):
    files = {"a.quest": TESTS, "b/b.quest": "mission more\n", "b/c.quest": TESTS}
    assert sound(files).default_mission == "more"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (MINE + "remove cards mole, ruby", "coal lamp pebble"),
        (MINE + "remove card ruby\nextend card mole\n  guards: nothing", "coal lamp mole pebble"),
        (MINE + "remove card lamp\nreplace action light the way\n  stop", "coal mole pebble ruby"),
        (MINE + "remove card lamp\nreplace action dig\n  stop", "coal mole pebble ruby"),
        ("use caves\nremove card pebble", "coal lamp mole ruby"),
    ],
)
def test_a_card_can_go_once_nothing_in_play_names_it(sound, text, left):
    assert cards(sound({"a.quest": text}), "mine") == left


def test_fixtures_come_only_when_asked_for_and_without_their_tests(sound):
    both = "extend mission short\nuse fixtures of mine\nuse fixtures of caves\n"
    files = {
        "troll.quest": TROLL,
        "short/short.quest": SHORT,
        "a.quest": TESTS + both + expecting("plain-bat is in lair", "fill the lair"),
        "b.quest": TESTS + "extend mission short\n" + expecting("plain-stone's worth == 5"),
        "c.quest": TESTS + "extend mission mine\n" + expecting("count of every beast == 2"),
        "d.quest": TESTS + "use fixtures of caves\n" + expecting("trail == 1", "dig twice"),
    }
    graph = sound(files, tests=4)
    assert cards(graph, "short") == "lamp mole pebble ruby troll"


def test_fixtures_bring_theirs_and_give_way_to_the_projects_names(sound):
    game = {"mine/more.quest": "for tests only\nuse fixtures of caves\n"}
    condition = "plain-stone's worth == 5 and plain-bat's worth == 8 and plain-bat is not in lair"
    files = {
        "a.quest": MINE + "beast plain-bat\n  worth: 8\n",
        "b.quest": MINE
        + "for tests only\nuse fixtures of mine\n"
        + expecting(condition, "fill the lair"),
    }
    sound(files, game, tests=1)


@pytest.mark.parametrize(
    ("text", "line", "message", "fix"),
    [
        ("beast imp", 2, "No kind of card is called `beast`", "`extend mission mine`"),
        ("extend card mole\n  worth: 2", 2, "No card is called `mole`", "`based on mine`"),
        ("remove card mole", 2, "No card is called `mole`", "`extend mission mine`"),
        ("extend mission mien\nbeast imp", 2, "No mission is called `mien`", "`mine`"),
        ("mission a based on pit\nbeast imp", 2, "No mission is called `pit`", "grotto, mine"),
        ("mission a based on caves", 2, "No mission is called `caves`", "That is the ruleset"),
        ("mission a based on a", 2, "`a` is based on `a`.", "Remove one `based on"),
        ("mission mine", 2, "a name and a file of its own", "`extend mission mine`"),
        ("mission a\nextend mission mine", 3, "belongs to the mission `a`", "a file of its own"),
        ('extend mission mine "Pit"', 2, "has a title already", "based on mine"),
        ("ruleset a based on caves", 2, "Only a new mission has a base", "`use caves`"),
        ("extend mission mine\n  pase: 3", 3, "no value or setting called `pase`", "`pace`"),
        ("extend mission mine\nremove card rubby", 3, "No card is called `rubby`", "`ruby`"),
        ("extend mission mine\nremove cards beast", 3, "No card is called", "That is a kind"),
        ("extend mission mine\nremove cards coal, coal", 3, "given twice", "remove one"),
        ("find imp\nremove card imp", 3, "declared beside this line", "Delete the card"),
        ("remove card pebble\nextend card pebble\n  worth: 2", 3, "is taken out", "keep the card"),
        ("remove card pebble\nrequire pebble's worth > 0", 3, "`pebble`", "is taken out"),
        (
            "extend mission mine\nremove card ruby",
            3,
            "The `guards` of the card `mole` names it, on line 14 of caves:mine/mission.quest.",
            "Remove `mole` too",
        ),
        (
            "mission a based on mine\nremove card lamp\nreplace action dig\n  do as usual",
            3,
            "out of the mission `a`. The phrase `light the way` of the rule M-1 names it",
            "`replace action`",
        ),
        ("use fixtures of caves", 2, "no part of the game", "`for tests only`"),
        ("for tests only\nuse fixtures of mine", 3, "only in that mission", "extend mission mine"),
        ("for tests only\nuse fixtures of cavse", 3, "no ruleset or mission called", "`caves`"),
        (
            "for tests only\nextend mission grotto\nuse fixtures of grotto\n"
            + expecting("x", "fill the lair"),
            4,
            "`grotto` has no fixtures",
            "Name `caves`",
        ),
    ],
)
def test_a_mistake_gets_one_fault_with_a_fix(compiled, text, line, message, fix):
    (fault,) = compiled({"a.quest": f"use caves\n{text}\n"}).diagnostics
    assert (fault.severity, fault.span.file, fault.span.line) == ("error", "a.quest", line)
    assert message in fault.message
    assert fix in fault.suggestion


def test_a_card_that_the_games_mission_takes_out_is_blamed_where_the_project_names_it(compiled):
    game = {"grotto/mission.quest": "mission grotto\nremove card pebble\n"}
    text = "use caves\nreplace action dig\n  move pebble to haul\n"
    (fault,) = compiled({"a.quest": text}, game).diagnostics
    assert fault.span[:2] == ("a.quest", 3)
    assert "taken out of the mission `grotto`" in fault.message


def test_a_circle_of_missions_is_reported_once(compiled):
    bases = {"a": "c", "b": "c", "c": "d", "d": "b"}
    files = {f"{n}.quest": f"use caves\nmission {n} based on {b}\n" for n, b in bases.items()}
    (fault,) = compiled(files).diagnostics
    assert fault.message == (
        "The mission `b` is based on `c`, which is based on `d`, which is based on `b`."
    )


def test_a_chain_of_missions_has_a_limit(compiled):
    files = {f"m{n}.quest": f"mission m{n} based on m{n - 1}\n" for n in range(1, 21)}
    (fault,) = compiled(files | {"m0.quest": "use caves\nmission m0\n"}).diagnostics
    assert (fault.code, fault.span.file) == ("limit", "m20.quest")


@pytest.mark.parametrize(
    ("layer", "change", "damage"),
    [
        ("short", {"base": "short"}, "does not come before it"),
        ("more", {"base": "mine"}, "is no mission"),
        ("mine+more", {"mission": "pit"}, "extends a mission that does not"),
        ("short", {"removals": (Removal(("", 1, 1, 1), "opal"),)}, "removes a card `opal`"),
    ],
)
def test_a_stored_graph_must_have_what_it_builds_on(sound, layer, change, damage):
    graph = sound({"troll.quest": TROLL, "short.quest": SHORT})
    layers = tuple(replace(each, **change) if each.id == layer else each for each in graph.layers)
    assert damage in find_damage(replace(graph, layers=layers))
