"""Real inkjs, for the tests of exported ink and for the benchmarks. npm installs it once."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

VERSION = "2.4.0"
_INSTALLED = Path(__file__).parents[2] / "build" / f"inkjs-{VERSION}"


class Unavailable(Exception):
    pass


def driver():
    """The start of a command that runs a job of inkjs.cjs."""
    library = _INSTALLED / "node_modules/inkjs/dist/ink-full.js"
    if not (shutil.which("node") and shutil.which("npm")):
        raise Unavailable("inkjs needs Node.js and npm.")
    if not library.exists():
        _INSTALLED.mkdir(parents=True, exist_ok=True)
        # Aside, so that tests that run side by side never see half of it.
        with tempfile.TemporaryDirectory(dir=_INSTALLED) as draft:
            install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]
            if subprocess.run([*install, draft, f"inkjs@{VERSION}"], stdout=sys.stderr).returncode:
                raise Unavailable("npm could not install inkjs.")
            if not library.exists():
                Path(draft, "node_modules").rename(_INSTALLED / "node_modules")
    return "node", Path(__file__).with_suffix(".cjs"), library


def replay(stories):
    """For each story, its `faults` and `plays`, as `replay` in inkjs.cjs gives them."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "stories.json")
        file.write_text(json.dumps(stories))
        command = [*driver(), "replay", file]
        done = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300)
    return json.loads(done.stdout)


def pages_of(state, rng, most=None, kinds=("chapter", "prose")):
    """Plays at random. Gives the choices, and the lines and options as the driver lists them."""
    choices, pages, seen = [], [], 0
    while True:
        entries = state.read_log(start=seen)
        seen += len(entries)
        lines = [each.text for each in entries if each.kind in kinds]
        pages.append([lines, [offer.text for offer in state.choices()]])
        if not state.offered or len(choices) == most:
            return choices, pages
        choices.append(rng.randrange(len(state.offered)))
        state.apply(choices[-1])
