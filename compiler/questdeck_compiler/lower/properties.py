"""`key: value` lines, checked against the fields of a kind."""

from __future__ import annotations

from collections.abc import Sequence

from questdeck_compiler import types
from questdeck_compiler.lower.formatted import formatted_items, formatted_lines
from questdeck_compiler.lower.scope import Scope
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.markup import without_markup

EVERY_CARD_HAS = ("copies", "number", "art", "source", "ruling")
_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
_LONGEST_MARK = 3  # characters; a longer word is not suggested as a mark
_NONE = g.Constant(None)


def whole(node: syntax.Whole) -> int:
    return -int(node.number.text) if isinstance(node, syntax.Negative) else int(node.text)


def stated(scope: Scope, body: Sequence[syntax.Line]) -> dict[str, syntax.Property]:
    found: dict[str, syntax.Property] = {}
    for line in body:
        if isinstance(line, syntax.Property) and found.setdefault(line.name.text, line) is not line:
            name = line.name.text
            scope.report.duplicate(line.name.span, f"The field `{name}`", found[name].span)
    return found


def free(line: syntax.Property) -> g.Property:
    """A property that no kind describes: its value is taken as it is written."""

    def literal(node: syntax.Node) -> g.Constant:
        if isinstance(node, (syntax.Number, syntax.Negative)):
            padded = isinstance(node, syntax.Number) and str(whole(node)) != node.text
            return g.Constant(_word(node) if padded else whole(node))
        return g.Constant(node.sign == "true" if isinstance(node, syntax.Truth) else _word(node))

    values = tuple(literal(node) for node in line.values or ())
    return g.Property(line.span, line.name.text, values[0] if len(values) == 1 else g.Items(values))


def _word(node: syntax.Node) -> str:
    if isinstance(node, (syntax.Name, syntax.Number, syntax.String)):
        return node.text
    if isinstance(node, syntax.Lines):
        return "\n".join(each.text for each in node.strings)
    if isinstance(node, syntax.Formatted):
        return without_markup(formatted_lines(node))
    return node.sign if isinstance(node, syntax.Truth) else ""


def of_kind(
    scope: Scope, line: syntax.Line, name: syntax.Label, kind: str, complete: bool = True
) -> tuple[g.Property, ...]:
    """A card's fields; or those of a story or chapter, which may also have free properties."""
    is_card = isinstance(line, (syntax.Card, syntax.CardExtension))
    fields = {key: each for key, each in scope.fields_of(kind).items() if each.role == "printed"}
    given, made = stated(scope, line.body), []
    kind_name = types.plain_name(kind)
    for key, each in given.items():
        if key in fields:
            made.append(_property(scope, each, fields[key]))
        elif is_card and key in EVERY_CARD_HAS:
            made.append(_common(scope, each))
        elif is_card or (key != "art" and scope.report.guess(key, fields)):
            known = [*fields, *EVERY_CARD_HAS]
            message = f"{types.described(types.thing(kind)).capitalize()} has no field `{key}`."
            fix = f"Remove it, or add it to `kind {kind_name}`."
            scope.report.unknown(each.name.span, key, message, known, fix, "unknown-field")
        else:
            made.append(free(each))
    check_copies(scope, [each for each in made if each.name == "copies"])
    missing = [key for key, field in fields.items() if field.required and key not in given]
    if complete and missing and not any(isinstance(each, syntax.Broken) for each in line.body):
        for key in missing:
            message = f"The {kind_name} `{name.text}` does not give its `{key}`."
            wanted = types.described(fields[key].type)
            fix = f"Add a line `{key}: …` with {wanted}."
            if scope.report.sources[name.span.file].place(name.span.line, name.span.column):
                fix = f"Put {wanted} in the column `{key}` of this row."
            scope.report.error("missing-field", name.span, message, fix)
    return tuple(made)


def of_field(scope: Scope, line: syntax.Property, field: g.Field) -> g.Expression:
    is_optional = field.type.name == "thing" and not field.required and field.initial is None
    if is_optional and line.text.partition(":")[2].strip() == "nothing" not in scope.cards:
        return _NONE
    if line.values:
        return value(scope, line.values, field.type, field.name)
    if field.type.name == "list":
        return g.Items(())
    fix = f"Give it {types.described(field.type)}, or remove the line."
    scope.report.error("syntax", line.span, f"`{field.name}` has no value after its colon.", fix)
    return _NONE


def _common(scope: Scope, line: syntax.Property) -> g.Property:
    key, values = line.name.text, line.values or ()
    worded = (syntax.Name, syntax.String)
    free_forms = {"number": (*worded, syntax.Number), "art": worded, "source": worded}
    if len(values) == 1 and isinstance(values[0], free_forms.get(key, ())):
        return free(line)
    wanted = types.NUMBER if key in ("copies", "number") else types.TEXT
    wanted = types.list_of(wanted) if key == "ruling" else wanted
    field = g.Field(line.span, key, key, "printed", wanted)
    return _property(scope, line, field)


def _property(scope: Scope, line: syntax.Property, field: g.Field) -> g.Property:
    node = line.values[0] if line.values else None
    if not isinstance(node, syntax.Formatted) or (field.type.item or field.type).name != "text":
        return g.Property(line.span, field.id, of_field(scope, line, field))
    texts = formatted_items(node) if field.type.item else (formatted_lines(node),)
    items = tuple(g.Constant(without_markup(text)) for text in texts)
    return g.Property(line.span, field.id, g.Items(items) if field.type.item else items[0], texts)


def check_copies(scope: Scope, found: list[g.Property]) -> None:
    for each in found:
        count = each.value.value if isinstance(each.value, g.Constant) else None
        if isinstance(count, int) and not 0 <= count <= g.MOST_COPIES:
            message = f"A card may have 0 to {g.MOST_COPIES:,} copies."
            code = "type" if count < 0 else "limit"
            scope.report.error(code, Span(*each.origin), message, "Give a number in that range.")


def value(scope: Scope, nodes: syntax.Values, want: g.Type, name: str) -> g.Expression:
    if want.name == "list":
        return g.Items(tuple(_single(scope, node, types.item_of(want), name) for node in nodes))
    if len(nodes) > 1 and want != types.UNKNOWN:
        fix = "Give one value. Text goes in double quotes, and a number has no commas."
        scope.report.error("type", nodes[1].span, f"`{name}` takes one value, not a list.", fix)
    return _single(scope, nodes[0], want, name)


def _single(scope: Scope, node: syntax.Node, want: g.Type, name: str) -> g.Expression:
    word, quoted = _word(node), isinstance(node, (syntax.String, syntax.Lines, syntax.Formatted))
    fix = f"Put {types.described(want)} in its place."
    match want.name:
        case "any":
            return _NONE
        case "number" if isinstance(node, (syntax.Number, syntax.Negative)):
            return g.Constant(whole(node))
        case "number" if word in want.words:
            return g.Constant(word)
        case "number" if 0 < len(word) <= _LONGEST_MARK and not word[-1].isdigit():
            if name not in EVERY_CARD_HAS:
                fix += f' To print it as it is, declare `{name}: number or "{word}"`.'
        case "flag" if word in _TRUTHS and not quoted:
            return g.Constant(_TRUTHS[word])
        case "text" if quoted:
            return g.Constant(word)
        case "text":
            fix = f'Put it in double quotes: `"{scope.report.quote(node.span)}"`.'
        case "word" if word in want.words and not quoted:
            return g.Constant(word)
        case "word" if meant := scope.report.guess(word, want.words):
            fix = f"Did you mean `{meant}`?"
        case "thing" if isinstance(node, (syntax.Name, syntax.Number)):
            return _reference(scope, node, want, name)
    if quoted and want.name != "text" and (word in want.words or word in scope.cards):
        fix = "Leave the quotes out."
    message = f"`{name}` takes {types.described(want)}, not `{scope.report.quote(node.span)}`."
    scope.report.error("type", node.span, message, fix)
    return _NONE


def _reference(scope: Scope, node: syntax.Label, want: g.Type, name: str) -> g.Expression:
    report, word = scope.report, node.text
    if scope.has_rules and want.kind == "story" and word in scope.stories:
        return g.Named(f"story:{scope.stories[word]}")
    fitting = (key for key, (_, kind) in scope.cards.items() if want.kind in scope.lineage(kind))
    if word not in scope.cards:
        if isinstance(node, syntax.Number):
            message = f"`{name}` takes {types.described(want)}, not a number."
            report.error("type", node.span, message, "Give the card's name.")
        else:
            fix = f"Declare it, as in `{types.plain_name(want.kind)} {word}`."
            known = scope.stories if want.kind == "story" else fitting
            report.unknown_thing("card", node, f"No card is called `{word}`.", known, fix)
        return _NONE
    card, kind = scope.cards[word]
    if kind and want.kind and want.kind not in scope.lineage(kind):
        have, needed = types.described(types.thing(kind)), types.described(want)
        message = f"`{name}` takes {needed}, and `{word}` is {have}."
        report.error("type", node.span, message, f"Name {needed} instead.")
    elif scope.has_rules and card in scope.absent:
        message = f"`{word}` {scope.absent[card]}, so it is not in the game."
        report.error("type", node.span, message, "Put it back, or name another card.")
    return g.Named(card)
