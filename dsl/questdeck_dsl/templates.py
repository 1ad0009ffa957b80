"""Prose and option text: words, with `{expression}` and `{count: one|many}` among them."""

from __future__ import annotations

import re

from questdeck_dsl import syntax
from questdeck_dsl.advice import explain_mismatch
from questdeck_dsl.diagnostics import Span, as_span
from questdeck_dsl.faults import Fault
from questdeck_dsl.grammar import Mismatch
from questdeck_dsl.shapes import parse_tokens
from questdeck_dsl.tokens import tokenize, unescaped

BRACES = re.compile(r"\{\{|\}\}|\{(?P<value>[^{}:]*)(?::(?P<forms>[^{}]*))?\}|[{}]")


def template_of(string: syntax.String) -> syntax.Template:
    if _is_plain(string.written):
        return syntax.Template(string.span, string.text, (string.text,))
    file, line, column, end = string.span
    inside = as_span((file, line, column + 1, end - 1))
    parts = parse_template(string.written, inside, True).parts
    return syntax.Template(string.span, string.text, parts)


def _is_plain(text: str) -> bool:
    return text != "" and "{" not in text and "}" not in text


def parse_template(text: str, span: Span, escapes: bool = False) -> syntax.Template:
    if not escapes and _is_plain(text):
        return syntax.Template(span, text, (text,))
    parts: list[str | syntax.Plural | syntax.Expression] = []
    words, position = "", 0
    for found in BRACES.finditer(text):
        words += text[position : found.start()]
        position = found.end()
        if found[0] in ("{{", "}}"):
            words += found[0][0]
            continue
        where = span._replace(column=span.column + found.start(), end=span.column + position)
        parts += [words, _value(found, where)]
        words = ""
    parts.append(words + text[position:])
    if escapes:
        parts = [unescaped(part, span) if isinstance(part, str) else part for part in parts]
    return syntax.Template(span, text, tuple(part for part in parts if part != ""))


def _value(found: re.Match[str], span: Span) -> syntax.Plural | syntax.Expression:
    fix = "Write `{coins}` to show a value, or `{{` and `}}` for the braces themselves."
    if found["value"] is None:
        raise Fault(span, f"This `{found[0]}` has no partner on its line.", fix)
    tokens = tokenize(found["value"], span._replace(column=span.column + 1))
    if not tokens or tokens[-1].kind == "COMMENT":
        raise Fault(span, "These braces do not hold a value.", fix)
    value: syntax.Expression | Mismatch = parse_tokens(tokens, "expression")
    if isinstance(value, Mismatch):
        raise explain_mismatch(tokens, value.position, fix)
    if found["forms"] is None:
        return value
    forms = tuple(form.strip() for form in found["forms"].split("|"))
    if len(forms) != 2:
        fix = "Write `{coins: coin|coins}`: the word for one, then the word for several."
        raise Fault(span, "After the colon come two words with `|` between them.", fix)
    return syntax.Plural(span, value, forms)
