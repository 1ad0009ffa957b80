"""A text's emphasis, icons and alternatives, as they are printed."""

from __future__ import annotations

from collections.abc import Callable
from typing import assert_never

from questdeck_compiler.english.pieces import Piece, Words, joined, plain, words
from questdeck_compiler.english.pieces import gettext_noop as _
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.texts import icon_words

Markup = g.Styled | g.Icon | g.LineBreak

_TAKING_TURNS = {
    "sequence": _("one each time, then keep to the last: {0}"),
    "cycle": _("one each time, then start again: {0}"),
    "once": _("one each time, then none: {0}"),
    "random": _("any one of: {0}"),
}


def marked_up(part: Markup, worded: Callable[[g.Text], Words]) -> Words:
    match part:
        case g.Styled(style, text):
            said = words(worded(text), ":" * (style == "speaker"))
            return tuple(each._replace(styles=(style, *each.styles)) for each in said if each.text)
        case g.Icon(name):
            return (Piece(icon_words(name), icon=name),)
        case g.LineBreak():
            return words("\n")
        case _:
            assert_never(part)


def all_alternatives(
    manner: g.Manner, condition: Words, forms: list[Words], say: Callable[..., Words]
) -> Words:
    """In square brackets, since a page cannot know which applies."""
    spaces = [plain(form) for form in forms if plain(form)]
    before = " " * any(each.startswith(" ") for each in spaces)
    after = " " * any(each.endswith(" ") for each in spaces)
    forms = [_stripped(form) or words("—") for form in forms]
    if manner != "if" and len(forms) == 1 and manner == "once":
        said = say(_("the first time: {0}"), forms[0])
    elif manner != "if":
        said = say(_TAKING_TURNS[manner], joined(forms, " / "))
    elif len(forms) == 1:
        said = say(_("if {0}: {1}"), condition, *forms)
    else:
        said = say(_("if {0}: {1} / otherwise: {2}"), condition, *forms)
    return words(f"{before}[", said, f"]{after}")


def _stripped(said: Words) -> Words:
    kept = [piece for piece in said if piece.text]
    for at, strip in ((0, str.lstrip), (-1, str.rstrip)) if kept else ():
        kept[at] = kept[at]._replace(text=strip(kept[at].text))
    return tuple(piece for piece in kept if piece.text)
