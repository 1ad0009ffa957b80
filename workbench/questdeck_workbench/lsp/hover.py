"""What is shown over a word: its declaration, its printed text, odds, and a chapter's ranges."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from lsprotocol import types as lsp

from questdeck_compiler.english import card_lines
from questdeck_compiler.english.expressions import Phrasing
from questdeck_compiler.english.pieces import Line, plain
from questdeck_compiler.english.statements import action_words
from questdeck_dsl import syntax as s
from questdeck_dsl.diagnostics import Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.builtins import BUILTINS
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.markdown import code_block, escaped, table
from questdeck_workbench.lsp.symbols.index import Index
from questdeck_workbench.lsp.symbols.model import Symbol
from questdeck_workbench.lsp.workspace import View

_MOST_LINES = 14  # of a declaration's fields
_MOST_CHARACTERS = 400  # of its prose
_WORK_ON_RANGES = 1_000_000  # Small, since the editor waits for the answer.
_LISTED = (s.Property, s.PrintedField, s.Says, s.Flags, s.Counter, s.Variable, s.ValueField, s.Zone)


def hover(view: View, position: lsp.Position) -> lsp.Hover | None:
    index, (number, column) = view.index, view.document.place(position)
    mention = index.mention_at(view.file, number, column)
    around = index.lines_around(Span(view.file, number, column, column))
    line = around[-1] if around else None
    if line is None or line.span.line != number or not line.span.column <= column <= line.span.end:
        return None
    parts = [*described(index, mention.symbol)] if mention else []
    if isinstance(line, s.Check) and (not mention or mention.symbol.sort != "variable"):
        parts.insert(0, _odds(index, around))
    elif isinstance(line, s.Command):
        parts.append(_printed_step(index, line))
    if mention and mention.symbol.sort == "chapter" and mention.symbol.span:
        parts.append(_ranges(index, index.lines_around(mention.symbol.span)))
    elif isinstance(line, s.Chapter):
        parts.append(_ranges(index, around))
    if not any(parts):
        return None
    content = lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n".join(filter(None, parts)))
    return lsp.Hover(content, view.document.range(mention.span if mention else line.span))


def described(index: Index, symbol: Symbol) -> Iterator[str]:
    if symbol.span is None:
        if builtin := BUILTINS.get(symbol.id):
            yield _source(builtin.wordings)
            yield builtin.meaning
        return
    around = index.lines_around(symbol.span)
    if not around:
        return
    line = around[-1]
    if symbol.sort in ("local", "word"):
        yield _source([line.text])
        return
    listed = [f"  {each.text}" for each in line.body if isinstance(each, _LISTED)]
    more = ["  # and more"] * (len(listed) > _MOST_LINES)
    yield _source([line.text, *listed[:_MOST_LINES], *more])
    if symbol.sort == "card":
        yield _card_text(index, symbol)
    if words := _opening_prose(line):
        yield f"*{words}*" if symbol.sort == "card" else words
    if isinstance(rule := around[0], s.Rule) and rule is not line:
        title = f"{rule.name.text} {rule.title.text if rule.title else ''}".strip()
        yield f"**{escaped(title)}.** {_opening_prose(rule)}"


def _opening_prose(line: s.Line) -> str:
    passed = (*_LISTED, s.When, s.While)
    body = (each for each in line.body if not isinstance(each, passed))
    prose = takewhile(lambda each: isinstance(each, s.Prose), body)
    words = " ".join(" ".join(each.text[1:] for each in prose).split())
    return escaped(words[:_MOST_CHARACTERS].rstrip() + "…" * (len(words) > _MOST_CHARACTERS))


def _edition(index: Index, file: str) -> Edition:
    layer = index.layer(file)
    tests = layer.id if layer.role == "tests" else ""
    return Edition(index.compilation.graph, layer.home or None, tests)


def _card_text(index: Index, card: Symbol) -> str:
    assert card.span is not None
    edition = _edition(index, card.span.file)
    if card.id not in edition.cards:
        return ""
    merged = edition.cards[card.id]
    return _as_list(card_lines(edition, merged.behaviour, merged))


def _as_list(lines: Iterable[Line]) -> str:
    return "\n".join(f"{'  ' * line.depth}- {escaped(plain(line.words))}" for line in lines)


def _lowered(root: object, line: s.Line, sort: type) -> Iterator[g.Node]:
    return (n for n in walk(root) if type(n) is sort and getattr(n, "origin", None) == line.span)


def _printed_step(index: Index, line: s.Command) -> str:
    file = line.span.file
    step = next(_lowered(index.layer(file), line, g.Do), None)
    if not isinstance(step, g.Do):
        return ""
    words = action_words(step, Phrasing(_edition(index, file)))
    return f"Printed as: *{escaped(plain(words))}*" if words else ""


def _odds(index: Index, around: list[s.Line]) -> str:
    from questdeck_workbench.lsp.odds import check_odds  # The analysis is slow to import.

    line, compilation = around[-1], index.compilation
    layer = index.layer(line.span.file)
    story = next((each for each in layer.stories if each.origin == around[0].span), None)
    check = next(_lowered(story or layer, line, g.Check), None)
    errors = [each.span for each in compilation.errors]
    if not isinstance(check, g.Check) or any(span[:2] == line.span[:2] for span in errors):
        return ""
    if errors and not (story and story.stands_alone):
        return "Its odds are shown when the project has no errors."
    return check_odds(compilation.graph, story, check)


def _ranges(index: Index, around: list[s.Line]) -> str:
    """Of the counters, when the chapter on the last of these lines opens."""
    # The analysis is slow to import.
    from questdeck_compiler.analysis.limits import DEFAULT_LIMITS
    from questdeck_compiler.analysis.statistics.arrival import on_arrival

    stories = index.layer(around[0].span.file).stories if around else ()
    story = next((each for each in stories if each.origin == around[0].span), None)
    if not story or story.faulty or not story.stands_alone:
        return ""
    labels = [each.label for each in story.chapters if each.origin[:2] == around[-1].span[:2]]
    extents = on_arrival(story, labels[0], DEFAULT_LIMITS, _WORK_ON_RANGES) if labels else []
    rows = [[escaped(each.name), each.words] for each in extents]
    return "\n".join(table(["counter", "on arrival"], rows)) if rows else ""


def _source(lines: Sequence[str]) -> str:
    return "\n".join(code_block(lines, "quest"))
