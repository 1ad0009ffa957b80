"""How often a chapter was visited or an option chosen, as counters that the story is given."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from questdeck_compiler import types
from questdeck_compiler.lower.context import FAULTY, Context, StoryNames, Typed
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import MOST_COUNTED, Sort, in_every_copy, variable_id
from questdeck_runtime.graph.walk import rebuilt

_WORDINGS: dict[tuple[str, ...], Sort] = {
    ("visited",): "visited",
    ("visits", "to"): "visits",
    ("chose",): "chosen",
    ("choices", "of"): "choices",
}
_CAPPED: dict[Sort, Sort] = {"visits": "visited", "choices": "chosen"}
_EXACT: dict[Sort, Sort] = {capped: exact for exact, capped in _CAPPED.items()}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_ONE = g.Constant(1)


class Question(NamedTuple):
    sort: Sort
    subject: syntax.Label

    @property
    def is_of_a_chapter(self) -> bool:
        return self.sort in ("visits", "visited")


def question(node: syntax.Expression) -> Question | None:
    if not isinstance(node, syntax.Phrase) or len(node.terms) > 3:
        return None
    *words, subject = node.terms
    sort = _WORDINGS.get(tuple(w.text if isinstance(w, syntax.Name) else "" for w in words))
    return Question(sort, subject) if sort and isinstance(subject, syntax.Label) else None


def has_subject(context: Context, asked: Question) -> bool:
    assert context.story is not None
    known = context.story.chapters if asked.is_of_a_chapter else named_options(context.story)
    return asked.subject.text in known


def answer(context: Context, asked: Question) -> Typed:
    """A number is exact. `capped` narrows the ones that are only compared."""
    story, subject = context.story, asked.subject.text
    assert story is not None
    if asked.is_of_a_chapter:
        if context.chapter_label(asked.subject) is None:
            return FAULTY
    elif subject not in named_options(story):
        message = f'No option of the story "{story.title}" is called `{subject}`.'
        fix = f'Give one that name, as in `option "Ask" called {subject}`.'
        context.report.unknown(asked.subject.span, subject, message, named_options(story), fix)
        return FAULTY
    count = _counter(story, _EXACT.get(asked.sort, asked.sort), subject, asked.subject.span)
    if asked.sort in _CAPPED:
        return Typed(count, types.NUMBER)
    return Typed(g.Binary(">=", count, _ONE), types.FLAG)


def named_options(story: StoryNames) -> dict[str, syntax.Option]:
    if story.options is None:
        lines = list(story.line.body)
        for line in lines:  # grows as it goes
            lines += line.body
        options = sorted((x for x in lines if type(x) is syntax.Option), key=lambda x: x.span)
        story.options = {each.name.text: each for each in reversed(options) if each.name}
    return story.options


def _counter(
    story: StoryNames, sort: Sort, subject: str, origin: g.Origin, name: str = ""
) -> g.Variable:
    key = variable_id(story.id, sort, subject)
    if key not in story.added:
        if sort == "choices" and not name:
            name = named_options(story)[subject].words.source
        start = g.Constant(0)
        story.added[key] = g.Field(
            origin, key, name or subject, "state", types.NUMBER, start, 0, MOST_COUNTED
        )
    return g.Variable(key)


def showings(
    context: Context, text_id: str, origin: g.Origin
) -> tuple[g.Expression, list[g.Statement]]:
    """How often a text has come up, and the statement that counts this time."""
    if context.story is None:
        return _ONE, []
    subject = in_every_copy(text_id).removeprefix(f"{context.story.id}/")
    count = _counter(context.story, "showings", _in_its_scene(subject), origin)
    return count, [g.Assign(origin, count, "+=", _ONE)]


def _in_its_scene(subject: str) -> str:
    """Every copy of a scene shares its counts."""
    return subject[max(subject.rfind("/scene:") + 1, 0) :]


def counted(context: Context, line: syntax.Option, option: g.Option) -> g.Option:
    """An option that is offered once, or has a name."""
    story = context.story
    if story is None or line.binding is not None:
        message = "Only an option of a story can be offered `once`, or be `called` something."
        if story is not None:
            message = (
                "An option `for each` item cannot be offered `once`, or be `called` something."
            )
        fix = "Keep a flag or a list of what was chosen, and test it with `if`."
        context.fault("syntax", line.span, message, fix)
        return option
    subject = _in_its_scene(in_every_copy(option.id).removeprefix(f"{story.id}/"))
    if line.name is not None:
        subject, first = line.name.text, named_options(story)[line.name.text]
        if first is not line:
            context.report.duplicate(line.name.span, f"The option `{subject}`", first.span)
    story.called[option.origin] = subject
    if not line.once:
        return option
    count = _counter(story, "choices", subject, line.span, line.words.source)
    unused: g.Expression = g.Binary("<", count, _ONE)
    condition = g.Binary("and", unused, option.condition) if option.condition else unused
    return replace(option, condition=condition, once=True)


def with_counts(story: g.Story, names: StoryNames) -> g.Story:
    """Gives the story its added variables, and the statements that count visits and choices."""
    if not names.added:
        return story
    story, fields = _capped(story, names.added)

    def steps(origin: g.Origin, subject: str, *sorts: Sort) -> Iterator[g.Assign]:
        for key in (variable_id(story.id, sort, subject) for sort in sorts):
            if key in fields:
                yield g.Assign(origin, g.Variable(key), "+=", _ONE)

    def change(node: g.Node) -> g.Node | None:
        first: Sequence[g.Assign] = ()
        if type(node) is g.Chapter:
            first = list(steps(node.origin, node.label, "visits", "visited"))
        elif type(node) is g.Option and node.origin in names.called:
            first = list(steps(node.origin, names.called[node.origin], "choices", "chosen"))
        if first and isinstance(node, g.Chapter | g.Option):
            return replace(node, body=(*first, *rebuilt(node.body, change)))
        return node if type(node) in (g.Prose, g.Assign, g.Goto, g.Text) else None

    added = tuple(fields[key] for key in sorted(fields))
    return replace(rebuilt(story, change), variables=story.variables + added)


def _capped(story: g.Story, added: dict[str, g.Field]) -> tuple[g.Story, dict[str, g.Field]]:
    """A condition that compares a count with a number reads one that stops just past that number.

    Texts read the exact count, which the proofs then have no need of.
    """
    exact = {f"/#{sort}:": f"/#{capped}:" for sort, capped in _CAPPED.items()}
    used = {key: field for key, field in added.items() if not any(mark in key for mark in exact)}

    def read_exactly(node: g.Node) -> None:
        if type(node) is g.Variable and node.id in added:
            used[node.id] = added[node.id]

    def narrowed(count: g.Expression, highest: int) -> g.Variable | None:
        key = count.id if type(count) is g.Variable else ""
        mark = next((each for each in exact if each in key), None)
        if mark is None:
            return None
        capped = key.replace(mark, exact[mark], 1)
        known = used[capped].high or 0 if capped in used else 1
        used[capped] = replace(added[key], id=capped, high=min(max(known, highest), MOST_COUNTED))
        return g.Variable(capped)

    def change(node: g.Node) -> g.Node | None:
        match node:
            case g.Text():
                return rebuilt(node, read_exactly)
            case g.Binary(_, left, g.Constant(int(number))) if node.operator in _COMPARISONS:
                count = narrowed(left, number + (node.operator not in ("<", ">=")))
                return count and replace(node, left=count)
            case g.Binary(_, g.Constant(int(number)), right) if node.operator in _COMPARISONS:
                count = narrowed(right, number + (node.operator not in (">", "<=")))
                return count and replace(node, right=count)
        read_exactly(node)
        return None

    return rebuilt(story, change), used
