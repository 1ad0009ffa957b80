"""The namespace of generated functions, and the way back from one of its lines to the source."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import FrameType, TracebackType
from typing import Any

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm import operations
from questdeck_runtime.vm import size_limits as growth
from questdeck_runtime.vm.codegen.fields import Fields, within
from questdeck_runtime.vm.codegen.joining import joined
from questdeck_runtime.vm.codegen.statements import Statements
from questdeck_runtime.vm.codegen.writer import ENTER, LEAVE, Writer
from questdeck_runtime.vm.routines import Block, Frame, Routine, Suspension
from questdeck_runtime.vm.things import Goal, Listener, Thing
from questdeck_runtime.vm.world import World

_CALLS = (g.Call, g.Announce, g.Responds)
_LONGEST_FORMULA = 48  # nodes
Write = Callable[[Writer], None]
# A line of the source, then the definitions written out inside it, outermost first.
Trail = tuple[g.Origin, ...]


class Program:
    def __init__(self, world: World, touched: set[str] | None) -> None:
        self.world = world
        self.suspension = Suspension(world)
        self.fields = Fields(self)
        self.names: dict[str, Any] = {**vars(operations), **vars(growth), "within": within}
        self.names |= {"names": self.names, "touched": touched}
        self.routines: dict[str, Routine] = {}
        self.actions: dict[str, Routine] = {}
        self._triggers: dict[int, Routine] = {}  # copies of a card share their code
        self._tests: dict[int, str] = {}
        self.tracing = touched is not None
        # Set before play, to have `names["reach"]` called at each chapter and ending.
        self.marks_stories = False
        self._count = 0
        self._constants: dict[int, str] = {}
        self._unwritten: dict[str, Write] = {}
        self._origins: dict[str, list[Trail]] = {}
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
                origin = handle.this.origin if handle.this else ("", 0, 0, 0)
                handle.test = self.question(handle.deferred.condition, origin, (g.THIS,))

    def constant(self, value: object) -> str:
        name = self._constants.get(id(value))
        if name is None:
            name = self._constants[id(value)] = f"k{len(self._constants)}"
            self.names[name] = value
        return name

    def register(self, routine: Routine, write: Write | None = None) -> Routine:
        """Name the routine now, and write its code on its first call: most never run."""
        self._count += 1
        routine.name = f"p{self._count}"
        self._unwritten[routine.name] = write or self._write_body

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
        routine.formula = None if self.tracing else _formula(procedure)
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
            self._triggers[id(trigger)] = self.register(routine)
            condition = trigger.condition
            for detail, wanted in zip(details, trigger.filters, strict=True):
                if wanted is not None:
                    matches = g.Binary("==", g.Local(detail.name), wanted)
                    condition = g.Binary("and", matches, condition) if condition else matches
            if condition is not None:
                self._tests[id(trigger)] = self.question(condition, trigger.origin, parameters)
        listener.run, listener.test = routine.name, self._tests.get(id(trigger), "")

    def write_touch(self, w: Writer, code: str) -> None:
        if self.tracing:
            w.line(f"touched.add({code})")

    def write_reach(self, w: Writer, ending: g.Ending | None = None) -> None:
        if self.marks_stories and w.routine.chapter is not None:
            w.line(f"reach({self.constant((w.routine.chapter.id, ending))})")

    def _write_body(self, w: Writer) -> None:
        routine, statements = w.routine, Statements(w)
        self.write_touch(w, self.constant(routine.id))
        if routine.rule:
            self.write_touch(w, self.constant(f"rule:{routine.rule}"))
            if routine.credits_rule:
                w.line(f"{w.cause} = {self.constant(routine.rule)}")
        # One that calls nothing cannot be part of a runaway, except by a loop, which pays its own.
        if not routine.suspends and any(isinstance(n, _CALLS) for n in walk(routine.body)):
            w.spend()
        if routine.chapter is not None:
            speech = self.world.edition.speech
            heading = routine.chapter.title or speech.chapter(routine.chapter.label)
            w.line(f"f[0] = {routine.name}")
            self.write_reach(w)
            w.line(f"if s.logging: s.say('chapter', {self.constant((heading,))}, {w.cause})")
        statements.block(routine.body)
        if routine.chapter is not None:
            w.line(f"return s.stick('dead-end', {self.constant(routine.origin)})")
        else:
            statements.finish()

    def written(self, routine: Routine) -> Block:
        """The routine's first function, written now if it has not been yet."""
        write = self._unwritten.get(routine.name)
        if write is not None:
            w = Writer(self, routine)
            passed = len(routine.slots)
            plain = ", ".join(["s, v", *(f"x{index}" for index in range(1, passed))])
            w.begin(routine.name, "s, v, f" if routine.suspends else plain)
            write(w)
            if routine.suspends and (routine.chapter or len(routine.slots) > passed):
                spare = "None, " * (len(routine.slots) - passed)
                w.functions[0].insert(1, (f"    f[{passed}:] = ({spare})", routine.origin))
            self._define(routine, w)
            del self._unwritten[routine.name]
        block: Block = self.names[routine.name]
        return block

    def _define(self, routine: Routine, w: Writer) -> None:
        # Endless loops in a story alone are recognised block by block, so those stay as they are.
        is_alone = routine.story is not None and routine.story.stands_alone
        functions = joined(w) if routine.suspends and not is_alone else w.functions
        lines = [line for function in functions for line in function]
        filename = f"<quest {routine.name}>"
        self._origins[filename] = [trail for line in lines for trail in _trails(w, *line)]
        exec(compile("\n".join(code for code, _ in lines), filename, "exec"), self.names)
        for point, name in {"start": routine.name, **routine.points}.items():
            self.names[name].routine, self.names[name].point = routine, point

    def callers(self, frames: list[Frame]) -> list[g.Origin]:
        """The source lines that are waiting for a routine to return, outermost first."""
        codes = [frame[0].__code__ for frame in frames[1:-1] if frame[0] is not None]
        return [
            self._origins[code.co_filename][code.co_firstlineno - 1][0]
            for code in codes
            if code.co_filename in self._origins
        ]

    def running(self, frame: FrameType | None) -> list[g.Origin]:
        """The source lines whose code led to this Python frame, innermost first."""
        found: list[g.Origin] = []
        while frame is not None:
            if origins := self._origins.get(frame.f_code.co_filename):
                found += reversed(origins[frame.f_lineno - 1])
            frame = frame.f_back
        return found

    def origins(self, traceback: TracebackType | None) -> list[g.Origin]:
        """The source lines that were running when an error was raised, innermost last."""
        found: list[g.Origin] = []
        while traceback is not None:
            origins = self._origins.get(traceback.tb_frame.f_code.co_filename)
            if origins is not None:
                found += origins[traceback.tb_lineno - 1]
            traceback = traceback.tb_next
        return found


def _formula(procedure: g.Procedure) -> g.Expression | None:
    match procedure.body:
        case (g.Return(value=value),) if procedure.pure:
            nodes = list(walk(value))
            is_replacement = any(isinstance(node, g.Call) and node.usual for node in nodes)
            return None if is_replacement or len(nodes) > _LONGEST_FORMULA else value
    return None


def _trails(w: Writer, code: str, origin: g.Origin) -> Iterator[Trail]:
    """One for each line of Python in the code."""
    trail: Trail = (origin,)
    for line in code.split("\n"):
        if line.startswith(ENTER[1:]):
            trail += (w.inlined[int(line.removeprefix(ENTER[1:]))],)
        elif line == LEAVE[1:]:
            trail = trail[:-1]
        yield trail
