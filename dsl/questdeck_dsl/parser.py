"""Reads a file into a syntax tree, and carries on past every fault."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Set

from questdeck_dsl import blocks, syntax
from questdeck_dsl.advice import (
    CORE_FORMS,
    RULESET_FORMS,
    block_habit,
    explain_mismatch,
    form_of,
    misplaced,
)
from questdeck_dsl.blocks import Block
from questdeck_dsl.diagnostics import Diagnostic, as_span
from questdeck_dsl.faults import Fault
from questdeck_dsl.grammar import Mismatch
from questdeck_dsl.layout import Row, lay_out
from questdeck_dsl.shapes import parse_tokens
from questdeck_dsl.source import SourceFile
from questdeck_dsl.templates import parse_template, template_of
from questdeck_dsl.tokens import MOST_TOKENS, tokenize

MOST_FAULTS = 1_000  # of syntax, in one file

_OPENING = re.compile(r"""([^\s:=+#"(]*)\s*(:|[-+]?=(?!=))?""")
_KIND_LINE = re.compile(r"^kind[^\S\n]+([^\s#]+)", re.MULTILINE | re.IGNORECASE)
_ALWAYS_KEYWORDS = frozenset({"use", "story", "kind"})
# These also open phrases, such as `set up the game` and `end the turn`.
_LOOSE_KEYWORDS = frozenset({"set", "clear", "end", "choose", "use"})
_ONLY_AT_THE_MARGIN = _ALWAYS_KEYWORDS - _LOOSE_KEYWORDS
_ALLOWED_AT_THE_MARGIN = _ALWAYS_KEYWORDS | {"flag", "counter"}
_WORDED = (syntax.Option, syntax.Choose, syntax.Pick, syntax.Says)
_NAMING = {"goto": 2, "chapter": 2, "counter": 2, "cite": 2}
_NAMING |= dict.fromkeys(("flag", "test", "words"), MOST_TOKENS)


def declared_kinds(source: SourceFile) -> set[str]:
    """A quick look ahead of parsing, for `parse`'s `kinds`."""
    return {unicodedata.normalize("NFC", name) for name in _KIND_LINE.findall(source.text)}


def parse(source: SourceFile, kinds: Set[str] = frozenset()) -> syntax.Module:
    """At the margin, a project's own `kinds` outrank keywords: `action` may be a kind of card."""
    module = syntax.Module([], [], [], set())
    rows = lay_out(source.text, source.name, module.comments, module.diagnostics)
    reader = _Reader(module, kinds - _ALWAYS_KEYWORDS)
    for row in rows:
        line = reader.line(row, blocks.FILE)
        strayed = isinstance(line, syntax.Broken) and _first_word(row) not in _ALWAYS_KEYWORDS
        previous = module.lines[-1] if module.lines else None
        if strayed and isinstance(previous, syntax.Story) and _first_word(row) in blocks.HOMES:
            previous.body.append(line)  # The story is incomplete without it.
        else:
            module.lines.append(line)
    module.comments.sort(key=lambda comment: comment.span)
    module.diagnostics.sort(key=lambda diagnostic: diagnostic.span)
    if len(module.diagnostics) > MOST_FAULTS:
        message = f"This file has more than {MOST_FAULTS:,} faults, so the rest was not read."
        fix = "Mend the first few, or take the file out if it is not written in this language."
        last = Diagnostic.error("limit", module.diagnostics[MOST_FAULTS].span, message, fix)
        module.diagnostics[MOST_FAULTS:] = [last]
    return module


def _first_word(row: Row) -> str:
    return ">" if row.text[0] == ">" else row.text.split(None, 1)[0].lower()


class _Reader:
    def __init__(self, module: syntax.Module, kinds: Set[str]) -> None:
        self.module = module
        self.kinds = kinds

    def line(self, row: Row, block: Block) -> syntax.Line:
        if len(self.module.diagnostics) > MOST_FAULTS:
            return syntax.Broken(row.span, text=row.text)
        try:
            line = self._parsed(row, block)
            if row.misplaced:
                line = self._broken(row)
        except Fault as fault:
            # Under a broken line, only a line of a known form is sure to be wrong.
            if not row.misplaced and (block.where or _first_word(row) in CORE_FORMS):
                self.module.diagnostics.append(fault.diagnostic)
            line = self._broken(row)
        if row.rows or type(line) in blocks.INSIDE:
            self._read_body(line, row)
        return line

    def _broken(self, row: Row) -> syntax.Broken:
        if blocks.HOMES.get(_first_word(row)) != blocks.HOMES[">"]:
            self.module.doubtful.update(re.findall(r'[^\s,:="#]+', row.text))
        return syntax.Broken(row.span, text=row.text)

    def _read_body(self, line: syntax.Line, row: Row) -> None:
        inside = blocks.INSIDE.get(type(line))
        if isinstance(line, syntax.Broken):
            inside = blocks.INSIDE[syntax.Kind] if _first_word(row) == "kind" else blocks.UNKNOWN
        if inside is not None:
            if inside.required and not row.rows:
                self._missing_block(line, row)
            line.body = [self.line(each, inside) for each in row.rows]
        elif row.rows:
            if not row.rows[0].misplaced:
                message = "This line is indented, but the line above it takes no block."
                fix = "Line it up with the line above."
                if isinstance(line, syntax.Command) and _first_word(row) in RULESET_FORMS:
                    fix = f"Mend the `{_first_word(row)}` line above it first."
                elif isinstance(line, syntax.Command) and (meant := block_habit(_first_word(row))):
                    fix = f"For `{_first_word(row)}` above it, write `{meant}`. {form_of(meant)}"
                self._fault(row.rows[0], message, fix)
            line.body = [self.line(each, blocks.UNKNOWN) for each in row.rows]

    def _missing_block(self, line: syntax.Line, row: Row) -> None:
        fix = "Indent the lines that belong to it, or remove it."
        if isinstance(line, syntax.Check):
            fix = "Indent a `success` block, a `failure` block or both under it."
        self._fault(row, f"This `{_first_word(row)}` has nothing under it.", fix)

    def _fault(self, row: Row, message: str, fix: str) -> None:
        self.module.diagnostics.append(Diagnostic.error("syntax", row.span, message, fix))

    def _parsed(self, row: Row, block: Block) -> syntax.Line:
        if row.text[0] == ">":
            words = row.text[1:].lstrip()
            file, number, _, end = row.span
            span = as_span((file, number, end - len(words), end))
            line: syntax.Line = syntax.Prose(row.span, parse_template(words, span), text=row.text)
        else:
            try:
                line = self._coded(row, block)
            except Fault:
                free = _free_property(row, block)
                if free is None:
                    raise
                line = free
        if type(line) not in block.lines:
            raise _out_of_place(row, block)
        return line

    def _coded(self, row: Row, block: Block) -> syntax.Line:
        found = _OPENING.match(row.text)
        assert found is not None
        word, sign = found.groups()
        at_margin = block.start == "declaration"
        names_something = bool(sign) or (block is blocks.FILE and word in self.kinds)
        keyword = "" if names_something else word.lower()
        naming = _NAMING.get(keyword, 2 if at_margin and keyword not in RULESET_FORMS else 0)
        if sign == ":" or block.start == "border":
            naming = MOST_TOKENS
        tokens = tokenize(row.text, row.span, naming)
        if tokens[-1].kind == "COMMENT":
            comment = tokens.pop()
            self.module.comments.append(syntax.Comment(comment.span, comment.text))
        opening = "word" if names_something else "either"
        if keyword in CORE_FORMS and block.start in ("statement", "declaration"):
            # `Chapter` can mean only one thing at the start of a line.
            tokens[0].kind, tokens[0].text = "WORD", keyword
            if keyword in _ONLY_AT_THE_MARGIN and not at_margin:
                raise _out_of_place(row, block)
            if at_margin and keyword not in _ALLOWED_AT_THE_MARGIN:
                raise _out_of_place(row, block)
            opening = "either" if keyword in _LOOSE_KEYWORDS and not at_margin else "keyword"
        line: syntax.Line | Mismatch = parse_tokens(tokens, block.start, opening)
        if isinstance(line, Mismatch):
            raise explain_mismatch(tokens, line.position, _usual_form(keyword, block))
        for term in line.terms if isinstance(line, syntax.Command) else ():
            if isinstance(term, syntax.Negative) and term.number.span.column > term.span.column + 1:
                raise explain_mismatch(tokens, [t.span[2] for t in tokens].index(term.span.column))
        line.text = row.text[: line.span.end - row.span.column]
        if isinstance(line, _WORDED) and isinstance(string := line.words, syntax.String):
            line.words = template_of(string)
        return line


def _usual_form(keyword: str, block: Block) -> str:
    if block.start == "kind_member" and not form_of(keyword or "?"):
        return (
            "A field is written like `level: number = 1`. Its type is `number`, `text`,"
            " `yes or no`, `one of a, b` or a kind, perhaps after `optional` or `list of`."
        )
    if block is blocks.FILE and not form_of(keyword or "?"):
        return 'A card starts like `weapon rusty-sword "Rusty Sword"`; a story with `story`.'
    return ""


def _free_property(row: Row, block: Block) -> syntax.Property | None:
    """A story's or heading's property may be any words, such as `author: A. N. Other`."""
    found = re.fullmatch(r'([^\s:"#]+)\s*:\s*([^"#]*[^"#\s])\s*(#.*)?', row.text)
    free = (blocks.STORY, blocks.CHAPTER, blocks.INSIDE[syntax.Header], blocks.INSIDE[syntax.Test])
    if found is None or block not in free:
        return None
    first = row.span.column
    name = syntax.Name(row.span._replace(end=first + found.end(1)), found[1])
    span = row.span._replace(column=first + found.start(2), end=first + found.end(2))
    value = syntax.String(span, found[2], found[2])
    return syntax.Property(row.span, name, (value,), text=row.text[: found.end(2)])


def _out_of_place(row: Row, block: Block) -> Fault:
    word = _first_word(row)
    if word in blocks.HOMES:
        what = "Prose" if word == ">" else f"`{word}`"
        fix = blocks.HOMES[word]
        if block is blocks.INSIDE[syntax.Check]:
            fix = "Put it under `success` or `failure`, or line it up with `check`."
        return Fault(row.span, f"{what} cannot stand {block.where or 'here'}.", fix)
    fix = form_of(word) or "Check its indentation. Story text needs `>` at the start of its line."
    fix = misplaced(word, block.where) or fix
    if block is blocks.INSIDE[syntax.Card]:
        fix = (
            "A field is written `name: value`, flavour text after `>`, and behaviour under `when`."
        )
    return Fault(row.span, f"This line cannot stand {block.where}.", fix)
