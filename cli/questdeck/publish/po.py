"""The file that `export --to po` writes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from questdeck.language import parse_po, shown_path, translations_root
from questdeck_compiler.i18n import files
from questdeck_compiler.i18n.languages import LANGUAGE_CODE, tongue
from questdeck_compiler.i18n.matching import matched
from questdeck_compiler.i18n.messages import Message
from questdeck_compiler.i18n.original import Original, interface_message
from questdeck_compiler.i18n.po_writer import write_po
from questdeck_compiler.load import Opened
from questdeck_runtime.atomic import refuse_linked_folder, write_output
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.text import counted

# `_("…")` or `gettext("…")`, in Python, a script or a template.
_MARKED = re.compile(r"""(?:\b_|\bgettext|\.fixed)\(\s*(?:"([^"\\\n]+)"|'([^'\\\n]+)')\s*[,)]""")


def export_po(opened: Opened, language: str | None, out: Path | None) -> str:
    """Write or update the file, and say how far the translation has come."""
    opened.refuse_errors("The texts cannot be listed yet")
    if out is not None and out.suffix.lower() not in (".po", ".pot"):
        raise QuestdeckError(f"{out} is not a .po or .pot file. Try --out translations/fr.po.")
    if out and not language and out.suffix.lower() == ".po":
        language = out.stem if LANGUAGE_CODE.fullmatch(out.stem) else None
    source = None
    if language and (opened.root or not out):
        root = translations_root(opened, language)
        own = files.file_for(root, language) or root / files.FOLDER / f"{language}.po"
        if out is None or not out.exists():
            source = files.read_in_project(own, root, shown_path(own)) if own.exists() else None
        if out is None and not files.is_inside(own, root):
            raise QuestdeckError(f"{shown_path(own)} leads outside its project. Remove the link.")
        out = out or Path(shown_path(own))
    out = out or Path("build/export/texts.pot")
    refuse_linked_folder(out.parent)
    if source is None and out.exists() and not out.is_symlink():  # A link is replaced, unread.
        source = files.read_source(out)
    old = parse_po(source, language or "en") if source else None
    _refuse_other_language(old, language)
    original = Original(opened.graph, opened.title, opened.description)
    messages = original.with_interface(None, _interface())
    for base in opened.bases.values() if language else ():
        old = _with_inherited(old, base, language or "", messages)
    written = write_po(opened.graph.name, messages, language, old)
    write_output(out, written.text.encode())
    state = f"{written.missing} to translate, {written.outdated} to revise"
    return f"Wrote {counted(written.total, 'text')} to {out}: {state}."


def _with_inherited(
    own: files.PoFile | None, base: Path, language: str, messages: list[Message]
) -> files.PoFile | None:
    """Fills the gaps from the translation of a ruleset that the project builds on."""
    file = files.file_for(base, language)
    if file is None:
        return own
    theirs = parse_po(files.read_in_project(file, base, shown_path(file)), language)
    entries = own.entries if own else ()
    done = {message for message, entry in matched(messages, entries).items() if entry.text}
    gaps = {each.key for each in messages if each not in done}
    taken = {e[:2]: e for e in theirs.entries if e[:2] in gaps and e.text and not e.retired}
    kept = (each for each in entries if each[:2] not in taken)
    return (own or theirs._replace(comment=""))._replace(entries=(*kept, *taken.values()))


def _refuse_other_language(old: files.PoFile | None, language: str | None) -> None:
    stated = old.headers.get("Language", "") if old else ""
    tongues = {tongue(code) for code in (stated, language) if code}
    if old and len(tongues) > 1:
        raise QuestdeckError(
            f"{old.source.path} says that its language is `{stated}`, not `{language}`. "
            f"Name another file, or correct its `Language` line."
        )


def _interface() -> Iterator[Message]:
    """Questdeck's own words, wherever its source marks them."""
    import questdeck_runtime
    import questdeck_site
    import questdeck_workbench
    from questdeck_compiler import english
    from questdeck_site.search_index import COMMON_FIELDS

    for packages, note in (
        ((questdeck_runtime,), "Shown in play."),
        ((questdeck_workbench,), "Shown in play."),
        ((questdeck_site, english), "Shown on the site or in print."),
    ):
        every_file = (file for each in packages for file in Path(each.__path__[0]).rglob("*"))
        sources = (file for file in every_file if file.suffix in (".py", ".html", ".svg", ".js"))
        marked = (_MARKED.findall(file.read_text(encoding="utf-8")) for file in sources)
        for words in sorted({"".join(groups) for found in marked for groups in found}):
            yield interface_message(words, note)
    for name in COMMON_FIELDS:
        yield interface_message(name.capitalize(), "A column of the site's table of cards.")
