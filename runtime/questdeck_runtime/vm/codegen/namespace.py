"""Names every routine and constant of a game. `program.py` writes the routines' code."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.observer import Observer, events_of
from questdeck_runtime.vm.routines import Block, Routine, Suspension
from questdeck_runtime.vm.things import Goal, Listener, Thing
from questdeck_runtime.vm.world import World

NOWHERE: g.Origin = ("", 0, 0, 0)
_LONGEST_FORMULA = 48  # nodes


class Namespace(ABC):
    def __init__(self, world: World, observer: Observer | None, may_pause: bool) -> None:
        self.world = world
        self.events = events_of(observer)
        self.watched = observer.watched if observer else ()
        self.suspension = Suspension(world, may_pause)
        self.names: dict[str, Any] = {}
        self.routines: dict[str, Routine] = {}
        self.actions: dict[str, Routine] = {}
        self.answers: dict[Routine, dict[Thing, Any]] = {}  # see `printed.py`
        self._triggers: dict[int, Routine] = {}  # copies of a card share their code
        self._tests: dict[int, str] = {}
        self._count = 0
        self._constants: dict[int, str] = {}
        self._chapters = {
            chapter.id: (story, chapter)
            for story in world.edition.stories.values()
            for chapter in story.chapters
        }
        for versions in world.edition.procedures.values():
            for depth, procedure in enumerate(versions):
                self._add_action(procedure, depth)
        for handle in world.handles.values():
            if isinstance(handle, Listener):
                self._add_listener(handle)
            elif isinstance(handle, Goal):
                origin = handle.this.origin if handle.this else NOWHERE
                handle.test = self.question(handle.deferred.condition, origin, (g.THIS,))

    @abstractmethod
    def written(self, routine: Routine) -> Block:
        """The routine's first function, written now if it has not been yet."""

    def constant(self, value: object) -> str:
        name = self._constants.get(id(value))
        if name is None:
            name = self._constants[id(value)] = f"k{len(self._constants)}"
            self.names[name] = value
        return name

    def register(self, routine: Routine) -> Routine:
        """Name the routine now, and write its code on its first call: most never run."""
        self._count += 1
        routine.name = f"p{self._count}"

        def first_call(*arguments: object) -> Any:
            return self.written(routine)(*arguments)

        self.names[routine.name] = first_call
        if routine.suspends:
            self.routines[routine.id] = routine
        return routine

    def question(self, value: g.Expression, origin: g.Origin, parameters: tuple[str, ...]) -> str:
        """Name a function that works out one expression."""
        routine = Routine("", origin, parameters, (g.Return(origin, value),))
        routine.suspends = False
        return self.register(routine).name

    def routine(self, routine_id: str) -> Routine:
        if routine_id.startswith("chapter:"):
            story, chapter = self._chapters[routine_id.removeprefix("chapter:")]
            return self.chapter(story, chapter.label)
        return self.routines[routine_id]

    def chapter(self, story: g.Story, label: str) -> Routine:
        routine_id = f"chapter:{story.id}/{label}"
        if routine_id not in self.routines:
            _, chapter = self._chapters[f"{story.id}/{label}"]
            routine = Routine(routine_id, chapter.origin, (g.THIS,), chapter.body)
            routine.story, routine.chapter = story, chapter
            self.register(routine)
        return self.routines[routine_id]

    def opening(self, chapter: Thing) -> tuple[Block, Thing]:
        routine = self.routine(chapter.key)
        assert routine.story is not None
        return self.names[routine.name], self.world.things[f"story:{routine.story.id}"]

    def _add_action(self, procedure: g.Procedure, depth: int) -> None:
        parameters = tuple(each.name for each in procedure.signature.parameters)
        routine_id = f"action:{procedure.id}" + "'" * depth
        routine = Routine(routine_id, procedure.origin, parameters, procedure.body)
        routine.suspends = self.suspension.of_action(procedure.id)
        slow = any(isinstance(node, (g.Each, g.ForEach)) for node in walk(procedure.body))
        routine.memorable = procedure.pure and slow and not parameters
        routine.formula = None if "routine_began" in self.events else _formula(procedure)
        routine.replaces = self.actions.get(procedure.id)
        routine.rule = procedure.rule
        # A phrase that cards print is credited to the card that used it.
        routine.credits_rule = procedure.says is None and not procedure.pure
        self.actions[procedure.id] = self.register(routine)

    def _add_listener(self, listener: Listener) -> None:
        trigger = listener.trigger
        details = self.world.edition.moments[trigger.moment].signature.parameters
        parameters = (g.THIS, *(each.name for each in details))
        routine = self._triggers.get(id(trigger))
        if routine is None:
            routine = Routine(f"trigger:{trigger.id}", trigger.origin, parameters, trigger.body)
            routine.suspends = self.suspension.of_moment(trigger.moment)
            routine.rule = listener.cause if isinstance(listener.cause, str) else ""
            routine.trigger = trigger
            self._triggers[id(trigger)] = self.register(routine)
            condition = trigger.condition
            for detail, wanted in zip(details, trigger.filters, strict=True):
                if wanted is not None:
                    matches = g.Binary("==", g.Local(detail.name), wanted)
                    condition = g.Binary("and", matches, condition) if condition else matches
            if condition is not None:
                self._tests[id(trigger)] = self.question(condition, trigger.origin, parameters)
        listener.run, listener.test = routine.name, self._tests.get(id(trigger), "")


def _formula(procedure: g.Procedure) -> g.Expression | None:
    match procedure.body:
        case (g.Return(value=value),) if procedure.pure:
            nodes = list(walk(value))
            is_replacement = any(isinstance(node, g.Call) and node.usual for node in nodes)
            return None if is_replacement or len(nodes) > _LONGEST_FORMULA else value
    return None
