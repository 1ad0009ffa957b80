"""How play gets to a chapter, an ending or a card, or why it cannot."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from questdeck_compiler.analysis.machines import table
from questdeck_compiler.analysis.queries.obstacles import obstacles
from questdeck_compiler.analysis.queries.probes import Setting, probe, rewritten, search
from questdeck_runtime.bots import BOTS
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.state import State, start_game
from questdeck_runtime.vm.things import Thing
from questdeck_runtime.vm.visibility import seen_by

# The search for a card: decisions in all of its games, and in any one.
_DECISIONS = 20_000
_DECISIONS_PER_GAME = 400
_GAMES = 300


class Play(Struct, frozen=True):
    """`steps` has each choice and roll in words. The `seed` settles a ruleset's shuffles."""

    choices: tuple[str, ...]
    rolls: tuple[int, ...] = ()
    steps: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()
    seed: int | None = None
    players: int | None = None


class Why(Struct, frozen=True):
    verdict: Literal["reached", "unreachable", "unknown"]
    reason: str
    play: Play | None = None
    shortest: bool = False  # proved to need the fewest choices
    conditions: tuple[g.Origin, ...] = ()


def why_chapter(story: g.Story, label: str, setting: Setting) -> Why:
    def edit(opener: Any, body: g.Block, _: bool) -> g.Block:
        wanted = isinstance(opener, g.Chapter) and opener.label == label
        return (probe(opener.origin),) if wanted else body

    return _why_probed(rewritten(story, edit), setting, "No chain of `goto` lines leads there.")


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
    answer = search(story, setting)
    if answer.doubt:
        return Why("unknown", f"It is undecided, because {answer.doubt}.")
    if answer.evidence is None:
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
    from questdeck_runtime.vm.machine import Machine

    machine = Machine(
        setting.graph_with(story), mission=None if story.stands_alone else setting.mission
    )
    state = _played(start_game(machine, story=story.id, rolls=witness.rolls), witness.choices)
    if (state.stuck, state.stuck_at) != ("no-option", answer.origin):
        return Why("unknown", "It is undecided, because the play that was found does not replay.")
    play = Play(
        witness.choices, witness.rolls, _in_words(state), seed=None if story.stands_alone else 0
    )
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
    machine = table(setting.graph, setting.mission)
    copies = machine.world.things[card.id].copies
    best: tuple[int, list[str]] | None = None
    left = _DECISIONS
    for seed in range(_GAMES):
        most = min(left, len(best[1]) - 1 if best else _DECISIONS_PER_GAME)
        if most < 0:
            break
        choices: list[str] = []
        bot = BOTS["greedy" if seed % 8 == 7 else "random"]
        try:
            state = start_game(machine, seed=seed, log=False)
            dealt = state.copy()
            while not (place := _in_play(state, dealt, copies)):
                if state.status != "waiting" or len(choices) >= most:
                    break
                index = bot(state, seed)
                choices.append(state.choices()[index].letter)
                state.apply(index)
            if place:
                best = (seed, choices)
        except QuestdeckError:
            pass  # A rule that goes wrong spoils this game only.
        left -= len(choices) + 1
    if best is not None:
        state = _played(start_game(machine, seed=best[0]), best[1])
        if place := _in_play(state, start_game(machine, seed=best[0], log=False), copies):
            steps = _in_words(state)
            play = Play(tuple(best[1]), steps=steps, seed=best[0], players=machine.players)
            reason = f"It ends up in {place}. Bots found this play; it is not proved the shortest."
            return Why("reached", reason, play)
    reason = "It is undecided: nothing rules it out, but a few games between bots never met it."
    return Why("unknown", reason)


def _in_play(state: State, dealt: State, copies: Sequence[Thing]) -> str:
    """Where a copy lies, if it is in play or held, or has come to light since the deal."""
    for copy in copies:
        zone = state.v[copy.at]
        if zone is None or not (zone.in_play or seen_by(state, copy)):
            continue
        changed = any(state.v[slot] != dealt.v[slot] for slot in (copy.at, copy.seen))
        if zone.in_play or zone.owner or changed:
            return f"`{zone.field.name}`" + (f" ({zone.owner.title})" if zone.owner else "")
    return ""


def _played(state: State, choices: Sequence[str]) -> State:
    for chosen in choices:
        letters = [offer.letter for offer in state.choices()]
        if chosen not in letters:
            break
        state.apply(letters.index(chosen))
    return state


def _in_words(state: State) -> tuple[str, ...]:
    return tuple(
        f'Choose "{entry.text}"' if entry.kind == "choice" else f"Roll {entry.text}"
        for entry in state.read_log()
        if entry.kind in ("choice", "roll")
    )
