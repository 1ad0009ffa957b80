import codecs
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace
from random_stories import RandomStory
from rich_stories import RichStory
from untidy import untidy

from questdeck_compiler import formatter as formatting
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import find_projects
from questdeck_dsl.formatting import Formatted
from questdeck_runtime.errors import QuestdeckError

ROOT = Path(__file__).parents[2]
TYPED = "story  s\n\tchapter 1\n\t\t>Café.\n\t\tend ended\n"
TIDY = "story s\n  chapter 1\n    > Café.\n    end ended\n"


def text_of(name):
    return Path(name).read_text(encoding="utf-8")


def meaning_of(path):
    (project,) = find_projects([path])
    return formatting.meaning(compile_project(project))


@pytest.fixture
def typed():
    Path("s.quest").write_text(TYPED, encoding="utf-8")
    return Path("s.quest")


def test_it_formats_once_and_keeps_permissions(run, typed):
    typed.chmod(0o640)
    assert run("fmt").stdout == "Formatted s.quest\n1 file formatted.\n"
    written = typed.stat()
    assert (text_of(typed), written.st_mode & 0o777) == (TIDY, 0o640)
    assert run("fmt").stdout == "1 file already tidy.\n"
    assert typed.stat().st_ino == written.st_ino


def test_check_and_diff_write_nothing(run, typed):
    assert run("fmt --check", status=1).stdout == "Would format s.quest\n1 file to format.\n"
    assert "\n-story  s\n" in (shown := run("fmt --diff", status=1).stdout)
    assert "\n+story s\n" in shown
    assert text_of(typed) == TYPED


def test_a_diff_shows_control_characters_and_a_missing_line_end(run):
    Path("s.quest").write_text("kind lantern # \x1b[2J")
    shown = run("fmt --diff", status=1).stdout
    assert "-kind lantern # \\x1b[2J\n\\ No newline at end of file\n" in shown


@pytest.mark.parametrize("line", ['option "Open', "else\n\t\t\tend ended"])
def test_a_file_with_a_syntax_error_is_left_alone_and_the_rest_formatted(run, typed, line):
    Path("bad.quest").write_text(bad := f"story bad\n\tchapter 1\n\t\t{line}\n")
    shown = run("fmt", status=1).stdout
    assert "error[syntax]" in shown and "bad.quest:3:" in shown
    assert shown.endswith("1 file formatted, 1 file left alone because of errors.\n")
    assert (text_of("bad.quest"), text_of(typed)) == (bad, TIDY)


def test_other_faults_do_not_stop_it(run):
    Path("s.quest").write_text("story s\n\tchapter 1\n\t\tgoto  nowhere\n")
    run("fmt")
    assert text_of("s.quest").endswith("    goto nowhere\n")


def test_only_the_named_file_of_a_project_changes(run, write, typed):
    write("questdeck.yaml", "")
    write("kinds.quest", "kind  action\n")
    write("cards.quest", 'action  jump "Jump"\n')
    run("fmt cards.quest")
    assert text_of("cards.quest") == 'action jump "Jump"\n'
    assert (text_of("kinds.quest"), text_of(typed)) == ("kind  action\n", TYPED)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "cp1252"),
    ],
)
def test_the_encoding_and_line_ends_stay(run, typed, mark, encoding, line_end):
    typed.write_bytes(mark + TYPED.replace("\n", line_end).encode(encoding))
    run("fmt")
    assert typed.read_bytes() == mark + TIDY.replace("\n", line_end).encode(encoding)
    run("fmt --check")


def test_mixed_line_ends_become_the_commonest(run, typed):
    typed.write_bytes(TIDY.replace("\n", "\r\n", 3).encode())
    assert "line ends" in run("fmt --diff", status=1).stdout
    run("fmt")
    assert typed.read_bytes() == TIDY.replace("\n", "\r\n").encode()


@pytest.mark.parametrize("path", ["game", "game/link.quest"])
@pytest.mark.parametrize("is_project", [True, False])
def test_a_link_that_leads_out_is_refused(refused, write, typed, path, is_project):
    write("game/questdeck.yaml" if is_project else "game/notes.txt", "")
    Path("game/link.quest").symlink_to("../s.quest")
    assert "leads outside" in refused(f"fmt {path}")
    assert text_of(typed) == TYPED


def test_a_link_within_the_folder_stays_a_link(run, typed):
    Path("link.quest").symlink_to(typed)
    run("fmt link.quest")
    assert Path("link.quest").is_symlink() and text_of(typed) == TIDY


def test_a_read_only_file_is_refused(refused, typed):
    typed.chmod(0o444)
    assert "read-only" in refused("fmt")


def test_a_file_saved_meanwhile_is_not_overwritten(typed):
    (rewrite,) = formatting.plan_formatting(["."]).rewrites
    typed.write_text("# Newer.\n")
    with pytest.raises(QuestdeckError, match="changed while"):
        rewrite.write()
    assert text_of(typed) == "# Newer.\n"


@pytest.mark.parametrize("flaw", [{"text": TIDY.replace("ended", "failed")}, {"safe": False}])
def test_nothing_is_written_if_the_game_would_change(refused, typed, monkeypatch, flaw):
    monkeypatch.setattr(formatting, "format_file", lambda *_: replace(Formatted(TIDY), **flaw))
    assert "would change the game" in refused("fmt")
    assert text_of(typed) == TYPED


def test_code_that_the_graph_quotes_does_not_depend_on_spacing(run, write):
    write(
        "s.quest",
        """\
        story s
          counter n from 0 to 3
          always n<=3
          chapter 1
            option "Go" if n<1
              n+=1
            option "Go"
              n+=2
            end ended
        """,
    )
    before = meaning_of("s.quest")
    run("fmt")
    assert "always n <= 3" in text_of("s.quest") and meaning_of("s.quest") == before


def test_random_stories_keep_their_graphs(run, typed):
    for seed in range(25):
        story = RichStory(seed) if seed % 2 else RandomStory(seed)
        typed.write_text(untidy(story.text, seed), encoding="utf-8")
        before = meaning_of(typed)
        assert "1 file formatted" in run("fmt").stdout
        assert meaning_of(typed) == before


@pytest.mark.parametrize("name", ["examples", "neverland", "ooo"])
def test_a_whole_untidy_project_keeps_its_graph(name):
    """Planning compares the graphs, and raises if they differ."""
    shutil.copytree(ROOT / "content" / name, name)
    files = sorted(Path(name).rglob("*.quest"))
    for seed, file in enumerate(files):
        file.write_text(untidy(text_of(file), seed), encoding="utf-8")
    plan = formatting.plan_formatting([name])
    assert (len(plan.rewrites), plan.faults) == (plan.files, [])


def test_a_new_project_and_the_bundled_content_are_tidy(run):
    run("new my-game")
    run(f"fmt --check my-game '{ROOT / 'content'}'")
