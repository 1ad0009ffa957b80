"""The state of lowering one routine: its locals, its story, and what may happen in it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from questdeck_compiler import types
from questdeck_compiler.lower.scope import Scope
from questdeck_compiler.lower.vocabulary import Vocabulary, core_vocabulary
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_runtime.graph import nodes as g


class Typed(Struct, frozen=True, gc=False):
    value: g.Expression
    type: g.Type


FAULTY = Typed(g.Constant(None), types.UNKNOWN)

# The most phrases resolved for one line. Real lines need tens; this stops a contrived one hanging.
EFFORT = 5000


class Resolved(syntax.Group):
    """A term whose value the compiler supplies. Like any group, it is never a fixed word."""

    typed: Typed


class StoryNames:
    """What a story declares, and the variables that its lines turn out to need."""

    def __init__(self, story_id: str, line: syntax.Story) -> None:
        self.id, self.line = story_id, line
        self.title = line.title.text if line.title else line.name.text
        self.variables: dict[str, g.Field] = {}
        self.constants: dict[str, Typed] = {}
        self.words: set[str] = set()  # that its variables and its scenes' values may be
        self.chapters: dict[str, Span] = {}
        self.scenes: dict[str, syntax.Scene] = {}
        self.options: dict[str, syntax.Option] | None = None  # the named ones, once asked for
        self.added: dict[str, g.Field] = {}  # by id; see `graph/bookkeeping.py`
        self.called: dict[g.Origin, str] = {}  # the name of each option that has one
        self.played: set[str] = set()  # scenes
        self.builds_texts = False  # whether a text with values in it is used as a value
        self.copied = 0  # lines of scenes

    def field(self, key: str) -> g.Field:
        return self.added.get(key) or self.variables[key.rpartition("/")[2]]


class Context:
    def __init__(
        self,
        scope: Scope,
        owner: str,
        *,
        this: str | None = None,
        story: StoryNames | None = None,
        core_only: bool = False,
    ) -> None:
        self.scope = scope
        self.report = scope.report
        self.owner = owner  # the prefix of the ids of its choices and texts
        self.story = story
        self.core_only = core_only or not scope.has_rules
        self.locals: dict[str, g.Type] = {}
        if not self.core_only:
            self.locals[g.YOU] = types.thing(scope.you)
            if this is not None:
                self.locals[g.THIS] = types.thing(this)
        self.in_chapter = False
        self.in_test = scope.for_tests
        self.procedure: g.Procedure | None = None
        self.replaces = False
        self.loops = 0
        self.effort = EFFORT
        self.in_ending = False  # where a phrase may name a chapter, as the epilogue
        self.option_names: dict[Span, str] = {}  # see `texts.duplicate_option_names`
        self.claims: list[g.Claim] = []
        self.depth = 0  # of blocks
        self.scenes: tuple[str, ...] = ()  # that are being copied in, the innermost last
        self.given: dict[str, Typed] = {}  # the innermost one's values
        self.stops = 0  # how many of its lines so far say `stop`
        self._counts: dict[str, int] = {}

    @property
    def vocabulary(self) -> Vocabulary:
        found = core_vocabulary() if self.core_only else self.scope.vocabulary
        assert found is not None
        return found

    @property
    def pure(self) -> bool:
        return self.procedure is not None and self.procedure.pure

    def numbered(self, prefix: str) -> str:
        count = self._counts[prefix] = self._counts.get(prefix, 0) + 1
        return f"{prefix}-{count}"

    @contextmanager
    def nested(self, **names: g.Type) -> Iterator[None]:
        outer = self.locals
        self.locals = outer | names
        yield
        self.locals = outer

    def fault(self, code: str, span: Span, message: str, suggestion: str = "") -> Typed:
        self.report.error(code, span, message, suggestion)
        return FAULTY

    def chapter_label(self, label: syntax.Label) -> str | None:
        assert self.story is not None
        chapters = self.story.chapters
        if label.text in chapters:
            return label.text
        fix = f"Its chapters are {', '.join(list(chapters)[:12])}{', …' * (len(chapters) > 12)}."
        if meant := self.report.guess(label.text, chapters):
            fix = f"Did you mean chapter `{meant}`, on line {chapters[meant].line}?"
        message = f'The story "{self.story.title}" has no chapter called `{label.text}`.'
        self.report.unknown(label.span, label.text, message, (), fix, "unknown-chapter")
        return None
