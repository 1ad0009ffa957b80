"""What the page and the server say to each other, as JSON. Seats count from 0.

    GET  /api/project              Project
    GET  /api/table                Table
    GET  /api/variables            list of Variable
    GET  /api/report               Report
    GET  /api/cards?id=A&id=B      Faces; `&back=KIND` adds backs
    GET  /api/board                Picture
    GET  /api/map?story=ID         Picture; a chapter is a link to `#chapter=LABEL`
    GET  /api/save                 a save to download
    GET  /api/notes                Notes
    GET  /api/links                list of Link
    GET  /api/events               server-sent events, each a Pulse; the first comes at once

    POST /api/new       Setup          POST /api/roll      Roll
    POST /api/choose    Choose         POST /api/set       Assign
    POST /api/undo      {}             POST /api/jump      Jump
    POST /api/rewind    Rewind         POST /api/witness   PlayWitness
    POST /api/bots      Bots           POST /api/load      a saved file, as it is
    POST /api/pass      Pass           POST /api/open      Shelved: a note's game, or one put aside
    POST /api/note      NewNote        POST /api/remove    Shelved

A POST is `application/json`, and is answered with the Table. A refusal is a Problem, with a status
from 400 up. `?seat=` says who a Table or a Variable is for: a seat, `none` for an onlooker,
or `all`. Without it, that is the only person, or else whoever decides if the game has no secrets,
or else an onlooker. `?language=` picks a translation.

With `--invite`, every address starts with the `/join/TOKEN` of a link. A seat's link is always for
that seat, and the watchers' for an onlooker; `routes.py` has the routes that they may use.

Only the fields called `svg` are markup. No inline script may run.

The page's own files are under /static/, the site's under /site/ and /theme/, and the fonts of the
cards come with /fonts.css.
"""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Meta, Struct

from questdeck_compiler.diagnostics import Diagnostic
from questdeck_runtime.session.steps import Plain
from questdeck_site.faces import Icon

PERSON = "person"
Count = Annotated[int, Meta(ge=0)]
Role = Literal["open", "designer", "seat", "watcher"]  # "open" is anyone, without `--invite`
Subject = Literal["card", "chapter", "moment"]


class Request(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Setup(Request, frozen=True):
    """What is left out takes the project's default, and the seed a fresh value."""

    story: str | None = None  # to play alone; "" is the whole game
    mission: str | None = None
    seats: tuple[str, ...] = ()  # for each, `PERSON` or the name of a bot
    seed: int | None = None
    settings: dict[str, bool | int | str] = {}
    rolls: tuple[int, ...] = ()  # what the first dice show
    draws: tuple[int, ...] = ()  # what the first random picks and shuffles take


class Picked(Request, frozen=True):
    index: Count  # of a Choice that has `copies`
    then: Count | None = None  # in its `then`


class Choose(Request, frozen=True):
    index: Count  # of a Choice
    step: Count | None = None  # `Table.step`; if play has moved on since, the answer is 409
    ticket: str | None = (
        None  # `Table.ticket`: the same, but other seats' answers do not outdate it
    )
    before: tuple[
        Picked, ...
    ] = ()  # cards to take first; `index` is then `Table.finish`, or a card
    then: Count | None = None  # as in Picked


class Pass(Request, frozen=True):
    """Pass now and until something concerns this seat: once, or in every round."""

    until: Literal["concerned", "always", "off"]
    ticket: str | None = None


class NewNote(Request, frozen=True):
    """About a card, or a chapter, or else a moment."""

    text: Annotated[str, Meta(max_length=2000)]
    card: str = ""  # its `Card.id`
    chapter: str = ""  # the `text` of its Line
    story: str = ""  # the `cause` of that Line
    step: Count | None = None  # if not the present one
    game: Count | None = None  # `Table.game`; if another has begun since, the answer is 409


class Shelved(Request, frozen=True):
    number: Annotated[int, Meta(ge=0, le=2**53)]  # of a Note or a PutAside


class Rewind(Request, frozen=True):
    step: Count  # how many steps to keep; up to `Table.step + Table.ahead`, to redo


class Roll(Request, frozen=True):
    rolls: tuple[Annotated[int, Meta(ge=1)], ...]  # one for each of the next dice; none clears


class Assign(Request, frozen=True):
    key: str  # of a Variable
    value: Plain


class Jump(Request, frozen=True):
    story: str
    chapter: str  # its label


class Bots(Request, frozen=True):
    action: Literal["play", "pause", "step"]


class PlayWitness(Request, frozen=True):
    index: Count  # in `Report.findings`
    report: Count | None = None  # `Report.number`; if there is a newer one, the answer is 409


class Problem(Struct):
    error: str


class Pulse(Struct, frozen=True):
    """Each number changes when that part should be fetched again."""

    table: int
    content: int  # the project, and its faces, board and maps
    report: int
    notes: int = 0


class Run(Struct):
    """A stretch of a text with markup. A text that has none has no runs."""

    text: str
    styles: tuple[str, ...]  # of `bold`, `italic` and `speaker`
    icon: Icon | None


class Named(Struct):
    id: str
    title: str


class Variable(Struct):
    key: str
    name: str
    owner: str  # the title of a card, player or story; empty for the table's own
    type: str  # flag, number, word, text, thing or list
    value: Plain  # a thing is its key; None for a list or a face-down card
    text: str  # the value in words
    settable: bool = False
    low: int | None = None
    high: int | None = None
    options: list[Named] = []  # what a word or a thing may be


class Story(Struct):
    id: str
    title: str
    mission: str  # that it belongs to, if any
    stands_alone: bool
    chapters: list[Named]
    settings: list[Variable] = []  # those that are read when it is played alone


class Mission(Struct):
    id: str  # empty for the game with no mission
    title: str
    fewest: int
    most: int
    settings: list[Variable]


class Rule(Struct):
    id: str
    title: str
    text: list[str]
    runs: list[list[Run]] = []  # for each paragraph


class Project(Struct):
    title: str
    description: str
    has_rules: bool  # whether there is a whole game to play
    stories: list[Story]
    missions: list[Mission]  # never empty
    default_mission: str
    bots: list[str]
    rules: list[Rule]  # of the game in play
    languages: list[str] = []  # that it is translated into
    language: str = ""  # of this answer; empty for the original
    words: dict[str, str] = {}  # the page's own, in that language
    names: dict[str, str] = {}  # of kinds and variables, in that language


class Card(Struct):
    """A card or piece. Face down, it has nothing but `back`."""

    back: str
    key: str = ""  # of this copy
    id: str = ""  # for /api/cards; empty if it has no face, as a story or a player has none
    title: str = ""
    kind: str = ""
    notes: list[str] = []  # its variables that are no longer as they began


class Zone(Struct):
    key: str
    name: str
    owner: str  # the key of the card or player that has it; empty for the table's own
    owner_title: str
    seat: int | None  # whose it is
    place: str  # the id of the place that has it, if one does
    visibility: str  # public, private or hidden
    cards: list[Card]  # the top one first
    label: str = ""  # on the board, of the top card if that is face up


class Piece(Struct):
    """Something that stands on the board."""

    place: str  # the `data-key` of a `.qd-place`
    title: str
    seat: int | None
    card: Card | None  # None for a variable of the table that holds a place
    label: str = ""  # a few letters, which nothing with another title has
    owner: int | None = None  # the seat whose colour it has


class Fact(Struct):
    text: str
    runs: list[Run] = []


class Seat(Struct):
    name: str
    bot: str  # empty for a person
    score: int | None  # what bots try to raise; it may count secrets, so only if one sees all
    winner: bool
    character: Card | None
    counters: list[Variable]  # the numbers, words and flags of the player and the character
    glance: list[Fact] = []  # in place of `counters`, if the Table `has_glance`
    colour: int = 0


class Choice(Struct):
    index: int
    letter: str
    text: str
    card: str = ""  # the `Card.key` that it concerns
    face: str = ""  # that card's `Card.id`, since it may not be on the table
    place: str = ""
    zone: str = ""
    runs: list[Run] = []
    copies: int = 0  # how often it can be one of several cards that are picked at once
    then: list[str] = []  # the options of the question that follows each of those


class Line(Struct):
    """`step` is the one that wrote it, 0 being the setup. To take that back, rewind to one less."""

    step: int
    kind: Literal["chapter", "prose", "roll", "choice", "designer"]
    text: str
    cause: str = ""  # the id of a Rule, or the title of a card or story
    seat: int | None = None  # who chose
    runs: list[Run] = []
    picture: str = ""  # the address of a chapter's
    question: str = ""  # that a choice answered
    is_story: bool = False  # whether its cause is one


class Notice(Struct, frozen=True):
    number: int  # a new notice has a new number
    level: Literal["info", "warning", "error"]
    text: str


class Table(Struct, kw_only=True):
    pulse: Pulse
    notice: Notice | None = None
    errors: list[Diagnostic] = []  # in the files as they are now
    # "none" while the content has never been playable. Else waiting, completed, ended, failed,
    # stuck, finished or stalled.
    status: str = "none"
    outcome: str = ""  # in words, once play has stopped
    title: str = ""
    setup: Setup | None = None
    viewer: int | None = None
    sees_all: bool = False
    has_secrets: bool = False
    step: int = 0
    ahead: int = 0  # steps that were taken back, and can be redone
    can_undo: bool = False
    turn: int = 0
    phases: list[str] = []
    deciding: int | None = None
    bots: Literal["idle", "playing", "paused"] = "idle"
    story: str = ""  # the id of the one being read
    chapter: str = ""  # its label
    prompt: str = ""
    prompt_runs: list[Run] = []
    choices: list[Choice] = []  # only for the seat that decides, or one who sees all
    rolls: tuple[int, ...] = ()  # forced, and not yet used
    description: list[str] = []  # the ruleset's own account of the table
    description_runs: list[list[Run]] = []
    seats: list[Seat] = []
    counters: list[Variable] = []  # the table's own, or those of a story that is played alone
    has_board: bool = False
    pieces: list[Piece] = []
    zones: list[Zone] = []  # an empty one only if it is the table's or a seat's
    log: list[Line] = []  # the latest 400 lines, or as many as `?lines=` says
    earlier: int = 0  # lines left out before those
    role: Role = "open"
    game: int = 0  # rises when another game takes this one's place
    waiting_for: list[int] = []  # every seat that can decide now
    ticket: str = ""  # names the decision that `choices` belong to
    since: int | None = None  # the step in which the viewer last decided in person
    most_picks: int = 0  # how many cards can be picked at once
    finish: int | None = None  # the Choice that ends such a pick
    can_pass: bool = False
    passing: Literal["concerned", "always", "off"] = "off"
    has_glance: bool = False
    moment: list[Fact] = []  # what the ruleset keeps in the viewer's sight
    covered: list[str] = []  # the ids of the cards whose faces lack their outcomes just now


class Face(Struct):
    title: str
    kind: str
    text: str  # all that is printed on it
    svg: str


class Faces(Struct):
    cards: dict[str, Face]
    backs: dict[str, str]  # as SVG; a kind with no printed back is left out


class Picture(Struct):
    svg: str  # empty if there is nothing to draw
    is_old: bool = False  # whether it is from before an error in the files


class Finding(Struct):
    index: int
    diagnostic: Diagnostic  # with a `witness` if it can be played
    story: str  # where it lies, if in a story
    chapter: str


class Report(Struct):
    number: int
    checking: bool  # if so, these are the errors of syntax, name and type alone
    findings: list[Finding]


class Note(Struct):
    number: int
    author: str
    text: str
    about: Subject
    title: str  # of the card or chapter, or the question of the moment
    file: str
    line: int
    game: str
    step: int


class PutAside(Struct):
    """A game that another has replaced."""

    number: int
    game: str
    step: int


class Notes(Struct):
    notes: list[Note]
    games: list[PutAside]  # the newest first


class Link(Struct):
    title: str
    path: str
