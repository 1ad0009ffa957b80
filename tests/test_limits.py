"""Input past a limit is refused, in words that name the limit, before it costs time or memory."""

import os
import resource
import subprocess
import sys
import zipfile
from pathlib import Path
from textwrap import fill, indent

import pytest
from click.testing import CliRunner

from questdeck.main import cli
from questdeck_compiler.analysis import limits
from questdeck_compiler.interop.cards import MOST_CARDS
from questdeck_compiler.lower import expressions, scope
from questdeck_compiler.project import discovery as projects
from questdeck_compiler.project import manifest
from questdeck_compiler.project.sheets import tables
from questdeck_dsl import layout, parser, source, tokens
from questdeck_runtime.graph import nodes as graph
from questdeck_runtime.vm import position, state, world
from questdeck_runtime.vm import size_limits as growth
from questdeck_site.faces import sandbox


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, files):
    for name, text in ({"a.quest": files} if isinstance(files, str) else files).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    result = CliRunner().invoke(cli, command.split(), "", catch_exceptions=False)
    return result.exit_code, result.output


def story(body, variables=""):
    return f"story s\n{indent(variables, '  ')}\n  chapter 1\n{indent(body, '    ')}\n"


def game(setup, declarations=""):
    body = indent(f"{setup}\nend the game", "  ")
    return f"ruleset r\n{declarations}\nreplace action set up the game\n{body}\n"


def cards(count, body):
    return "kind c\n" + "".join(f'c c{n} "C"\n{indent(body, "  ")}\n' for n in range(count))


TOO_LARGE = {
    "2,000 words and signs": story(f"if {'(' * 100_000}1{')' * 100_000}\n  end ended"),
    "nested 40 deep": story("".join(" " * 2 * depth + "if true\n" for depth in range(300))),
    "100 dice of 1,000 sides": story("check 999999d999999 > 3\n  success\n    end ended"),
    "1,000,000,000 either side": story("end ended", "counter n from 0 to 1000000001"),
    "15 digits": story(f"if {'9' * 5000} > 1\n  end ended"),
    "10,000 copies": cards(1, "copies: 1000000000"),
    "500,000 lines": "x\n" * 500_001,
    "more than 1,000 faults": "?\n" * 1_200,
    "descend from one another 40 deep": "ruleset r\nkind k41\n"
    + "".join(f"kind k{n} is a k{n + 1}\n" for n in range(41)),
}


@pytest.mark.parametrize("words", TOO_LARGE)
def test_check_names_the_limit(words):
    status, output = run("check", TOO_LARGE[words])
    assert status == 1
    assert any(words in line for line in output.split("\n") if line.startswith("error[limit]"))


@pytest.mark.parametrize(
    "command",
    [
        *("play .", "test", "build", "odds", "why . ended", "graph .", "site .", "print ."),
        *("export --to csv", "simulate .", "fmt", "vocabulary ."),
    ],
)
def test_every_command_refuses_what_check_refuses(command):
    status, output = run(command, TOO_LARGE["2,000 words and signs"])
    assert (status, os.listdir()) == (1, ["a.quest"])  # noqa: PTH208
    assert "2,000 words and signs" in output


LONG = "let long = numbers from 1 to 900000\n"
RUNAWAYS = [
    ("let n = 3\nrepeat 99 times\n  n = n * n", "", "3,000 digits"),
    ("let n = 3\nrepeat\n  n = n + n", "", "3,000 digits"),
    ("let n = 3\nrepeat\n  n += n", "", "3,000 digits"),
    ("repeat\n  n += n", "variable n: number = 3", "3,000 digits"),
    ("grow 3", "action grow <n: number>\n  grow (n * n)", "3,000 digits"),
    ('let t = "ab"\nrepeat 99 times\n  t = "{t}{t}"', "", "100,000 characters"),
    ("let l = (1, 2)\nrepeat\n  l = l + l", "", "1,000,000 items"),
    ("let l = numbers from 1 to 999999999999", "", "1,000,000 items"),
    (LONG + "let m = (sum of long) for each n in long", "", "goes on and on"),
    (LONG + "let m = (long + long) for each n in long", "", "goes on and on"),
    ("repeat\n  " + LONG, "", "goes on and on"),
    ("ping", "action ping\n  pong\naction pong\n  ping", "uses itself without end"),
    (
        'as first of players\n  option "{n}" for each n in numbers from 1 to 10001',
        "",
        "10,000 options",
    ),
]


@pytest.mark.parametrize(("setup", "declarations", "words"), RUNAWAYS)
def test_play_stops_a_runaway_at_its_line(setup, declarations, words):
    status, output = run("play . --format json", game(setup, declarations))
    assert status == 2
    assert output.startswith("error: a.quest:")
    assert words in output


def test_a_long_product_is_still_exact():
    large = " * ".join(["999999999999999"] * 140)
    body = f"if {large} > 0\n  end completed\nend failed"
    assert '"status": "completed"' in run("play . --format json", story(body))[1]


def test_long_lines_in_a_loop_do_not_fill_the_log(monkeypatch):
    monkeypatch.setattr(state, "LONGEST_LOG", 20)
    _, output = run("play .", game(f"repeat 20 times\n  > start {'word ' * 400}"))
    assert output.count("start") == 2


@pytest.mark.parametrize(
    ("limit", "words"), [("MOST_THINGS", "cards and pieces"), ("MOST_WITH_BEHAVIOUR", "`when`")]
)
def test_copies_count_towards_the_size_of_a_game(monkeypatch, limit, words):
    monkeypatch.setattr(world, limit, 50)
    declarations = "moment dawn\n" + cards(6, "copies: 10\nwhen dawn\n  > Hello.")
    status, output = run("play .", game("> Go.", declarations))
    assert status == 2
    assert "may hold 50" in output and words in output


def test_a_long_paragraph_is_wrapped_like_a_short_one():
    words = " ".join(f"w{n}" for n in range(1000))
    assert fill(words, 79) in run("play .", story(f"> {words}\nend ended"))[1]


def test_very_many_cards_move_at_once():
    setup = (
        "move every c to here\nmove top 1500 of here to there\n"
        "> Left {count of here}, moved {count of there}, worth {bonus}."
    )
    declarations = "zone here of c in play\nzone there of c\nvalue bonus = 0\n"
    declarations += cards(2, "copies: 1000\nwhile in play\n  bonus += 1")
    assert "Left 500, moved 1500, worth 500." in run("play .", game(setup, declarations))[1]


COUNTERS = "counter n from 0 to 1000000000\ncounter m from 0 to 1000000000"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("n += d6\ngoto 1", '"stuck": "loop"'),
        ("n += 1\nif m == 1\n  end ended\ngoto 1", '"stuck": "loop"'),
        # These do end, some day, so they must not be called stuck.
        ("n += 1\nif n == 999999999\n  end ended\ngoto 1", "goes on and on"),
        ("m = n - 999999998\nn += 1\nif m == 1\n  end ended\ngoto 1", "goes on and on"),
    ],
)
def test_a_loop_that_counts_is_stuck_only_if_nothing_tests_the_count(monkeypatch, body, words):
    for module in (state, position):
        monkeypatch.setattr(module, "STEP_BUDGET", 2_000)
    assert words in run("play . --format json", story(body, COUNTERS))[1]


def test_rulesets_cannot_use_each_other():
    files = {f"{one}/questdeck.yaml": "" for one in "ab"}
    files |= {"a/a.quest": "ruleset a\nuse b\n", "b/b.quest": "ruleset b\nuse a\n"}
    status, output = run("check", files)
    assert (status, output.count("No ruleset is called")) == (1, 2)


@pytest.mark.parametrize("limit", ["MOST_FILES", "MAX_PROJECT_BYTES"])
def test_a_project_has_a_greatest_size(monkeypatch, limit):
    monkeypatch.setattr(projects, limit, 2)
    status, output = run("check", {f"{n}.quest": "\n" for n in range(3)})
    assert status == 2
    assert "past the limit" in output


def test_a_project_file_cannot_ask_for_great_effort():
    status, output = run("check", {"a.quest": story("end ended"), "questdeck.yaml": "effort: 11"})
    assert status == 1
    assert "from 1 to 10." in output


ALIASES = "  a0: &a0 [x, x]\n" + "".join(
    f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)
)


@pytest.mark.parametrize(
    ("command", "name", "text", "refusal"),
    [
        ("check", "questdeck.yaml", f"title:\n{ALIASES}", (1, "more aliases than the limit")),
        ("import c.yaml --kind c", "c.yaml", f"- name: One\n{ALIASES}", (2, "levels of nesting")),
    ],
    ids=["project", "cards"],
)
def test_aliases_are_not_written_out(command, name, text, refusal):
    status, output = run(command, {"a.quest": story("end ended"), name: text})
    assert status == refusal[0]
    assert refusal[1] in output


def test_a_workbook_is_not_unpacked_past_the_limit():
    with zipfile.ZipFile("c.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/worksheets/sheet1.xml", b" " * 21_000_000)
    status, output = run("import c.xlsx", {})
    assert status == 2
    assert "20,000,000 bytes once it is unpacked" in output


def doubling(start, step):
    loop = f"{{% for i in range(99) %}}{step}{{% endfor %}}"
    return f"{{% set n = namespace(t={start}) %}}{loop}{{{{ n.t }}}}"


@pytest.mark.parametrize(
    ("template", "words"),
    [
        (doubling('"ab"', "{% set n.t = n.t ~ n.t %}"), "grow too long"),
        (doubling('"ab"', "{% set n.t %}{{ n.t }}{{ n.t }}{% endset %}"), "grow too long"),
        (doubling("1", "{% set n.t = [n.t, n.t] %}"), "grow too long"),
        (doubling("[1]", "{{ n.t.extend(n.t) }}"), "grow too long"),
        (doubling("3", "{% set n.t = n.t * n.t %}"), "number is too large"),
        ("{{ ((((9**64)**64)**64)**64)**64 }}", "number is too large"),
        ('{{ "x"|center(3000000000) }}', "over 1,000"),
        ('{{ "x".ljust(3000000000) }}', "over 1,000"),
        ('{{ ["x"]|map("center", 3000000000)|list }}', "over 1,000"),
        ("{{ [1]|slice(9999999999)|max }}", "over 1,000"),
        ('{{ 1|round(999999999, "ceil") }}', "over 1,000"),
        ('{{ "%3000000000d" % 1 }}', "over 1,000"),
        ('{{ "{:3000000000}".format(1) }}', "over 1,000"),
        ('{{ ("x" * 99999)|replace("x", "y" * 99999) }}', "too long a text"),
        ('{{ range(9999)|join("y" * 99999) }}', "too long a text"),
    ],
)
def test_a_template_cannot_fill_the_memory(monkeypatch, template, words):
    monkeypatch.setattr(sandbox, "MAX_CHARACTERS", 2_000_000)
    with pytest.raises(OverflowError, match=words):
        sandbox.Sandbox().compile_counted(template).render()


def test_an_ordinary_template_is_not_hindered():
    template = (
        "{% macro boxed() %}[{{ caller() }}]{% endmacro %}{% call boxed() %}"
        '{% for a, b in [(1, 2.25)] %}{{ "%02d"|format(a) }} {{ b|round(1) }}{% endfor %}'
        '{% endcall %}{% filter upper %}{{ ["a", "<"]|join("-") }}{% endfilter %}'
        '{% set t|replace("x", "y") %}x{% endset %}{{ t }}{{ "{:>2}".format(7 % 4) }}'
    )
    assert sandbox.Sandbox().compile_counted(template).render() == "[01 2.2]A-&LT;y 3"


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems do not enforce the cap.")
def test_a_story_with_millions_of_situations_is_checked_within_a_gigabyte():
    names = [f"f{n}" for n in range(30)]
    body = "".join(f'> Well?\noption "Yes"\n  set {name}\noption "No"\n' for name in names)
    body += "".join(f"never {name} and not {name}\n" for name in names[:8])  # a search for each
    body += f"if {' and '.join(names)}\n  end completed\nend ended"
    Path("a.quest").write_text(story(body, "".join(f"flag {name}\n" for name in names)))
    done = subprocess.run(
        [sys.executable, "-m", "questdeck", "check", "--effort", "1000"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("Checked 1 file: no faults.\n", "")


@pytest.mark.parametrize(
    ("row", "limit"),
    [
        ("a `.quest` file", source.MAX_SOURCE_BYTES),
        ("a `.quest` file", layout.MOST_LINES),
        ("a project", projects.MOST_FILES),
        ("a project", projects.MAX_PROJECT_BYTES),
        ("`questdeck.yaml`", manifest.MAX_MANIFEST_BYTES),
        ("faults of syntax", parser.MOST_FAULTS),
        ("blocks inside", layout.DEEPEST),
        ("kinds that", scope.LONGEST_LINEAGE),
        ("one line", tokens.MOST_TOKENS),
        ("one roll", expressions.MOST_SIDES),
        ("`copies`", graph.MOST_COPIES),
        ("players", graph.MOST_PLAYERS),
        ("steps between", state.STEP_BUDGET),
        ("options in", state.MOST_OPTIONS),
        ("a list", growth.LONGEST_LIST),
        ("a text", growth.LONGEST_TEXT),
        ("a number worked", growth.LONGEST_NUMBER),
        ("cards and pieces", world.MOST_THINGS),
        ("cards and pieces", world.MOST_WITH_BEHAVIOUR),
        ("Situations listed", limits.DEFAULT_LIMITS.states),
        ("cards in an imported folder", MOST_CARDS),
        ("filled cells", tables.MOST_CELLS),
        ("a template, for", sandbox.MAX_STEPS),
    ],
)
def test_the_manual_states_the_limit(row, limit):
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text()
    assert any(f" {limit:,} " in line for line in page.split("\n") if line.startswith(f"| {row}"))
