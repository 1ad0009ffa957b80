"""What is imported from ink plays as the ink does. In these stories `;` stands for a line's end."""

import random
import re
from textwrap import dedent

import inkjs
import pytest
from analysed import compiled, story_of
from exported import random_story
from imported_ink import differences, errors_of, imported, machine_of, single_spaced
from random_ink import RandomInk

from questdeck_compiler.interop.ink_writer import InkSource
from questdeck_dsl.formatting import format_source
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import start_game

# Each has the choices to make, and then the paragraphs, with what is on offer in brackets.
KINDS = {
    "weave": ("* a[.]!;** b;** [c];-- d;* e;- f", "01", "[a.|e]/a!/[b|c]/d/f"),
    "used up": ("- (top);* a -> top;+ {top < 3} b -> top;* -> END", "00", "[a|b]/a/[b]/b"),
    "fallback used up": ("-> k;== k;x;* -> k", "", "x/x/STUCK"),
    "divert to a choice": ("* [a] -> b;* (b) b[] c;- {b}", "0", "[a|b]/b c/1"),
    "stitches": ("-> k.t;== k;= s;{k}{s}{t};-> END;= t;-> s", "", "111"),
    "own knot": ("VAR n = 0;-> k;== k;~ n++;{k};{n < 2: -> k};-> END", "", "1/1"),
    "own knot by value": ("VAR to = -> k;-> k;== k;{k};{k < 2: -> to};-> END", "", "1/2"),
    "empty gather": ("-> b;- (a);- (b) {a}{b}", "", "11"),
    "glue on one way": ("* [a] x <>;* [b] y;- z;<>!", "0", "[a|b]/x z!"),
    "glue on the other": ("* [a] x <>;* [b] y;- z;<>!", "1", "[a|b]/y/z!"),
    "glue past a tag": ("a;# t;<> b", "", "a/b"),
    "spaces in braces": ("VAR f = true;a{f: b}{f:, c |d}e {not f:x}.", "", "a b, c e ."),
    "signs": (r"a \{b\} {true:\|} " + '"c" \\# \\\\', "", 'a {b} | "c" # \\'),
    "turns": (
        "- (t) {a|b} {&c|d} {!e} {t > 1:{f|g}};+ [x] -> t", "00", "a c e/[x]/b d f/[x]/b c g/[x]",
    ),
    "turns in a choice": ("- (t);+ x{&a|b|c}[] -> t", "0", "[xa]/xb/[xc]"),
    "blocks": ("VAR n = 2;{n:;- 1: a;- 2: b;- else: c;};{once:;- d;- e;}", "", "b/d"),
    "ranks": ("VAR n = 7;{2 * n / 2} {not n == 2} {(0 - n) % 4} {POW(n, 2)}", "", "6 false -3 49"),
    "mixed types": ("VAR n = 0;~ n = true;{n: a} {(n > 0) + 1}", "", "a 2"),
    "text that starts as false": (
        'VAR t = false;{t}{t: a}{t == 0: b};~ t = "x";{t}{t: a}{t == 0: b}', "", "false b/x a",
    ),
    "stitch at the top": ("= s;a;-> END", "", ""),
    "texts": ('VAR t = "a";~ t = t + 1 + "{t}!";{t}', "", "a1a!"),
    "function": ("a {f(2)}, b;{f(1)};== function f(n);{n > 1:;x;y;}", "", "a x/y, b"),
    "order": ("VAR n = 1;{n + f() + n};== function f;~ n = 5;~ return 10", "", "16"),
    "ref": ("VAR a = 1;VAR b = 2;~ up(a);~ up(b);{a}{b};== function up(ref n);~ n++", "", "23"),
    "fixed recursion": (
        "{f(4)};== function f(n);{n < 2:;~ return 1;};~ return n * f(n - 1)", "", "24",
    ),
    "words in a choice": ("* a {f(1)}[.];== function f(n);{n:;b;- else:;c;}", "0", "[a b.]/a b"),
    "parameters": ("-> k(1, 2);== k(a, b);{a}{b};{a < b: -> k(b, a)};-> END", "", "12/21"),
    "skipped temporary": ("~ temp x = 1;-> k.g;== k;~ temp x = 2;- (g) {x};-> END", "", "1"),
    "tunnel": ("a -> t ->;b;-> t -> END;== t;c;->->", "", "a c/b/c"),
    "looping tunnel": (
        "-> t ->;a;-> t ->;b;== t;+ [x] -> t;+ [y] ->->", "011", "[x|y]/[x|y]/a/[x|y]/b",
    ),
    "onward": ("-> t ->;a;== t;->-> k(3);== k(n);{n};-> END", "", "3"),
    "spaces after a return": ("-> t ->;b;== t;a;->->  ", "", "a/b"),
    "wide spaces": ("\u3000a {true:\xa0b}!", "", "\u3000a \xa0b!"),
    "onward in a tunnel": ("-> t ->;a;== t;-> u ->;b;->->;= u;->-> v;= v;c;->->", "", "c/a"),
    "no way back": ("-> t ->;-> t;== t;a;->->", "", "a/a/STUCK"),
    "threads": (
        "<- t(1);<- t(2);* [c];- -> END;== t(n);x{n};* [a{n}] b{n} -> END",
        "0", "x1/x2/[a1|a2|c]/b1",
    ),
    "thread that may stop": (
        "VAR f = true;<- t;~ f = false;<- t;+ [c];== t;{not f: -> DONE};+ [a] -> END", "", "[a|c]",
    ),
    "tunnel in a thread": ("<- t;a;== t;-> u ->;c;-> END;== u;* b;- ->->", "0", "a/[b]/b/c"),
    "choice under a condition": ("VAR n = 1;{n:;* a -> END;};~ n = 0;b;* c", "", "b/[a|c]"),
    "choice count": (
        "* {false} a;* b;* {CHOICE_COUNT() < 2} c;* {CHOICE_COUNT() < 2} d", "", "[b|c]",
    ),
    "turns since": (
        "* (a) [a];- {TURNS_SINCE(-> a)};* [b];- {TURNS_SINCE(-> a)}", "00", "[a]/0/[b]/1",
    ),
    "keywords as names": ("VAR end = 1;VAR d6 = 2;-> if;== if;{end + d6};-> END", "", "3"),
    "stand-in": ("EXTERNAL f();{f()};== function f;~ return 4", "", "4"),
}  # fmt: skip

REFUSED = {
    "a;LIST tide = low, high": (2, "A `LIST` cannot"),
    "a;{1.5}": (2, "A fraction"),
    "EXTERNAL f();{f()}": (2, "a function of the game"),
    "~ SEED_RANDOM(1)": (1, "its own seed"),
    'VAR t = "a";{t ? "b": c}': (2, "A search inside a text"),
    'VAR t = 1;~ t = "a"': (1, "holds a number here, and text elsewhere"),
    'VAR t = "";~ t = "{t}a";{t == "a": b}': (3, "cannot be carried over"),
    "VAR n = 0;~ n = true;{n}": (3, "sometimes a number"),
    "{RANDOM(1, 2000)}": (1, "1,000 values"),
    "{f()};== function f;{shuffle:;- ~ return true;- ~ return false;}": (3, "like cards"),
    "VAR n = 2;{f(n)};== function f(x);~ return f(x - 1) + 1": (4, "calls itself"),
    "-> t ->;== t;+ a;-> t ->;+ b;- ->->": (4, "entered again"),
    "<- t;== t;* a;- -> END;== u;<- u": (6, "loops in a thread"),
    "a;-> nowhere": (2, "Nothing here is called `nowhere`"),
    "a;{b": (2, "cannot read these braces"),
    "~ x = = 1": (1, "does not expect `=`"),
    "== k;a;== k": (3, "already a name"),
    "{true:" * 21 + "a" + "}" * 21: (1, "nested 20 deep"),
    "{" + "1 + " * 200 + "1}": (1, "cannot read these braces"),
    "{2000000000}": (1, "either side of 0"),
}

WARNED = {
    "a # mood: grim;b # mood: glad": (1, "no tags"),
    "{~a|b}": (1, "may repeat"),
    "EXTERNAL ring();~ ring()": (2, "a function of the game"),
    "VAR n = 0;- (t) {n};~ n++;+ a -> t": (1, "no bounds in ink"),
    "VAR n = 0;~ n = 1;{6 / n}": (3, "divide by 0"),
    "VAR n = -3;{n / 2}": (2, "negative number"),
    "-> END;Lost.": (2, "No player gets to this line"),
    "a;== function f;b": (2, "Nothing calls"),
}


def read(story):
    return imported(story.replace(";", "\n") + "\n")


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_plays_as_in_ink(kind):
    story, choices, wanted = KINDS[kind]
    made = read(story)
    assert not errors_of(made) and format_source(made.text) == made.text
    state, told, seen = start_game(machine_of(made)), [], 0
    for choice in (*choices, None):
        entries = state.read_log(start=seen)
        seen += len(entries)
        told += (each.text for each in entries if each.kind == "prose")
        if state.offered:
            told.append(f"[{'|'.join(each.text for each in state.choices())}]")
        if choice:
            state.apply(int(choice))
    assert "/".join(told + ["STUCK"] * (state.status == "stuck")) == wanted


@pytest.mark.usefixtures("replay")
def test_inkjs_agrees_about_each_kind():
    found = differences([read(story) for story, _, _ in KINDS.values()], 4, 6, str.strip)
    assert dict(zip(KINDS, found, strict=True)) == {kind: [] for kind in KINDS}


@pytest.mark.usefixtures("replay")
def test_inkjs_agrees_about_random_stories():
    made = [imported(RandomInk(seed).text()) for seed in range(8)]
    sound = [each for each in made if not errors_of(each)]
    assert len(sound) > 6
    assert list(differences(sound, 6, 12, single_spaced)) == [[]] * len(sound)


def test_an_export_comes_back_and_plays_the_same():
    for seed in range(12):
        text = random_story(seed, dice=False, rich=seed % 2)
        made = imported(InkSource(story_of(text)).text())
        if refusals := errors_of(made):
            pytest.fail(f"{seed}: {refusals[0]}")
        machines = Machine(compiled(text).graph), machine_of(made)
        for play in range(3):
            states = [start_game(machine) for machine in machines]
            ours, theirs = (inkjs.pages_of(x, random.Random(play), 8, ("prose",)) for x in states)
            if states[0].stuck != "loop":
                assert re.sub("</?[bi]>", "", repr(theirs)) == repr(ours), seed


@pytest.mark.parametrize("story", REFUSED, ids=lambda story: story[:30])
def test_what_cannot_be_carried_over_is_refused_at_its_line(story):
    line, words = REFUSED[story]
    fault = errors_of(read(story))[0]
    assert (fault.span.line, words in fault.message) == (line, True), fault.message
    assert fault.suggestion


@pytest.mark.parametrize("story", WARNED)
def test_what_changes_is_reported_at_its_line(story):
    line, words = WARNED[story]
    (fault,) = read(story).diagnostics
    assert (fault.severity, fault.span.line, words in fault.message) == ("warning", line, True)


@pytest.mark.parametrize(
    ("story", "declared"),
    [
        ("* a;~ n += 2;* b;~ n--;- {n}", "from 0 to 3 = 1"),
        ("- (t) {n};* a;~ n++;-> t;* b;~ n++;-> t", "from 1 to 3"),
        ("- (t) {n > 4: b};+ a;~ n++;-> t", "from 1 to 5"),
        ("- (t) {n};+ a;~ n = MIN(n + 2, 40);-> t", "from 1 to 40"),
        ("- (t) {n};+ {n > -2} a;~ n -= 2;-> t;+ {n < 9} b;~ n++;-> t", "from -3 to 9 = 1"),
        ("~ n = RANDOM(3, 8);{n}", "from 1 to 8"),
    ],
)
def test_a_counter_gets_bounds_that_play_keeps_in(story, declared):
    made = read(f"VAR n = 1;{story}")
    assert f"  counter n {declared}\n" in made.text and not made.diagnostics


def test_threads_that_multiply_stop_at_the_limit(monkeypatch):
    monkeypatch.setattr("questdeck_compiler.interop.ink.draft.MOST_STEPS", 1000)
    threads = "".join(f"== t{n};<- t{n + 1};<- t{n + 1};" for n in range(25))
    assert [each.code for each in read(f"-> t0;{threads}== t25;+ a").diagnostics] == ["limit"]


def test_random_between_variables_gives_each_value_and_no_other():
    made = read("VAR n = 3;* [a];~ n = 5;* [b];- {RANDOM(2, n)}")
    machine, shown = machine_of(made), {0: set(), 1: set()}
    for seed in range(80):
        state = start_game(machine, seed=seed)
        state.apply(seed % 2)
        shown[seed % 2].add(state.read_log()[-1].text)
    assert shown == {0: set("2345"), 1: set("23")} and not made.diagnostics


def test_the_story_is_written_in_the_languages_own_forms():
    source = """
        # title: The Quay
        CONST FARE = 2
        VAR coins = 3 // in your purse
        -> quay
        // Where it starts.
        === quay ===
        A gull {&lands|leaves}. {ticket: You wait.}
        <- chat
        * (ticket) {coins >= FARE} [Pay]
          ~ spend(FARE)
          TODO: a better line
        + [Nap] -> nap ->
        - -> pier
        === pier ===
        <- chat
        * {quay > 1} [Go] -> END
        + -> quay
        === chat ===
        * [Chat] Hm.
          -> quay
        === nap ===
        You doze.
        ->->
        === function spend(price) ===
        ~ coins -= price
    """
    assert imported(dedent(source)).text == dedent("""\
        story the-quay "The Quay"
          constant FARE = 2
          # in your purse
          counter coins from 1 to 3 = 3

          chapter opening
            goto quay

          # Where it starts.
          chapter quay
            > A gull {in a cycle: lands|leaves}. {if chose ticket: You wait.}
            offer chat
            option "Pay" once called ticket if coins >= FARE
              play spend with FARE
              # TODO: a better line
            option "Nap"
              play nap
            goto pier

          chapter pier
            offer chat
            option "Go" once if visits to quay > 1
              end ended
            otherwise
              goto quay

          scene chat
            option "Chat" once
              > Hm.
              goto quay

          scene nap
            > You doze.

          scene spend with <price: number>
            coins -= price
    """)
