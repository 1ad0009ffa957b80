import shutil
from typing import get_args

import pytest

from questdeck_compiler.cache.store import Cache
from questdeck_compiler.project.discovery import bundled_names, find_projects
from questdeck_compiler.project.resources import content_folder
from questdeck_dsl import syntax
from questdeck_dsl.blocks import Block
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.lsp.candidates import keywords
from questdeck_workbench.lsp.symbols.index import Index
from questdeck_workbench.lsp.symbols.rename import places_to_rename

# The language's own words, and the keys and values of properties that nothing declares.
UNDECLARED = {
    *("you", "this", "it", "yes", "no", "nothing", "not", "a", "an", "the", "in", "play"),
    *("responds", "to", "thing", "text", "number", "copies", "ruling", "art", "source"),
    *("original", "mixed", "rulebook", "players", "seed", "mission", "default-mission"),
    *("first-seat", "sequence", "new", "line"),
}


def indexed(path):
    project = find_projects([path])[0]
    return Index(project, Cache(), [source.name for source in project.files])


@pytest.mark.parametrize("name", ["ooo", "neverland"])
def test_every_word_of_a_bundled_game_has_its_meaning(name):
    assert name in bundled_names()
    index = indexed(content_folder() / name)
    unclear = {word.text for file in index.files for word in index.file_mentions(file).unclear}
    assert unclear <= UNDECLARED
    declared = {each.span: each.text for each in index.mentions() if each.declares}
    for mention in index.mentions():
        sort, _, span = mention.symbol
        if span in declared and sort not in ("phrase", "moment"):
            assert declared[span] == mention.text


def test_every_name_of_a_story_can_be_renamed(tmp_path):
    index = indexed(shutil.copy(content_folder() / "examples" / "cards.quest", tmp_path))
    names = [each for each in index.mentions() if each.declares and each.symbol.sort != "word"]
    assert len(names) > 10
    for mention in names:
        assert mention.span in places_to_rename(index, mention, "brand-new")


def renamed_lines(tmp_path, text, line, name="new"):
    (tmp_path / "a.quest").write_text(f"ruleset r\n{text}")
    index = indexed(tmp_path)
    assert index.compilation.diagnostics == ()
    mention = next(each for each in index.mentions() if each.declares and each.span.line == line)
    return [span.line for span in places_to_rename(index, mention, name)]


def test_fields_that_one_word_stands_for_are_renamed_together(tmp_path):
    kinds = "kind item\nkind axe is an item\n  edge: number\nkind saw is an item\n  edge: number\n"
    assert renamed_lines(tmp_path, kinds, 4) == [4]
    use = "define keenness of <tool: item>: number = tool's edge\n"
    assert renamed_lines(tmp_path, kinds + use, 4) == [4, 6, 7]


def test_locals_of_one_name_are_kept_apart(tmp_path):
    block = "  if true\n    let n = 1\n    n += 1\n"
    assert renamed_lines(tmp_path, f"action go\n{block}{block}", 4) == [4, 5]


def test_a_local_called_player_is_not_the_field_of_that_name(tmp_path):
    text = "kind hero\n  variable player: player\naction ask <player: hero>\n  choose by player\n"
    (tmp_path / "a.quest").write_text(f'ruleset r\n{text}  option "Go"\n')
    assert indexed(tmp_path).mention_at("a.quest", 5, 14).symbol.sort == "local"


def test_a_word_in_two_lists_is_not_renamed(tmp_path):
    with pytest.raises(QuestdeckError, match="several lists"):
        (tmp_path / "a.quest").write_text("kind k\n  a: one of spring\n  b: one of spring, pit\n")
        index = indexed(tmp_path)
        places_to_rename(index, index.mention_at("a.quest", 2, 14), "fall")


def test_a_partial_index_finds_what_a_whole_one_does():
    whole = indexed(content_folder() / "ooo")
    for source in whole.project.files[::9]:
        earlier = Index(whole.project, whole.cache, [source.name], whole)
        assert (
            earlier.file_mentions(source.name).mentions == whole.file_mentions(source.name).mentions
        )
        texts = {source.name: f"{source.text}\nkind slip is a nothing-known\n"}
        found = earlier.with_texts(texts).diagnostics
        assert [each.code for each in found if each.span.file == source.name] == ["unknown-name"]


def test_a_partial_index_lowers_the_cards_of_its_own_files_only(tmp_path):
    (tmp_path / "questdeck.yaml").write_text("")
    (tmp_path / "a.quest").write_text("kind gem\ngem opal\n")
    (tmp_path / "b.quest").write_text("gem ruby\n")
    whole = indexed(tmp_path)
    partial = Index(whole.project, whole.cache, ["b.quest"], whole)
    assert [card.id for card in whole.compilation.graph.cards] == ["opal", "ruby"]
    assert [card.id for card in partial.lowering.layers[0].cards] == ["ruby"]
    assert partial.diagnostics == ()


@pytest.mark.parametrize("statement", get_args(syntax.Statement))
def test_completion_knows_the_keyword_of_each_statement(statement):
    offered = list(keywords(Block("statement", "", frozenset({statement})), has_rules=True))
    assert bool(offered) != (statement in (syntax.Prose, syntax.Assignment, syntax.Command))
