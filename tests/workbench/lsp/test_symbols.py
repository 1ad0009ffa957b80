import shutil

import pytest

from questdeck_compiler.cache.store import Cache
from questdeck_compiler.project.discovery import bundled_names, find_projects
from questdeck_compiler.project.resources import content_folder
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.lsp.symbols.index import Study
from questdeck_workbench.lsp.symbols.rename import places_to_rename

# The language's own words, and the keys and values of properties that nothing declares.
UNDECLARED = {
    *("you", "this", "it", "yes", "no", "nothing", "not", "a", "an", "the", "in", "play"),
    *("responds", "to", "thing", "text", "number", "copies", "ruling", "art", "source"),
    *("original", "mixed", "rulebook", "players", "seed", "mission", "default-mission"),
    "first-seat",
}


def studied(path):
    project = find_projects([path])[0]
    return Study(project, Cache(), [source.name for source in project.files])


@pytest.mark.parametrize("name", ["ooo", "neverland"])
def test_every_word_of_a_bundled_game_has_its_meaning(name):
    assert name in bundled_names()
    study = studied(content_folder() / name)
    unclear = {word.text for file in study.files for word in study.walked(file).unclear}
    assert unclear <= UNDECLARED
    declared = {each.span: each.text for each in study.mentions() if each.declares}
    for mention in study.mentions():
        sort, _, span = mention.symbol
        if span in declared and sort not in ("phrase", "moment"):
            assert declared[span] == mention.text


def test_every_name_of_a_story_can_be_renamed(tmp_path):
    study = studied(shutil.copy(content_folder() / "examples" / "cards.quest", tmp_path))
    names = [each for each in study.mentions() if each.declares and each.symbol.sort != "word"]
    assert len(names) > 10
    for mention in names:
        assert mention.span in places_to_rename(study, mention, "brand-new")


def renamed_lines(tmp_path, text, line, name="new"):
    (tmp_path / "a.quest").write_text(f"ruleset r\n{text}")
    study = studied(tmp_path)
    assert study.compilation.diagnostics == ()
    mention = next(each for each in study.mentions() if each.declares and each.span.line == line)
    return [span.line for span in places_to_rename(study, mention, name)]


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
    assert studied(tmp_path).mention_at("a.quest", 5, 14).symbol.sort == "local"


def test_a_word_in_two_lists_is_not_renamed(tmp_path):
    with pytest.raises(QuestdeckError, match="several lists"):
        (tmp_path / "a.quest").write_text("kind k\n  a: one of spring\n  b: one of spring, pit\n")
        study = studied(tmp_path)
        places_to_rename(study, study.mention_at("a.quest", 2, 14), "fall")


def test_a_quick_study_finds_what_a_whole_one_does():
    whole = studied(content_folder() / "ooo")
    for source in whole.project.files[::9]:
        earlier = Study(whole.project, whole.cache, [source.name], whole)
        assert earlier.walked(source.name).mentions == whole.walked(source.name).mentions
        texts = {source.name: f"{source.text}\nkind slip is a nothing-known\n"}
        found = earlier.with_texts(texts).diagnostics
        assert [each.code for each in found if each.span.file == source.name] == ["unknown-name"]
