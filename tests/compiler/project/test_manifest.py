import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from questdeck_compiler.project.manifest import Manifest, read_manifest
from questdeck_compiler.project.resources import schemas_folder
from questdeck_dsl.source import SourceFile


def read(text):
    return read_manifest(SourceFile("questdeck.yaml", "questdeck.yaml", text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", Manifest()),
        ("# Nothing yet.\n", Manifest()),
        ("---\n", Manifest()),
        ("title:\n", Manifest()),
        ("version: 1\nname: no\nstory: on", Manifest(version=1, name="no", story="on")),
        ("title: 2024-01-01", Manifest(title="2024-01-01")),
        ("title:\xa0“The Ferry”", Manifest(title="The Ferry")),
        ("title: “Go” or “Stay”", Manifest(title="“Go” or “Stay”")),
        ("name: &n ferry\nstory: *n", Manifest(name="ferry", story="ferry")),
        ("description: >-\n  One\n  two\n", Manifest(description="One two")),
        ("exclude:\n  - a\n  - '*.b'", Manifest(exclude=("a", "*.b"))),
    ],
)
def test_sound_files(text, expected):
    reading = read(text)
    assert (reading.manifest, reading.diagnostics) == (expected, ())


def test_one_pattern_needs_no_list():
    assert read("exclude: drafts").manifest.patterns == ("drafts",)


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ("name: a\ntitel: b", 2, 1, "Did you mean `title`?"),
        ("Name: a", 1, 1, "Did you mean `name`?"),
        ("zzz: a", 1, 1, "The settings are version, name"),
        ("name: a\nname: b", 2, 1, "already set on line 1"),
        ("title: 1984", 1, 8, "double quotes"),
        ("name: ''", 1, 7, "is empty"),
        ("effort: 0x1", 1, 9, "whole number from 1 to 10"),
        ("effort: 2.0", 1, 9, "whole number from 1 to 10"),
        ("sources: [{kind: foe}]", 1, 10, "as `file` with `kind`"),
        ("version: 3", 1, 10, "upgrade questdeck"),
        ("version: 0.1.0", 1, 10, "not of your game"),
        ("exclude: [[a]]", 1, 10, "list of file or folder patterns"),
        ("exclude: &a [*a]", 1, 10, "list of file or folder patterns"),
        ("title: !!python/name:os.getcwd a", 1, 8, "one piece of text"),
        ("name:ferry", 1, 1, "a colon and a space"),
        ("name: a\ntitle:b\nstory: c\n", 2, 1, "space after the colon"),
        ('name: a\ntitle: "Open\nstory: b\n', 2, 8, "close every quote"),
        ("title: Part 2: The Ferry", 1, 14, "holds a colon"),
        ("exclude:\n  - *.quest", 2, 5, "starts with `*`"),
        ("exclude:\n\t- a", 2, 1, "tabs"),
        ("name: a\ntitle: \x1b", 2, 8, "control character"),
        ("name: a\n---\nname: b", 2, 1, "several documents"),
        ("name: &a x\ntitle: &a y", 2, 8, "two anchors"),
        ("%YAML 1.9\n---\n", 1, 1, "not valid YAML"),
        ("exclude: " + "[" * 50_000, 1, 19, "nested deeper"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_faults(text, line, column, words):
    [fault] = read(text).diagnostics
    assert (fault.code, fault.span.line, fault.span.column) == ("project", line, column)
    assert words in f"{fault.message} {fault.suggestion}"


def test_all_faults_come_at_once_and_sound_settings_survive():
    reading = read("nmae: a\nexclude: [old]\ntitle: [b]\n")
    assert [fault.span.line for fault in reading.diagnostics] == [1, 3]
    assert reading.manifest == Manifest(exclude=("old",))


def test_an_alias_bomb_is_refused():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    [fault] = read("\n".join(["a0: &a0 [x]", *levels])).diagnostics
    assert "more aliases than the limit" in fault.message


SCALARS = st.sampled_from([None, True, 0, 1, 2, 1.5, "", "a", "1"])
KEYS = st.sampled_from([*Manifest.__struct_fields__, "other"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(KEYS, SCALARS | st.lists(SCALARS, max_size=2), max_size=2))
def test_the_reader_agrees_with_the_schema(document):
    schema = json.loads((schemas_folder() / "project.schema.json").read_bytes())
    valid = jsonschema.Draft202012Validator(schema).is_valid(document)
    faults = read(json.dumps(document)).diagnostics
    # The schema is that of the latest version, and does not say which keys an older one lacks.
    assert valid == all("needs version 2" in fault.message for fault in faults)


PIECES = [*"\n\t :-?[]{},\"'|>#&*!%\\1a", "name: ", "exclude:", "!!int ", "<<", "\\ud800", "---"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_faults_inside_the_file(text):
    for fault in read(text).diagnostics:
        assert 1 <= fault.span.line <= text.count("\n") + 1
        assert "token" not in fault.message
        assert fault.message.encode()
