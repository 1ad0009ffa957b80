"""All that programs may rely on, as one line for each fact.

Before a release, run `python tests/compatibility/promises.py` to add the new facts to
`promises.txt`. It never takes one out.
"""

import inspect
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import click
import msgspec
from click.testing import CliRunner

import questdeck
from questdeck.main import cli
from questdeck.mkdocs_plugin import QuestdeckPlugin
from questdeck.pettingzoo import env
from questdeck_compiler.check.codes import explained_codes
from questdeck_runtime.graph import file as graph_file
from questdeck_runtime.graph.nodes import FORMAT_VERSION
from questdeck_runtime.session import playtest, saves
from questdeck_workbench.table import messages
from questdeck_workbench.table.routes import application

HERE = Path(__file__).parent
PINNED = HERE / "promises.txt"
SCHEMAS = ("cards", "diagnostics", "project", "simulation")
JSON_RUNS = (
    "check",
    "play",
    "play --choices A",
    "play --story wager",
    "odds",
    "test --coverage --games 1",
    "why wager/2",
    "why wager/ended",
)


def of_callable(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    needed = [each.name for each in parameters if each.default is each.empty]
    yield f"python {name} needs only: {' '.join(needed)}"
    for place, each in enumerate(parameters, 1):
        if each.kind is not each.KEYWORD_ONLY:
            yield f"python {name} takes {each.name} in place {place}"
        if each.kind is not each.POSITIONAL_ONLY:
            default = "" if each.default is each.empty else repr(each.default)
            yield f"python {name} takes {each.name}={default}"


def of_python():
    yield from of_callable("pettingzoo.env", env)
    for name in questdeck.__all__:
        public = getattr(questdeck, name)
        if not inspect.isclass(public):
            yield from of_callable(name, public)
            continue
        yield f"python {name} is a class"
        if issubclass(public, Exception):
            yield from (f"python {name} is caught as {c.__name__}" for c in public.__mro__[1:-2])
        for member in (each for each in vars(public) if not each.startswith("_")):
            if callable(value := getattr(public, member)):
                yield from of_callable(f"{name}.{member}", value)
            else:
                yield f"python {name} has {member}"
    yield from (f"python ContentError has {name}" for name in vars(questdeck.ContentError("", ())))


def of_command(name, command):
    needed = [p.opts[0] for p in command.params if p.required]
    yield f"command {name} needs only: {' '.join(needed)}"
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for place, each in enumerate(arguments, 1):
        yield f"command {name} takes {each.name} in place {place}"
        yield from [f"command {name} takes many {each.name}"] * (each.nargs == -1)
    for each in (p for p in command.params if isinstance(p, click.Option)):
        for flag in (*each.opts, *each.secondary_opts):
            meaning = "" if flag == each.opts[0] else f", beside {each.opts[0]}"
            yield f"command {name} {flag} takes {'no' if each.is_flag else 'a'} value{meaning}"
        start = f"command {name} {each.opts[0]}"
        yield from (f"{start} may be {word}" for word in getattr(each.type, "choices", ()))
        yield from [f"{start} may be repeated"] * each.multiple
        if isinstance(each.default, int | str) and each.default:
            yield f"{start} is {each.default} by default"


def of_commands():
    context = click.Context(cli)
    yield from of_command("questdeck", cli)
    for name in cli.list_commands(context):
        yield from of_command(name, cli.get_command(context, name))


def of_json(path, value):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"json {path}.{key}"
            yield from of_json(f"{path}.{key}", item) if key != "variables" else ()
    elif isinstance(value, list):
        for item in value:
            yield from of_json(f"{path}[]", item)
    elif value is not None:
        yield f"json {path} may be {type(value).__name__}"


def of_outputs():
    with TemporaryDirectory() as folder:
        # Under its own name in `tests/`, pytest would run its tests, and one fails on purpose.
        sample = shutil.copy(HERE / "sample.txt", f"{folder}/sample.quest")
        for name, *words in map(str.split, JSON_RUNS):
            words = [name, sample, *words, "--format", "json"]
            result = CliRunner().invoke(cli, words, catch_exceptions=False)
            assert result.stdout, result.stderr
            yield from of_json(name, json.loads(result.stdout))


def of_schema(path, schema):
    if isinstance(schema, dict):
        for key, inner in schema.items():
            if key in ("$defs", "properties"):
                for name, each in inner.items():
                    yield from [f"schema {path}.{name}"] * (key == "properties")
                    yield from of_schema(f"{path}.{name}", each)
            else:
                yield from of_schema(path, inner)
    elif isinstance(schema, list):
        for each in schema:
            yield from of_schema(path, each)


def of_table():
    for route in application(SimpleNamespace(table=None), bool).routes:
        if route.path.startswith("/api/"):
            yield from (f"table {method} {route.path}" for method in route.methods - {"HEAD"})
    for name, shape in vars(messages).items():
        if inspect.isclass(shape) and shape.__module__ == messages.__name__:
            fields = msgspec.structs.fields(shape)
            yield from (f"table {name} has {field.name}" for field in fields)
            if issubclass(shape, messages.Request):
                yield f"table {name} needs only: {' '.join(f.name for f in fields if f.required)}"


def of_formats():
    readable = {
        "graph": [*graph_file.MIGRATIONS, FORMAT_VERSION],
        "save": [*saves.MIGRATIONS, saves.SAVE_VERSION],
        "playtest": [playtest.FORMAT.version],
    }
    for noun, versions in readable.items():
        yield from (f"format {noun} is read at version {version}" for version in versions)


def facts():
    found = [*of_python(), *of_commands(), *of_outputs(), *of_table(), *of_formats()]
    found += (f"code {code}" for code in explained_codes())
    found += (f"mkdocs {key}={value!r}" for key, value in _plugin_defaults().items())
    for name in SCHEMAS:
        file = HERE.parents[1] / "schemas" / f"{name}.schema.json"
        found += of_schema(name, json.loads(file.read_bytes()))
    return {line.strip() for line in found}


def _plugin_defaults():
    plugin = QuestdeckPlugin()
    plugin.load_config({})
    return dict(plugin.config)


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    PINNED.touch()
    PINNED.write_text("\n".join(sorted(pinned() | facts())) + "\n", encoding="utf-8", newline="\n")
