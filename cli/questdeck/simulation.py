"""From what was asked for on the command line to a finished simulation."""

from __future__ import annotations

import sys
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from questdeck.sweeps import Sweep, read_sweep
from questdeck_compiler.diagnostics import ContentError, locate
from questdeck_compiler.load import Opened, open_paths
from questdeck_compiler.project.discovery import project_settings
from questdeck_compiler.project.folders import is_project
from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.bots import BOT_NAMES, LEARNED
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.nodes import Graph
from questdeck_runtime.simulation import results, workers
from questdeck_runtime.simulation.bounds import judged
from questdeck_runtime.simulation.cautions import cautions
from questdeck_runtime.simulation.comparison import differences
from questdeck_runtime.simulation.fingerprint import fingerprint
from questdeck_runtime.simulation.plan import Plan
from questdeck_runtime.simulation.replays import Replayer
from questdeck_runtime.simulation.summary import findings, sweep_point
from questdeck_runtime.text import counted
from questdeck_workbench.console.progress import progress
from questdeck_workbench.console.screen import Screen
from questdeck_workbench.console.training import trained

_USUAL_PLAYERS = 4


class Request(Struct, frozen=True, kw_only=True):
    paths: tuple[str, ...]
    mission: str | None
    story: str | None
    players: int | None
    games: int
    seed: int
    bot: str | None
    training_games: int | None
    train_on: bool
    cross_check: str | None
    sweep: str | None
    settings: dict[str, str]  # and changes to cards, whose names have a dot
    ref: str | None
    max_turns: int
    replays: Path
    max_replays: int
    jobs: int | None
    scheduler: str | None

    @property
    def changes(self) -> dict[str, str]:
        return {name: value for name, value in self.settings.items() if "." in name}


def simulate(request: Request) -> results.Simulation:
    opened = open_paths(request.paths)
    sweep = read_sweep(request.sweep) if request.sweep else None
    plan = _plan(request, opened, sweep)
    machines, ranges = [plan.machine(graph) for graph in plan.graphs], _ranges(opened, plan)
    crew = workers.Workers(request.jobs, request.scheduler)
    plan = _with_policy(request, opened, plan, crew)
    with progress("Playing", request.games) as report:
        totals = workers.run(plan, request.games, report, crew)
    found, tally = list[results.Findings](), totals.tallies[0]
    for machine, counts in zip(machines, totals.tallies, strict=True):
        suffix = "-before" if found else ""
        replayer = Replayer(plan, machine, opened.files, request.replays, _warn, suffix)
        faults = () if sweep and suffix else replayer.faults(counts)
        found.append(findings(plan, machine, counts, faults))
    comparison, points = None, None
    if sweep:
        varied = zip(sweep.values, found[1:], totals.tallies[1:], strict=True)
        points = results.Sweep(name=sweep.name, points=tuple(sweep_point(*x) for x in varied))
    elif len(found) == 2:
        comparison = results.Comparison(
            ref=request.ref,
            changes=tuple(f"{name}={value}" for name, value in request.changes.items()),
            before=found[1],
            differences=differences(totals, found[1], found[0]),
            bot=plan.other_bot,
        )
    return results.Simulation(
        format="questdeck-simulation",
        version=results.SIMULATION_VERSION,
        setup=_setup(plan, opened, machines[0].edition, request.games),
        interrupted=totals.games < request.games,
        comparison=comparison,
        sweep=points,
        warnings=tuple(cautions(plan, machines[0], tally, found[0], comparison)),
        bounds=tuple(bound for each in ranges for bound in judged(*each, found[0], tally)),
        **asdict(found[0]),
    )


def _with_policy(request: Request, opened: Opened, plan: Plan, crew: workers.Workers) -> Plan:
    """It learns the content as written, so that every version meets the same bot."""
    if LEARNED not in (*plan.bots, plan.other_bot):
        if request.training_games or request.train_on:
            raise QuestdeckError("Only the learned bot trains. Add --bot learned.")
        return plan
    as_written, games = replace(plan, graphs=(opened.graph,)), request.training_games
    policy = trained(as_written, opened.root, crew, games=games, goes_on=request.train_on)
    return replace(plan, policy=policy)


def _ranges(opened: Opened, plan: Plan) -> list[tuple[str, float, float]]:
    """Those of the project file's `balance` that are about this table."""
    if opened.root is None or not is_project(opened.root):
        return []
    source, parsed = project_settings(opened.root)
    span = parsed.spans.get("balance")
    if faults := [each for each in parsed.diagnostics if each.span == span]:
        raise ContentError("Fix `balance` first.", [*locate(faults, {source.name: source})])
    found = []
    for each in parsed.manifest.balance or ():
        for name, known in (
            (each.mission, opened.graph.missions),
            (each.story, opened.graph.stories),
        ):
            if name and span and name not in (ids := [other.id for other in known]):
                hint = did_you_mean(name, ids) or "Correct it, or take that item out."
                raise QuestdeckError(
                    f"{source.path}:{span.line}: `balance` names `{name}`, which is unknown. {hint}"
                )
        fewest, most = Edition(opened.graph, each.mission or plan.mission).players
        if span and each.players and not fewest <= int(each.players) <= most:
            raise QuestdeckError(
                f"{source.path}:{span.line}: `balance` has ranges for {each.players} players, and "
                f"the game is for {fewest} to {most}. Correct it, or take that item out."
            )
        is_here = each.mission in (None, plan.mission) and each.story in (None, plan.story)
        # The ranges of a whole game say nothing of one of its stories.
        is_apart = plan.story and opened.graph.has_rules and not each.story
        if is_here and not is_apart and int(each.players or plan.players) == plan.players:
            found += [(topic, *ends) for topic, ends in each.ranges.items()]
    return found


def _plan(request: Request, opened: Opened, sweep: Sweep | None) -> Plan:
    graph = opened.graph
    story = opened.story_to_play(request.story, at_table=bool(request.mission or request.players))
    mission = request.mission or graph.default_mission
    fewest, most = Edition(graph, mission).players
    # A story has no score to be greedy for, and greedy would step round its dead ends.
    usual = "random" if story and story.stands_alone else "greedy"
    bots = tuple(name.strip() for name in (request.bot or usual).split(","))
    seats = len(bots) if len(bots) > 1 else fewest if story else _USUAL_PLAYERS
    players = request.players or min(max(fewest, seats), most)
    plan = Plan(
        graphs=(graph,),
        mission=mission,
        story=story.id if story else None,
        players=players,
        settings={k: v for k, v in request.settings.items() if k not in request.changes},
        bots=(),
        seed=request.seed,
        max_turns=request.max_turns,
        max_replays=request.max_replays,
    )
    plan.machine(graph)  # It refuses a number of players or a setting that does not fit.
    plan = replace(plan, bots=_seated(bots, players))
    if sweep is not None:
        return replace(plan, graphs=(graph, *sweep.graphs(plan)), is_sweep=True)
    if request.cross_check is not None:
        return replace(plan, graphs=(graph, graph), other_bot=_seated((request.cross_check,), 1)[0])
    if request.ref is not None:
        return replace(plan, graphs=(_changed(request, plan), _earlier(request, opened, plan)))
    return replace(plan, graphs=(_changed(request, plan), graph)) if request.changes else plan


def _seated(bots: tuple[str, ...], players: int) -> tuple[str, ...]:
    for name in bots:
        if name not in BOT_NAMES:
            raise QuestdeckError(
                f"There is no bot called `{name}`. Choose from: {', '.join(BOT_NAMES)}."
            )
    if len(bots) not in (1, players):
        raise QuestdeckError(
            f"--bot names {len(bots)} bots for {counted(players, 'seat')}. "
            "Name one for them all, or one for each."
        )
    return bots * (players // len(bots))


def _changed(request: Request, plan: Plan) -> Graph:
    from questdeck_compiler.project.overrides import changed

    graph = plan.graphs[0]
    for target, value in request.changes.items():
        graph = changed(graph, plan.mission, target, value)
    return graph


def _earlier(request: Request, opened: Opened, plan: Plan) -> Graph:
    from questdeck_compiler.project.revisions import paths_at

    with paths_at(request.ref or "", request.paths, opened.root) as paths:
        if not paths:
            raise QuestdeckError(f"This content did not exist at `{request.ref}`. Try a later one.")
        try:
            then = open_paths(paths)
            then.story_to_play(plan.story, at_table=True)
            plan.machine(then.graph)
        except QuestdeckError as error:
            reason = error.diagnostics[0].message if isinstance(error, ContentError) else error
            raise QuestdeckError(
                f"The version at `{request.ref}` cannot be played: {reason}"
            ) from None
    return then.graph


def _setup(plan: Plan, opened: Opened, edition: Edition, games: int) -> results.Setup:
    policy = plan.policy
    training = results.Training(games=policy.games, inherited=policy.inherited) if policy else None
    titles = {layer.role: layer.title or layer.id for layer in edition.layers}
    story_title = edition.stories[plan.story].title or plan.story if plan.story else ""
    return results.Setup(
        game=opened.graph.name,
        title=story_title or opened.title or titles.get("ruleset", opened.graph.name),
        mission=plan.mission,
        mission_title=titles.get("mission"),
        story=plan.story,
        players=plan.players,
        bots=plan.bots,
        settings=dict(sorted(plan.settings.items())),
        seed=plan.seed,
        games=games,
        max_turns=plan.max_turns,
        fingerprint=fingerprint(opened.graph, plan.mission),
        training=training,
    )


def _warn(message: str) -> None:
    Screen(sys.stderr).say(message, "warning")
