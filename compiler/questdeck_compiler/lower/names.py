"""What a single word, or a field of something, stands for."""

from __future__ import annotations

import re
from collections.abc import Iterator

from questdeck_compiler import types
from questdeck_compiler.lower.context import FAULTY, Context, Typed
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g

_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_CONSTANTS = {
    "yes": Typed(g.Constant(True), types.FLAG),
    "no": Typed(g.Constant(False), types.FLAG),
    "nothing": Typed(g.Constant(None), types.NOTHING),
}


def meanings(context: Context, name: str) -> Iterator[Typed]:
    """Nearest first. Where a word has several, the first that fits its place is taken."""
    scope = context.scope
    if name in context.locals and name not in (g.YOU, g.THIS):
        yield Typed(g.Local(name), context.locals[name])
    if name in context.given:
        yield context.given[name]
    if variable := story_variable(context, name):
        yield variable
    if context.story and name in context.story.constants:
        yield context.story.constants[name]
    if context.story and name in context.story.words:
        yield Typed(g.Constant(name), g.Type("word", words=(name,)))
    if context.core_only:
        return
    if name in context.locals:
        yield Typed(g.Local(name), context.locals[name])
    if g.THIS in context.locals:
        own = scope.fields_of(context.locals[g.THIS].kind).get(name)
        if own is not None:
            yield Typed(g.Member(g.Local(g.THIS), own.id), types.as_read(own.type))
    if name in scope.fields:
        yield Typed(g.Variable(scope.fields[name].id), scope.fields[name].type)
    if name in scope.cards and scope.cards[name][0] not in scope.absent:
        card, kind = scope.cards[name]
        yield Typed(g.Named(card), types.thing(kind) if kind else types.UNKNOWN)
    if name in scope.stories:
        yield Typed(g.Named(f"story:{scope.stories[name]}"), types.thing("story"))
    if name in scope.words:
        yield Typed(g.Constant(name), g.Type("word", words=(name,)))
    if name in _CONSTANTS:
        yield _CONSTANTS[name]


def story_variable(context: Context, name: str) -> Typed | None:
    field = context.story.variables.get(name) if context.story else None
    return Typed(g.Variable(field.id), field.type) if field else None


def report_unknown(context: Context, name: syntax.Name, want: g.Type | None) -> Typed:
    scope, word = context.scope, name.text
    story = context.story
    known = [*context.locals, *context.given]
    known += [*story.variables, *story.constants, *sorted(story.words)] if story else []
    if context.core_only and want is not None and want.name in ("word", "text"):
        message = f"Nothing is called `{word}` here."
        known, fix = list(want.words) or known, f"This place takes {types.described(want)}."
        fix = f'Text goes in double quotes: `"{word}"`.' if want == types.TEXT else fix
    elif context.core_only:
        message = f"No flag or counter is called `{word}`."
        fix = f"Declare it under `story`, with `flag {word}` or `counter {word} from 0 to 5`."
        if not context.story:
            fix = "Write `{{` and `}}` for the braces themselves."
        elif word.lower() in ("yes", "no", "true", "false"):
            fix = "Write `true` or `false`, in small letters."
    else:
        message = f"Nothing is called `{word}` here."
        fix = f"Declare it, or name it with `let {word} = …`, which lasts until its block ends."
        if want is not None and want.name == "word":
            known, fix = list(want.words), f"This place takes {types.described(want)}."
        else:
            known += [*scope.fields, *scope.cards, *scope.stories, *scope.words]
            known += scope.fields_of(context.locals[g.THIS].kind) if g.THIS in known else ()
        if word in scope.fields_of(scope.you):
            known, fix = [], f"Say whose it is, as in `your {word}`."
        elif word in scope.cards:
            why = scope.absent.get(scope.cards[word][0], "has `copies: 0`")
            known, fix = [], f"That card {why}, so it is not in the game."
        elif hint := _hint(context, word, want):
            known, fix = [], hint
    if re.fullmatch("[0-9]*D[0-9]+", word):
        known, fix = [], f"Dice have a small `d`: `{word.lower()}`."
    pieces = word.split("-")
    if len(pieces) > 1 and all(piece in known or piece.isdecimal() for piece in pieces):
        known, fix = [], f"To subtract, put spaces round the sign: `{' - '.join(pieces)}`."
    context.report.unknown(name.span, word, message, known, fix)
    return FAULTY


def _hint(context: Context, word: str, want: g.Type | None) -> str:
    wanted = want and (types.item_of(want) if want.name == "list" else want)
    if word == "it":
        return "`it` and `its` work only after `where`. Elsewhere, name the card: `card's worth`."
    if word == g.THIS:
        return "`this` works only on a card, kind or story. Pass the card in a `<hole: kind>`."
    if fix := context.report.elsewhere("card", word) or context.report.elsewhere("name", word):
        return fix
    if word in context.scope.kinds:
        return f"That is a kind. For all its cards, write `every {word}`."
    if word in _NUMBER_WORDS and wanted == types.NUMBER:
        return f"Write numbers in figures: `{_NUMBER_WORDS.index(word)}`."
    return f'Text goes in double quotes: `"{word}"`.' if wanted == types.TEXT else ""


def member(context: Context, owner: Typed, name: syntax.Name) -> Typed:
    scope = context.scope
    if owner.type.name == "any":
        return FAULTY
    if owner.type.name != "thing":
        message = f"This asks for the `{name.text}` of {types.described(owner.type)}."
        fix = "Only a card or a player has fields. A phrase before `'s` needs brackets."
        return context.fault("type", name.span, message, fix)
    fields = scope.possible_members(owner.type.kind, name.text)
    if context.report.listener:
        context.report.listener.member(owner.value, name, fields)
    if not fields:
        known = scope.fields_of(owner.type.kind)
        message = f"{types.described(owner.type).capitalize()} has no `{name.text}`."
        fix = f"It has {', '.join(known)}." if known else "Add the field to its kind."
        if name.text in scope.fields:
            known, fix = {}, f"That belongs to the whole table: write just `{name.text}`."
        elif any(key.startswith(f"{name.text} of <") for key in scope.procedures):
            known, fix = {}, f"That is a phrase, as in `{name.text} of you`."
        context.report.unknown(name.span, name.text, message, known, fix)
        return FAULTY
    shared: g.Type | None = types.as_read(fields[0].type)
    for field in fields[1:]:
        shared = shared and scope.common(shared, types.as_read(field.type))
    if shared is None:
        message = f"Several kinds have a `{name.text}`, of different types."
        return context.fault("type", name.span, message, "Rename the field in one of them.")
    return Typed(g.Member(owner.value, fields[0].id), shared)
