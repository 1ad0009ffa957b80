"""Nests a file's lines by their indentation.

A line is inside another when its indentation starts with the other's and is longer. Nothing
depends on how wide a tab is, so a file can be read only one way.
"""

from __future__ import annotations

from msgspec import Struct

from questdeck_dsl.diagnostics import Diagnostic, Span, as_span
from questdeck_dsl.syntax import Comment

# Python refuses code nested 100 deep, and a block here can become two there.
DEEPEST = 40
MOST_LINES = 500_000


class Row(Struct):
    """A line that is not yet parsed, with the `rows` that are indented under it."""

    span: Span
    text: str
    indent: str
    rows: list[Row]
    misplaced: bool = False  # its indentation is faulty


def nest_lines(
    text: str, file: str, comments: list[Comment], faults: list[Diagnostic]
) -> list[Row]:
    """The unindented rows. Appends to `comments` and `faults`."""
    if text.count("\n") > MOST_LINES:
        message = f"A file may have {MOST_LINES:,} lines at most."
        faults.append(Diagnostic.error("limit", Span(file, 1, 1, 2), message, "Split it up."))
        return []
    top = Row(Span(file, 0, 0, 0), "", "", [])
    around = [top]
    for number, line in enumerate(text.split("\n"), 1):
        content = line.strip()
        if not content:
            continue
        width = line.index(content[0])
        span = as_span((file, number, width + 1, width + 1 + len(content)))
        if content[0] == "#":
            comments.append(Comment(span, content))
            continue
        indent = line[:width]
        if not indent.isascii():  # No-break spaces, from a word processor or a web page.
            indent = "".join(each if each == "\t" else " " for each in indent)
        row = Row(span, content, indent, [])
        while (parent := around[-1]) is not top:
            if indent != parent.indent and indent.startswith(parent.indent):
                break
            around.pop()
        if len(around) > DEEPEST:
            message = f"Blocks may be nested {DEEPEST} deep at most."
            if not parent.rows:  # All that lies deeper is skipped.
                fix = "Move the inner part to a chapter of its own."
                faults.append(Diagnostic.error("limit", span, message, fix))
                parent.rows.append(Row(span, ">", indent, [], misplaced=True))
            continue
        if parent is not top and parent.rows and parent.rows[0].indent == indent:
            parent.rows.append(row)  # Most lines simply line up with the first of their block.
        else:
            _place(row, around, faults)
        around.append(row)
    return top.rows


def _place(row: Row, around: list[Row], faults: list[Diagnostic]) -> None:
    parent = around[-1]
    siblings = parent.rows
    expected = "" if len(around) == 1 else siblings[0].indent if siblings else row.indent
    if row.indent != expected:
        # A run of lines that slipped together is one fault.
        row.misplaced = not siblings or siblings[-1].indent != row.indent
        if row.misplaced and siblings and siblings[-1].misplaced:
            siblings.append(row)
            return
    elif not siblings and len(around) > 2:
        row.misplaced = _is_half_a_step(row, parent, around[-2])
    if row.misplaced:
        if ("\t" in row.indent + expected) and (" " in row.indent + expected):
            message = "Tabs and spaces are mixed here, so this line could belong to two blocks."
            fix = "Indent the whole file with tabs only, or with spaces only."
        else:
            message = "This line's indentation lines up with none of the blocks above it."
            fix = "Line it up with the lines it belongs beside, or indent it one whole step."
        faults.append(Diagnostic.error("syntax", row.span, message, fix))
    siblings.append(row)


def _is_half_a_step(row: Row, parent: Row, grandparent: Row) -> bool:
    """Whether the indentation looks like a stray space, which would move the line into a block."""
    step, usual = row.indent[len(parent.indent) :], parent.indent[len(grandparent.indent) :]
    if "\t" in step or step == usual:
        return False
    both_options = row.text.startswith("option") and parent.text.startswith("option")
    return step == " " or (both_options and len(step) < len(usual))
