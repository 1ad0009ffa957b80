"""Small files of cards, and what a project that lists them makes of them."""

import io
import re
import zipfile
from pathlib import Path
from textwrap import dedent

import openpyxl

import questdeck
from questdeck.publish.catalogue import open_catalogue


def project(root, files, sources=None):
    """Every file that is not `.quest` is a source, unless `sources` says otherwise."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        data = dedent(content).encode() if isinstance(content, str) else content
        (root / name).write_bytes(data)
    sources = sources or f"[{', '.join(name for name in files if not name.endswith('.quest'))}]"
    (root / "questdeck.yaml").write_text(f"sources: {sources}\n", encoding="utf-8")
    return root


def cards(path):
    found = {}
    for entry in open_catalogue([str(path)], None).entries:
        values = {v.name: v.items if v.type.item else v.items[0] for v in entry.values}
        found[entry.id] = (entry.kind, entry.title, entry.copies, values)
    return found


def column(path, name):
    return [values.get(name) for _, _, _, values in cards(path).values()]


def faults(path):
    return [(f.code, Path(f.file).name, f.line, f.message) for f in questdeck.check(path)]


def workbook(sheets, formats=None, hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cell, form in (formats or {}).items():
            sheet[cell].number_format = form
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def with_sheet_xml(data, pattern, replacement):
    """A workbook with its first sheet edited in a way that the library cannot write."""
    edited = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(edited, "w", 8) as new:
        for name in old.namelist():
            part = old.read(name).decode()
            if name.endswith("sheet1.xml"):
                part, count = re.subn(pattern, replacement, part, count=1)
                assert count
            new.writestr(name, part)
    return edited.getvalue()
