"""Copies of a story with probes in them, and the search for a play that meets one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar, assert_never

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.analysis.blocks import BlockOwner
from questdeck_compiler.analysis.exploration import Exploration, Fault
from questdeck_compiler.analysis.explorer import explore
from questdeck_compiler.analysis.flow import Ask, Flow, Step, lower
from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.analysis.witnesses import Evidence, Replayer, Witnesses
from questdeck_runtime.graph import nodes as g

_PROBE = "#probe"

# From a node with a block, that block, and whether `you` is still the reader, to a new block.
Edit = Callable[[g.Chapter | BlockOwner, g.Block, bool], Sequence[g.Statement]]
_Owner = TypeVar("_Owner", bound=g.Chapter | BlockOwner)


class Setting(Struct, frozen=True):
    """The game that a story belongs to."""

    graph: g.Graph
    mission: str | None
    limits: Limits

    def graph_with(self, story: g.Story) -> g.Graph:
        if story.stands_alone:
            return g.Graph(story.id, (g.Layer(story.id, "project", stories=(story,)),))
        layers = [
            replace(
                layer,
                stories=tuple(story if s.origin == story.origin else s for s in layer.stories),
            )
            for layer in self.graph.layers
        ]
        return replace(self.graph, layers=tuple(layers))


class Answer(Struct, frozen=True):
    """With neither `evidence` nor a `doubt`, it is proved that no play meets a probe."""

    flow: Flow
    evidence: Evidence | None = None
    origin: g.Origin | None = None  # of the probe that is met
    doubt: str = ""  # completes the sentence "It is undecided, because ..."


def offer(origin: g.Origin, name: str, *options: tuple[g.Expression | None, g.Block]) -> g.Choice:
    made = [
        g.Option(origin, f"{name}/{index}", g.Text("", ("",)), condition, body)
        for index, (condition, body) in enumerate(options)
    ]
    return g.Choice(origin, name, tuple(made))


def probe(origin: g.Origin, unless: g.Expression | None = None) -> g.Statement:
    stop = offer(origin, f"{_PROBE}:{origin[1]}", (g.Constant(False), ()))
    if unless is None:
        return stop
    return g.If(origin, (g.Branch(origin, g.Unary("not", unless), (stop,)),))


def rewritten(story: g.Story, edit: Edit) -> g.Story:
    """The story with every block of its chapters edited, the innermost first."""
    chapters = tuple(_edited_block(chapter, edit, True) for chapter in story.chapters)
    return replace(story, chapters=chapters)


def _edited_block(owner: _Owner, edit: Edit, as_reader: bool) -> _Owner:
    body = tuple(_edited_statement(each, edit, as_reader) for each in owner.body)
    return replace(owner, body=tuple(edit(owner, body, as_reader)))


def _edited_statement(node: g.Statement, edit: Edit, as_reader: bool) -> g.Statement:
    match node:
        case (
            g.Prose()
            | g.Assign()
            | g.Goto()
            | g.End()
            | g.Do()
            | g.Pick()
            | g.Break()
            | g.Return()
            | g.Cite()
            | g.Leave()
            | g.Announce()
            | g.Expect()
        ):
            return node
        case g.If():
            branches = tuple(_edited_block(each, edit, as_reader) for each in node.branches)
            return replace(node, branches=branches)
        case g.Choice():
            options = tuple(_edited_block(each, edit, as_reader) for each in node.options)
            return replace(node, options=options)
        case g.Check():
            success = node.success and _edited_block(node.success, edit, as_reader)
            failure = node.failure and _edited_block(node.failure, edit, as_reader)
            return replace(node, success=success, failure=failure)
        case g.Repeat() | g.ForEach() | g.Phase():
            return _edited_block(node, edit, as_reader)
        case g.As():
            return _edited_block(node, edit, False)
        case _:
            assert_never(node)


def search(story: g.Story, setting: Setting) -> Answer:
    """The play with the fewest assumptions, and then the fewest choices, that meets a probe."""
    answer = _from_above(story, setting)
    if story.stands_alone or not (answer.evidence or answer.doubt) or setting.graph.has_errors:
        return answer
    return _from_below(story, setting, answer)


def _from_below(story: g.Story, setting: Setting, above: Answer) -> Answer:
    from questdeck_compiler.analysis.parts import Game
    from questdeck_compiler.analysis.play.survey import Survey

    game, limits = Game.around(setting.graph_with(story), story), setting.limits
    probes = [
        part._replace(node=part.fork)
        for part in game.parts
        if isinstance(part.fork, g.Choice) and part.fork.id.startswith(_PROBE)
    ]
    witness = above.evidence and above.evidence.witness
    if witness and not witness.assumes:  # Only a listing could say better.
        limits = replace(limits, play=0)
    survey = Survey(game, limits, targets=probes)
    met = [(found, part) for part in probes if (found := survey.sighting(part))]
    if met:
        sighting, part = min(met, key=lambda pair: pair[0].rank)
        return Answer(above.flow, Evidence(sighting.script().witness(), {}, {}), part.node.origin)
    if all(map(survey.is_exhausted, probes)):
        return Answer(above.flow)
    if witness and witness.assumes and all(map(survey.is_listed, probes)):
        return Answer(above.flow, doubt="it may depend on a setting that is a number or a text")
    return above


def _from_above(story: g.Story, setting: Setting) -> Answer:
    seen, witnesses = _explored(story, setting)
    met = [(witnesses.evidence(fault), fault) for fault in _probes(seen, seen.empty_choices)]
    if met:
        evidence, fault = min(met, key=lambda pair: _length(pair[0]))
        step = seen.flow.steps[fault.step]
        assert isinstance(step, Ask)
        return Answer(seen.flow, evidence, step.choice.origin)
    if not seen.complete:
        return Answer(seen.flow, doubt=f"the story is too big: {seen.limit}")
    if _probes(seen, seen.doubts):
        doubt = "it depends on the rest of the game, and no play was found that settles it"
        return Answer(seen.flow, doubt=doubt)
    return Answer(seen.flow)


def may_be_met(story: g.Story, setting: Setting) -> bool | None:
    """Quicker than `search`, as nothing is replayed. None if the story is too big to tell."""
    if story.stands_alone:
        seen = _probed(story, setting)
        return True if _probes(seen, seen.empty_choices) else False if seen.complete else None
    from questdeck_compiler.analysis.ruled.effects import Surroundings
    from questdeck_compiler.analysis.ruled.search import Search
    from questdeck_compiler.analysis.ruled.steps import Lowered

    lowered = Lowered(story, Surroundings(setting.graph_with(story)))
    found = Search(lowered, setting.limits)
    if any(states and _is_probe(lowered.steps[at]) for at, states in found.stops.items()):
        return True
    return None if found.limit else False


def _explored(story: g.Story, setting: Setting) -> tuple[Exploration, Witnesses]:
    if story.stands_alone:
        seen = _probed(story, setting)
        return seen, Replayer(seen.flow, setting.limits)
    from questdeck_compiler.analysis.ruled.effects import Surroundings
    from questdeck_compiler.analysis.ruled.proofs import RuledProofs

    around = Surroundings(setting.graph_with(story))
    proofs = RuledProofs(story, around, setting.mission, setting.limits)
    return proofs.seen, proofs


def _probed(story: g.Story, setting: Setting) -> Exploration:
    flow = lower(story)
    return explore(flow, setting.limits, [at for at in flow.depth if _is_probe(flow.steps[at])])


def _is_probe(step: Step) -> bool:
    return isinstance(step, Ask) and step.choice.id.startswith(_PROBE)


def _probes(seen: Exploration, faults: Sequence[Fault]) -> list[Fault]:
    return [fault for fault in faults if _is_probe(seen.flow.steps[fault.step])]


def _length(evidence: Evidence) -> tuple[int, ...]:
    play = evidence.witness
    return (0, len(play.assumes), len(play.choices), len(play.rolls)) if play else (1,)
