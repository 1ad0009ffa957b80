"""`python -m tests.fuzz`: each reader in a process of its own, under a cap on memory."""

from __future__ import annotations

import multiprocessing
import re
import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from tests.fuzz.running import READERS, trial, trials

MOST_MEMORY = 2**30


def _fuzz(name: str, seconds: int, seed: int, out: Path) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    smallest: dict[str, int] = {}
    count = accepted = 0
    with TemporaryDirectory() as folder:
        for tried in trials(READERS[name], seed, Path(folder)):
            count += 1
            accepted += not (tried.said or tried.fault)
            if tried.fault and len(tried.data) < smallest.get(tried.fault, sys.maxsize):
                file = out / name / re.sub(r"\W+", "-", tried.fault)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(tried.data)
                file.with_suffix(".txt").write_text(tried.details, "utf-8", "backslashreplace")
                if tried.fault not in smallest:
                    click.echo(f"found {file}")
                smallest[tried.fault] = len(tried.data)
            if time.process_time() > seconds:
                break
    click.echo(
        f"{name}: {count:,} inputs, {accepted:,} accepted, "
        f"{time.process_time():.0f} s of processor, {len(smallest)} kinds of fault"
    )
    sys.exit(bool(smallest))


def _replay(file: Path) -> bool:
    with TemporaryDirectory() as folder:
        tried = trial(READERS[file.parent.name], file.read_bytes(), Path(folder))
    click.echo(f"{file}: {tried.details or tried.said or 'accepted'}")
    return bool(tried.fault)


@click.command()
@click.argument("readers", nargs=-1, type=click.Choice(list(READERS)))
@click.option("--seconds", default=300, show_default=True, help="Of the processor, for each.")
@click.option("--seed", default=1, show_default=True)
@click.option("--out", default="build/fuzz", show_default=True, type=Path, help="For findings.")
@click.option("--replay", multiple=True, type=Path, help="Only judge this finding again.")
def main(
    readers: tuple[str, ...], seconds: int, seed: int, out: Path, replay: tuple[Path, ...]
) -> None:
    """Fuzz the READERS, or all of them. Exits with 1 if there is a finding."""
    if replay:
        sys.exit(sum(map(_replay, replay)) > 0)
    workers = [
        multiprocessing.get_context("fork").Process(
            target=_fuzz, name=name, args=(name, seconds, seed, out)
        )
        for name in readers or READERS
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        if worker.exitcode < 0:
            click.echo(f"{worker.name}: killed by signal {-worker.exitcode}")
    sys.exit(any(worker.exitcode for worker in workers))


if __name__ == "__main__":
    main()
