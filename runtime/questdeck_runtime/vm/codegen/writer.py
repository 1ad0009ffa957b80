"""Collects the lines of one routine's functions, and says where its locals live."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.codegen.fields import Fields
from questdeck_runtime.vm.codegen.namespace import Namespace
from questdeck_runtime.vm.routines import Routine

Line = tuple[str, g.Origin]
INDENT = "    "
# Around a definition that is written out in place of a call. Each starts a new line of Python,
# which is how an error inside the definition is still traced to it.
ENTER, LEAVE = "\n#>", "\n#<"


class Writer:
    def __init__(self, program: Namespace, fields: Fields, routine: Routine) -> None:
        self.program = program
        self.fields = fields
        self.routine = routine
        self.origin = routine.origin
        self.functions: list[list[Line]] = []
        self._lines: list[Line] = []
        self._depth = 0
        self._counts: Counter[str] = Counter()
        routine.slots = ["#resume", g.YOU, "#cause", *routine.parameters]
        self._slots = {name: index for index, name in enumerate(routine.slots)}
        self.aliases: dict[str, str] = {}  # locals that are, for now, some other variable
        self.inlined: list[g.Origin] = []  # by the number after ENTER
        self.inlining = 0  # how many definitions deep
        self.checked_later: set[int] = set()  # nodes whose size the code around them checks
        self.jump_targets: set[str] = set()
        self.loops: set[str] = set()  # blocks that begin a round of a loop
        self.kept_apart: set[str] = set()  # blocks that are seldom run, so not worth copying
        self.entered: set[str] = set()  # blocks that are also run from outside the routine

    def line(self, code: str) -> None:
        self._lines.append((INDENT * self._depth + code, self.origin))

    def jump(self, block: str, condition: str = "") -> None:
        self.jump_targets.add(block)
        with self.indented(f"if {condition}:") if condition else nullcontext():
            self.line(f"return {block}")

    def report(self, event: str, *details: object) -> None:
        """Tell the observer, if it hears of this event. A string is code; all else a constant."""
        if event in self.program.events:
            codes = (each if type(each) is str else self.program.constant(each) for each in details)
            self.line(f"if s.observer: s.observer.{event}(s, {', '.join(codes)})")

    def report_reaching(self, node: g.Node | None) -> None:
        if id(node) in self.program.watched:
            self.report("node_reached", node)

    def spend(self, steps: str = "1") -> None:
        self.line(f"s.fuel -= {steps}")
        self.line("if s.fuel < 0: s.run_away()")

    def begin(self, name: str, parameters: str = "s, v, f") -> None:
        """Start a function; lines go to it from now on."""
        self._lines = [(f"def {name}({parameters}):", self.origin)]
        self._depth = 1
        self.functions.append(self._lines)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Come back to this place afterwards, though other functions were begun meanwhile."""
        lines, depth = self._lines, self._depth
        yield
        self._lines, self._depth = lines, depth

    @contextmanager
    def indented(self, header: str) -> Iterator[None]:
        self.line(header)
        with self.aside():
            lines, length = self._lines, len(self._lines)
            self._depth += 1
            yield
            if len(lines) == length:
                self.line("pass")

    @contextmanager
    def aliased(self, name: str, code: str) -> Iterator[None]:
        before = dict(self.aliases)
        self.aliases[name] = code
        yield
        self.aliases = before

    def numbered(self, what: str) -> str:
        self._counts[what] += 1
        return f"{what}-{self._counts[what]}"

    def block(self, point: str = "") -> str:
        """Name a new block. One where a game can rest has a `point`, which saves refer to."""
        self._counts["block"] += 1
        name = f"{self.routine.name}_{self._counts['block']}"
        if point:
            self.routine.points[point] = name
            self.entered.add(name)
        return name

    def continue_at(self, block: str) -> None:
        self.jump(block)
        self.begin(block)

    def slot(self, name: str) -> int:
        if name not in self._slots:
            self._slots[name] = len(self.routine.slots)
            self.routine.slots.append(name)
        return self._slots[name]

    def local(self, name: str) -> str:
        if name in self.aliases:
            return self.aliases[name]
        return f"f[{self.slot(name)}]" if self.routine.suspends else f"x{self.slot(name)}"

    def temporary(self, purpose: str, node: g.Node | None = None) -> str:
        """`node` is the one whose value it keeps."""
        name = "#" + self.numbered(purpose)
        if node is not None:
            self.routine.held[id(node)] = name
        return self.local(name)

    def scratch(self) -> str:
        """A Python variable, for a value that is not needed past the end of the block."""
        self._counts["scratch"] += 1
        return f"y{self._counts['scratch']}"

    @property
    def you(self) -> str:
        return self.local(g.YOU)

    @property
    def cause(self) -> str:
        return self.local("#cause")

    def call(self, entry: str, frame: list[str], callee: str, node: g.Node) -> None:
        """Push a frame for a routine that may suspend, and go on in a new block after it."""
        after = self.block(point := self.numbered(f"after {callee}"))
        self.routine.rests[point] = node
        self.line(f"f[0] = {after}")
        self.line(f"s.frames.append([None, {', '.join(frame)}])")
        self.line(f"return {entry}")
        self.begin(after)
