"""From an ink file to `.quest` text, with a message at each line that is not carried over."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from questdeck_compiler.interop.conversion import Conversion, Origin
from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.book import Book
from questdeck_compiler.interop.ink.choices import gather_choices
from questdeck_compiler.interop.ink.draft import TURN, Draft, Facts, TooLarge
from questdeck_compiler.interop.ink.flows import FlowReader
from questdeck_compiler.interop.ink.glue import join_paragraphs
from questdeck_compiler.interop.ink.nesting import nest
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.retelling import retold
from questdeck_compiler.interop.ink.tunnels import settle_tunnels
from questdeck_compiler.interop.ink.values import TURNS
from questdeck_compiler.interop.ink.writer import Line, Writer
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import Project
from questdeck_compiler.project.text_files import read_file
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import MAX_SOURCE_BYTES, SourceFile
from questdeck_runtime.text import counted, truncated

MOST_ATTEMPTS = 40


def convert_ink(file: Path) -> Conversion:
    return convert(read_file(file, file.name, str(file)))


def convert(source: SourceFile) -> Conversion:
    book = Book(source)
    _, *included = book.sources.values()
    refused = Conversion("", "", source, tuple(book.faults), tuple(included))
    if book.faults:
        return refused
    try:
        draft = _settled(book)
        writer = None if draft.failed else Writer(draft)
        lines = writer.lines(Path(source.name).stem) if writer else []
    except (TooLarge, RecursionError) as error:
        at = error.args[0] if isinstance(error, TooLarge) else book.top.at
        message = "The story is nested too deeply, or takes too many steps to translate."
        fault = Diagnostic.error(
            "limit", at, message, "Use fewer threads and functions, or split it."
        )
        return Conversion("", "", source, (fault,), tuple(included))
    _report_tags(draft)
    text = "".join(f"{line.text}\n" for line in lines)
    if not draft.failed:
        _refuse_faults(text, lines, draft)
    chapters = sum(line.text.startswith("  chapter ") for line in lines)
    names = writer.naming.writers_names() if writer else {}
    return Conversion(
        text,
        f"a story of {counted(chapters, 'chapter')}",
        source,
        tuple(sorted(draft.remarks.values(), key=lambda each: each.span)),
        tuple(included),
        origins=tuple(Origin(line.at, line.is_added) for line in lines),
        retold=partial(retold, names=names, only_for_import=draft.only_for_import),
    )


def _refuse_faults(text: str, lines: list[Line], draft: Draft) -> None:
    """The language has limits of its own, and the compiler knows them best."""
    source = SourceFile("story.quest", "story.quest", text)
    if len(text.encode()) > MAX_SOURCE_BYTES:
        message = f"The story would make a file past the limit of {MAX_SOURCE_BYTES:,} bytes."
        draft.refuse(Refusal(draft.book.top.at, message, "Split it.", "limit"))
        return
    for fault in compile_project(Project("story", Path(), (source,))).errors:
        line = lines[min(fault.span.line, len(lines)) - 1]
        message = f"This cannot be carried over. It would be `{truncated(line.text.strip(), 60)}`."
        draft.refuse(Refusal(line.at, message, f"{fault.message} {fault.suggestion}".strip()))


def _settled(book: Book) -> Draft:
    facts = Facts()
    for _ in range(MOST_ATTEMPTS):
        known, draft = facts.size, Draft(book, facts)
        _declare(draft)
        for flow in book.flows:
            if flow.kind != "function":
                FlowReader(draft, flow, {}, flow.path).read()
        if facts.size == known and not draft.failed:
            _arrange(draft)
        if facts.size == known:
            return draft
    raise TooLarge(book.top.at)


def _declare(draft: Draft) -> None:
    reader = FlowReader(draft, draft.book.top, {}, "")
    for name, node in sorted(draft.book.globals.items(), key=lambda x: x[1].kind != "constant"):
        notes = tuple(draft.notes(node.at))
        draft.variables[name] = s.Variable(node.at, name, "variable", notes=notes)
        try:
            given = reader.value(node.items[2], [])
            start = reader.known(given)
            if not isinstance(start, s.Const | s.Address):
                message = f"`{name}` must start as a number, a text, a divert, `true` or `false`."
                raise Refusal(node.at, message, "Work it out later, after `~`.", "type")
            stored = reader.ops.stored(node.at, name, start)
            is_constant = node.kind == "constant" and isinstance(start, s.Const)
            is_named = isinstance(start, s.Const) and type(start.value) is int and not is_constant
            draft.variables[name] = draft.variables[name]._replace(
                role="constant" if is_constant else "variable",
                start=given if is_named and stored == start else stored,
            )
        except Refusal as refusal:
            draft.refuse(refusal)
    draft.variables = {key: draft.variables[key] for key in draft.book.globals} | draft.variables
    if draft.counts_turns:
        _add_turns(draft, reader)


def _add_turns(draft: Draft, reader: FlowReader) -> None:
    at, top = draft.book.top.at, draft.book.top

    def step(counter: s.Var) -> s.Set:
        return s.Set(at, counter.key, s.Op("+", (counter, s.ONE)))

    body: list[s.Step] = []
    if draft.facts.of("turns", ""):
        body.append(step(draft.added(at, "turns", s.ZERO, TURNS)))
    for place in filter(None, (top.find(path.split(".")) for path in draft.facts.of("since", ""))):
        since = reader.turns_since(place)
        body.append(s.when(at, s.Op(">=", (since, s.ZERO)), step(since)))
    draft.pieces[TURN] = s.Piece(at, "next-turn", "", body, "scene")


def _arrange(draft: Draft) -> None:
    try:
        for stage in (gather_choices, nest, settle_tunnels, join_paragraphs):
            if not draft.failed:
                stage(draft)
    except Refusal as refusal:
        draft.refuse(refusal)


def _report_tags(draft: Draft) -> None:
    """Once for each sort of tag, since a story may have one on every line."""
    sorts: dict[str, list[Span]] = {}
    for at, words in sorted(draft.tags.items()):
        sorts.setdefault(words.replace(":", " ").partition(" ")[0], []).append(at)
    for first, *others in sorts.values():
        more = (
            f", and so {'are' if others[1:] else 'is'} {len(others)} more like it" if others else ""
        )
        draft.tell(first, "A story has no tags.", f"This one is kept as a comment{more}.")
