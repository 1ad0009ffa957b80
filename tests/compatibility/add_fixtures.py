"""Stores a graph and a save of each bundled project, in today's formats.

Run `python tests/compatibility/add_fixtures.py` after raising the version of one of the formats.
It adds a folder to `fixtures/`, and never changes one that is there.
"""

import json
import lzma
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

import questdeck
from questdeck_compiler.load import open_paths
from questdeck_compiler.project.discovery import bundled_names
from questdeck_runtime.bots import BOTS
from questdeck_runtime.graph.file import GraphFile, dump_graph
from questdeck_runtime.graph.nodes import FORMAT_VERSION
from questdeck_runtime.session.saves import SAVE_VERSION, SaveFile
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.session.steps import AssignStep, JumpStep, RollStep

FIXTURES = Path(__file__).parent / "fixtures"
TODAY = FIXTURES / f"graph-{FORMAT_VERSION}-save-{SAVE_VERSION}"
SEED = 1


def shapes():
    """Each field that the formats may hold, with the fixed words that it may be."""
    lines = set()
    for shape in (GraphFile, SaveFile):
        for name, struct in msgspec.json.schema_components([shape])[1].items():
            for field, schema in struct["properties"].items():
                needed = "!" if field in struct["required"] else ""
                words = sorted(schema.get("enum", ()))
                lines.add(" ".join([f"{shape.__name__}: {name}.{field}{needed}", *words]))
    return sorted(lines)


def position(game):
    """Only what the public API shows, and none of Questdeck's own wording."""
    return {
        "status": game.status,
        "chapter": game.chapter,
        "winners": list(game.winners),
        "options": [option.id for option in game.options],
        "variables": game.variables,
        "view": json.loads(json.dumps(game.view(0))),
    }


def files_of(name, scratch):
    opened = open_paths([name])
    session = Session(opened.graph, Setup(story=opened.first_story, seed=SEED))
    depths = []
    while session.status == "waiting":
        depths.append(len(session.state.frames))
        session.choose_index(BOTS["greedy"](session.state, SEED))
    choices = [step.key for step in session.steps]
    # Where most rules are half done, a save depends on most of the interpreter.
    middle = range(len(choices) // 3, 2 * len(choices) // 3 + 1)
    saved_at = max(middle, key=depths.__getitem__)

    game = questdeck.load(name).start(seed=SEED)
    record = {"seed": SEED, "choices": choices, "saved_at": saved_at}
    for number, choice in enumerate(choices):
        if number == saved_at:
            game.save(scratch)
            record["middle"] = position(game)
        game.choose(choice)
    record["end"] = position(game)
    return {
        "graph": dump_graph(opened.graph),
        "save": scratch.read_bytes(),
        "record": json.dumps(record, indent=1).encode(),
    }


def designers_files():
    """A save with a bot's seat and every sort of step."""
    opened = open_paths(["examples"])
    story = opened.story(None)
    session = Session(opened.graph, Setup(story=story.id, bots={0: "random"}, seed=SEED))
    flag = next(field for field in story.variables if field.type.name == "flag")
    session.take(AssignStep(flag.id, True))
    session.take(RollStep((2, 1)))
    session.take(JumpStep(story.id, story.chapters[1].label))
    session.play_bot()
    reached = position(questdeck.Game(session))
    return {"save": session.dump(), "position": json.dumps(reached, indent=1).encode()}


def add(folder):
    if folder.exists():
        sys.exit(f"{folder} is kept as it is. To change a format, raise its version.")
    with TemporaryDirectory() as scratch:
        made = {name: files_of(name, Path(scratch, "save.json")) for name in bundled_names()}
    made["designer"] = designers_files()
    folder.mkdir(parents=True)
    (folder / "shapes.txt").write_text("\n".join(shapes()) + "\n", encoding="utf-8", newline="\n")
    for name, files in made.items():
        for sort, data in files.items():
            (folder / f"{name}.{sort}.json.xz").write_bytes(lzma.compress(data))


if __name__ == "__main__":
    add(TODAY)
