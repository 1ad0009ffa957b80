"""Every kind of file that a user writes is read in each of the listed encodings."""

from pathlib import Path

import pytest

FILES = {
    "questdeck.yaml": "name: game\ntitle: Café\nsources:\n  - file: cards.csv\n    kind: snack\n",
    "kinds.quest": "kind snack\n  cost: number\n",
    "story.quest": "story s\n  chapter 1\n    > Café.\n    end ended\n",
    "cards.csv": "name,cost\nCrème,1\n",
    "translations/fr.po": '# Français\nmsgid ""\nmsgstr ""\n"Language: fr\\n"\n',
}


def save(encoding):
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(text.encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_changes_neither_the_graph_nor_the_findings(run, encoding):
    def results():
        return run("build --out -").stdout, run("check --format json").stdout

    save("utf-8")
    expected = results()
    assert "Crème" in expected[0]
    save(encoding)
    assert results() == expected


def test_the_summary_names_the_files_read_as_windows_1252(run, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("QUESTDECK_NO_CACHE", "")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("home")))
    save("utf-8")
    assert "Windows-1252" not in run("check").stdout
    save("cp1252")
    note = "Windows-1252, not UTF-8: cards.csv, questdeck.yaml, story.quest, translations/fr.po."
    for options in ("", "", "--no-cache"):
        assert note in " ".join(run(f"check {options}").stdout.split())
