"""Puts a text together from its parts, with the spaces where a reader expects them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g

_CLOSING = tuple(".,;:!?)]”’»…")  # No space goes before these.
Part = str | g.Placeholder


def composed(source: str, parts: Iterable[Part]) -> g.Text:
    """Alternatives that may come to nothing take one space with them, so that none is left over."""
    made: list[Part] = []
    for part in parts:
        if isinstance(part, str) and made and isinstance(made[-1], str):
            made[-1] += part
        elif part != "":
            made.append(part)
    for at, part in enumerate(made):
        if isinstance(part, g.Alternatives) and _may_be_empty(part):
            before, after = (made[n] if 0 <= n < len(made) else "" for n in (at - 1, at + 1))
            ends_word = isinstance(after, str) and (not after or after.startswith((" ", *_CLOSING)))
            if ends_word and isinstance(before, str) and before.endswith(" "):
                made[at - 1 : at + 1] = before[:-1], _padded(part, " ", "")
            elif before == "" and isinstance(after, str) and after.startswith(" "):
                made[at : at + 2] = _padded(part, "", " "), after[1:]
        elif isinstance(part, g.LineBreak):
            for near, strip in ((at - 1, str.rstrip), (at + 1, str.lstrip)):
                if 0 <= near < len(made) and isinstance(words := made[near], str):
                    made[near] = strip(words)
    return g.Text(source, tuple(part for part in made if part != ""))


def following(text: g.Text) -> g.Text:
    """With the space that parts it from the words before. Punctuation, or `{""}`, needs none."""
    match text.parts:
        case () | (g.Constant(""), *_) | (g.LineBreak(), *_):
            return text
        case (str(first), *_) if first.startswith((" ", *_CLOSING)):
            return text
        case (str(first), *rest):
            return replace(text, parts=(f" {first}", *rest))
        case (g.Alternatives() as first, *rest) if not (rest and _may_be_empty(first)):
            forms = tuple(map(following, first.forms))
            return replace(text, parts=(replace(first, forms=forms), *rest))
    return replace(text, parts=(" ", *text.parts))


def ends_run_on(prose: g.Prose) -> bool:
    """`and > {""}` adds nothing, and so uses up an `{and}`."""
    return prose.joins and prose.run_on is None and prose.text.parts == (g.Constant(""),)


def values_in(text: g.Text) -> Iterator[g.Expression]:
    """All that it works out, in order."""
    for part in text.parts:
        if isinstance(part, g.Plural):
            yield part.count
        elif isinstance(part, g.Alternatives):
            yield part.selector
            for form in part.forms:
                yield from values_in(form)
        elif isinstance(part, g.Styled):
            yield from values_in(part.text)
        elif not isinstance(part, str | g.Icon | g.LineBreak):
            yield part


def varies(text: g.Text) -> bool:
    return any(isinstance(part, g.Alternatives) for part in text.parts)


def has_markup(text: g.Text) -> bool:
    """Whether it has anything but words and values. Alternatives count."""
    return any(isinstance(p, g.Alternatives | g.Styled | g.Icon | g.LineBreak) for p in text.parts)


def icon_words(name: str) -> str:
    """An icon where there are no pictures."""
    return f"[{name}]"


def _may_be_empty(part: g.Alternatives) -> bool:
    runs_out = part.manner == "once" or (part.manner == "if" and len(part.forms) == 1)
    return runs_out or any(
        all(isinstance(each, g.Alternatives) and _may_be_empty(each) for each in form.parts)
        for form in part.forms
    )


def _padded(part: g.Alternatives, before: str, after: str) -> g.Alternatives:
    def padded(form: g.Text) -> g.Text:
        match form.parts:
            case ():
                return form
            case (g.Alternatives() as only,):
                return replace(form, parts=(_padded(only, before, after),))
        if before:
            return following(form)
        last = form.parts[-1]
        ending = (last + after,) if isinstance(last, str) else (last, after)
        return replace(form, parts=(*form.parts[:-1], *ending))

    return replace(part, forms=tuple(map(padded, part.forms)))
