import os
from pathlib import Path

import pytest

from questdeck_compiler.project import discovery as projects
from questdeck_compiler.project.discovery import bundled, bundled_names, find_projects
from questdeck_compiler.project.resources import content_folder, schemas_folder
from questdeck_runtime.errors import QuestdeckError


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names, text=""):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def found(*paths):
    return [[file.name for file in project.files] for project in find_projects(paths)]


def refusal(*paths):
    with pytest.raises(QuestdeckError) as caught:
        find_projects(paths)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_a_file_loads_with_the_nearest_project():
    make("questdeck.yaml", "outer.quest", "p/questdeck.yaml", "p/a.quest", "p/deep/b.quest")
    [project] = find_projects(["./p/deep/b.quest"])
    assert project.name == "p"
    assert [(file.name, file.path) for file in project.files] == [
        ("a.quest", "p/a.quest"),
        ("deep/b.quest", "./p/deep/b.quest"),
    ]
    assert project.selected == {"deep/b.quest"}
    assert project.manifest_source.path == "p/questdeck.yaml"


def test_names_are_the_same_from_any_folder(monkeypatch):
    make("p/questdeck.yaml", "p/a.quest", "p/deep/b.quest")
    monkeypatch.chdir("p/deep")
    [project] = find_projects(["."])
    assert [(file.name, file.path) for file in project.files] == [
        ("a.quest", "../a.quest"),
        ("deep/b.quest", "b.quest"),
    ]
    assert project.selected == {"deep/b.quest"}
    assert found("..") == found("../a.quest") == [["a.quest", "deep/b.quest"]]


def test_nested_projects_and_loose_files_are_separate():
    make("p/questdeck.yaml", "p/a.quest", "p/in/questdeck.yaml", "p/in/b.quest")
    make("x/c.quest", "y/d.quest")
    assert found(".") == [["a.quest"], ["b.quest"], ["x/c.quest", "y/d.quest"]]
    assert found("p/a.quest") == [["a.quest"]]


def test_loose_files_share_names_in_any_order_and_count_once():
    make("x/a.quest", "x/b.quest", "x/other.quest")
    twice = ("x/b.quest", "x/a.quest", "x/../x/a.quest", Path("x/b.quest").absolute())
    assert found(*twice) == found("x/a.quest", "x/b.quest") == [["a.quest", "b.quest"]]
    assert find_projects(["x/a.quest"])[0].name == "a"


def test_searching_skips_what_is_not_content():
    make("a.QUEST", "notes.txt", ".b.quest", "~$a.quest", ".git/c.quest", "build/d.quest")
    make("any/pyvenv.cfg", "any/e.quest", "node_modules/f.quest", "dir.quest/g.quest")
    assert found(".") == [["a.QUEST", "dir.quest/g.quest"]]


def test_what_is_named_is_read_although_a_search_would_skip_it():
    make("questdeck.yaml", "a.quest", "notes.txt", "build/b.quest")
    assert found("notes.txt") == [["a.quest", "notes.txt"]]
    assert found("build") == [["a.quest", "build/b.quest"]]


def test_naming_the_project_file_means_the_project():
    make("questdeck.yaml", "a.quest")
    [project] = find_projects(["questdeck.yaml"])
    assert project.selected == {file.name for file in project.files} == {"a.quest"}


@pytest.mark.parametrize(
    ("pattern", "left_out"),
    [
        ("old", {"old/b.quest", "old/deep/b.quest", "x/old/c.quest"}),
        ("/old/", {"old/b.quest", "old/deep/b.quest"}),
        ("./old/**", {"old/b.quest", "old/deep/b.quest"}),
        ("old/*.quest", {"old/b.quest"}),
        ("old\\deep", {"old/deep/b.quest"}),
        ("**/b.quest", {"old/b.quest", "old/deep/b.quest"}),
        ("c.*", {"x/old/c.quest"}),
    ],
)
def test_exclude(pattern, left_out):
    names = {"a.quest", "old/b.quest", "old/deep/b.quest", "x/old/c.quest"}
    make(*names)
    make("questdeck.yaml", text=f"exclude: ['{pattern}']")
    assert found(".") == [sorted(names - left_out)]


def test_settings_and_faults_reach_the_project():
    make("a.quest")
    make("questdeck.yaml", text="name: n\ntitle: T\ndescription: D\nstory: fery\nwhat: 1\n")
    [project] = find_projects(["."])
    assert (project.name, project.title, project.description) == ("n", "T", "D")
    assert [fault.span.line for fault in project.diagnostics] == [5]
    assert project.check_default_story(["fery"]) == ()
    [fault] = project.check_default_story(["ferry", "cave"])
    assert (fault.span, fault.suggestion) == (("questdeck.yaml", 4, 8, 12), "Did you mean `ferry`?")


def test_paths_without_content_are_refused():
    make("good.quest", "empty/notes.txt", "p/questdeck.yaml")
    Path("binary.quest").write_bytes(bytes(9))
    assert "empty holds no .quest files" in refusal("good.quest", "empty")
    assert "p holds no .quest files" in refusal("p")
    assert "no file or folder called gone.quest" in refusal("good.quest", "gone.quest")
    assert "no file or folder" in refusal("")
    assert "Did you mean good.quest?" in refusal("good")
    assert "binary.quest is not plain text" in refusal("binary.quest")
    assert "at least one" in refusal()


@pytest.mark.parametrize(("owner", "function"), [(Path, "open"), (os, "scandir")])
def test_what_cannot_be_read_is_refused(owner, function, monkeypatch):
    def deny(*_):
        raise PermissionError(13, "Permission denied")

    make("p/a.quest")
    with monkeypatch.context() as patch:
        patch.setattr(owner, function, deny)
        assert "Permission denied" in refusal("p")


@pytest.mark.parametrize(
    ("link", "target", "given"),
    [
        ("p/b.quest", "../out/b.quest", "p"),
        ("p/b.quest", "../out/b.quest", "p/b.quest"),
        ("p/more", "../out", "p"),
        ("p/more", "../out", "p/more/b.quest"),
        ("p/b.quest", "inner/c.quest", "p"),
        ("p/other/questdeck.yaml", "../../out/b.quest", "p"),
        ("loose/b.quest", "../out/b.quest", "loose"),
    ],
)
def test_a_link_out_of_the_project_is_refused(link, target, given):
    make("p/questdeck.yaml", "p/a.quest", "p/other/a.quest", "out/b.quest", "loose/a.quest")
    make("p/inner/questdeck.yaml", "p/inner/c.quest")
    Path(link).symlink_to(target)
    assert "a link that leads outside" in refusal(given)


def test_a_link_cannot_pass_another_file_off_as_content():
    make("questdeck.yaml", ".private/settings")
    Path("a.quest").symlink_to(".private/settings")
    assert "not to a .quest file" in refusal(".")
    assert "not to a .quest file" in refusal("a.quest")
    Path("questdeck.yaml").unlink()
    Path("questdeck.yaml").symlink_to(".private/settings")
    assert "questdeck.yaml is a link" in refusal(".")


def test_links_inside_a_project_and_to_it_read_each_file_once():
    make("p/questdeck.yaml", "p/x/a.quest")
    Path("p/same.quest").symlink_to("x/a.quest")
    Path("p/x/up").symlink_to("..")
    Path("p/itself").symlink_to("itself")
    Path("shortcut").symlink_to("p")
    assert found("p") == found("shortcut") == found(".", "shortcut") == [["x/a.quest"]]


@pytest.mark.parametrize("target", ["b.quest", "gone.quest"])
@pytest.mark.parametrize("given", [".", "b.quest"])
def test_a_looping_or_broken_link_is_reported(target, given):
    make("a.quest")
    Path("b.quest").symlink_to(target)
    assert "b.quest" in refusal(given)


def test_a_file_name_in_another_encoding_is_still_valid_text():
    make(os.fsdecode(b"caf\xe9.quest"))
    assert found(".") == [["caf\\xe9.quest"]]


def test_a_bundled_name_counts_only_when_no_such_path_exists(monkeypatch):
    make("shipped/demo/questdeck.yaml", "shipped/demo/a.quest", "shipped/other/b.quest")
    monkeypatch.setattr(projects, "content_folder", Path("shipped").absolute)
    assert bundled_names() == ["demo"]
    assert bundled("demo").name == "demo"
    assert bundled("other") is None
    assert found("demo") == [["a.quest"]]
    make("shipped/demo/inner/questdeck.yaml", "shipped/demo/inner/c.quest")
    assert found("demo/inner") == [["c.quest"]]
    assert "no file or folder" in refusal("demo/../other")
    make("demo/mine.quest")
    assert found("demo") == [["mine.quest"]]
    assert "no file or folder" in refusal("demo/inner")


def test_the_checkout_is_preferred_to_an_installed_copy():
    checkout = Path(__file__).resolve().parents[3]
    assert (content_folder(), schemas_folder()) == (checkout / "content", checkout / "schemas")
