"""Stories from Twine: what they become, and what is reported."""

import html

import pytest
from analysed import compiled
from imported_twine import faults, imported, offers, play, prose, twee

from questdeck_dsl.formatting import format_source
from questdeck_runtime.errors import QuestdeckError

LIGHTHOUSE = {
    "Loft": "Cobwebs.",
    "Porch": "[[Pantry]]\n[[Descend->Crypt]]\n[[Yard<-Go out]]\n[[Up|Lamp, top]]\n"
    "(if: $oil)[[[Store]]]",
    "Pantry": "(set: $oil to true)A can of oil. [[Return->Porch]]",
    "Crypt": '(go-to: "Cave")',
    "Cave": "Surf.",
    "Yard": "(event: when visits > 1)[A gull cries.]",
    "Lamp, top": "Wind & rain.",
    "Store": "Biscuits.",
}


def published(passages, start):
    stored = "".join(
        f'<tw-passagedata pid="{pid}" name="{name}" tags="">{html.escape(text)}</tw-passagedata>'
        for pid, (name, text) in enumerate(passages.items(), 1)
    )
    return (
        "<html><script>let s = '<tw-storydata name=\"engine\">';</script>"
        f'<tw-storydata name="a" startnode="{list(passages).index(start) + 1}" format="Harlowe">'
        f'<style type="text/twine-css"></style><script></script>{stored}</tw-storydata></html>'
    )


def test_every_form_of_link_leads_where_it_says():
    made = imported(twee(LIGHTHOUSE, start="Porch"))
    assert offers(play(made.text)) == ["Pantry", "Descend", "Go out", "Up"]
    assert play(made.text, "Pantry", "Return", "Store").chapter.title == "Store"
    assert play(made.text, "Descend").chapter.title == "Cave"
    assert play(made.text, "Up").status == "ended"
    assert faults(made.text) == [("unreachable-chapter", 'chapter loft "Loft"')]
    assert "# not imported: (event: when visits > 1)[A gull cries.]" in made.text
    early, warning = made.diagnostics
    assert early.message == "`$oil` may be read before it is set."
    _, line, column, end = warning.span
    assert made.source.text.split("\n")[line - 1][column - 1 : end - 1] == LIGHTHOUSE["Yard"]
    assert format_source(made.text) == made.text


def test_published_html_gives_the_same_story():
    made = imported(published(LIGHTHOUSE, "Porch"), "a.html")
    assert made.text == imported(twee(LIGHTHOUSE, start="Porch")).text
    assert imported(published(LIGHTHOUSE, "Porch") * 2, "a.html").summary.startswith("2 stories")


def test_a_passage_may_be_named_by_a_number_of_any_length():
    name = "1234567890" * 2
    made = imported(twee({"StoryTitle": name, "Start": f"[[{name}]]", name: "Far."}))
    assert prose(play(made.text, name)) == ["Far."]


def test_a_number_too_large_for_a_counter_is_reported():
    made = imported(twee({"Start": "(set: $gold to 2147483648)Rich."}))
    assert not compiled(made.text).failed
    assert "# not imported: (set: $gold to 2147483648)" in made.text


def test_headers_have_escapes_tags_and_metadata():
    made = imported(r"""
        :: Start [a b] {"position":"1,2"}
        [[x->y->A {b}]] [[if]] [[d6]] [[IF]]
        :: A \{b\} [failed]
        ::if
        :: d6
        :: IF
    """)
    assert offers(play(made.text)) == ["x->y", "if", "d6", "IF"]
    assert play(made.text, "x->y").status == "failed"
    assert faults(made.text) == []


@pytest.mark.parametrize(
    ("format", "text", "shown", "offered"),
    [
        ("Harlowe", "Take the [[lamp->B]] now.\n* [[B]]", ["Take the lamp now."], ["lamp", "B"]),
        ("Harlowe", "''Bold'' and //slant//, 2 * 3 `[[x]]`", ["Bold and slant, 2 * 3 [[x]]"], []),
        (
            "Harlowe",
            "(set: $n to 2, $m to 1)(set: $n to it * 3)$n of (print: $n + $m)",
            ["6 of 7"],
            [],
        ),
        ("Harlowe", "(put: 2 into $n)(if: $n is 1)[a](else-if: $n > 1)[b](else:)[c]", ["b"], []),
        ("Harlowe", "(unless: $x)[ [[B]] ](set: $x to true)", [], ["B"]),
        ("Harlowe", "(if: $x is 0)[new](if: $x is false)[no](set: $x to false)", ["new"], []),
        ("Harlowe", '(set: $w to "axe")(if: $w is "axe")[An $w.]', ["An axe."], []),
        ("Harlowe", '(link-goto: "On", "B")(link: "Off")[(go-to: "B")]', [], ["On", "Off"]),
        ("Harlowe", '(text-colour: red)[Red] (display: "B") end', ["Red Bee. end"], []),
        ("SugarCube", "<<set $n = 1; $n++>><<set $n += 2>>$n, <<= $n * 2>>", ["4, 8"], []),
        ("SugarCube", "<<if $n lt 1>>a<<elseif !$x>>b<<else>>c<</if>><<set $n to 0>>", ["b"], []),
        (
            "SugarCube",
            '<<link "On" "B">><</link>><<button [[Off|B]]>><</button>>',
            [],
            ["On", "Off"],
        ),
        ("SugarCube", '/* [[B]] */<a data-passage="B">On</a>"""$x"""', ["On$x"], ["On"]),
        ("Harlowe", "A [hook], and [ alone", ["A hook, and [ alone"], []),
        ("Chapbook", "x: 1\n--\n[if x]\nHello. {link to: 'B'}", ["Hello."], ["B"]),
    ],
)
def test_plain_markup(format, text, shown, offered):
    state = play(imported(twee({"Start": text, "B": "Bee."}, format)).text)
    assert (prose(state), offers(state)) == (shown, offered)


def test_a_setter_runs_when_its_link_is_followed():
    passages = {"StoryInit": "<<set $n to 1>>", "Start": "[[Go|B][$n to 5]] [[B]]", "B": "$n"}
    made = imported(twee(passages, "SugarCube"))
    assert [prose(play(made.text, words)) for words in ("Go", "B")] == [["5"], ["1"]]


GATE = {"Harlowe": "(if: $k is 1)[[[Goal]]]", "SugarCube": "<<if $k is 1>>[[Goal]]<</if>>"}
HARLOWE_WAYS = [
    {"Start": "(live: 1s)[ [[Goal]] ]"},
    {"Start": '(after: 1s)[It\'s late. (go-to: "Goal")]'},
    {"Start": '(go-to: "Go" + "al")'},
    {"Start": '(set: $to to "Goal")[[On->$to]]'},
    {"Start": '(go-to: (either: "Goal", "Other"))', "Other": ""},
    {"Start": '(if: (weekday:) contains "x")[a](else:)[ [[Goal]] ]'},
    {"Start": '(link: "Pull")[(set: $k to 1)] [[Gate]]'},
    {"Start": "(set: $j to (a: 1)'s 1st)(set: $k to $j)[[Gate]]"},
    {"Start": '(checkbox: bind $k, "a")[[Gate]]'},
    {"Start": 'x(click: "x")[(display: "Part")][[Gate]]', "Part": "(set: $k to 1)"},
    {"Start": '(display: "Part")[[Gate]]', "Part": "(set: $k to 1)"},
    {"Start": "[[Gate]]", "Top [header]": "(set: $k to 1)"},
    {"Start": "[[Gate]]", "First [startup]": "(set: $k to 1)"},
    {"Start": "Hello.", "Foot [footer]": "[[Goal]]"},
    {"Start": '(set: $s to "[[Goal]]")[[Next]]', "Next": "$s"},
    {"Start": "|h)[(set: $k to 1)](show: ?h)[[Gate]]"},
    {"Start": '(event: when time > 1s)[(go-to: "Goal")][[Other]]', "Other": ""},
    {"Start": '($leave: "Goal")(go-to: "Other")', "Other": ""},
    {"Start": "(set: $n to it + 1)[[Start]](if: $n > 50)[[[Goal]]]"},
    {"Start": "(set: $k to 0.5)(set: $k to it * 2)[[Gate]]"},
    {"Start": "(if: $a)[x] text (else:)[[[Goal]]](set: $a to true)[[Start]] [[B]]", "B": ""},
]
SUGARCUBE_WAYS = [
    {"Start": '<<timed 1s>><<goto "Goal">><</timed>>'},
    {"Start": "<<set _t to 'Goal'>><<goto _t>>"},
    {"Start": '<<link "On" `pick()`>><</link>>'},
    {"Start": "[img[a.png][Goal]]"},
    {"Start": '<area data-passage="Goal" shape="rect">'},
    {"Start": '<<numberbox "$k" 0>>[[Gate]]'},
    {"Start": "<<script>>State.variables.k = 1<</script>>[[Gate]]"},
    {"Start": "[[Gate]]", "Code [script]": "const v = State.variables; v[name] = 1;"},
    {"Start": "Hello.", "Code [script]": 'Engine.play("Goal")'},
    {"Start": "<<give>>[[Gate]]", "W [widget]": '<<widget "give">><<set $k to 1>><</widget>>'},
    {"Start": "<<door>>", "W [widget]": '<<widget "door">>[[Goal]]<</widget>>'},
    {"Start": '<<goto "Gate">><<set $k to 1>>'},
    {"Start": "<<set $k to 0>><<if $k++ > 3>>x<</if>>[[Gate]]"},
    {"Start": "<<if $k is 0>>[[B]]<<else>>[[Goal]]<</if>><<set $k to 0>>[[Start]]", "B": ""},
    {"Start": GATE["SugarCube"] + "[[Bag]]", "Bag": "<<set $k to 1>><<return>>"},
    {"Start": "<<set $a.b++, $k to 1>>[[Gate]]"},
    {"Start": "Hello.", "StoryMenu": "[[Goal]]"},
    {"Start": "[[Gate]]", "PassageDone": "<<set $k to 1>>"},
    {"Start": '<<set $p to "Part">><<include $p>>[[Gate]]', "Part": "<<set $k to 1>>"},
    {"Start": "<<set $a to random(1)>><<switch $a>><<case 1>>[[Goal]]<</switch>>"},
    {
        "StoryInit": "<<set $n to 0>><<set $paid to 0>>",
        "Start": "<<set $n to $n + random(1, 2)>>[[Start]] [[Toll]]",
        "Toll": "<<if $paid is 9>>[[Goal]]<<elseif $n gte 30>>[[Toll][$n -= 30; $paid++]]<</if>>",
    },
]


@pytest.mark.parametrize(
    ("format", "passages"),
    [*(("Harlowe", way) for way in HARLOWE_WAYS), *(("SugarCube", way) for way in SUGARCUBE_WAYS)],
)
def test_nothing_that_a_reader_can_reach_is_called_unreachable(format, passages):
    gate = {"Gate": GATE[format]} if "Gate" in str(passages) else {}
    made = imported(twee({**passages, **gate, "Goal": "Here."}, format))
    assert [each for each in faults(made.text) if each[0] != "unset-flag"] == []


def test_a_real_fault_is_still_found_beside_unknown_code():
    start = "(live: 1s)[(set: $j to 1)](set: $n to it + 1)(if: $n > 3)[[[Start]]](if: $k)[[[Goal]]]"
    found = faults(imported(twee({"Start": start, "Goal": ""})).text)
    assert ("unreachable-chapter", 'chapter goal "Goal"') in found


def test_a_name_that_is_only_a_value_neither_leads_anywhere_nor_loses_a_variable():
    start = '<<run $bag.push("B")>><<if $bag.includes("B")>>[[B]]<</if>>In it: <<= $bag.join()>>.'
    made = imported(twee({"Start": start, "B": "<<set $n to 4>>$n"}, "SugarCube"))
    assert "a guess" not in made.text and "> {n}" in made.text and "> In it: …." in made.text


def test_a_number_without_bounds_gets_some_and_says_so():
    start = "(set: $n to it + 1)$n\n[[Start]] [[B]]"
    made = imported(twee({"Start": start, "B": "", "First [startup]": "(set: $n to 0)"}))
    assert prose(play(made.text, "Start", "Start")) == ["1", "2", "3"]
    assert [each.suggestion for each in made.diagnostics] == [
        "It is kept from 0 to 99. Change that to suit."
    ]


def test_a_link_to_nowhere_is_reported_and_the_story_still_plays():
    made = imported(":: Start\n[[Lost]]")
    assert [each.message for each in made.diagnostics] == ['There is no passage called "Lost".']
    assert play(made.text, "Lost").status == "ended"


@pytest.mark.parametrize("format", ["Harlowe", "SugarCube"])
@pytest.mark.parametrize(
    "text",
    [
        "(if: $a)[" * 300 + "kept" + "]" * 300,
        "<<if $a>>" * 300 + "kept" + "<</if>>" * 300,
        "(if: $a)[kept",
        "(set: $a to kept",
        "<<if $a>>kept",
        "<!-- kept",
        "(set: $a to " + "(" * 300 + "1" + ")" * 300 + ")kept",
        "(if: $a is 0)[[[a]]]" + "".join(f"(else-if: $a is {n})[[[kept{n}]]]" for n in range(90)),
        "<<timed 1s>>kept" + "<<next>><<set $a to 1>>" * 400 + "<</timed>>",
        "(if: $a)[kept]" + "(else-if: $b)[b] and " * 30,
        "(if: $a" + " is" * 40 + " 1)[x]<<= " + "Math.abs(" * 30 + "$a" + ")" * 30 + ">>kept",
        '(display: "Start")<<include "Start">>' * 3 + "kept",
        '(go-to: "Start")<<goto "Start">>kept',
        'kept {x} } \x07 &#13; [[a "b" \\ {c}->Start]]',
    ],
    ids=range(14),
)
def test_odd_text_is_kept_in_a_story_that_compiles(format, text):
    made = imported(twee({"Start": text}, format))
    assert compiled(made.text).graph.stories and "kept" in made.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.twee", "Just words.", "a.twee:1: There is no passage"),
        ("a.twee", ":: A\n\n:: B [open\n", "a.twee:3: This passage's header"),
        ("a.twee", ":: StoryData\n{\nstart}\n:: A", "a.twee:3: StoryData"),
        ("a.twee", twee({"A": ""}, start="B"), "no passage called `B`"),
        ("a.html", "<p>Hello</p>", "holds no Twine 2 story"),
        ("a.html", published(LIGHTHOUSE, "Porch")[:-60], "stops in the middle"),
    ],
)
def test_a_file_that_is_not_a_story_is_refused(name, text, message):
    with pytest.raises(QuestdeckError, match=message):
        imported(text, name)
