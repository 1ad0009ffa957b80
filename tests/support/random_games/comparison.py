"""Holds what `check` and `odds` say of a game against the oracle."""

from fractions import Fraction
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace
from rulesets import compile_files

from questdeck_compiler.analysis.limits import DEFAULT_LIMITS
from questdeck_compiler.analysis.odds.figures import Bounds
from questdeck_compiler.analysis.odds.rehearsal import ruled_odds
from questdeck_compiler.cache.reuse import NO_CACHE
from questdeck_compiler.check.coverage import covered
from questdeck_compiler.check.findings import all_findings
from questdeck_runtime.errors import PlayError, QuestdeckError
from questdeck_runtime.graph import nodes as g
from random_games.expected import ERRORS, NEVERS, Expected
from random_games.marks import at
from random_games.plays import TooBig
from random_games.replay import Replay, Tables
from random_games.true_odds import RehearsalFails, true_odds
from random_games.truth import RUNAWAY, Truth

# `exact` is `check` as users run it. The next two treat a small game as a large one.
# A tenth of the usual directed play is ample here, and hides less of the side from above.
LIMITS = {"exact": {}, "directed": {"listing": 0, "play": 400}, "above": {"listing": 0, "play": 0}}
# `bounds` stops the odds short in each of these ways. What is then said must still hold.
_SHORT = ({"work": 400}, {"work": 4_000}, {"states": 100}, {"arithmetic": 60})
MODES = (*LIMITS, "odds", "bounds")
_PLAY_FOR_COVERAGE = 2  # `--coverage` multiplies it by hundreds
_PLAYERS = ("best", "worst", "random")


class Disagreement(NamedTuple):
    mode: str
    kind: str  # what a shrunk game must keep
    detail: str

    def __str__(self):
        return f"[{self.mode}] {self.kind}: {self.detail}"


class Row(NamedTuple):
    """Of `check --coverage`, with the mark that a play leaves if it shows the part."""

    mark: tuple
    verdict: str
    witness: object = None


class Judge:
    """Raises `TooBig` for a game whose plays the oracle cannot list."""

    def __init__(self, files):
        self.compilation = compile_files(files)
        if self.compilation.diagnostics:
            raise ValueError(f"The game does not compile: {self.compilation.diagnostics[0]}")
        self.graph = self.compilation.graph
        self.truth = Truth(self.graph)
        self.expected = Expected(self.truth)
        self.odds = cache(self._true_odds)
        self.replay = cache(partial(Replay, Tables(self.graph)))
        self.odds_claims = {
            claim.origin[:2]: (story, claim)
            for story in self.graph.stories
            for claim in story.claims
            if isinstance(claim, g.OddsClaim)
        }

    def disagreements(self, mode):
        if mode in ("odds", "bounds"):
            cases = product(self.rehearsals(), _SHORT if mode == "bounds" else [{}])
            found = [each for case, short in cases for each in self._compare_odds(*case, short)]
        else:
            limits, exact = replace(DEFAULT_LIMITS, **LIMITS[mode]), mode == "exact"
            rows, game = self._rows(limits)
            # Directed play is what `--coverage` changes; without it, one pass serves for both.
            game = None if mode == "directed" else game
            findings = all_findings(self.compilation, limits, NO_CACHE, game)
            found = self.of_findings(findings, exact) + self.of_coverage(rows, exact)
        return [Disagreement(mode, *each) for each in found]

    # Findings

    def of_findings(self, findings, exact):
        found = []
        for finding in findings:
            if problem := self._objection(finding, exact):
                where = f"{finding.span.file}:{finding.span.line}"
                detail = f"{where} {finding.message} {finding.witness or ''}"
                found.append((f"{problem} {finding.code}", detail))
        if exact:
            found += [(f"missed {code}", str(at)) for code, at in self.expected.missed(findings)]
            reported = {each.span[:2] for each in findings if each.code == "false-claim"}
            found += [
                ("missed false-claim on odds", str(place))
                for place in self.odds_claims.keys() - reported
                if self._holds(place) is False
            ]
        return found

    def _objection(self, finding, exact):
        code, place, witness = finding.code, finding.span[:2], finding.witness
        if place in self.odds_claims and code in ("unknown", "false-claim"):
            holds = self._holds(place)
            if code == "unknown":
                return "needless" if exact and holds is not None else ""
            return "false" if holds else ""
        if code == "unknown":
            return "needless" if exact and not self.truth.numbers else ""
        if code in NEVERS:
            return self.expected.objection_to_never(finding, exact)
        if code not in (*ERRORS, "short-deck"):
            return ""  # A slip of style, which no play can bear out or refute.
        if witness is None:
            is_proved = code == "trigger-loop" and RUNAWAY in self.truth.marks
            return "" if is_proved and not exact else "no witness for"
        if exact and witness.assumes:
            return "assumptions for"
        if exact and code in ERRORS and not self.expected.allows(finding):
            return "false"
        try:
            return "" if self.replay(witness).shows(finding) else "wrong witness for"
        except PlayError:
            return "broken witness for"

    # Coverage

    def _rows(self, limits):
        short = replace(limits, play=min(limits.play, _PLAY_FOR_COVERAGE))
        verdicts, game = covered(self.compilation, short, NO_CACHE)
        rows = [
            Row(
                ("victory", part.variants[0], 0)
                if part.kind == "victory"
                else at(part.kind, part.node.origin),
                "shown" if witness else "impossible" if is_impossible else "undecided",
                witness,
            )
            for part, witness, is_impossible in verdicts
        ]
        return rows, game

    def of_coverage(self, rows, exact):
        found = [
            (f"{problem} {row.mark[0]}", f"{row.mark[1:]} {row.witness or ''}")
            for row in rows
            if (problem := self._objection_to_row(row, exact))
        ]
        missing = self.expected.parts() - {row.mark for row in rows}
        return found + [(f"no verdict on {what}", str(place)) for what, *place in missing]

    def _objection_to_row(self, row, exact):
        (what, *place), witness = row.mark, row.witness
        if row.verdict == "undecided":
            return "undecided" if exact and not self.truth.numbers else ""
        if row.verdict == "impossible":
            return "falsely impossible" if self.expected.is_possible(row.mark) else ""
        if witness.assumes or witness.story not in ("", *(each.id for each in self.truth.unread)):
            return "no real play for"
        try:
            marks = self.replay(witness).marks
        except PlayError:
            return "broken witness for"
        is_seen = row.mark in marks or (what == "card" and ("laid out", *place) in marks)
        return "" if is_seen else "wrong witness for"

    # Odds

    def rehearsals(self):
        """Each story, character and level that has odds."""
        replaced = {each.id for layer in self.graph.content[1:] for each in layer.procedures}
        heroes = [card.id for card in self.graph.cards if card.kind == "hero"]
        cast = heroes if "whoever may read <story>" in replaced else [None]
        return list(product(self.graph.stories, cast, range(1 + ("the top level" in replaced))))

    def _mission(self, story):
        homes = (layer.id for layer in self.graph.missions if story in layer.stories)
        return next(homes, self.graph.default_mission)

    def _true_odds(self, story, who, level):
        """None where the oracle has none."""
        try:
            return true_odds(self.graph, story, self._mission(story), who, level)
        except (TooBig, RehearsalFails):
            return None

    def _holds(self, place):
        story, claim = self.odds_claims[place]
        if (odds := self.odds(story, claim.character, claim.level)) is None:
            return None
        chance = odds[claim.ending][_PLAYERS.index(claim.player)]
        bound = Fraction(claim.part, claim.whole)
        return chance >= bound if claim.at_least else chance <= bound

    def _compare_odds(self, story, who, level, short):
        if self.odds(story, who, level) is None:
            return []
        try:
            odds, _ = ruled_odds(
                self.graph, story, who, level, None, replace(DEFAULT_LIMITS, **short)
            )
        except QuestdeckError as error:
            return [("no odds", f"{story.id}: {error}")]
        said = {end: tuple(getattr(each, p) for p in _PLAYERS) for end, each in odds.items()}
        return self.of_odds(story, who, level, said, exact=not short)

    def of_odds(self, story, who, level, said, exact):
        found = []
        for ending, figures in self.odds(story, who, level).items():
            for player, ours, theirs in zip(_PLAYERS, figures, said[ending], strict=True):
                detail = (
                    f"{story.id}, {who}, level {level}, {player} {ending}: {theirs}, not {ours}"
                )
                if not isinstance(theirs, Bounds):
                    found += [("wrong fraction", detail)] * (ours != theirs)
                elif not theirs.low <= ours <= theirs.high:
                    found.append(("wrong bounds", detail))
                elif exact:
                    found.append(("no fraction", detail))
        return found
