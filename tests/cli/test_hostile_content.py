"""A stranger's project cannot run code, reach other files, or give orders through the output."""

import json
import os
import re
import subprocess
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

SECRET = "decoy-password"
STORY = 'story s\n  chapter 1\n    option "Go"\n      end ended\nkind c\nc one "One"\n'
ORDERS = "::error::one \x1b[2J\x07\x9b\u202e ##[error]two"
OBEYED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]|##\[|^\s*::error::", re.MULTILINE)
WRITERS = [
    *("build", "site .", "print .", "graph . -o build/map.svg"),
    "print --what box",
    *(f"export --to {to}" for to in ("csv", "png", "tts", "po", "ink")),
]


@pytest.fixture
def outside(write, monkeypatch):
    """Decoys beside a project, which becomes the current folder."""
    for name in ("a.quest", "c.csv", "fr.po", "card.svg", f"{SECRET}.json", f"{SECRET}.ttf"):
        write(f"outside/{name}", f"{SECRET}\n")
    write("game/questdeck.yaml", "")
    write("game/story.quest", STORY)
    folder = Path("outside").absolute()
    monkeypatch.chdir("game")
    before = sorted(folder.iterdir())
    yield folder
    assert sorted(folder.iterdir()) == before
    assert {file.read_text() for file in before} == {f"{SECRET}\n"}


@pytest.mark.parametrize("command", WRITERS)
def test_a_link_cannot_lead_the_output_away(outside, run, command):
    Path("build").symlink_to(outside)
    assert "Cannot write in build: it is a link" in run(command, status=2).stderr


def test_a_full_path_may_pass_through_a_link(run, ferry):
    Path("real").mkdir()
    Path("link").symlink_to("real")
    run(f"build -o {Path('link/g.json').absolute()}")
    assert Path("real/g.json").is_file()


@pytest.mark.parametrize(
    ("command", "name"),
    [("build", "build/game.json"), ("export --to po", "build/export/texts.pot")],
)
def test_a_link_in_place_of_the_output_is_replaced_unread(outside, run, command, name):
    Path(name).parent.mkdir(parents=True)
    Path(name).symlink_to(outside / "fr.po")
    assert SECRET not in run(command).output + Path(name).read_text()


def test_a_name_cannot_lead_the_output_away(outside, run, write):
    write("questdeck.yaml", "name: ../../outside/x")
    run("build")
    assert Path("build/outside-x.json").is_file()


@pytest.mark.parametrize(
    ("link", "target", "command", "status"),
    [
        ("more.quest", "a.quest", "check", 2),
        ("more.quest", "a.quest", "fmt more.quest", 2),
        ("more", "", "check", 2),
        ("c.csv", "c.csv", "import c.csv", 2),
        ("c.twee", "a.quest", "import c.twee", 2),
        ("translations/fr.po", "fr.po", "play . --language fr", 2),
        ("templates/card.svg", "card.svg", "export --to png", 2),
        *((folder, "", "site story.quest", 2) for folder in ("fonts", "templates", "reports")),
    ],
)
def test_a_link_cannot_bring_a_file_in(outside, run, write, link, target, command, status):
    if link in ("fonts", "templates", "reports"):  # Past the search for .quest files.
        write("questdeck.yaml", f"exclude: {link}")
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(outside / target)
    output = run(command, status=status).output
    assert "outside" in output and SECRET not in output


@pytest.mark.parametrize("target", ["../outside/a.quest", ".settings"])
def test_a_checkout_of_nothing_but_links_gives_nothing_away(outside, refused, write, target):
    Path("questdeck.yaml").unlink()
    write(".settings", SECRET)
    Path("a.quest").symlink_to(target)
    assert "a.quest is a link" in refused("check a.quest")


@pytest.mark.parametrize("path", ["../outside/{}", "..\\outside\\{}", "{outside}/{}"])
def test_a_path_cannot_bring_a_file_in(outside, run, write, path):
    sheet, art = (path.format(name, outside=outside) for name in ("c.csv", "card.svg"))
    write("questdeck.yaml", f"sources: ['{sheet}']\nexclude: ['!{sheet}']")
    write("story.quest", f"{STORY}  art: {json.dumps(art)}\n")
    assert "outside the project" in run("check", status=1).stdout
    write("questdeck.yaml", "")
    output = run("check --strict", status=1).stdout
    assert "outside the project" in output and SECRET not in output


@pytest.mark.parametrize("name", ["pipe.quest", "questdeck.yaml", "translations/fr.po"])
def test_a_pipe_is_not_waited_for(outside, refused, name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).unlink(missing_ok=True)
    os.mkfifo(name)
    assert "not an ordinary file" in refused("play . --language fr")


def test_a_link_in_the_history_cannot_bring_a_file_in(outside, refused):
    Path("old.quest").symlink_to(outside / "a.quest")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in ("init", "add .", "commit --no-gpg-sign -m old"):
        subprocess.run([*git, *words.split()], check=True, capture_output=True)
    Path("old.quest").unlink()
    assert "leads outside its project" in refused("print . --changed-since HEAD")


def test_a_device_is_not_read(refused):
    assert "not an ordinary file" in refused(f"check {os.devnull}")


@pytest.mark.parametrize(
    ("name", "text", "command", "status"),
    [
        ("questdeck.yaml", "title: !!python/object/apply:os.mkdir [ran]", "check", 1),
        ("c.yaml", "- name: !!python/object/apply:os.mkdir [ran]", "import c.yaml", 0),
        (
            "translations/fr.po",
            "msgid \"\"\nmsgstr \"Plural-Forms: nplurals=2; plural=__import__('os').mkdir('ran')\"",
            "check",
            1,
        ),
        (
            "templates/card.svg",
            "{{ cycler.__init__.__globals__.os.mkdir('ran') }}",
            "export --to png",
            2,
        ),
        ("story.quest", STORY.replace("Go", "'+str(__import__('os').mkdir('ran'))+'"), "play .", 0),
    ],
)
def test_content_is_never_run_as_code(outside, run, write, name, text, command, status):
    write(name, text)
    run(command, "A\n", status=status)
    assert not Path("ran").exists()


@pytest.fixture
def ordering(write, monkeypatch):
    """Content with orders for a terminal and for GitHub in each text, and in its file's name."""
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    write(
        "\n::error::\x1b.quest",
        f'story s "{ORDERS}"\n  chapter 1 "{ORDERS}"\n    > {ORDERS}\n    option "{ORDERS}"\n'
        f'      end ended\n    option "Stay"\nkind c\nc one "{ORDERS}"\n  > {ORDERS}\n',
    )


@pytest.mark.parametrize(
    ("command", "status"),
    [
        *((f"check --format {each}", 1) for each in ("text", "json", "github", "sarif")),
        *((command, 0) for command in ("play .", "odds", "why . ended")),
        *((f"{command} --format json", 0) for command in ("play .", "odds", "why . ended")),
        ("fmt --diff", 1),
        (f"check '--{ORDERS}'", 2),
        (f"explain trap '{ORDERS}'", 2),
    ],
)
def test_a_message_gives_no_orders(ordering, run, command, status):
    output = run(command, "A\n", status=status).output
    assert "one" in output
    assert not OBEYED.search(output)


@pytest.mark.parametrize(
    "command",
    ["build", "graph . --to dot", *(f"export --to {to}" for to in ("csv", "ink", "twee"))],
)
def test_a_file_with_orders_stays_out_of_a_jobs_log(ordering, refused, run, command):
    assert "would obey" in refused(f"{command} -o -")
    run(f"{command} -o kept")
    assert "::error::one" in Path("kept").read_text()


def test_a_harmless_file_is_printed_in_a_job(ferry, run, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert ":: StoryTitle\n" in run("export --to twee -o -").stdout


def test_results_for_programs_keep_their_text(run, write):
    write("a.quest", 'ruleset r\ntest "##[error]x"\n  expect 1 == 1\n')
    as_json, as_xml = (run(f"test --format {each}").stdout for each in ("json", "junit"))
    assert "##[" not in as_json + as_xml
    assert json.loads(as_json)["tests"][0]["title"] == "##[error]x"
    assert fromstring(as_xml)[0][0].get("name") == "##[error]x"
