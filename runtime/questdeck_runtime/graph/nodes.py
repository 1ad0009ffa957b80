"""The checked graph: all that a project says, with every name resolved.

The graph keeps the shape of the source (blocks inside blocks), so that the same nodes can be
played, analysed and put back into words. It is a stored format: see `FORMAT_VERSION`.

Ids are stable under edits. They come from names, labels and wording, never from a running index
over a file: `story/flag`, `story/label`, `story/label/choice-1`, `story/label/take-the-rope`.
"""

from __future__ import annotations

import typing

import msgspec

FORMAT_VERSION = 2

# File (relative to its project), line, first column, and the column after the last.
Origin = tuple[str, int, int, int]
Ending = typing.Literal["completed", "ended", "failed"]
ENDINGS: tuple[Ending, ...] = ("completed", "ended", "failed")
Manner = typing.Literal["if", "sequence", "cycle", "once", "random"]
Style = typing.Literal["italic", "bold", "speaker"]
LessonPart = typing.Literal["setup", "turn", "winning", "term"]
TermSort = typing.Literal["name", "value", "fixed"]

# The locals that every procedure has: who is acting, and the card or story it is written on.
YOU = "you"
THIS = "this"
# Each seat is a bit in a number that saves must hold exactly.
MOST_PLAYERS = 50
# More than any print run of one card in one box.
MOST_COPIES = 10_000
# `check` says which of these it cannot read.
_PICTURE_ENDINGS = (
    ".png", ".jpg", ".jpeg", ".webp", ".svg", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic",
)  # fmt: skip


class Node(
    msgspec.Struct,
    frozen=True,
    tag=True,
    tag_field="node",
    omit_defaults=True,
    forbid_unknown_fields=True,
    gc=False,
):
    """Structs, because defining this many dataclasses would add 0.1 s to every command."""


class Type(Node, frozen=True):
    name: typing.Literal[
        "number", "flag", "text", "word", "thing", "list", "zone", "condition", "any"
    ]
    kind: str = ""  # of a thing; empty for a thing of any kind
    words: tuple[str, ...] = ()  # that a word may be
    item: Type | None = None  # of a list or zone


# Expressions
#
# The commonest nodes are final, so that mypy can follow the quick test `type(node) is Constant`.


@typing.final
class Constant(Node, frozen=True):
    """A number, a flag's value, a word or plain text; `None` is `nothing`."""

    value: bool | int | str | None


@typing.final
class Dice(Node, frozen=True):
    count: int
    sides: int


@typing.final
class Variable(Node, frozen=True):
    """A story's flag or counter, or a field of the table as a whole, by its `Field.id`."""

    id: str


@typing.final
class Local(Node, frozen=True):
    name: str


class Named(Node, frozen=True):
    """A card (its first copy), or a story or chapter that uses a ruleset."""

    id: str


class Member(Node, frozen=True):
    owner: Expression
    field: str


@typing.final
class Unary(Node, frozen=True):
    operator: typing.Literal["not", "-"]
    operand: Expression


@typing.final
class Binary(Node, frozen=True):
    operator: typing.Literal["or", "and", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*"]
    left: Expression
    right: Expression


class Items(Node, frozen=True):
    items: tuple[Expression, ...]


class Each(Node, frozen=True):
    """`value` for each `name` in `source` that meets `condition`."""

    name: str
    source: Expression
    condition: Expression | None
    value: Expression


class OfKind(Node, frozen=True):
    """The things of a kind in `source`, or in the whole game."""

    kind: str
    source: Expression | None = None


class Builtin(Node, frozen=True):
    """One of the phrases in `builtins.BUILTINS`."""

    name: str
    arguments: tuple[Expression, ...]


class Call(Node, frozen=True):
    """A ruleset's action or definition. `usual` asks for the one that the caller replaces."""

    procedure: str
    arguments: tuple[Expression, ...]
    usual: bool = False


class Responds(Node, frozen=True):
    """Whether announcing the moment to this card would run any of its triggers."""

    card: Expression
    moment: str
    arguments: tuple[Expression, ...]


class Deferred(Node, frozen=True):
    """A condition handed over unjudged, for a ruleset to test later."""

    id: str
    condition: Expression
    wording: str


class Plural(Node, frozen=True):
    """`{n: coin|coins}` in a text. A translation's `picks` has the form for each count from 0."""

    count: Expression
    forms: tuple[str, ...]
    picks: tuple[int, ...] = ()


class Alternatives(Node, frozen=True):
    """One of `forms`, or none. `selector` is a condition, or counts the showings from 1."""

    manner: Manner
    selector: Expression
    forms: tuple[Text, ...]


class Styled(Node, frozen=True):
    style: Style
    text: Text


class Icon(Node, frozen=True):
    """One that `may_be_badge` needs no picture: its name then stands in a badge."""

    name: str
    may_be_badge: bool = False


class LineBreak(Node, frozen=True):
    pass


class Text(Node, frozen=True):
    """Words with values filled in. `source` is the text as written, braces and all."""

    source: str
    parts: tuple[str | Placeholder, ...]


Expression = (
    Constant
    | Dice
    | Variable
    | Local
    | Named
    | Member
    | Unary
    | Binary
    | Items
    | Each
    | OfKind
    | Builtin
    | Call
    | Responds
    | Deferred
    | Text
)
Placeholder = Expression | Plural | Alternatives | Styled | Icon | LineBreak


# Statements of the story core


@typing.final
class Prose(Node, frozen=True):
    """One paragraph. If it `joins`, it is more of the last one, and starts with any space due.

    With a `run_on`, the next paragraph is more of this one, and that is what comes between them.
    """

    origin: Origin
    id: str
    text: Text
    joins: bool = False
    run_on: typing.Literal["", " "] | None = None


@typing.final
class Assign(Node, frozen=True):
    """Also `set` and `clear`. A counter is clamped to its bounds."""

    origin: Origin
    target: Variable | Local | Member
    operator: typing.Literal["=", "+=", "-="]
    value: Expression


class Branch(Node, frozen=True):
    """An `if`, `elif`, `else`, `success` or `failure`; the last three have no condition.

    Other lines are lowered to branches too. These two fields say which, and do not affect play:

    - `otherwise` runs when no option is on offer, and `options` holds the choice beside it;
    - `scene` holds a copy of a scene, and `rest` what follows a line of one that may `stop`;
    - one with a `weight` stood under `at random`.
    """

    origin: Origin
    condition: Expression | None
    body: Block
    form: typing.Literal["", "otherwise", "options", "scene", "rest"] = ""
    weight: int = 0

    @property
    def is_implied(self) -> bool:
        """No line of the source decides whether it runs."""
        return self.form in ("options", "scene", "rest")


@typing.final
class If(Node, frozen=True):
    origin: Origin
    branches: tuple[Branch, ...]


@typing.final
class Check(Node, frozen=True):
    origin: Origin
    condition: Expression
    success: Branch | None
    failure: Branch | None


class Option(Node, frozen=True):
    """With a `source`, it is offered once for each item, which the local `name` then holds.

    If it is offered `once`, its condition and its body already see to that.
    """

    origin: Origin
    id: str
    text: Text
    condition: Expression | None
    body: Block
    name: str = ""
    source: Expression | None = None
    once: bool = False


@typing.final
class Choice(Node, frozen=True):
    """`explicit` says that a `choose` line opened it. The origin is its first option's."""

    origin: Origin
    id: str
    options: tuple[Option, ...]
    explicit: bool = False
    prompt: Text | None = None
    by: Expression | None = None
    secret: bool = False  # whether only the seat that chooses learns the answer


@typing.final
class Goto(Node, frozen=True):
    """With a `gate`, the ruleset is handed the chapter (a label) and opens it when it likes."""

    origin: Origin
    chapter: str
    gate: Call | None = None


@typing.final
class End(Node, frozen=True):
    """A ruleset hears of the ending through `gate`, and may then open `epilogue` (a label)."""

    origin: Origin
    ending: Ending
    epilogue: str | None = None
    gate: Call | None = None


# Statements of rulesets


class Do(Node, frozen=True):
    origin: Origin
    action: Call | Builtin


class Pick(Node, frozen=True):
    """A choice of one item. With none the result is nothing.

    With one item nobody is asked, unless it is `secret` or a loop asks it `at_once`.
    """

    origin: Origin
    id: str
    name: str
    source: Expression
    prompt: Text | None = None
    by: Expression | None = None
    secret: bool = False


class Repeat(Node, frozen=True):
    """So many `times`, or while `condition` holds, or until a `Break`."""

    origin: Origin
    times: Expression | None
    condition: Expression | None
    body: Block


class ForEach(Node, frozen=True):
    """`at_once` is the id of a decision that opens it, and that every item answers beforehand.

    An answer that is no longer on offer in its round is asked for again. So each play of such a
    loop is also a play of the plain one.
    """

    origin: Origin
    name: str
    source: Expression
    body: Block
    at_once: str = ""


class Break(Node, frozen=True):
    origin: Origin


class Return(Node, frozen=True):
    origin: Origin
    value: Expression | None = None


class As(Node, frozen=True):
    """Runs its block with someone else as `you`."""

    origin: Origin
    who: Expression
    body: Block


class Cite(Node, frozen=True):
    """Names the rule that the log credits for the rest of this procedure."""

    origin: Origin
    rule: str


class Phase(Node, frozen=True):
    origin: Origin
    name: str
    body: Block


class Leave(Node, frozen=True):
    """Abandons the innermost running phase of this name, from however deep inside it."""

    origin: Origin
    name: str


class Announce(Node, frozen=True):
    """Runs the triggers of a moment: those of the cards in `to`, or else of all in play."""

    origin: Origin
    moment: str
    arguments: tuple[Expression, ...]
    to: Expression | None = None


class Expect(Node, frozen=True):
    origin: Origin
    condition: Expression
    wording: str


Statement = (
    Prose
    | Assign
    | If
    | Check
    | Choice
    | Goto
    | End
    | Do
    | Pick
    | Repeat
    | ForEach
    | Break
    | Return
    | As
    | Cite
    | Phase
    | Leave
    | Announce
    | Expect
)
Block = tuple[Statement, ...]


# Declarations


class Field(Node, frozen=True):
    """Something that a story, a kind of thing or the whole table has.

    `printed` is fixed by each card, and `setting` before play. `state` changes in play. `value`
    is worked out from `initial` and the modifiers in play whenever it is read. `zone` holds cards.
    """

    origin: Origin
    id: str
    name: str
    role: typing.Literal["printed", "setting", "state", "value", "zone"]
    type: Type
    initial: Expression | None = None
    low: int | None = None
    high: int | None = None
    required: bool = False
    visibility: typing.Literal["public", "private", "hidden"] = "public"
    in_play: bool = False


class Property(Node, frozen=True):
    """A `key: value` line. The value is a `Constant`, a `Named`, or `Items` of those.

    A text with markup is plain in `value`, and whole in `formatted`; a list has one for each item.
    """

    origin: Origin
    name: str
    value: Expression
    formatted: tuple[Text, ...] = ()


class Parameter(Node, frozen=True):
    name: str
    type: Type


class Signature(Node, frozen=True):
    """The wording of a phrase: fixed words, and holes for values."""

    parts: tuple[str | Parameter, ...]

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(part for part in self.parts if isinstance(part, Parameter))


class Lesson(Node, frozen=True):
    """A `teach` block: a step of how to play, or the meaning of a word. Play never reads it.

    Without a `description` it has its rule's. Its values and `condition` are judged after setup.
    """

    origin: Origin
    part: LessonPart
    title: str
    description: tuple[Prose, ...] = ()
    condition: Expression | None = None


class Procedure(Node, frozen=True):
    """An action, or a definition: one that is `pure` changes nothing and never rolls or asks."""

    origin: Origin
    id: str
    signature: Signature
    body: Block
    pure: bool = False
    result: Type | None = None
    says: Text | None = None
    rule: str = ""
    requirements: tuple[Requirement, ...] = ()  # of what a story puts in its holes
    lessons: tuple[Lesson, ...] = ()


class Moment(Node, frozen=True):
    """Something that triggers can wait for. A `personal` one concerns `you` alone."""

    origin: Origin
    id: str
    signature: Signature
    personal: bool = False
    says: Text | None = None
    rule: str = ""


class Trigger(Node, frozen=True):
    """`filters` has, for each hole of the moment, the value it must hold, or `None` for any."""

    origin: Origin
    id: str
    moment: str
    filters: tuple[Expression | None, ...]
    condition: Expression | None
    body: Block
    says: Text | None = None


class Modifier(Node, frozen=True):
    origin: Origin
    target: Variable | Member
    operator: typing.Literal["=", "+=", "-="]
    value: Expression
    condition: Expression | None = None


class Requirement(Node, frozen=True):
    """A ruleset's demand on content: of each card of `kind`, or else of the content as a whole."""

    origin: Origin
    condition: Expression
    says: Text
    kind: str = ""


class Behaviour(Node, frozen=True):
    triggers: tuple[Trigger, ...] = ()
    modifiers: tuple[Modifier, ...] = ()


class Kind(Node, frozen=True):
    """A second `Kind` with the same id, in this layer or a later one, adds to the first."""

    origin: Origin
    id: str
    fields: tuple[Field, ...]
    parent: str = ""
    behaviour: Behaviour = Behaviour()
    own_back: bool = False
    description: tuple[Prose, ...] = ()


class Card(Node, frozen=True):
    """`properties` holds what the card states; its kind has the defaults.

    A second `Card` with the same id, in a later layer, changes the first.
    """

    origin: Origin
    id: str
    kind: str
    title: str
    properties: tuple[Property, ...]
    flavour: tuple[Prose, ...] = ()
    behaviour: Behaviour = Behaviour()


class Chapter(Node, frozen=True):
    origin: Origin
    id: str
    label: str
    title: str
    body: Block
    properties: tuple[Property, ...] = ()

    @property
    def picture(self) -> str:
        """Its `art`, if that names an image file; it is not yet known to be safe."""
        for each in self.properties:
            if each.name == "art" and isinstance(each.value, Constant):
                name = str(each.value.value)
                return name if name.lower().endswith(_PICTURE_ENDINGS) else ""
        return ""


class Claim(Node, frozen=True):
    """`always` or `never`, kept apart from the chapters so that play cannot depend on it.

    `condition` is what must hold. `within` is the line that opens the block it stands in, or 0
    for a claim about the whole story.
    """

    origin: Origin
    wording: str
    condition: Expression
    within: int = 0


class OddsClaim(Node, frozen=True):
    """The chance of an ending is at least, or at most, `part` in `whole`."""

    origin: Origin
    ending: Ending
    at_least: bool
    part: int
    whole: int
    player: typing.Literal["best", "worst", "random"] = "best"
    character: str | None = None
    level: int = 0


class Story(Node, frozen=True):
    """A story starts at its first chapter. One that `stands_alone` uses only the story core.

    `faulty` marks one with a fault of syntax, name or type: it is neither analysed nor played.
    """

    origin: Origin
    id: str
    title: str
    variables: tuple[Field, ...]
    chapters: tuple[Chapter, ...]
    properties: tuple[Property, ...] = ()
    description: tuple[Prose, ...] = ()
    stands_alone: bool = True
    behaviour: Behaviour = Behaviour()
    faulty: bool = False
    claims: tuple[Claim | OddsClaim, ...] = ()


class Rule(Node, frozen=True):
    origin: Origin
    id: str
    title: str
    description: tuple[Prose, ...] = ()
    behaviour: Behaviour = Behaviour()
    lessons: tuple[Lesson, ...] = ()


class Border(Node, frozen=True):
    origin: Origin
    start: str
    end: str
    crossing: typing.Literal["open", "one-way", "blocked"]


class Board(Node, frozen=True):
    origin: Origin
    kind: str
    borders: tuple[Border, ...]
    source: str = ""


class Change(Node, frozen=True):
    """Something that the game may alter between two chapters of a story, and its range."""

    origin: Origin
    subject: Expression
    low: int | None = None
    high: int | None = None


class Test(Node, frozen=True):
    origin: Origin
    id: str
    title: str
    body: Block
    covers: tuple[str, ...] = ()
    properties: tuple[Property, ...] = ()


class Removal(Node, frozen=True):
    """A card of an earlier layer that is taken out of the game."""

    origin: Origin
    id: str


class Layer(Node, frozen=True):
    """The declarations of one ruleset, project or mission, each list sorted by id.

    A field or procedure with the id of one in an earlier layer replaces it. An `extension` is
    what a project adds to a mission of the ruleset that it uses.
    """

    id: str
    role: typing.Literal["prelude", "ruleset", "project", "mission", "extension", "tests"]
    mission: str = ""  # that tests or an extension belong to, or that a ruleset plays by default
    title: str = ""
    description: tuple[Prose, ...] = ()
    you: str = ""  # the kind of thing that acts, where this layer sets it
    players: tuple[int, int] | None = None  # the fewest and the most
    kinds: tuple[Kind, ...] = ()
    cards: tuple[Card, ...] = ()
    stories: tuple[Story, ...] = ()
    fields: tuple[Field, ...] = ()
    procedures: tuple[Procedure, ...] = ()
    moments: tuple[Moment, ...] = ()
    rules: tuple[Rule, ...] = ()
    boards: tuple[Board, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    changes: tuple[Change, ...] = ()
    tests: tuple[Test, ...] = ()
    base: str = ""  # the mission that a mission is based on, or the fixtures that tests use
    removals: tuple[Removal, ...] = ()

    @property
    def home(self) -> str:
        """The mission that it is a part of, or "" if every mission has it."""
        if self.role == "mission":
            return self.id
        return self.mission if self.role in ("extension", "tests") else ""


class Term(Node, frozen=True):
    """The translation of a name, of a word or text value, or of some of questdeck's own words."""

    sort: TermSort
    source: str
    text: str


class Translation(Node, frozen=True):
    """Titles and texts are translated in their places; `terms` are looked up when shown."""

    language: str
    terms: tuple[Term, ...] = ()


class Graph(Node, frozen=True):
    """A game is played with the layers that `layers_of` gives for its mission, in order."""

    name: str
    layers: tuple[Layer, ...]
    translation: Translation | None = None
    # These three are the project file's.
    title: str = ""
    description: str = ""
    default_story: str | None = None
    # Its sound stories can still be played and saved, but no such graph is built as a file.
    has_errors: bool = False

    @property
    def content(self) -> tuple[Layer, ...]:
        return tuple(layer for layer in self.layers if layer.role != "tests")

    @property
    def stories(self) -> tuple[Story, ...]:
        return tuple(story for layer in self.content for story in layer.stories)

    @property
    def cards(self) -> tuple[Card, ...]:
        return tuple(card for layer in self.content for card in layer.cards)

    @property
    def missions(self) -> tuple[Layer, ...]:
        return tuple(layer for layer in self.layers if layer.role == "mission")

    def lineage(self, layer_id: str | None) -> list[str]:
        """A mission or a layer of tests, then its base, and so on."""
        bases = {layer.id: layer.base for layer in self.layers if layer.base}
        line: list[str] = []
        while layer_id and layer_id not in line:
            line.append(layer_id)
            layer_id = bases.get(layer_id)
        return line

    def layers_of(self, mission: str | None, tests: str = "") -> list[Layer]:
        """The common layers, with those of the mission and of the missions that it is based on."""
        homes, fixtures = {"", *self.lineage(mission)}, self.lineage(tests)
        return [
            layer
            for layer in self.layers
            if (layer.id in fixtures if layer.role == "tests" else layer.home in homes)
        ]

    def missions_with(self, layer: Layer) -> list[str]:
        """The missions that are played with this layer, its own first."""
        found: dict[str, None] = {}
        for mission in self.missions:  # Each comes after its base.
            if layer.home in ("", mission.id) or mission.base in found:
                found[mission.id] = None
        return list(found)

    def home_of(self, story: Story) -> str:
        """The mission that the story is a part of, or ""."""
        return next((x.home for x in self.content if any(s is story for s in x.stories)), "")

    @property
    def default_mission(self) -> str | None:
        """The project's only mission, or the only one that it extends; or else its ruleset's."""
        last: list[Layer] = []
        for layer in self.content:
            last = [*last, layer] if layer.home else []
        own = [x.id for x in last if x.role == "mission"] or [x.home for x in last]
        named = [x.mission for x in self.content if x.mission and not x.home]
        uses_ruleset = any(layer.role == "project" for layer in self.layers)
        return own[0] if len(own) == 1 and uses_ruleset else named[-1] if named else None

    @property
    def has_rules(self) -> bool:
        return any(layer.role == "ruleset" for layer in self.layers)
