"""Runs all of `check` in a process of its own, so that it blocks no request and can be killed."""

from __future__ import annotations

import asyncio
import gc
import os
import pickle
import sys
from contextlib import suppress

from questdeck_compiler.cache.store import Cache, users_cache
from questdeck_compiler.check.report import check_project
from questdeck_compiler.diagnostics import Diagnostic
from questdeck_compiler.gc_pause import collector_paused
from questdeck_compiler.project.discovery import Project

_LENGTH_BYTES = 8


class CheckFailed(Exception):
    """The message says how."""


class CheckProcess:
    """Takes one project at a time. Cancelling `findings` ends the process."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None

    async def findings(self, project: Project) -> list[Diagnostic]:
        try:
            answer = await self._ask(project)
        except (OSError, EOFError) as error:
            self.stop()
            raise CheckFailed("their process stopped") from error
        except asyncio.CancelledError:
            self.stop()
            raise
        if isinstance(answer, str):
            raise CheckFailed(answer)
        return answer

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()

    async def _ask(self, project: Project) -> list[Diagnostic] | str:
        if self._process is None or self._process.returncode is not None:
            pipe = asyncio.subprocess.PIPE
            # With -P, Python imports nothing from the folder that the editor happens to be in.
            self._process = await asyncio.create_subprocess_exec(
                sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe
            )
        asking, answers = self._process.stdin, self._process.stdout
        assert asking and answers
        asking.write(_framed(project))
        await asking.drain()
        length = int.from_bytes(await answers.readexactly(_LENGTH_BYTES))
        answer: list[Diagnostic] | str = pickle.loads(await answers.readexactly(length))
        return answer


def _framed(value: object) -> bytes:
    data = pickle.dumps(value)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def _work() -> None:
    asked, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    if sys.platform != "win32":
        os.nice(5)  # The editor and the server get the processor first.
    cache = users_cache() or Cache()
    while length := int.from_bytes(asked.read(_LENGTH_BYTES)):
        answer: list[Diagnostic] | str
        try:
            with collector_paused():
                answer = check_project(pickle.loads(asked.read(length)), cache).diagnostics
        except Exception as error:
            answer = f"{type(error).__name__}: {error}"
        answers.write(_framed(answer))
        answers.flush()
        gc.collect()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _work()
