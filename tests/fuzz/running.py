"""Tries input after input on one reader, and gives each kind of fault once."""

from __future__ import annotations

import re
import signal
import traceback
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from tests.fuzz import projects, sheets, sources, stored, twine
from tests.fuzz.judging import Misread, Reader

READERS = sources.READERS | projects.READERS | stored.READERS | sheets.READERS | twine.READERS
HANG_SECONDS = 10  # of the processor, so that a busy machine finds no more than an idle one
_MOST_KEPT = 300
_LARGEST_KEPT = 4  # times the largest seed


class Hang(BaseException):
    """Not an `Exception`, which a reader might catch."""


class Trial(NamedTuple):
    data: bytes
    said: str = ""  # why it was refused
    fault: str = ""  # alike for all faults of one kind
    details: str = ""


def trial(reader: Reader, data: bytes, folder: Path) -> Trial:
    def stop(*_: object) -> None:
        raise Hang

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    try:
        return Trial(data, reader.judge(data, folder))
    except (Exception, Hang) as error:
        signal.setitimer(signal.ITIMER_PROF, 0)
        return Trial(data, "", _kind(error), "".join(traceback.format_exception(error, limit=-12)))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _kind(error: BaseException) -> str:
    if isinstance(error, Misread):
        return str(error).partition(":")[0]
    frames = traceback.extract_tb(error.__traceback__)
    own = [each for each in frames if re.search(r"[/\\]questdeck\w*[/\\]", each.filename)]
    last = (own or frames)[-1]
    return f"{type(error).__name__} in {Path(last.filename).stem}.{last.name}"


def trials(reader: Reader, seed: int, folder: Path) -> Iterator[Trial]:
    """Without end. An input that is accepted, or refused in new words, is mutated further."""
    rng, seeds = Random(seed), reader.seeds()
    largest = _LARGEST_KEPT * max(map(len, seeds))
    kept: list[bytes] = []
    heard: set[str] = set()
    while True:
        parent = rng.choice(kept if kept and rng.random() < 0.6 else seeds)
        tried = trial(reader, reader.mutate(rng, parent, seeds), folder)
        gist = re.sub(r'`.*?`|".*?"|\d+', "", tried.said.partition("\n")[0])[:80]
        if not tried.fault and len(tried.data) <= largest and (not gist or gist not in heard):
            heard.add(gist)
            kept.append(tried.data)
            if len(kept) > _MOST_KEPT:
                del kept[rng.randrange(len(kept))]
        yield tried
