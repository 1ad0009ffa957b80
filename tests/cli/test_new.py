import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from questdeck_compiler.project.scaffold import install_source


@pytest.mark.parametrize("name", ["my-game", "games/Ada's tale: #1", "007", "港", "."])
def test_a_new_project_passes_and_plays(run, name):
    folder = shlex.quote(name)
    run(f"new {folder}")
    assert run(f"check --strict {folder}").stdout == "Checked 2 files: no faults.\n"
    played = run(f"play {folder} --choices A,B,B --rolls 3,3 --format json")
    assert json.loads(played.stdout)["status"] == "completed"


def test_what_the_designer_sees(run, snapshot):
    assert run("new my-game").stdout == snapshot


@pytest.mark.parametrize("existing", ["game", "game/README.md"])
def test_nothing_is_overwritten(refused, write, existing):
    mine = write(existing, "mine")
    assert "already exists" in refused("new game")
    assert [path for path in Path().rglob("*") if path.is_file()] == [mine]
    assert mine.read_text() == "mine"


def test_the_workflow_says_what_to_set_and_its_check_passes(run):
    run("new .")
    workflow = YAML().load(Path(".github/workflows/check.yml"))
    install, check = [step["run"] for step in workflow["jobs"]["check"]["steps"] if "run" in step]
    unset = subprocess.run(
        ["bash", "-ec", install],
        env=os.environ | {"QUESTDECK_SOURCE": ""},
        capture_output=True,
        text=True,
    )
    assert unset.returncode == 1
    assert unset.stdout.startswith("::error::")
    assert "QUESTDECK_SOURCE" in unset.stdout
    assert "no faults" in run(check.removeprefix("questdeck ")).stdout


def test_the_pages_workflow_uploads_the_site_that_it_builds(run):
    run("new .")
    job = YAML().load(Path(".github/workflows/pages.yml"))["jobs"]["publish"]
    *_, build, upload, deploy = job["steps"]
    run(build["run"].removeprefix("questdeck "))
    assert Path(upload["with"]["path"], "index.html").is_file()
    assert deploy["uses"].startswith("actions/deploy-pages@")
    assert job["permissions"]["pages"] == job["permissions"]["id-token"] == "write"


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://example.com/a/questdeck.git", "git+https://example.com/a/questdeck.git@abc"),
        ("https://name:word@example.com/q.git", "git+https://example.com/q.git@abc"),
        ("ssh://git@example.com/q.git", "git+ssh://git@example.com/q.git@abc"),
        ("file:///home/me/questdeck", ""),
        ("http://localhost:3000/q.git", ""),
        ("https://example.com/it's.git", ""),
    ],
)
def test_only_a_remote_repository_is_filled_in(url, source):
    record = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    assert install_source(json.dumps(record)) == source


def test_a_wheel_is_not_filled_in():
    assert install_source(None) == ""
    assert install_source('{"url": "https://example.com/q.whl", "archive_info": {}}') == ""
