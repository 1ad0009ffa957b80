"""What a whole game can never do: bring in a card, fire a trigger, run a block, or be won."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from questdeck_compiler.analysis.blame import blame, in_mission
from questdeck_compiler.analysis.game.dead_blocks import dead_blocks
from questdeck_compiler.analysis.game.loops import trigger_loops
from questdeck_compiler.analysis.parts import adds_to_play
from questdeck_compiler.analysis.reach.atoms import YES
from questdeck_compiler.analysis.reach.whole_game import Reach, reach, reaches
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g

if TYPE_CHECKING:
    from questdeck_compiler.analysis.reach.reasons import Step
    from questdeck_compiler.analysis.reach.sites import Site
    from questdeck_compiler.lower.compilation import Compilation

# Proving a lock means working the whole game out again.
_MOST_LOCKS = 12
_TURN = frozenset({"play the game", "start the next turn", "take a turn"})


def game_faults(compilation: Compilation) -> Iterator[Diagnostic]:
    """Something is unused only if no mission that has it uses it."""
    graph = compilation.graph
    missions: list[str | None] = [layer.id for layer in graph.missions]
    own = [layer for layer in compilation.own_layers if layer.role != "tests"]
    if not any(not layer.home and adds_to_play(layer) for layer in own):
        missions = [*{m: None for x in own if x.home for m in graph.missions_with(x)}]
    elif graph.default_mission is None:
        missions.append(None)
    if any(_has_turns(graph, mission) for mission in missions):
        yield from _Findings(compilation, own, reaches(graph, missions)).all()


def _has_turns(graph: g.Graph, mission: str | None) -> bool:
    """Rules without a turn of their own are a vocabulary or a base, not yet a game."""
    return any(
        procedure.id in _TURN
        for layer in graph.layers_of(mission)
        if layer.role != "prelude"
        for procedure in layer.procedures
    )


class _Findings:
    def __init__(self, compilation: Compilation, own: list[g.Layer], games: list[Reach]) -> None:
        self.compilation, self.own, self.games = compilation, own, games
        self._locks_tried = 0
        self._unused: set[str] = set()

    def all(self) -> Iterator[Diagnostic]:
        for layer in self.own:
            games = [game for game in self.games if any(layer is x for x in game.edition.layers)]
            if games and all(game.complete for game in games):
                yield from self._cards(layer, games)
                yield from self._flags(layer, games)
                yield from self._triggers(layer, games)
                yield from dead_blocks(layer, games)
        once: dict[tuple[str, Span], Diagnostic] = {}
        for game in self.games:
            is_game = game.complete and _has_turns(game.graph, game.mission)
            for fault in (*self._victory(game), *self._loops(game)) if is_game else ():
                once.setdefault((fault.code, fault.span), fault)
        yield from once.values()

    def _cards(self, layer: g.Layer, games: list[Reach]) -> Iterator[Diagnostic]:
        for card in layer.cards:
            having = [game for game in games if card.id in game.atoms.things]
            if not having or any(game.enters_play(card.id) for game in having):
                continue
            game = having[0]
            is_piece = game.atoms.kinds["piece"] & game.atoms.things[card.id]
            if is_piece or game.edition.cards[card.id].origin != card.origin:
                continue
            from questdeck_compiler.analysis.game.locks import lock_on_card

            self._unused.add(card.id)
            name = card.title or card.id
            if self._may_try(game, ("card", card.id)) and (site := lock_on_card(game, card.id)):
                yield self._locked(game, site, f"The only way to get {name}", card.origin)
            else:
                message = f"{name} can never enter play. {game.why_not(card.id)}"
                fix = "Have a rule, card or story bring it in, or take it out of the game."
                yield Diagnostic.warning("unused-card", Span(*card.origin), message, fix)

    def _flags(self, layer: g.Layer, games: list[Reach]) -> Iterator[Diagnostic]:
        fields = [*layer.fields, *(field for kind in layer.kinds for field in kind.fields)]
        fields += [f for story in layer.stories if not story.stands_alone for f in story.variables]
        for flag in fields:
            if (flag.role, flag.type.name) != ("state", "flag") or any(
                (game.flow.held((False, flag.id)) | game.flow.held((True, flag.id))) & YES
                for game in games
            ):
                continue
            # A flag that no running line looks at cannot be what stands in the way.
            for game in (game for game in games if game.flow.is_read(flag.id)):
                from questdeck_compiler.analysis.game.locks import lock_on_flag

                if self._may_try(game, ("field", flag.id)) and (site := lock_on_flag(game, flag)):
                    yield self._locked(
                        game, site, f"The only way to set `{flag.name}`", flag.origin
                    )
                    break

    def _may_try(self, game: Reach, topic: tuple[str, str]) -> bool:
        self._locks_tried += bool(game.reasons.never_run(topic))
        return self._locks_tried <= _MOST_LOCKS

    def _locked(self, game: Reach, site: Site, subject: str, declared: g.Origin) -> Diagnostic:
        from questdeck_compiler.analysis.reach.reasons import line, told

        steps, origin = game.reasons.of_site(site), site.statement.origin
        message = f"{subject} ({line(origin)}) needs it already. {told(steps)}"
        span = blame(self.compilation, game.mission, origin, *_origins(steps), declared)
        fix = "Add a way that does not depend on it, or loosen the condition."
        return Diagnostic.error("locked-key", span, message, fix)

    def _triggers(self, layer: g.Layer, games: list[Reach]) -> Iterator[Diagnostic]:
        bearers: list[g.Rule | g.Kind | g.Story | g.Card] = [*layer.rules, *layer.kinds]
        bearers += [*layer.stories, *(card for card in layer.cards if card.id not in self._unused)]
        for trigger in (each for bearer in bearers for each in bearer.behaviour.triggers):
            if any(_is_used(trigger, game) for game in games):
                continue
            having = [game for game in games if self._has_bearer(trigger, game)]
            if having:
                from questdeck_compiler.analysis.reach.reasons import told

                game = max(having, key=lambda game: id(trigger) in game.flow.notes.heard)
                message = f"This trigger can never fire. {told(game.reasons.of_trigger(trigger))}"
                fix = "Wait for a moment that does reach it, loosen its condition, or remove it."
                yield Diagnostic.warning("dead-trigger", Span(*trigger.origin), message, fix)

    def _has_bearer(self, trigger: g.Trigger, game: Reach) -> bool:
        """One that is in this game, and has not been reported already."""
        return any(
            each is trigger and not (bearers and set(game.atoms.meanings(bearers)) <= self._unused)
            for each, bearers in game.atoms.triggers.get(trigger.moment, ())
        )

    def _victory(self, game: Reach) -> Iterator[Diagnostic]:
        if found := _obstacle_to_victory(game):
            problem, origins = found
            span = blame(self.compilation, game.mission, *origins)
            message, fix = (
                in_mission(game.mission) + problem,
                "Provide what it needs, or ask for less.",
            )
            yield Diagnostic.error("no-victory", span, message, fix)

    def _loops(self, game: Reach) -> Iterator[Diagnostic]:
        for ring, is_sure in trigger_loops(game):
            from questdeck_compiler.analysis.reach.reasons import line, wording

            moments = game.edition.moments
            each = [f"{wording(moments[one.moment])} on {line(one.origin)}" for one in ring]
            if len(ring) == 1:
                message = f"The trigger for {each[0]} fires itself again, for ever."
            else:
                message = f"These triggers fire each other for ever: {'; '.join(each)}."
            span = blame(self.compilation, game.mission, *(one.origin for one in ring))
            fix = "Give one of them an `if` that stops holding, such as a flag that it sets."
            if is_sure:
                yield Diagnostic.error("trigger-loop", span, message, fix)
            else:
                doubt = "That takes their cards to be in play together, which is undecided."
                yield Diagnostic.warning("unknown", span, f"{message} {doubt}", fix)


def why_no_victory(game: Reach) -> str:
    if found := _obstacle_to_victory(game):
        return found[0]
    return "" if game.may_be_won and game.ends else "No rule ends the game with a winner."


def _obstacle_to_victory(game: Reach) -> tuple[str, list[g.Origin]] | None:
    """The problem in words, and the lines that may be to blame."""
    can_win = game.may_be_won
    if can_win and game.ends:
        return None
    game = reach(game.graph, game.mission)
    from questdeck_compiler.analysis.reach.reasons import Step, line, told

    reasons, prelude = game.reasons, game.edition.layers[0].procedures
    wins = reasons.sites["field", "winners"]
    ends = [*reasons.sites["action", "end the game"], *reasons.sites["phase", "game"]]
    ends = [site for site in ends if not any(site.holder is each for each in prelude)]
    if wins and not can_win:
        problem, sites = "Nobody can ever win.", wins
    elif (wins or ends) and not game.ends:
        problem, sites = "The game can never end.", ends
    else:
        return None  # A game that says nothing of winning or ending is not meant to have them.
    if not sites:
        origin, steps = wins[0].statement.origin, [Step("Nothing uses `end the game`.")]
    else:
        site = min(sites, key=reasons.is_replaced)
        origin = site.statement.origin
        if game.runs(site.statement):
            steps = [Step(f"The list of winners on {line(origin)} is always empty.")]
        else:
            steps = [Step(f"That takes {line(origin)}, which never runs.")]
            steps += reasons.of_site(site)
    return f"{problem} {told(steps)}", [*reversed(_origins(steps)), origin]


def _origins(steps: list[Step]) -> list[g.Origin]:
    return [step.origin for step in steps if step.origin]


def _is_used(trigger: g.Trigger, game: Reach) -> bool:
    """A moment that is only ever asked about with `responds to` marks cards, and need not fire."""
    notes = game.flow.notes
    is_mark = trigger.moment in notes.asked_about and not notes.announcements[trigger.moment]
    return game.runs(trigger) or (is_mark and not game.reasons.sites["moment", trigger.moment])
