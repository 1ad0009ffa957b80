"""A project's tests, and their results in the user's terms."""

from __future__ import annotations

from time import perf_counter

from msgspec import Struct

from questdeck_compiler.diagnostics import ContentError, locate
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import Project
from questdeck_runtime.graph.nodes import Origin
from questdeck_runtime.testing.runner import Case, Failure, Runner, cases_of
from questdeck_runtime.text import counted


class Place(Struct, frozen=True):
    file: str
    line: int
    source_line: str


class Problem(Struct, frozen=True):
    message: str
    trail: tuple[Place, ...]  # from the test's own line to where it went wrong
    asked: str
    prompt: str
    offered: tuple[str, ...]
    log: tuple[str, ...]


class Result(Struct, frozen=True):
    title: str
    file: str
    line: int
    covers: tuple[str, ...]
    seconds: float
    failure: Problem | None


class Suite:
    """Raises `ContentError` if the project does not compile."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.compilation = compilation = compile_project(project)
        errors = compilation.errors
        if errors:
            summary = f"The tests cannot run yet: fix the {counted(len(errors), 'error')} above."
            raise ContentError(summary, tuple(locate(errors, compilation.sources)))
        self.cases = cases_of(compilation.own_layers)
        self.runner = Runner(compilation.graph)

    def chosen(self, text: str = "", *, in_any_file: bool = False) -> list[Case]:
        """The tests in the named files whose title holds `text`, or that cover the rule `text`."""
        wanted = text.casefold()
        return [
            case
            for case in self.cases
            if (in_any_file or case.test.origin[0] in self.project.selected)
            and (wanted in case.test.title.casefold() or text in case.test.covers)
        ]

    def run(self, case: Case) -> Result:
        test, start = case.test, perf_counter()
        failure = self.runner.run(case)
        seconds, place = round(perf_counter() - start, 4), self.place(test.origin)
        problem = self.problem(failure) if failure else None
        return Result(test.title, place.file, place.line, test.covers, seconds, problem)

    def problem(self, failure: Failure) -> Problem:
        return Problem(
            failure.message,
            tuple(map(self.place, (*failure.callers, failure.origin))),
            failure.asked,
            failure.prompt,
            failure.offered,
            tuple(
                ("Chose: " if entry.kind == "choice" else "")
                + entry.text
                + (f" [{entry.cause}]" if entry.cause else "")
                for entry in failure.log
            ),
        )

    def place(self, origin: Origin) -> Place:
        name, line = origin[:2]
        source = self.compilation.sources.get(name)
        lines = source.text.split("\n") if source else []
        text = lines[line - 1].strip() if 0 < line <= len(lines) else ""
        return Place(source.path if source else name, line, text)
