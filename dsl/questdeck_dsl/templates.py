"""Prose and option text: words, with values, alternatives and emphasis in braces among them."""

from __future__ import annotations

import re

from questdeck_dsl import syntax
from questdeck_dsl.advice import explain_mismatch
from questdeck_dsl.braces import BadBraces, Brace, Form, scan
from questdeck_dsl.diagnostics import Span, as_span
from questdeck_dsl.faults import Fault
from questdeck_dsl.grammar import Mismatch
from questdeck_dsl.shapes import parse_tokens
from questdeck_dsl.spelling import closest
from questdeck_dsl.tokens import tokenize, unescaped

# The words before a colon, and the manner in which the alternatives after it take turns.
MANNERS = {"in sequence": "sequence", "in a cycle": "cycle", "only once": "once"}
MANNERS |= {"at random": "random"}
STYLES = ("italic", "bold", "speaker")
ICONS = ("icon", "badge")
LINE_BREAK = "new line"
ICON_NAME = re.compile(r"\w+(-\w+)*")
CONDITION = re.compile(r"\s*if(?![\w-])")

_SHOW_A_VALUE = "Write `{coins}` to show a value, or `{{` and `}}` for the braces themselves."


def template_of(string: syntax.String) -> syntax.Template:
    if _is_plain(string.written):
        return syntax.Template(string.span, string.text, (string.text,))
    file, line, column, end = string.span
    inside = as_span((file, line, column + 1, end - 1))
    parts = parse_template(string.written, inside, True).parts
    return syntax.Template(string.span, string.text, parts)


def formatted_template(text: syntax.String | syntax.Template) -> syntax.Template:
    """A field's text, which is the same all through play."""
    template = template_of(text) if isinstance(text, syntax.String) else text
    for part in template.parts:
        if isinstance(part, syntax.Styled):
            formatted_template(part.words)
        elif not (isinstance(part, str | syntax.Icon) or is_line_break(part)):
            message = "A field may hold emphasis, icons and line breaks, but nothing that varies."
            fix = "Write the words themselves, or `{{` and `}}` for the braces."
            raise Fault(part.span, message, fix)
    return template


def is_line_break(part: syntax.Placeholder) -> bool:
    terms = part.terms if isinstance(part, syntax.Phrase) else ()
    return " ".join(getattr(term, "text", "?") for term in terms) == LINE_BREAK


def _is_plain(text: str) -> bool:
    return text != "" and "{" not in text and "}" not in text


def parse_template(text: str, span: Span, escapes: bool = False) -> syntax.Template:
    if not escapes and _is_plain(text):
        return syntax.Template(span, text, (text,))
    reader = _Reader(span, escapes)
    try:
        return reader.template(scan(text))
    except BadBraces as bad:
        where = reader.between(bad.position, bad.position + 1)
        if bad.limit:
            fix = "Use an `if` with several lines of prose."
            raise Fault(where, f"A text may hold {bad.limit} at most.", fix, "limit") from None
        message = f"This `{text[bad.position]}` has no partner on its line."
        fix = f"Close braces on the line that opens them. {_SHOW_A_VALUE}"
        raise Fault(where, message, fix) from None


class _Reader:
    def __init__(self, span: Span, escapes: bool) -> None:
        self._span, self._escapes = span, escapes

    def between(self, start: int, end: int) -> Span:
        return self._span._replace(column=self._span.column + start, end=self._span.column + end)

    def template(self, form: Form) -> syntax.Template:
        parts = [self._words(p) if isinstance(p, str) else self._braces(p) for p in form.pieces]
        span = self.between(form.start, form.start + len(form.source))
        return syntax.Template(span, form.source, tuple(parts))

    def _words(self, written: str) -> str:
        return unescaped(written, self._span) if self._escapes else written

    def _braces(self, brace: Brace) -> syntax.Placeholder:
        span, head = self.between(brace.start, brace.end), " ".join(brace.head.split())
        if opening := CONDITION.match(brace.head):
            if not 1 <= len(brace.forms) <= 2:
                fix = "Write `{if lamp: It is light.|It is dark.}`; the second part is optional."
                raise Fault(span, "After the condition come a colon and one or two texts.", fix)
            condition = self._value(brace, opening.end())
            return syntax.Alternatives(span, "if", condition, self._forms(brace), None)
        if not brace.forms:
            return self._value(brace)
        if head in MANNERS:
            plural = self._plural(brace) if _has_two_words(brace) else None
            return syntax.Alternatives(span, MANNERS[head], None, self._forms(brace), plural)
        if head in STYLES and len(brace.forms) == 1:
            return syntax.Styled(span, head, self.template(brace.forms[0]))
        if head in ICONS and len(brace.forms) == 1:
            if not ICON_NAME.fullmatch(brace.forms[0].source):
                raise Fault(span, "This is not the name of an icon.", "Write `{icon: heart}`.")
            return syntax.Icon(span, brace.forms[0].source, head == "badge")
        if not _has_two_words(brace):
            raise Fault(span, "After the colon come two words with `|` between them.", _fix(head))
        return self._plural(brace)

    def _forms(self, brace: Brace) -> tuple[syntax.Template, ...]:
        return tuple(map(self.template, brace.forms))

    def _plural(self, brace: Brace) -> syntax.Plural:
        forms = tuple(form.source for form in brace.forms)
        return syntax.Plural(self.between(brace.start, brace.end), self._value(brace), forms)

    def _value(self, brace: Brace, skipped: int = 0) -> syntax.Expression:
        start = self.between(brace.start + 1 + skipped, brace.end)
        tokens = tokenize(self._words(brace.head[skipped:]), start)
        if not tokens or tokens[-1].kind == "COMMENT":
            span = self.between(brace.start, brace.end)
            raise Fault(span, "These braces do not hold a value.", _SHOW_A_VALUE)
        value: syntax.Expression | Mismatch = parse_tokens(tokens, "expression")
        if isinstance(value, Mismatch):
            raise explain_mismatch(tokens, value.position, _SHOW_A_VALUE)
        return value


def _has_two_words(brace: Brace) -> bool:
    return len(brace.forms) == 2 and not any("{" in form.source for form in brace.forms)


def _fix(head: str) -> str:
    if meant := closest(head.lower(), [*MANNERS, *STYLES, *ICONS]):
        return f"Did you mean `{{{meant}: …}}`?" + " It takes no `|`." * (meant == head)
    return (
        "Write `{coins: coin|coins}`: the word for one, then the word for several. For words that"
        " depend on a condition, write `{if lamp: …}`."
    )
