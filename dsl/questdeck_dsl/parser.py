"""Reads a file into a syntax tree, and carries on past every fault."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Set

from msgspec.structs import replace

from questdeck_dsl import blocks, syntax
from questdeck_dsl.advice import (
    CORE_FORMS,
    RULESET_FORMS,
    STORY_FORMS,
    explain_mismatch,
    form_of,
    ink_advice,
    intended_block_keyword,
    placement_advice,
)
from questdeck_dsl.blocks import Block
from questdeck_dsl.diagnostics import Diagnostic, as_span
from questdeck_dsl.faults import Fault
from questdeck_dsl.grammar import Mismatch
from questdeck_dsl.layout import Row, nest_lines
from questdeck_dsl.shapes import parse_tokens
from questdeck_dsl.source import SourceFile
from questdeck_dsl.templates import formatted_template, parse_template, template_of
from questdeck_dsl.tokens import MOST_TOKENS, tokenize

MOST_FAULTS = 1_000  # of syntax, in one file

_OPENING = re.compile(r"""([^\s:=+#"(]*)\s*(:|[-+]?=(?!=))?""")
_PROSE_OPENING = re.compile(r"""(?:[Aa]nd|(["“„”](?:[^"“”\\]|\\.)*+["“”]))\s*>""")
# With a block under them these were never phrases of a ruleset, so they can be keywords there.
_BLOCK_OPENERS = {("otherwise",): syntax.Otherwise, ("at", "random"): syntax.AtRandom}
_KIND_LINE = re.compile(r"^kind[^\S\n]+([^\s#]+)", re.MULTILINE | re.IGNORECASE)
_ALWAYS_KEYWORDS = frozenset({"use", "story", "kind"})
# These also open phrases, such as `set up the game` and `end the turn`.
_LOOSE_KEYWORDS = frozenset({"set", "clear", "end", "choose", "use"})
_ONLY_AT_THE_MARGIN = _ALWAYS_KEYWORDS - _LOOSE_KEYWORDS
_ALLOWED_AT_THE_MARGIN = _ALWAYS_KEYWORDS | {"flag", "counter"}
# Their `words` are a string to the grammar, and become a `Template` afterwards.
_TEMPLATED_LINES = (syntax.Option, syntax.Choose, syntax.Pick, syntax.Says)
# For each keyword, how many of the line's first tokens are names: see `tokenize`.
_NAME_TOKENS = {"goto": 2, "chapter": 2, "counter": 2, "cite": 2}
_NAME_TOKENS |= dict.fromkeys(("flag", "test", "words"), MOST_TOKENS)


def declared_kinds(source: SourceFile) -> set[str]:
    """The names on the `kind` lines, found without parsing. `parse` needs them as `kinds`."""
    return {unicodedata.normalize("NFC", name) for name in _KIND_LINE.findall(source.text)}


def parse(source: SourceFile, kinds: Set[str] = frozenset()) -> syntax.Module:
    """An unindented line that starts with one of `kinds` is a card, even if that is a keyword."""
    module = syntax.Module([], [], [], set())
    rows = nest_lines(source.text, source.name, module.comments, module.diagnostics)
    parser = _Parser(module, kinds - _ALWAYS_KEYWORDS)
    for row in rows:
        line = parser.line(row, blocks.FILE)
        strayed = isinstance(line, syntax.Broken) and _first_word(row) not in _ALWAYS_KEYWORDS
        previous = module.lines[-1] if module.lines else None
        if (
            strayed
            and isinstance(previous, syntax.Story)
            and _first_word(row) in blocks.PLACEMENT_ADVICE
        ):
            # A story's line that lost its indentation: mark that story as faulty.
            previous.body.append(line)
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


class _Parser:
    def __init__(self, module: syntax.Module, kinds: Set[str]) -> None:
        self.module = module
        self.kinds = kinds

    def line(self, row: Row, block: Block) -> syntax.Line:
        if len(self.module.diagnostics) > MOST_FAULTS:
            return syntax.Broken(row.span, text=row.text)
        try:
            line = self._parse_row(row, block)
            if row.misplaced:
                line = self._broken(row)
        except Fault as fault:
            # Under a broken line the block is unknown, so report only lines with a core keyword.
            if not row.misplaced and (block.where or _first_word(row) in CORE_FORMS):
                fix = ink_advice(row.text) or fault.diagnostic.suggestion
                self.module.diagnostics.append(replace(fault.diagnostic, suggestion=fix))
            line = self._broken(row)
        inside = blocks.block_under(line)
        if row.rows or inside is not None:
            self._read_body(line, row, inside)
        return line

    def _broken(self, row: Row) -> syntax.Broken:
        if blocks.PLACEMENT_ADVICE.get(_first_word(row)) != blocks.PLACEMENT_ADVICE[">"]:
            self.module.doubtful.update(re.findall(r'[^\s,:="#]+', row.text))
        return syntax.Broken(row.span, text=row.text)

    def _read_body(self, line: syntax.Line, row: Row, inside: Block | None) -> None:
        if isinstance(line, syntax.Broken):
            inside = blocks.KIND if _first_word(row) == "kind" else blocks.UNKNOWN
        if inside is not None:
            if inside.required and not row.rows:
                self._missing_block(line, row)
            line.body = [self.line(each, inside) for each in row.rows]
        elif row.rows:
            if not row.rows[0].misplaced:
                message = "This line is indented, but the line above it takes no block."
                fix = "Line it up with the line above."
                word = _first_word(row)
                if isinstance(line, syntax.Command) and word in RULESET_FORMS:
                    fix = f"Mend the `{word}` line above it first."
                elif isinstance(line, syntax.Command) and word in ("scene", "weight"):
                    place = "its `story` line" if word == "scene" else "an `at random` line"
                    fix = f"A `{word}` goes directly under {place}."
                elif isinstance(line, syntax.Command) and (meant := intended_block_keyword(word)):
                    fix = f"For `{word}` above it, write `{meant}`. {form_of(meant)}"
                self._fault(row.rows[0], message, fix)
            line.body = [self.line(each, blocks.UNKNOWN) for each in row.rows]

    def _missing_block(self, line: syntax.Line, row: Row) -> None:
        fix = "Indent the lines that belong to it, or remove it."
        if isinstance(line, syntax.Check):
            fix = "Indent a `success` block, a `failure` block or both under it."
        self._fault(row, f"This `{_first_word(row)}` has nothing under it.", fix)

    def _fault(self, row: Row, message: str, fix: str) -> None:
        self.module.diagnostics.append(Diagnostic.error("syntax", row.span, message, fix))

    def _parse_row(self, row: Row, block: Block) -> syntax.Line:
        line: syntax.Line
        if row.text[0] == ">":
            words, run_on = _prose_words(row, 1)
            line = syntax.Prose(row.span, words, run_on=run_on, text=row.text)
        elif row.text[0] in 'Aa"“„”' and (opening := _PROSE_OPENING.match(row.text)):
            line = _opened_prose(row, opening)
        else:
            try:
                line = self._code_line(row, block)
            except Fault:
                free = _free_property(row, block)
                if free is None:
                    raise
                line = free
            if row.rows and type(line) is syntax.Command and not line.more:
                opener = _BLOCK_OPENERS.get(tuple(line.text.lower().split()))
                line = opener(line.span, text=line.text) if opener else line
        if type(line) not in block.lines:
            raise _out_of_place(row, block)
        return line

    def _code_line(self, row: Row, block: Block) -> syntax.Line:
        found = _OPENING.match(row.text)
        assert found is not None
        word, sign = found.groups()
        at_margin = block.start == "declaration"
        names_something = bool(sign) or (block is blocks.FILE and word in self.kinds)
        keyword = "" if names_something else word.lower()
        names = _NAME_TOKENS.get(keyword, 2 if at_margin and keyword not in RULESET_FORMS else 0)
        if sign == ":" or block.start == "border":
            names = MOST_TOKENS
        tokens = tokenize(row.text, row.span, names)
        if tokens[-1].kind == "COMMENT":
            comment = tokens.pop()
            self.module.comments.append(syntax.Comment(comment.span, comment.text))
        opening = "word" if names_something else "either"
        if keyword in CORE_FORMS and block.start in ("statement", "story_member", "declaration"):
            # A core keyword that opens a line may have capitals, as in `Chapter`.
            tokens[0].kind, tokens[0].text = "WORD", keyword
            if keyword in _ONLY_AT_THE_MARGIN and not at_margin:
                raise _out_of_place(row, block)
            if at_margin and keyword not in _ALLOWED_AT_THE_MARGIN:
                raise _out_of_place(row, block)
            opening = "either" if keyword in _LOOSE_KEYWORDS and not at_margin else "keyword"
        line: syntax.Line | Mismatch = parse_tokens(tokens, block.start, opening)
        if isinstance(line, Mismatch):
            raise explain_mismatch(tokens, line.position, _usual_form(keyword, block))
        # Among the terms of a command, `- 1` with a space is a subtraction that lacks its brackets.
        for term in line.terms if isinstance(line, syntax.Command) else ():
            if isinstance(term, syntax.Negative) and term.number.span.column > term.span.column + 1:
                raise explain_mismatch(tokens, [t.span[2] for t in tokens].index(term.span.column))
        line.text = row.text[: line.span.end - row.span.column]
        if isinstance(line, _TEMPLATED_LINES) and isinstance(string := line.words, syntax.String):
            line.words = template_of(string)
        for value in line.values or () if isinstance(line, syntax.Property) else ():
            if isinstance(value, syntax.Formatted):
                value.texts = tuple(map(formatted_template, value.texts))
        return line


def _prose_words(row: Row, start: int) -> tuple[syntax.Template, str | None]:
    """Also its `run_on`."""
    words, run_on = row.text[start:].lstrip(), None
    file, number, _, end = row.span
    column = end - len(words)
    if words.endswith("{and}") and (before := words.removesuffix("{and}")):
        words = before.rstrip()
        run_on = " " * (words != before)
    return parse_template(words, as_span((file, number, column, column + len(words)))), run_on


def _opened_prose(row: Row, opening: re.Match[str]) -> syntax.Prose:
    (words, run_on), speaker = _prose_words(row, opening.end()), None
    if not words.source:
        raise Fault(row.span, "No words follow this `>`.", "Write them on the same line.")
    if opening[1]:
        first = row.span.column + 1
        name = opening[1][1:-1]
        speaker = parse_template(name, row.span._replace(column=first, end=first + len(name)), True)
    return syntax.Prose(row.span, words, speaker, speaker is None, run_on, text=row.text)


def _usual_form(keyword: str, block: Block) -> str:
    if block.start == "weight":
        return "Each line directly under `at random` is like `weight 3`, with its own block."
    if keyword in STORY_FORMS and block.start != "declaration":
        place = "" if block is blocks.STORY else "It goes directly under its `story` line. "
        return f"{place}It is written like this: `{STORY_FORMS[keyword]}`."
    if keyword in ("scene", "constant") and block is blocks.FILE:
        return "Indent it one step under its `story` line. A ruleset names a number with `value`."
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
    free = (blocks.STORY, blocks.CHAPTER, blocks.HEADER, blocks.TEST)
    if found is None or block not in free:
        return None
    first = row.span.column
    name = syntax.Name(row.span._replace(end=first + found.end(1)), found[1])
    span = row.span._replace(column=first + found.start(2), end=first + found.end(2))
    value = syntax.String(span, found[2], found[2])
    return syntax.Property(row.span, name, (value,), text=row.text[: found.end(2)])


def _out_of_place(row: Row, block: Block) -> Fault:
    word = _first_word(row)
    if word in blocks.PLACEMENT_ADVICE:
        what = "Prose" if word == ">" else f"`{word}`"
        fix = blocks.PLACEMENT_ADVICE[word]
        if block is blocks.CHECK:
            fix = "Put it under `success` or `failure`, or line it up with `check`."
        return Fault(row.span, f"{what} cannot stand {block.where or 'here'}.", fix)
    fix = form_of(word) or "Check its indentation. Story text needs `>` at the start of its line."
    fix = placement_advice(word, block.where) or fix
    if block is blocks.CARD:
        fix = (
            "A field is written `name: value`, flavour text after `>`, and behaviour under `when`."
        )
    return Fault(row.span, f"This line cannot stand {block.where}.", fix)
