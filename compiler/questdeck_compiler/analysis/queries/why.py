"""How play gets to a chapter, an ending or a card, or why it cannot."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.analysis.parts import Game
from questdeck_compiler.analysis.play.survey import Survey
from questdeck_compiler.analysis.queries.obstacles import obstacles
from questdeck_compiler.analysis.queries.probes import Setting, may_be_met, probe, rewritten, search
from questdeck_compiler.analysis.statistics.arrival import Extent, on_arrival
from questdeck_dsl.diagnostics import Witness
from questdeck_runtime.errors import RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.state import State

# One question may take longer than a whole check does.
_MORE_PLAY = 10
_SHARE_OF_RANGES = 2
_EVERY_PLAY = "Every play of the game was followed, and none gets there."


class Play(Struct, frozen=True):
    """`steps` has each choice and roll in words. The `seed` settles a ruleset's shuffles."""

    choices: tuple[str, ...]
    rolls: tuple[int, ...] = ()
    steps: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()
    seed: int | None = None
    players: int | None = None
    story: str = ""  # if it is played alone
    mission: str = ""
    settings: tuple[tuple[str, str], ...] = ()
    draws: tuple[int, ...] = ()


class Why(Struct, frozen=True):
    verdict: Literal["reached", "unreachable", "unknown"]
    reason: str
    play: Play | None = None
    shortest: bool = False  # proved to need the fewest choices
    conditions: tuple[g.Origin, ...] = ()
    ranges: tuple[Extent, ...] = ()  # of the counters, on arrival at a chapter


def why_chapter(story: g.Story, label: str, setting: Setting) -> Why:
    def edit(opener: Any, body: g.Block, _: bool) -> g.Block:
        wanted = isinstance(opener, g.Chapter) and opener.label == label
        return (probe(opener.origin),) if wanted else body

    found = _why_probed(rewritten(story, edit), setting, "No chain of `goto` lines leads there.")
    if found.verdict == "unreachable" or not story.stands_alone:
        return found
    ranges = on_arrival(story, label, setting.limits, setting.limits.search // _SHARE_OF_RANGES)
    return replace(found, ranges=tuple(ranges))


def why_ending(story: g.Story, ending: g.Ending, setting: Setting) -> Why:
    def is_wanted(node: g.Node) -> bool:
        return isinstance(node, g.End) and node.ending == ending

    def edit(_: object, body: g.Block, __: bool) -> list[g.Statement]:
        return [probe(line.origin) if is_wanted(line) else line for line in body]

    unlinked = f"No chain of `goto` lines leads to an `end {ending}`."
    if not any(map(is_wanted, walk(story.chapters))):
        unlinked = f"No chapter has an `end {ending}`."
    found = _why_probed(rewritten(story, edit), setting, unlinked)
    if found.verdict == "unreachable" and not story.stands_alone:
        reason = f"{found.reason} This is about the story's own lines: the rules may also end it."
        return Why(found.verdict, reason, conditions=found.conditions)
    return found


def _why_probed(story: g.Story, setting: Setting, unlinked: str) -> Why:
    answer = search(story, _with_more_play(setting))
    if answer.doubt:
        return Why("unknown", f"It is undecided, because {answer.doubt}.")
    if answer.evidence is None:
        if not story.stands_alone and may_be_met(story, setting) is not False:
            return Why("unreachable", _EVERY_PLAY)
        found = obstacles(story, setting)
        reason = "These conditions cannot all go the way that they must, in one play:"
        if len(found.conditions) == 1:
            reason = "This condition never goes the way that it must:"
        if not found.minimal:
            reason = f"{reason[:-1]} (some may be beside the point):"
        reason = reason if found.conditions else unlinked
        return Why("unreachable", reason, conditions=found.conditions)
    witness = answer.evidence.witness
    if witness is None:
        return Why("reached", "The play that shows it is too long to give here.")
    if witness.assumes:
        play = Play(witness.choices, witness.rolls, assumes=witness.assumes)
        return Why("reached", "It takes some help from the rest of the game.", play)
    if witness.players is None and not story.stands_alone:
        witness = replace(witness, mission=setting.mission or "", seed=0)
    state = _played(setting.graph_with(story), witness)
    if (state.stuck, state.stuck_at) != ("no-option", answer.origin):
        return Why("unknown", "It is undecided, because the play that was found does not replay.")
    play = _play(witness, state)
    if story.stands_alone and not answer.evidence.is_shortest:
        return Why("reached", "The story is too large to list, so a shorter play may exist.", play)
    if story.stands_alone:
        return Why("reached", "No play gets there in fewer choices.", play, shortest=True)
    return Why("reached", "This play is short, but is not proved to be the shortest.", play)


def why_card(card: g.Card, setting: Setting) -> Why:
    from questdeck_compiler.analysis.reach.whole_game import reach

    if not setting.graph.has_rules:
        return Why("unreachable", "There is no ruleset here, so nothing brings a card into play.")
    known = reach(setting.graph, setting.mission)
    if not known.enters_play(card.id):
        return Why("unreachable", known.why_not(card.id))
    game = Game.around(setting.graph, card, setting.mission)
    survey = Survey(game, _with_more_play(setting).limits)
    for part in game.parts:
        if sighting := survey.sighting(part):
            witness = sighting.script().witness()
            state = _played(setting.graph, witness)
            reason = f"{_whereabouts(state, card)}This play is not proved to be the shortest."
            return Why("reached", reason, _play(witness, state))
        if survey.is_exhausted(part):
            return Why("unreachable", _EVERY_PLAY)
    return Why(
        "unknown", "It is undecided: nothing rules it out, but no play was found that meets it."
    )


def _with_more_play(setting: Setting) -> Setting:
    return replace(setting, limits=replace(setting.limits, play=setting.limits.play * _MORE_PLAY))


def _whereabouts(state: State, card: g.Card) -> str:
    zones = [state.v[copy.at] for copy in state.machine.world.things[card.id].copies]
    zone = max(filter(None, zones), key=lambda each: (each.in_play, bool(each.owner)), default=None)
    if zone is None:
        return ""
    return f"It ends up in `{zone.field.name}`{f' ({zone.owner.title})' if zone.owner else ''}. "


def _played(graph: g.Graph, witness: Witness) -> State:
    """A rule that fails after the target is met does not spoil the play."""
    mission, settings = witness.mission or None, dict(witness.settings)
    machine = Machine(graph, mission=mission, players=witness.players, settings=settings)
    state = State(machine, witness.seed or 0, witness.rolls, True)
    state.draws = witness.draws
    with suppress(RuleError, ValueError):
        state.begin_game(witness.story or None)
        for chosen in witness.choices:
            state.apply([offer.letter for offer in state.choices()].index(chosen))
    return state


def _play(witness: Witness, state: State) -> Play:
    names = ("choices", "rolls", "seed", "players", "story", "mission", "settings", "draws")
    return Play(steps=_in_words(state), **{name: getattr(witness, name) for name in names})


def _in_words(state: State) -> tuple[str, ...]:
    return tuple(
        f'Choose "{entry.text}"' if entry.kind == "choice" else f"Roll {entry.text}"
        for entry in state.read_log()
        if entry.kind in ("choice", "roll")
    )
