"""A project file keeps its meaning until its `version` is raised."""

from datetime import date

import msgspec
import pytest
from sheets import cards, faults, project, with_sheet_xml, workbook

from questdeck_compiler.project.manifest import MANIFEST_VERSION, Manifest, Source
from questdeck_compiler.project.scaffold import create_project

SETTINGS = {
    1: "version name title description exclude story allow effort sources .file .kind .sheet",
    2: "ruleset off-face colour-by off-table slots balance .id .title .kind-column .rules .flavour",
}
ROWS = [["name", "type", "odds", "day"], ["Hoe", "tool", 0.125, date(2031, 2, 3)], ["Axe", "tool"]]
SHEET = with_sheet_xml(
    workbook({"S": ROWS}, {"C2": "0%", "D2": "m/d"}), '<row r="3"', '<row r="3" hidden="1"'
)


def test_the_settings_change_only_with_the_version():
    settings = {field.encode_name for field in msgspec.structs.fields(Manifest)}
    settings |= {f".{field.encode_name}" for field in msgspec.structs.fields(Source)}
    assert settings == {name for v in range(MANIFEST_VERSION) for name in SETTINGS[v + 1].split()}


@pytest.mark.parametrize("version", ["", "version: 1"])
def test_version_1_reads_a_source_as_the_first_release_did(tmp_path, version):
    assert cards(project(tmp_path, {"a.xlsx": SHEET}, f"[a.xlsx]\n{version}")) == {
        "axe": ("card", "Axe", 1, {"type": "tool"}),
        "hoe": ("card", "Hoe", 1, {"type": "tool", "odds": "12.5%", "day": "2031-02-03"}),
    }


def test_a_new_project_reads_it_as_import_does(tmp_path):
    create_project(tmp_path)
    (tmp_path / "cards.quest").unlink()
    (tmp_path / "a.xlsx").write_bytes(SHEET)
    with (tmp_path / "questdeck.yaml").open("a") as file:
        file.write("sources: [a.xlsx]\n")
    shown = {"type": "tool", "odds": "13%", "day": "2/3"}
    assert cards(tmp_path) == {"hoe": ("tool", "Hoe", 1, shown)}


@pytest.mark.parametrize("sources", ["[{file: a.csv, title: name}]", "[a.csv]\noff-face: [cost]"])
def test_a_later_setting_asks_for_its_version(tmp_path, sources):
    found = faults(project(tmp_path, {"a.csv": "name,cost\nHoe,1\n"}, sources))
    assert [fault[3] for fault in found] == ["This needs version 2 of the project file."]
