"""Emphasis, icons and line breaks as HTML."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby

from markupsafe import Markup

from questdeck_compiler.english.pieces import Words
from questdeck_site.faces import Icon

_TAGS = {
    "bold": Markup("<strong>{}</strong>"),
    "italic": Markup("<em>{}</em>"),
    "speaker": Markup('<span class="qd-speaker">{}</span>'),
}


def marked_up(
    said: Words, unmarked: Callable[[Words], str], icons: Callable[[str], Icon]
) -> Markup:
    """`unmarked` shows the words between the markup."""
    parts = []
    for (styles, icon, is_break), group in groupby(
        said, lambda p: (p.styles, p.icon, p.text == "\n")
    ):
        pieces = tuple(piece._replace(styles=()) for piece in group)
        if icon or is_break:
            inner: str = (_icon(icons(icon)) if icon else Markup("<br>")) * len(pieces)
        else:
            inner = unmarked(pieces)
        for style in reversed(styles):
            inner = _TAGS[style].format(inner)
        parts.append(inner)
    return Markup().join(parts)


def _icon(icon: Icon) -> Markup:
    if icon.address:
        html = Markup('<img class="qd-icon" src="{0.address}" alt="{0.label}" title="{0.label}">')
    elif icon.path:
        html = Markup(
            '<svg class="qd-icon" viewBox="0 0 24 24" role="img">'
            '<title>{0.label}</title><path d="{0.path}"/></svg>'
        )
    else:
        html = Markup('<span class="qd-icon-badge">{0.label}</span>')
    return html.format(icon)
