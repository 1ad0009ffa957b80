"""Writes and compiles each routine, and traces a line of that code back to the source."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FrameType, TracebackType

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm import operations, size_limits
from questdeck_runtime.vm.codegen.fields import Fields, Getter, within
from questdeck_runtime.vm.codegen.getters import write_getter
from questdeck_runtime.vm.codegen.joining import joined
from questdeck_runtime.vm.codegen.namespace import Namespace
from questdeck_runtime.vm.codegen.statements import Statements
from questdeck_runtime.vm.codegen.writer import ENTER, LEAVE, Writer
from questdeck_runtime.vm.markup import Mark
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.routines import Block, Frame, Routine
from questdeck_runtime.vm.world import World

_CALLS = (g.Call, g.Announce, g.Responds)
# A line of the source, then the definitions written out inside it, outermost first.
Trail = tuple[g.Origin, ...]


class Program(Namespace):
    def __init__(self, world: World, observer: Observer | None, may_pause: bool) -> None:
        super().__init__(world, observer, may_pause)
        self.names |= {
            **vars(operations),
            **vars(size_limits),
            "within": within,
            "names": self.names,
        }
        self.fields = Fields(self)
        self._written: set[str] = set()
        self._origins: dict[str, list[Trail]] = {}

    def _write_body(self, w: Writer) -> None:
        routine, statements = w.routine, Statements(w)
        w.report("routine_began", routine)
        if routine.trigger is not None:
            w.report("trigger_fired", routine.trigger, w.local(g.THIS), w.you)
        if routine.rule and routine.credits_rule:
            w.line(f"{w.cause} = {self.constant(routine.rule)}")
        # One that calls nothing cannot be part of a runaway, except by a loop, which pays its own.
        if not routine.suspends and any(isinstance(n, _CALLS) for n in walk(routine.body)):
            w.spend()
        if routine.chapter is not None:
            speech = self.world.edition.speech
            heading = routine.chapter.title or speech.chapter(routine.chapter.label)
            w.line(f"f[0] = {routine.name}")
            picture = routine.chapter.picture
            parts = (heading, Mark("picture", picture)) if picture else (heading,)
            w.line(f"if s.logging: s.say('chapter', {self.constant(parts)}, {w.cause})")
            w.report("chapter_opened", routine.chapter, w.you)
        w.report_reaching(routine.chapter or routine.trigger)
        statements.block(routine.body)
        if routine.chapter is not None:
            w.report("chapter_ran_out", routine.chapter, w.you)
            w.line(f"return s.stick('dead-end', {self.constant(routine.origin)})")
        else:
            statements.finish()

    def written(self, routine: Routine) -> Block:
        if routine.name not in self._written:
            w = Writer(self, self.fields, routine)
            passed = len(routine.slots)
            plain = ", ".join(["s, v", *(f"x{index}" for index in range(1, passed))])
            w.begin(routine.name, "s, v, f" if routine.suspends else plain)
            write_getter(w, routine) if isinstance(routine, Getter) else self._write_body(w)
            if routine.suspends and (routine.chapter or len(routine.slots) > passed):
                spare = "None, " * (len(routine.slots) - passed)
                w.functions[0].insert(1, (f"    f[{passed}:] = ({spare})", routine.origin))
            self._define(routine, w)
            self._written.add(routine.name)
        block: Block = self.names[routine.name]
        return block

    def _define(self, routine: Routine, w: Writer) -> None:
        # Endless loops in a story alone are recognised block by block, so those stay as they are.
        is_alone = routine.story is not None and routine.story.stands_alone
        is_joined = routine.suspends and not (is_alone or self.suspension.at_luck)
        functions = joined(w) if is_joined else w.functions
        lines = [line for function in functions for line in function]
        filename = f"<quest {routine.name}>"
        self._origins[filename] = [trail for line in lines for trail in _trails(w, *line)]
        exec(_compiled("\n".join(code for code, _ in lines), filename), self.names)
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


@lru_cache(maxsize=8192)
def _compiled(source: str, filename: str) -> CodeType:
    """A search makes many machines of one game, and much of their code is the same."""
    return compile(source, filename, "exec")


def _trails(w: Writer, code: str, origin: g.Origin) -> Iterator[Trail]:
    """One for each line of Python in the code."""
    trail: Trail = (origin,)
    for line in code.split("\n"):
        if line.startswith(ENTER[1:]):
            trail += (w.inlined[int(line.removeprefix(ENTER[1:]))],)
        elif line == LEAVE[1:]:
            trail = trail[:-1]
        yield trail
