"""The JavaScript of the table and of the site."""

import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import questdeck_site
import questdeck_workbench

SITE = Path(questdeck_site.__file__).parent
TABLE = Path(questdeck_workbench.__file__).parent / "table"
IMPORT = re.compile(r"""\b(?:from|import)\s*\(?\s*["'](\.[^"']+\.js)["']""")


def imports_in(folder):
    return {
        file: {(file.parent / name).resolve() for name in IMPORT.findall(file.read_text("utf-8"))}
        for file in folder.resolve().rglob("*.js")
    }


@pytest.mark.parametrize("folder", [TABLE, SITE], ids=["table", "site"])
def test_no_scripts_import_each_other_in_a_circle(folder):
    imports = imports_in(folder)
    assert imports
    assert set(TopologicalSorter(imports).static_order()) == set(imports)


def test_a_circle_would_be_found(tmp_path):
    (tmp_path / "a.js").write_text('import {\n  b,\n} from "./b.js";\n')
    (tmp_path / "b.js").write_text('const a = await import("./a.js");\n')
    with pytest.raises(CycleError):
        TopologicalSorter(imports_in(tmp_path)).prepare()
