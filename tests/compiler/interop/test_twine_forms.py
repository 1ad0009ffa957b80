"""What real Twine games use, in each story format, and what is left as a guess."""

import pytest
from imported_twine import imported, offers, play, prose, twee

H, S, C = "Harlowe", "SugarCube", "Chapbook"
OTHERS = {"B": "[[Back->Start]]", "C": "Sea."}
# The format, the first passage or several, the choices, and then the last words and the options.
FORMS = {
    "visits": (H, "(if: visits > 1)[Again.](else:)[New.]\n[[B]]", "B,Back", "Again.", "B"),
    "history": (H, '[[B]] (if: (history:) contains "B")[ [[C]] ]', "B,Back", None, "B,C"),
    "history-count": (H, '(count: (history:), "Start")\n[[B]]', "B,Back", "1", "B"),
    "visited": (S, '<<= visited("B")>>\n[[B]]', "B,Back,B,Back", "2", "B"),
    "trail": (C, "[[B]]\n[if trail.includes('B')]\n[[C]]", "B,Back", None, "B,C"),
    "previous": (S, {"Start": "[[B]] [[D]]", "D": "<<return>>"}, "D,Return", None, "B,D"),
    "back-link": (C, {"Start": "Home.\n\n[[D]]", "D": "{back link}"}, "D,Back", "Home.", "D"),
    "switch": (
        S,
        "<<set $n to 2>><<switch $n>><<case 1>>a<<case 2 3>>b<<default>>c<</switch>>",
        *("", "b", ""),
    ),
    "widget": (
        S,
        {
            "W [widget]": '<<widget "pay">><<set $n -= _args[0]>>Left: $n.<</widget>>',
            "Start": "<<set $n to 5>><<pay 2>>",
        },
        *("", "Left: 3.", ""),
    ),
    "text": (H, '(set: $a to "Ada")(set: $b to "Dr " + $a)Hello, $b.', "", "Hello, Dr Ada.", ""),
    "text-box": (
        S,
        {
            "Start": '<<textbox "$w" "">>[[D]]',
            "D": '<<if $w.toLowerCase() is "owl">>[[C]]<<else>>[[B]]<</if>>',
        },
        *("Type “owl”,D", None, "C"),
    ),
    "prompt": (
        H,
        '(set: $w to (prompt: "Word?", ""))(if: $w is "owl")[Yes.](else:)[No.]',
        *("Type something else", "No.", ""),
    ),
    "text-input": (
        C,
        {"Start": "{text input for: 'w'}\n\n[[D]]", "D": "[if w === 'owl']\nYes."},
        *("Type “owl”,D", "Yes.", ""),
    ),
    "cycle": (
        C,
        {"Start": "{cycling link for: 'hat', choices: ['red', 'tan']} [[D]]", "D": "A {hat} hat."},
        *("tan,D", "A tan hat.", ""),
    ),
    "array": (
        H,
        '(set: $b to (a: "x", "y"))(set: $b to it - (a: "x"))'
        '(if: $b contains "x")[ [[B]] ](if: "y" is in $b)[ [[C]] ]',
        *("", None, "C"),
    ),
    "array-length": (
        S,
        '<<set $b to ["x"]>><<run $b.push("x")>><<set $b to $b.concat(["y"])>><<= $b.length>>',
        *("", "3", ""),
    ),
    "index-of": (
        S,
        '<<set $b to []>><<run $b.push("x")>>'
        '<<if $b.indexOf("x") > -1>>[[B]]<</if>><<if $b.indexOf("x") == -1>>[[C]]<</if>>',
        *("", None, "B"),
    ),
    "loop-by-index": (
        S,
        '<<set $b to ["B"]>><<if $b.includes("z")>><<run $b.push("C")>><</if>>'
        "<<for _i to 0; _i lt $b.length; _i++>><<link $b[_i] $b[_i]>><</link>><</for>>",
        *("", None, "B"),
    ),
    "loop-by-number": (S, "<<for _i = 1; _i <= 3; _i++>>_i;<</for>>", "", "1;2;3;", ""),
    "object": (S, "<<set $me to {hp: 3, cat: true}>><<set $me.hp -= 1>>$me.hp", "", "2", ""),
    "datamap": (H, "(set: $me to (dm: 'hp', 3))(set: $me's hp to it + 1)$me's hp", "", "4", ""),
    "dotted": (C, "me.hp: 3\nme.hp (me.hp > 2): me.hp + 1\n--\n{me.hp}", "", "4", ""),
    "in-a-sentence": (S, "<<set $x to true>>An <<if $x>>old <</if>>oak.", "", "An old oak.", ""),
    "modifiers": (
        C,
        "x: false\n--\nOne.\n[if x]\nTwo.\n[else; append]\nThree.\n[note]\nFour.",
        *("", "One. Three.", ""),
    ),
    "reveal": (H, '(link: "Look")[A door. [[B]]]', "Look", "A door.", "B"),
    "click": (H, 'A box.(click: "box")[Empty.]\n[[B]]', "box", "Empty.", "B"),
    "replace": (
        S,
        '<span id="d">[[B]]</span><<link "Swap">><<replace "#d">>[[C]]<</replace>><</link>>',
        *("Swap", None, "Swap,C"),
    ),
    "redo": (
        S,
        '<<set $x to false>><<do tag "t">><<if $x>>[[C]]<<else>>[[B]]<</if>><</do>>'
        '<<link "Pull">><<set $x to true>><<redo "t">><</link>>',
        *("Pull", None, "C,Pull"),
    ),
    "reveal-link": (C, "{reveal link: 'Look', text: 'Dust.'}\n\n[[B]]", "Look", "Dust.", "B"),
    "dialog": (
        S,
        '<<link "Map">><<run Dialog.create("Map").wikiPassage("C").open()>><</link>>[[B]]',
        *("Map", "Sea.", "Map,B"),
    ),
    "numbers-and-texts": (
        S,
        '<<set $s to 1>><<if $s is 1>><<set $s += 1>><</if>><<if $s is 2>><<set $s to "up">><</if>>'
        '<<if $s is "up">>[[C]]<</if>>',
        *("", None, "C"),
    ),
    "styling": (H, "=><=\n(live: 2s)[(text-style: 'bold')[Late.]]", "", "Late.", ""),
    "sound": (S, '<<audio "a" play>><<timed 2s>>@@.x;Late.@@<</timed>>', "", "Late.", ""),
    "timer": (S, '[[B]]<<timed 2s>><<goto "C">><</timed>>', "Wait", "Sea.", ""),
    "web": (S, "See [[it|example.org]] now.", "", "See it now.", ""),
    "script-that-reads": (
        S,
        {"J [script]": "show(State.getVar('$x'))", "Start": "<<set $x to 1>><<if $x>>[[C]]<</if>>"},
        *("", None, "C"),
    ),
}


def story(format, passages):
    passages = {"Start": passages} if isinstance(passages, str) else passages
    return imported(twee(passages | OTHERS, format))


@pytest.mark.parametrize("form", FORMS)
def test_it_plays_as_in_twine_with_no_guess(form):
    format, passages, choices, last, offered = FORMS[form]
    made = story(format, passages)
    state = play(made.text, *filter(None, choices.split(",")))
    assert ",".join(offers(state)) == offered
    assert last is None or prose(state)[-1] == last
    assert "a guess" not in made.text


@pytest.mark.parametrize(
    ("format", "text"),
    [
        (H, '(go-to: (either: "B", "C"))'),
        (S, '<<goto `either("B", "C")`>>'),
        (C, "[if random.coinFlip]\n{embed passage: 'B'}\n[else]\n{embed passage: 'C'}"),
    ],
)
def test_a_die_decides_what_chance_does(format, text):
    made = story(format, text)
    assert [prose(play(made.text, rolls=[face])) for face in (1, 2)] == [[], ["Sea."]]


@pytest.mark.parametrize(
    ("format", "text", "offered"),
    [
        (H, "(set: $n to it + 1)(if: $n > 0)[ [[B]] ]", ["B"]),
        (S, "<<set $n to $n + 1>><<if $n > 0>>[[B]]<</if>>", []),
        (C, "n: n + 1\n--\n[if n > 0]\n[[B]]", []),
    ],
)
def test_a_number_that_is_not_set_is_as_in_its_story_format(format, text, offered):
    made = story(format, text)
    assert offers(play(made.text)) == offered
    assert "`$n` may be read before it is set." in [each.message for each in made.diagnostics]


def test_names_that_differ_by_a_space_are_two_passages():
    made = imported(":: Start\n[[1->Bank]] [[2->Bank ]]\n:: Bank\nCoins.\n:: Bank\\ \nReeds.")
    assert [prose(play(made.text, words)) for words in "12"] == [["Coins."], ["Reeds."]]


def guessed(made):
    lines = made.text.split("\n")
    return [x.split('"')[1] for x in lines if "option " in x and x.endswith("# a guess")]


@pytest.mark.parametrize(
    ("passages", "options"),
    [
        ("<<if odd()>>[[B]]<</if>>[[C]]", ["B"]),
        ("<<if odd()>><<set $x to true>><</if>><<if $x>>[[B]]<</if>>[[C]]", ["B"]),
        ("<<script>>State.variables.x = odd()<</script>><<if $x>>[[B]]<</if>>", ["B"]),
        ('<<script>>$(a).wiki(Story.get("C").processText())<</script>>[[B]]', ["C"]),
        ({"Start": "[[B]]", "J [script]": 'on(() => Engine.play("C"))'}, ["C"]),
        ({"Start": "[[D]]", "D": "<<back>>"}, ["Back"]),
        (
            {"Start": "", "J [script]": "on(() => $(a).wiki(Story.get(name).processText()))"},
            ["Go elsewhere", "Start", "B", "C"],
        ),
    ],
)
def test_just_the_options_that_rest_on_unknown_code_are_guesses(passages, options):
    assert guessed(story(S, passages)) == options


def test_a_page_that_is_reached_by_a_guess_knows_the_way_back():
    passages = {"Start": "[[E]]<<odd>>[[D]]<</odd>>", "D": "<<return>>", "E": "[[D]]"}
    made = story(S, passages)
    assert play(made.text, "D", "Return").chapter.title == "Start"


def test_a_link_that_only_shows_itself_again_lets_the_reader_stop():
    made = story(C, {"Start": "[[D]]", "D": "Rain. {reveal link: 'More', passage: 'D'}"})
    assert offers(play(made.text, "D", "More")) == ["More", "The end"]


def test_a_script_that_may_steer_is_a_guess_and_one_that_styles_is_not():
    made = [story(S, {"Start": "", "J [script]": x}) for x in ("Engine.backward()", "$(a).hide()")]
    assert ["# a guess" in each.text for each in made] == [True, False]


def test_a_variable_that_is_left_out_is_reported_once():
    made = story(S, "<<set $x to 0.5>><<set $x to 2>>$x $x")
    assert [each.message[:17] for each in made.diagnostics] == ["`$x` is left out:"]
