"""Turns a line's tokens into a syntax node, parsing each shape of line only once.

`goto 2` and `goto 3` have one shape. Lark's tree for a shape is kept as a function that builds the
node from tokens, so a story of 100,000 lines costs a few dozen parses.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span, as_span
from questdeck_dsl.faults import Fault
from questdeck_dsl.grammar import Mismatch, Shape, keywords, parse_shape
from questdeck_dsl.tokens import MOST_DIGITS, Token, unescaped

if TYPE_CHECKING:
    import lark

# The grammar's rules that become tuples.
_LISTS = frozenset(
    {"terms", "command_terms", "more_terms", "names", "values", "signature", "expressions"}
    | {"strings", "marks", "holes", "formatted_values"}
)

Builder = Callable[[list[Token]], Any]


def parse_tokens(tokens: list[Token], start: str, opening: str = "either") -> Any:
    """A syntax node, or a `Mismatch`. `start` and `opening` are as for `parse_shape`."""
    quoted = keywords()
    shape = tuple([token.text if token.text in quoted else token.kind for token in tokens])
    builder = _builder_for(shape, start, opening)
    return builder if isinstance(builder, Mismatch) else builder(tokens)


@lru_cache(maxsize=20_000)
def _builder_for(shape: Shape, start: str, opening: str) -> Builder | Mismatch:
    tree = parse_shape(shape, start, opening)
    return tree if isinstance(tree, Mismatch) else _builder(tree, shape)


def _builder(tree: lark.ParseTree | lark.Token | None, shape: Shape) -> Builder:
    if tree is None:  # an optional part that is absent
        return lambda tokens: None
    if isinstance(tree, str):  # Lark's tokens are strings
        rule, first, last, children = tree.type, tree.start_pos or 0, 0, []
    else:
        rule, children = tree.data, tree.children
        first, last = tree.meta.start_pos, tree.meta.end_pos - 1
    if make := _LEAVES.get(rule):
        return lambda tokens: make(tokens[first])
    if rule.endswith("_sign"):
        sign = " ".join(shape[first : last + 1])
        return lambda tokens: sign
    if rule == "operand":  # One term stands for itself; several are a phrase.
        terms: Any = children[0]
        if len(terms.children) == 1:
            return _builder(terms.children[0], shape)
    parts = [_builder(child, shape) for child in children]
    if rule in _LISTS:
        return lambda tokens: tuple([part(tokens) for part in parts])
    node = syntax.Phrase if rule == "operand" else getattr(syntax, rule.title().replace("_", ""))

    def build(tokens: list[Token]) -> Any:
        file, line, column, _ = tokens[first].span
        fields: list[Any] = [as_span((file, line, column, tokens[last].span.end))]
        for part in parts:
            fields.append(part(tokens))
        return node(*fields)

    return build


def _name(token: Token) -> syntax.Name:
    return syntax.Name(token.span, token.text)


def _digits(text: str, span: Span) -> str:
    if len(text) > MOST_DIGITS:
        message = f"A number may have {MOST_DIGITS} digits at most."
        raise Fault(span, message, "Use a smaller one, or put it in quotes as text.", "limit")
    return text


def _dice(token: Token) -> syntax.Dice:
    count, sides = (int(_digits(part or "1", token.span)) for part in token.text.split("d"))
    return syntax.Dice(token.span, count, sides)


def _string(token: Token) -> syntax.String:
    written = token.text[1:-1]
    inside = token.span._replace(column=token.span.column + 1) if "\\" in written else token.span
    return syntax.String(token.span, unescaped(written, inside), written)


_LEAVES: dict[str, Callable[[Token], syntax.Node]] = {
    "WORD": _name,
    "not_word": _name,
    "NUMBER": lambda token: syntax.Number(token.span, _digits(token.text, token.span)),
    "DICE": _dice,
    "STRING": _string,
}
