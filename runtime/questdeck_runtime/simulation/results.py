"""What a simulation found. These types are also its JSON, which is a stored format.

Rates and shifts are fractions of 1. `low` and `high` bound a 95% interval.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from questdeck_runtime.formats import Migration

# Version 2 adds the fields that have defaults, so an older report is read as it is.
SIMULATION_VERSION = 2
MIGRATIONS: dict[int, Migration] = {1: lambda document: document}

Trouble = Literal["failed", "stuck", "stalled"]
Topic = Literal["outcome", "length", "character", "seat", "bot", "ending"]


class _Data(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class WinRate(_Data, frozen=True, kw_only=True):
    """The win rate of a character, a seat or a bot, in the finished games that it was in."""

    id: str
    name: str
    games: int  # a bot in three seats takes part three times
    wins: int  # shared wins included
    rate: float
    low: float
    high: float
    verdict: Literal["high", "low", "even"]  # whether it is off the fair share by more than noise


class Bin(_Data, frozen=True, kw_only=True):
    first: int
    last: int
    games: int


class Length(_Data, frozen=True, kw_only=True):
    """The lengths of finished games: in turns, or in decisions for a story played alone."""

    unit: Literal["turns", "decisions"]
    mean: float
    shortest: int
    p10: int
    median: int
    p90: int
    longest: int
    histogram: tuple[Bin, ...]  # of equal widths, with no gaps


class Shift(_Data, frozen=True, kw_only=True):
    """The win rate of the seats that had a card, less that of the others: a correlation."""

    seats: int
    wins: int
    rate: float
    shift: float
    low: float
    high: float
    significant: bool  # corrected for the number of cards


class CardUse(_Data, frozen=True, kw_only=True):
    """In finished games, all copies together. A shift needs seats with the card and without."""

    id: str
    name: str
    kind: str
    games: int  # in which it was drawn or played
    drawn: int
    played: int
    discarded: int  # from a hand, unplayed
    when_drawn: Shift | None
    when_played: Shift | None


class ChapterUse(_Data, frozen=True, kw_only=True):
    label: str
    title: str
    games: int


class EndingUse(_Data, frozen=True, kw_only=True):
    ending: Literal["completed", "ended", "failed"]
    chapter: str  # its label
    games: int


class StoryUse(_Data, frozen=True, kw_only=True):
    """Every chapter and ending is listed, with the number of games that reached it."""

    id: str
    name: str
    games: int
    chapters: tuple[ChapterUse, ...]
    endings: tuple[EndingUse, ...]


class Replay(_Data, frozen=True, kw_only=True):
    game: int  # from 1
    seed: int
    turn: int
    decisions: int
    file: str
    command: str  # that opens it


class Fault(_Data, frozen=True, kw_only=True):
    """One way in which games did not finish."""

    status: Trouble
    message: str
    file: str | None
    line: int | None
    games: int
    replays: tuple[Replay, ...]


class Offer(_Data, frozen=True, kw_only=True):
    """How often an option was on offer for one card, and how often it was taken."""

    id: str
    name: str
    offered: int
    taken: int
    tried: int | None = None  # in the learned bot's training


class OptionUse(_Data, frozen=True, kw_only=True):
    """Counted in decisions, of all games, in which there was something else to choose."""

    id: str
    text: str
    file: str
    line: int
    story: str | None
    offered: int
    taken: int
    cards: tuple[Offer, ...]
    tried: int | None = None  # in the learned bot's training


class GameEnd(_Data, frozen=True, kw_only=True):
    """A line that ended games. `text` is the prose before it, or else the title of its rule."""

    text: str
    file: str
    line: int
    games: int


class Mean(_Data, frozen=True, kw_only=True):
    games: int
    mean: float
    low: float
    high: float


class Reading(Mean, frozen=True, kw_only=True):
    """A measure when a turn is over, in the finished games that went on, or else at their end."""

    turn: int | None
    winners: float | None  # the mean of the seats that won


class MeasureSeries(_Data, frozen=True, kw_only=True):
    name: str
    by_seat: bool  # then each game gives the mean of its seats
    turns: tuple[Reading, ...]
    end: Reading | None


class Findings(_Data, frozen=True, kw_only=True):
    """`games` is `finished + stalled + stuck + failed`."""

    games: int
    finished: int
    stalled: int  # cut off at the limit
    stuck: int  # with nothing to choose
    failed: int  # by a rule that went wrong
    decisions: int
    wins: dict[str, int]  # by character, or by `seat-N` where there are none
    shared_wins: int  # finished games with several winners
    no_winner: int  # finished games with none
    fair_share: float  # the win rate of the average seat
    cooperative: bool  # several played, and always won or lost together
    characters: tuple[WinRate, ...]
    seats: tuple[WinRate, ...]
    bots: tuple[WinRate, ...]  # only when different bots met
    length: Length | None
    cards: tuple[CardUse, ...]
    stories: tuple[StoryUse, ...]
    faults: tuple[Fault, ...]
    options: tuple[OptionUse, ...] = ()
    ends: tuple[GameEnd, ...] = ()
    seat_decisions: Mean | None = None  # that had several options, for one seat in one game
    lead_changes: Mean | None = None  # by the ruleset's score, between turns
    measures: tuple[MeasureSeries, ...] = ()


class Difference(_Data, frozen=True, kw_only=True):
    """A rate, or a mean length, over the pairs of games in which both versions have it."""

    topic: Topic
    id: str
    name: str
    pairs: int
    before: float
    after: float
    change: float
    low: float
    high: float
    p: float  # corrected for the number of differences
    significant: bool


class Comparison(_Data, frozen=True, kw_only=True):
    ref: str | None  # the git ref of the version before
    changes: tuple[str, ...]  # each `card.field=value` of the version after
    before: Findings
    differences: tuple[Difference, ...]
    bot: str | None = None  # that played `before`, on the same content


class SweepPoint(_Data, frozen=True, kw_only=True):
    value: str
    games: int
    finished: int
    won: WinRate | None  # by the table, where nobody competes
    characters: tuple[WinRate, ...]
    seats: tuple[WinRate, ...]
    length: Mean | None
    measures: dict[str, Mean]  # at the end of the game


class Sweep(_Data, frozen=True, kw_only=True):
    name: str
    points: tuple[SweepPoint, ...]


class Caution(_Data, frozen=True, kw_only=True):
    """A reason to doubt the figures."""

    code: Literal[
        "no-score", "limit", "stand-off", "untaken", "unused-cards", "unseen-chapters",
        "bots-disagree", "one-training", "measure",
    ]  # fmt: skip
    message: str


class Bound(_Data, frozen=True, kw_only=True):
    """A figure beside the range that the project states. It `fails` if all its interval is out."""

    topic: Literal["character-wins", "seat-wins", "table-wins", "finished", "length"]
    name: str
    least: float
    most: float
    value: float
    low: float
    high: float
    verdict: Literal["holds", "unsure", "fails"]


class Training(_Data, frozen=True, kw_only=True):
    games: int
    inherited: int  # the games of the bot that it started from, which learnt on other content


class Setup(_Data, frozen=True, kw_only=True):
    game: str
    title: str
    mission: str | None
    mission_title: str | None
    story: str | None  # when one is played alone; completing it counts as a win
    players: int
    bots: tuple[str, ...]  # one for each seat, moved on a seat every game
    settings: dict[str, str]
    seed: int
    games: int  # asked for
    max_turns: int
    fingerprint: str = ""  # of the rules and values on disk, so that a site can tell it is old
    training: Training | None = None  # of the learned bot


class Simulation(Findings, frozen=True, kw_only=True):
    """A whole report. In a comparison, its findings are those of the newer version."""

    format: Literal["questdeck-simulation"]
    version: int
    setup: Setup
    interrupted: bool
    comparison: Comparison | None
    sweep: Sweep | None = None
    warnings: tuple[Caution, ...] = ()
    bounds: tuple[Bound, ...] = ()
