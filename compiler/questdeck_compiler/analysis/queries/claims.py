"""`false-claim`: an `always`, a `never` or a bound on odds does not hold."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from questdeck_compiler.analysis.blocks import BlockOwner
from questdeck_compiler.analysis.flow import inputs_of
from questdeck_compiler.analysis.messages import missing_witness, when
from questdeck_compiler.analysis.odds.figures import (
    Bounds,
    Figure,
    Table,
    describe_bounds,
    highest,
    lowest,
)
from questdeck_compiler.analysis.queries.probes import Answer, Setting, probe, rewritten, search
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import is_count
from questdeck_runtime.graph.walk import walk

_PLAYERS = {
    "best": "seeks that ending",
    "worst": "avoids that ending",
    "random": "picks at random",
}
_LONGEST_FRACTION = 10**200


def false_claims(story: g.Story, setting: Setting) -> Iterator[Diagnostic]:
    yield from _conditions(story, [c for c in story.claims if isinstance(c, g.Claim)], setting)
    yield from _bounds(story, [c for c in story.claims if isinstance(c, g.OddsClaim)], setting)


def _conditions(story: g.Story, claims: list[g.Claim], setting: Setting) -> Iterator[Diagnostic]:
    """One search proves any number of true claims. A false one hides those after it, so halve."""
    if not claims:
        return
    answer = search(_probed(story, claims), setting)
    if not (answer.evidence or answer.doubt):
        return
    if len(claims) > 1:
        yield from _conditions(story, claims[: len(claims) // 2], setting)
        yield from _conditions(story, claims[len(claims) // 2 :], setting)
    elif answer.evidence:
        yield _refutation(claims[0], answer)
    else:
        message = f"It is undecided whether `{claims[0].wording}` is true, because {answer.doubt}."
        fix = "Claim it of the story's own flags and counters, and keep their ranges small."
        yield Diagnostic.warning("unknown", Span(*claims[0].origin), message, fix)


def _probed(story: g.Story, claims: Sequence[g.Claim]) -> g.Story:
    throughout = [claim for claim in claims if not claim.within]
    reads = {claim: inputs_of([claim.condition]).reads for claim in throughout}
    impersonal = [claim for claim in throughout if g.Local(g.YOU) not in walk(claim.condition)]

    def upset_by(node: g.Statement | g.Chapter | BlockOwner, as_reader: bool) -> list[g.Claim]:
        """The claims on the whole story to test after a line, or at the top of its block."""
        if not story.stands_alone:
            idle = isinstance(node, g.Prose | g.Goto | g.End)
            return [] if idle else throughout if as_reader else impersonal
        if isinstance(node, g.Assign) and isinstance(node.target, g.Variable):
            return [claim for claim in throughout if node.target.id in reads[claim]]
        return throughout if node.origin == story.chapters[0].origin else []

    def edit(opener: g.Chapter | BlockOwner, body: g.Block, as_reader: bool) -> list[g.Statement]:
        lines: list[g.Claim] = []
        if not (isinstance(opener, g.Branch) and opener.form in ("options", "rest")):
            lines += [claim for claim in claims if claim.within == opener.origin[1]]
        edited = [probe(opener.origin, claim.condition) for claim in upset_by(opener, as_reader)]
        for line in _merged(body, lines):
            if isinstance(line, g.Claim):
                edited.append(probe(line.origin, line.condition))
            else:
                after = upset_by(line, as_reader)
                edited += [line, *[probe(line.origin, claim.condition) for claim in after]]
        return edited

    return rewritten(story, edit)


def _merged(body: g.Block, claims: list[g.Claim]) -> list[g.Statement | g.Claim]:
    """Each claim above the first line below it. What only keeps count stays above it."""
    merged: list[g.Statement | g.Claim] = []
    waiting = sorted(claims, key=lambda claim: claim.origin)
    for statement in body:
        is_placed = not (type(statement) is g.Assign and is_count(statement.target))
        while waiting and is_placed and waiting[0].origin[1] < statement.origin[1]:
            merged.append(waiting.pop(0))
        merged.append(statement)
    return [*merged, *waiting]


def _refutation(claim: g.Claim, answer: Answer) -> Diagnostic:
    assert answer.evidence is not None and answer.origin is not None
    values = when(answer.flow, answer.evidence.values, inputs_of([claim.condition]).reads)
    place = "get here" if claim.within else f"get past line {answer.origin[1]}"
    return Diagnostic.error(
        "false-claim",
        Span(*claim.origin),
        f"`{claim.wording}` is false: a player can {place}{values or ' when it does not hold'}."
        f"{missing_witness(answer.evidence)}",
        "Change the story so that this play is ruled out, or correct the claim.",
        answer.evidence.witness,
    )


def _bounds(story: g.Story, claims: list[g.OddsClaim], setting: Setting) -> Iterator[Diagnostic]:
    known: dict[tuple[str | None, int], tuple[Table, Sequence[str]] | str] = {}
    for claim in claims:
        who, span = (claim.character, claim.level), Span(*claim.origin)
        if who not in known:
            try:
                known[who] = _odds(story, claim, setting)
            except QuestdeckError as error:
                known[who] = str(error)
        found = known[who]
        if isinstance(found, str):
            message = "It is undecided whether this claim is true: its odds cannot be worked out."
            yield Diagnostic.warning("unknown", span, message, found)
            continue
        odds, assumptions = found
        yield from _judged(claim, odds[claim.ending].by_player()[claim.player], assumptions)


def _judged(claim: g.OddsClaim, chance: Figure, assumptions: Sequence[str]) -> Iterator[Diagnostic]:
    """By what is proved alone. An estimate decides nothing."""
    span, bound = Span(*claim.origin), Fraction(claim.part, claim.whole)
    ends = (lowest(chance), highest(chance))
    holds = [end >= bound if claim.at_least else end <= bound for end in ends]
    found = (
        f"for a player who {_PLAYERS[claim.player]}, the chance of `end {claim.ending}` is"
        f" {_figure(chance)}"
    )
    if not any(holds):
        yield Diagnostic.error(
            "false-claim",
            span,
            f"This claim is false: {found}."
            + "".join(f" {each.rstrip('.')}." for each in assumptions),
            "Change the story's checks, or the claim. `questdeck odds` shows every chance.",
        )
    elif isinstance(chance, Bounds) and not all(holds):
        yield Diagnostic.warning(
            "unknown",
            span,
            f"It is undecided whether this claim is true: {found}. That is all that is proved,"
            f" because {chance.reason}.",
            "Narrow the range of its counters, or draw fewer cards. `questdeck odds` gives an"
            " estimate.",
        )


def _odds(story: g.Story, claim: g.OddsClaim, setting: Setting) -> tuple[Table, Sequence[str]]:
    if story.stands_alone:
        from questdeck_compiler.analysis.odds.standalone import story_odds

        return story_odds(story, setting.limits), ()
    from questdeck_compiler.analysis.odds.rehearsal import ruled_odds

    return ruled_odds(
        setting.graph, story, claim.character, claim.level, setting.mission, setting.limits
    )


def _figure(chance: Figure) -> str:
    if isinstance(chance, Bounds):
        return f"from {describe_bounds(chance)}"
    percent = chance * 100
    if percent.denominator == 1:
        return f"exactly {percent}%"
    about = f"about {float(percent):.6g}%"
    return f"exactly {chance}, {about}" if chance.denominator < _LONGEST_FRACTION else about
