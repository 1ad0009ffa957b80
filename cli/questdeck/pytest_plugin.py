"""The pytest plugin, which makes an item of each `test` block.

pytest imports this on every run, so the compiler is imported only once a test block is found.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from questdeck_compiler.testing.suite import Suite
    from questdeck_runtime.testing.runner import Case

_TEST_LINE = re.compile('^test\\s+["“]', re.MULTILINE)
# By project; a text says why that project's tests cannot run.
_SUITES = pytest.StashKey["dict[Path, Suite | str]"]()


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix == ".quest" and _has_tests(file_path):
        return QuestFile.from_parent(parent, path=file_path)
    return None


def _has_tests(file: Path) -> bool:
    from questdeck_compiler.project.text_files import read_file
    from questdeck_dsl.source import UnreadableSource

    try:
        return bool(_TEST_LINE.search(read_file(file, file.name, str(file)).text))
    except UnreadableSource:  # It may hold tests, so collect it and let that report the fault.
        return True


class QuestFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from questdeck_compiler.project.folders import nearest_project, real_path

        file = real_path(self.path)
        home = nearest_project(file) or file
        suites = self.config.stash.setdefault(_SUITES, {})
        if home not in suites:
            suites[home] = _compiled(home)
        suite = suites[home]
        if isinstance(suite, str):
            # An item, because an error in collection would stop the unrelated tests too.
            yield Unrunnable.from_parent(self, name="compiles", reason=suite)
            return
        name = file.relative_to(suite.project.root).as_posix()
        for case in suite.cases:
            if case.test.origin[0] == name:
                yield QuestTest.from_parent(self, name=case.test.title, suite=suite, case=case)


class _Item(pytest.Item):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.funcargs: dict[str, object] = {}  # pytest-lsp's hook fails on an item without it.


class QuestTest(_Item):
    def __init__(self, *, suite: Suite, case: Case, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.suite, self.case = suite, case
        self.extra_keyword_matches.update(case.test.covers)

    def runtest(self) -> None:
        from questdeck.output.tests import explained
        from questdeck_runtime.text import printable

        failure = self.suite.run(self.case).failure
        if failure is not None:
            pytest.fail("\n".join(map(printable, explained(failure))), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.case.test.origin[1] - 1, self.name


class Unrunnable(_Item):
    def __init__(self, *, reason: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.reason = reason

    def runtest(self) -> None:
        pytest.fail(self.reason, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _compiled(home: Path) -> Suite | str:
    from questdeck_compiler.diagnostics import ContentError
    from questdeck_compiler.project.discovery import find_projects
    from questdeck_compiler.testing.suite import Suite
    from questdeck_runtime.errors import QuestdeckError
    from questdeck_runtime.text import printable

    try:
        return Suite(find_projects([home])[0])
    except ContentError as error:
        return "\n".join(printable(str(each)) for each in (*error.diagnostics, error.summary))
    except QuestdeckError as error:
        return printable(str(error))
