"""The syntax tree. A node's fields are the parts of its rule in `quest.lark`, in order."""

from __future__ import annotations

from typing import TypeGuard, get_args

from msgspec import Struct, field

from questdeck_dsl.diagnostics import Diagnostic, Span


class Node(Struct):
    span: Span


# Expressions


class Name(Node):
    """In Unicode NFC."""

    text: str


class Number(Node):
    text: str


class Dice(Node):
    count: int
    sides: int


class String(Node):
    """`written` is what stands between the quotes, escapes and all."""

    text: str
    written: str


class Truth(Node):
    sign: str


class Negative(Node):
    number: Number


class Group(Node):
    inner: Expression


class ListOf(Node):
    items: tuple[Expression, ...]


class Conditional(Node):
    then: Expression
    condition: Expression
    otherwise: Expression


class Member(Node):
    owner: Expression
    name: Name


class PronounMember(Node):
    sign: str
    name: Name


class Phrase(Node):
    """Two or more words and values side by side."""

    terms: tuple[Expression, ...]


class Unary(Node):
    sign: str
    operand: Expression


class Binary(Node):
    left: Expression
    sign: str
    right: Expression


class Binding(Node):
    name: Name
    source: Expression
    condition: Expression | None


class Filter(Node):
    source: Expression
    condition: Expression


class Mapping(Node):
    value: Expression
    binding: Binding


class Plural(Node):
    count: Expression
    forms: tuple[str, ...]


class Alternatives(Node):
    """`{if lamp: a|b}`, or `{in a cycle: a|b|c}` and the like.

    `plural` is what it means if a ruleset has a phrase in the words before the colon.
    """

    manner: str
    condition: Expression | None
    forms: tuple[Template, ...]
    plural: Plural | None


class Styled(Node):
    style: str
    words: Template


class Icon(Node):
    name: str
    may_be_badge: bool


class Template(Node):
    """Prose or an option's text, with what stands in braces parsed."""

    source: str
    parts: tuple[str | Placeholder, ...]


Expression = (
    Name | Number | Dice | String | Truth | Negative | Group | ListOf | Conditional | Member
    | PronounMember | Phrase | Unary | Binary | Filter | Mapping
)  # fmt: skip
Placeholder = Expression | Plural | Alternatives | Styled | Icon


# Parts of declarations


class NamedType(Node):
    name: Name


class FlagType(Node):
    pass


class WordType(Node):
    words: tuple[Name | Number, ...]


class MarkedType(Node):
    """`number or X, "-"`."""

    name: Name
    marks: tuple[Name | String, ...]


class Lines(Node):
    """A text of several lines."""

    strings: tuple[String, ...]


class Formatted(Node):
    """Texts with emphasis and icons. The parser turns each string into a template."""

    texts: tuple[String | Template, ...]


class WrappedType(Node):
    sign: str
    inner: Node


class Hole(Node):
    name: Name
    type: Node


class Bounds(Node):
    low: Whole
    high: Whole


class LoopTest(Node):
    sign: str
    condition: Expression


class LoopCount(Node):
    times: Expression


class Share(Node):
    """`60%` or `2 in 3`."""

    part: Number
    whole: Number | None
    sign: str | None


Label = Name | Number
Whole = Number | Negative
Amount = Whole | Name  # The name is a constant's.
Terms = tuple[Expression, ...]
Values = tuple[Expression | Lines | Formatted, ...]


# Lines


class Line(Node, kw_only=True):
    """`text` is the line without its indentation or comment, and `body` the block under it."""

    text: str = ""
    body: list[Line] = field(default_factory=list)


class Broken(Line):
    """A line with a syntax fault. Its block is still parsed."""


class Prose(Line):
    """`"Wendy" > …` has a `speaker`, and `and > …` `joins` the paragraph that was shown last.

    A line that ends in `{and}` has a `run_on`: the space before that, if there is one.
    """

    words: Template
    speaker: Template | None = None
    joins: bool = False
    run_on: str | None = None


class Use(Line):
    name: Label


class TestsOnly(Line):
    pass


class Story(Line):
    name: Label
    title: String | None


class Chapter(Line):
    name: Label
    title: String | None


class Scene(Line):
    name: Name
    holes: tuple[Hole, ...] | None


class Constant(Line):
    name: Name
    value: Name | String | Truth | Whole


class Kind(Line):
    name: Label
    parent: Label | None


class Card(Line):
    kind: Name
    name: Label
    title: String | None


class Header(Line):
    """`ruleset`, `mission` or `extend mission`."""

    sign: str
    name: Label
    title: String | None
    base: Label | None


class KindExtension(Line):
    name: Label


class CardExtension(Line):
    name: Label


class CardRemoval(Line):
    names: tuple[Label, ...]


class Fixtures(Line):
    name: Label


class Rule(Line):
    name: Label
    title: String | None


class Action(Line):
    replaces: str | None
    signature: tuple[Name | Hole, ...]
    result: Node | None


class Definition(Line):
    replaces: str | None
    signature: tuple[Name | Hole, ...]
    result: Node
    value: Expression | None


class Moment(Line):
    signature: tuple[Name | Hole, ...]


class WordSet(Line):
    name: Name
    words: tuple[Label, ...]


class Board(Line):
    kind: Name


class Border(Line):
    sign: str | None
    start: Label
    ends: tuple[Label, ...]


class Between(Line):
    pass


class Change(Line):
    subject: Expression
    bounds: Bounds | None


class Test(Line):
    title: String
    covers: tuple[Label, ...] | None


class PrintedField(Line):
    name: Name
    type: Node
    default: Values | None


class OwnBack(Line):
    pass


class Flags(Line):
    names: tuple[Label, ...]


class Counter(Line):
    name: Label
    low: Amount
    high: Amount
    start: Amount | None


class Variable(Line):
    secrecy: str | None
    sign: str
    name: Name
    type: Node
    default: Values | None


class ValueField(Line):
    replaces: str | None
    name: Name
    type: Node | None
    bounds: Bounds | None
    value: Expression


class Zone(Line):
    secrecy: str | None
    name: Name
    kind: Name
    in_play: str | None


class When(Line):
    terms: Terms
    condition: Expression | None


class While(Line):
    condition: Expression


class Require(Line):
    condition: Expression


class Teach(Line):
    sign: str
    title: String
    condition: Expression | None


class Property(Line):
    name: Name
    values: Values | None


class Switch(Line):
    """`set` or `clear`."""

    sign: str
    target: Expression


class Assignment(Line):
    target: Expression
    sign: str
    value: Expression


class If(Line):
    condition: Expression


class Elif(Line):
    condition: Expression


class Else(Line):
    pass


class Option(Line):
    words: Template
    once: str | None
    name: Name | None
    binding: Binding | None
    condition: Expression | None


class Otherwise(Line):
    pass


class AtRandom(Line):
    pass


class Weight(Line):
    amount: Amount


class Choose(Line):
    words: Template | None
    by: Expression | None
    secret: str | None


class Check(Line):
    condition: Expression


class Outcome(Line):
    """`success` or `failure`."""

    sign: str


class Goto(Line):
    label: Label
    gate: Terms | None


class End(Line):
    sign: str
    gate: Terms | None


class Let(Line):
    name: Name
    value: Expression


class Pick(Line):
    binding: Binding
    words: Template | None
    by: Expression | None
    secret: str | None


class Repeat(Line):
    repetition: LoopTest | LoopCount | None


class ForEach(Line):
    binding: Binding
    at_once: str | None


class Stop(Line):
    repeating: str | None


class Answer(Line):
    value: Expression


class As(Line):
    who: Expression


class Cite(Line):
    rule: Label


class Phase(Line):
    name: Name


class Leave(Line):
    name: Name


class Announce(Line):
    terms: Terms


class Expect(Line):
    condition: Expression


class Claim(Line):
    """`always` or `never`."""

    sign: str
    condition: Expression


class OddsClaim(Line):
    ending: str
    limit: str
    share: Share
    character: Name | None
    level: Number | None
    skill: str | None


class Says(Line):
    words: Template


class Command(Line):
    """A phrase on a line of its own; `more` makes a list of its last value."""

    terms: Terms
    more: Terms | None


# The lines of a chapter, action, trigger or test. The parser accepts no others there.
Statement = (
    Prose | Switch | Assignment | If | Elif | Else | Option | Choose | Check | Goto | End | Let
    | Pick | Repeat | ForEach | Stop | Answer | As | Cite | Phase | Leave | Announce | Expect
    | Claim | Command | Otherwise | AtRandom
)  # fmt: skip
STATEMENTS: frozenset[type] = frozenset(get_args(Statement))

# Every class of line, for code that must handle them all.
AnyLine = (
    Statement | Broken | Use | TestsOnly | Story | Chapter | Kind | Card | Header | KindExtension
    | CardRemoval | Fixtures
    | CardExtension | Rule | Action | Definition | Moment | WordSet | Board | Border | Between
    | Change | Test | PrintedField | OwnBack | Flags | Counter | Variable | ValueField | Zone
    | When | While | Require | Teach | Property | Outcome | OddsClaim | Says | Scene | Constant
    | Weight
)  # fmt: skip


def is_statement(line: Line) -> TypeGuard[Statement]:
    return type(line) in STATEMENTS


class Comment(Node):
    text: str


class Module(Struct):
    """One file. `doubtful` holds the names that a broken line may have meant to declare."""

    lines: list[Line]
    comments: list[Comment]
    diagnostics: list[Diagnostic]
    doubtful: set[str]
