"""Times whole processes, start-up included. Needs Linux or macOS."""

from __future__ import annotations

import json
import os
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

COMMAND = Path(sys.executable).with_name("questdeck")
# An installed program has its bytecode; without it every run would compile the sources again.
ENVIRONMENT = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "QUESTDECK_NO_CACHE": "1"}


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: Any


def timed(*arguments: object) -> Run:
    """Run a program that prints JSON."""
    done = measured(*arguments)
    return done._replace(output=json.loads(done.output))


def measured(*arguments: object) -> Run:
    """Run a program that prints something."""
    words = [str(each) for each in arguments]
    started = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.PIPE, env=ENVIRONMENT) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - started
    if os.waitstatus_to_exitcode(status) not in (0, 1) or not output:
        sys.exit(f"{' '.join(words)} could not run.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(wall, usage.ru_utime + usage.ru_stime, peak / 1e6, output)


def run(command: str, path: Path | str, *options: object) -> Run:
    return timed(COMMAND, command, path, *options, "--format", "json")


def typical(runs: Sequence[Run]) -> Run:
    """The median times and the highest peak."""
    walls, cpus, peaks, outputs = zip(*runs, strict=True)
    return Run(statistics.median(walls), statistics.median(cpus), max(peaks), outputs[0])


def machine() -> str:
    return f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores"
