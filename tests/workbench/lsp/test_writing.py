"""Completion, hover, outline, quick fixes, formatting and colours."""

import random

import pytest
from editing import document_of, uri_of
from lsprotocol import types as lsp

KITE = """\
use neverland
story kite
  hero: wendy
  start: glimmer-glade
  chapter 1
    ‸check strength against 5
      success
        goto 2 at neverpeak
    end failed
  chapter 2
    end completed
"""


def offered(editor, file, old, new):
    editor.type(file, file.read_text().replace(old, new, 1))
    return {i.label: i for i in editor.at_cursor("completion", lsp.CompletionParams, file).items}


QUESTIONS = ("visited", "visits to", "chose", "choices of")


def hovered(editor, file, marked):
    editor.point(file, marked)
    return editor.at_cursor("hover", lsp.HoverParams, file).contents.value


@pytest.mark.parametrize(
    ("old", "new", "labels"),
    [
        ("goto river", "goto ‸", ["dock", "river"]),
        ("goto river", "goto ri‸", ["dock", "river"]),
        ("set lantern", "set ‸", ["lantern"]),
        ("end failed", "end ‸", ["completed", "ended", "failed"]),
        (
            "is black.",
            "is {not ‸",
            [*("lantern", "coins", "and", "or", "not", "true", "false"), *QUESTIONS],
        ),
        ("is black.", "is ‸", []),
        ('"Wait"', '"Wa‸', []),
        ("coins again", "coins ‸", []),
        ("      success\n", "      ‸\n      success\n", ["success", "failure"]),
    ],
)
def test_completion_in_a_story(editor, ferry, old, new, labels):
    assert list(offered(editor, ferry, old, new)) == labels


@pytest.mark.parametrize(
    ("file", "old", "new", "present", "absent"),
    [
        ("cards", "  worth: 1", "  worth: 1\n  ‸", {"metal", "twin", "when"}, {"worth", "goto"}),
        ("cards", "twin: ring", "twin: ‸", {"crown", "ring"}, {"pit"}),
        ("cards", "metal: gold", "metal: ‸", {"gold", "tin"}, {"crown"}),
        ("cards", "trap pit", "‸", {"trap", "treasure", "story"}, {"goto"}),
        ("cards", "earn 2 coins", "‸", {"earn <n> coins", "prize", "if"}, {"crown"}),
        ("cards", "earn 2 coins", "if prize's ‸", {"worth", "twin"}, {"coins"}),
        ("cards", "earn 2 coins", "if prize's twin's m‸", {"metal"}, {"coins"}),
        ("cards", "earn 2 coins", "earn your ‸", {"coins", "bag"}, {"worth"}),
        ("cards", "earn 2 coins", "if ‸", {"crown", "prize", "count of <list>"}, {"item"}),
        (
            "cards",
            "when you find a prize if prize is ring",
            "when ‸",
            {"you find <prize>"},
            {"ring"},
        ),
        ("rules", "twin: optional treasure", "twin: optional ‸", {"trap", "text"}, {"ring"}),
        ("tests", "covers R-1", "covers ‸", {"R-1"}, {"ring"}),
    ],
)
def test_completion_in_a_game(editor, game, file, old, new, present, absent):
    labels = offered(editor, game / f"{file}.quest", old, new).keys()
    assert present <= labels and not absent & labels


def test_a_phrase_takes_the_place_of_its_first_words(editor, game):
    file = game / "cards.quest"
    item = offered(editor, file, "find a prize if prize is ring", "fi‸")["you find <prize>"]
    assert "  when you find ${1:prize}\n" in editor.edited(file, [item.text_edit])
    assert item.insert_text_format == lsp.InsertTextFormat.Snippet


def test_hover_gives_a_cards_printed_text(editor, game):
    shown = hovered(editor, game / "tests.quest", "earn ‸crown")
    assert 'treasure crown "The *Crown*"\n  worth: 3' in shown
    assert "Earn 2 coins." in shown and "*A crown of some worth.*" in shown


def test_hover_gives_a_phrases_rule_and_printed_words(editor, game):
    shown = hovered(editor, game / "cards.quest", "‸earn 2")
    assert "**R-1 Pay.** Coins are paid at once." in shown
    assert "Printed as: *Earn 2 coins" in shown


def test_hover_keeps_prose_as_text(editor, ferry):
    editor.type(ferry, ferry.read_text().replace("The water", "![x](http://a) <b>"))
    assert r"!\[x\](http\://a) \<b\> is black." in hovered(editor, ferry, "goto ‸river")


@pytest.mark.parametrize(
    ("condition", "wanted"),
    [
        ("2d6 >= 7", "**58.3% (7/12)**"),
        ("d6 + coins >= 5 or lantern", "| 1 | clear | 50.0% (1/2) |\n| 1 | set | 100% |"),
        ("100d1000 > 100d1000", "too many outcomes"),
    ],
)
def test_hover_gives_a_checks_odds(editor, ferry, condition, wanted):
    editor.type(ferry, ferry.read_text().replace("d6 + coins >= 5 or lantern", condition))
    assert wanted in hovered(editor, ferry, "‸check")


def test_hover_gives_the_ranges_on_arrival_at_a_chapter(editor, tmp_path):
    file = tmp_path / "climb.quest"
    lines = [
        "story climb",
        "  counter nerve from 0 to 100 = 50",
        "  chapter foot",
        "    nerve += 2d6",
    ]
    editor.type(file, "\n".join([*lines, "    goto top", "  chapter top", "    end ended", ""]))
    assert "| nerve | always 50 |" in hovered(editor, file, "‸chapter foot")
    assert "| nerve | 52 to 62 |" in hovered(editor, file, "goto ‸top")


def test_odds_in_a_ruleset_come_from_its_own_rules(editor, game):
    action = "action dare <n: number>: yes or no\n  answer d6 + d4 > n\n"
    story = (
        "story s\n  chapter 1\n    check dare 8\n      success\n        end ended\n    end failed\n"
    )
    editor.type(game / "s.quest", f"use caves\n{action}{story}")
    assert "12.5% (1/8)" in hovered(editor, game / "s.quest", "‸check")


def test_a_story_of_a_bundled_game(editor, tmp_path):
    file = tmp_path / "kite.quest"
    editor.type(file, KITE)
    assert "| Wendy" in hovered(editor, file, "‸check")
    editor.point(file, "goto 2 at ‸")
    found = editor.at_cursor("completion", lsp.CompletionParams, file)
    assert "neverpeak" in [item.label for item in found.items]


def test_outline_of_a_half_written_file(editor, ferry):
    editor.type(ferry, ferry.read_text().replace("set lantern", "set"))
    [story] = editor.ask(
        "textDocument/documentSymbol", lsp.DocumentSymbolParams(document_of(ferry))
    )
    assert (story.name, story.detail, story.range.end.line) == ("ferry", "The Ferry", 17)
    assert [each.name for each in story.children] == ["lantern", "coins", "dock", "river"]


def fixed(editor, file, text, code, title):
    editor.type(file, text)
    [found] = editor.findings(file, [code])
    params = lsp.CodeActionParams(document_of(file), found.range, lsp.CodeActionContext([found]))
    actions = {each.title: each for each in editor.ask("textDocument/codeAction", params)}
    return editor.edited(file, actions[title].edit.changes[uri_of(file)])


@pytest.mark.parametrize(
    ("right", "wrong", "code", "title"),
    [
        ("goto river", "goto rivr", "unknown-chapter", "Change to `river`"),
        ("set lantern", "set lantren", "unknown-name", "Change to `lantern`"),
        ("goto river", "gotoo river", "syntax", "Change to `goto`"),
        ("coins >= 1", "coins = 1", "syntax", "Change to `==`"),
        ("or lantern", "or lantern:", "syntax", "Remove the colon"),
        ("\n    end failed", "", "dead-end", "Finish with `end failed`"),
    ],
)
def test_a_quick_fix_undoes_a_slip(editor, ferry, right, wrong, code, title):
    sound = ferry.read_text()
    expected = sound.replace("coins >= 1", "coins == 1") if "==" in title else sound
    assert fixed(editor, ferry, sound.replace(right, wrong), code, title) == expected


@pytest.mark.parametrize(
    ("old", "new", "code", "title", "added"),
    [
        (
            "end failed",
            "goto sea",
            "unknown-chapter",
            "Add chapter `sea`",
            "\r\n\r\n  chapter sea\r\n    end ended",
        ),
        (
            "or lantern",
            "or lantern or oar",
            "unknown-name",
            "Add `flag oar`",
            "= 1\r\n  flag oar\r\n",
        ),
        (
            "flag lantern",
            "flag lantern, oar",
            "unused-variable",
            "Allow `unused-variable` on this line",
            "  # allow: unused-variable\r\n  flag",
        ),
    ],
)
def test_a_quick_fix_adds_lines(editor, ferry, old, new, code, title, added):
    text = ferry.read_text().replace(old, new).replace("\n", "\r\n")
    assert added in fixed(editor, ferry, text, code, title)


def test_quick_fixes_in_a_game(editor, game):
    file = game / "rules.quest"
    sound = file.read_text()
    slip = sound.replace("your coins +=", "coins +=")
    assert fixed(editor, file, slip, "unknown-name", "Change to `your coins`") == sound
    editor.close(file)
    file = game / "cards.quest"
    slip = file.read_text().replace("  worth: 1\n", "")
    assert "ring\n  worth: \n" in fixed(
        editor, file, slip, "missing-field", "Add the field `worth`"
    )


def test_formatting(editor, ferry):
    sound = ferry.read_text().replace("\n", "\r\n")
    params = lsp.DocumentFormattingParams(document_of(ferry), lsp.FormattingOptions(2, True))
    editor.type(ferry, sound.replace("coins -= 1", "coins  -=   1"))
    assert editor.edited(ferry, editor.ask("textDocument/formatting", params)) == sound
    editor.type(ferry, sound.replace("coins -= 1", "coins  -="))
    assert not editor.ask("textDocument/formatting", params)


def coloured(editor, file):
    found = editor.ask(
        "textDocument/semanticTokens/full", lsp.SemanticTokensParams(document_of(file))
    )
    names, line, start = editor.capabilities.semantic_tokens_provider.legend.token_types, 0, 0
    for at in range(0, len(found.data), 5):
        down, across, length, kind, _ = found.data[at : at + 5]
        line, start = line + down, across + (0 if down else start)
        where = lsp.Range(lsp.Position(line, start), lsp.Position(line, start + length))
        yield editor.quote(file, where), names[kind]


def test_colours_follow_meaning(editor, ferry):
    editor.type(
        ferry,
        "story s\n  counter repeat from 0 to 1\n  chapter 1\n"
        "    > 🎲 if {repeat}!\n    repeat = d6  # so\n",
    )
    assert list(coloured(editor, ferry))[-9:] == [
        ("1", "number"),
        ("chapter", "keyword"),
        ("1", "method"),
        ("🎲 if {", "string"),
        ("repeat", "variable"),
        ("}!", "string"),
        ("repeat", "variable"),
        ("d6", "number"),
        ("# so", "comment"),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_no_request_fails_on_a_mangled_file(editor, game, ferry, seed):
    chance = random.Random(seed)
    for _ in range(10):
        file = chance.choice([ferry, *sorted(game.glob("*.quest"))])
        text = file.read_text()
        cut = chance.randrange(len(text))
        noise = chance.choice(["", "\n", '"', "{", "'s ", "\t", "\0", ": ", "("])
        editor.type(file, f"{text[:cut]}{noise}‸{text[cut + chance.choice([0, 3, 40, 999]) :]}")
        assert editor.at_cursor("completion", lsp.CompletionParams, file) is not None
        editor.at_cursor("hover", lsp.HoverParams, file)
        editor.at_cursor("definition", lsp.DefinitionParams, file)
        editor.ask("textDocument/documentSymbol", lsp.DocumentSymbolParams(document_of(file)))
        assert all(word for word, _ in coloured(editor, file))
        editor.close(file)
