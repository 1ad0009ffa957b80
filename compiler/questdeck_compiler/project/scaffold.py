"""Makes a new project from the files in `template/`, and in a ruleset's `starter` folder."""

from __future__ import annotations

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.atomic import refuse_device_name, write_atomically
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import printable

# The templates have other names, so that git and questdeck do not take them for the real thing.
_TEMPLATES = {
    "questdeck.yaml": "project.txt",
    "story.quest": "story.txt",
    "cards.quest": "cards.txt",
    "README.md": "readme.txt",
    ".gitignore": "gitignore.txt",
    ".github/workflows/check.yml": "workflow.txt",
    ".github/workflows/pages.yml": "pages-workflow.txt",
}
_TEST_STEP = "\n      - name: Run the tests\n        run: questdeck test ."
_PLAIN_REQUIREMENT = re.compile(r"[\w+:/@.~%-]+", re.ASCII)


def create_project(folder: Path, ruleset: str | None = None) -> list[str]:
    """Fill a new or empty folder, and return the names of its files."""
    starter = {} if ruleset is None else _starter(ruleset)
    refuse_device_name(folder)
    if folder.exists() and not _is_empty_folder(folder):
        raise QuestdeckError(
            f"{folder} already exists and is not an empty folder, so nothing was written. "
            "Choose another name."
        )
    name = printable(folder.resolve().name)
    origin = distribution("questdeck").read_text("direct_url.json")
    values = {
        "TITLE": name,
        "NAME": json.dumps(name, ensure_ascii=False),
        "SOURCE": install_source(origin),
        "RULESET": ruleset or "",
        "TESTS": _TEST_STEP if starter else "",
    }
    values["INSTALL"] = _render("install-steps.txt", values).rstrip("\n")
    values["ENVIRONMENT"] = _render("environment.txt", values).rstrip("\n")
    templates = dict(_TEMPLATES)
    if starter:
        del templates["story.quest"], templates["cards.quest"]
        templates["README.md"] = "readme-ruleset.txt"
    files = {target: _render(template, values).encode() for target, template in templates.items()}
    files |= starter
    for target, content in files.items():
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / target, content)
    return list(files)


def _render(template: str, values: dict[str, str]) -> str:
    text = (Path(__file__).with_name("template") / template).read_text(encoding="utf-8")
    return re.sub(r"@([A-Z]+)@", lambda found: values[found[1]], text)


def _starter(ruleset: str) -> dict[str, bytes]:
    from questdeck_compiler.project.discovery import bundled_names
    from questdeck_compiler.project.resources import content_folder

    folders = {name: content_folder() / name / "starter" for name in bundled_names()}
    known = [name for name, folder in folders.items() if folder.is_dir()]
    if ruleset not in known:
        hint = did_you_mean(ruleset, known) or f"The rulesets are: {', '.join(known)}."
        raise QuestdeckError(f"There is no ruleset called `{ruleset}` to start from. {hint}")
    root = folders[ruleset]
    files = sorted(file for file in root.rglob("*") if file.is_file())
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def install_source(direct_url: str | None) -> str:
    """What another machine would give pip to install this same Questdeck, if that is known.

    `direct_url` is pip's record of this install. Only a remote git repository will serve.
    """
    record = json.loads(direct_url or "{}")
    control, url = record.get("vcs_info", {}), urlsplit(record.get("url", ""))
    remote = url.scheme != "file" and url.hostname not in (None, "localhost", "127.0.0.1", "::1")
    if control.get("vcs") != "git" or not remote:
        return ""
    # The workflow will be published, and a user's name in the address may really be a password.
    host = url.netloc.rpartition("@")[2]
    user = "git@" if url.scheme == "ssh" else ""
    source = f"git+{url.scheme}://{user}{host}{url.path}@{control['commit_id']}"
    return source if _PLAIN_REQUIREMENT.fullmatch(source) else ""


def _is_empty_folder(folder: Path) -> bool:
    return folder.is_dir() and all(entry.name == ".git" for entry in folder.iterdir())
