"""Times the language server from an edit to its diagnostics, in copies of the bundled content.

    python benchmarks/edit_latency.py [--every N]

Every file (or every Nth) gets a new kind with an unknown parent, and then has it taken away. No
edit costs more, since any line of the project may depend on a kind. Both edits count, from sending
one to receiving what is right for it. The server's CPU time is given too, where Linux tells it.
A chapter that nothing leads to times the checks of play, which follow. The exit status is 1 if the
edits miss their target by the clock.
"""

from __future__ import annotations

import argparse
import asyncio
import math
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types as lsp
from processes import COMMAND, ENVIRONMENT, machine
from pygls.lsp.client import LanguageClient

from questdeck_compiler.project.discovery import find_projects
from questdeck_compiler.project.resources import content_folder

TARGET = 0.2  # seconds, for 95 edits in 100
PATIENCE = 300
_UNKNOWN = "\nkind slip is a no-such-kind\n"
_NEW_STORY = "\nstory slip\n  chapter 1\n    end ended\n"  # for a game that has none
_UNREACHED = "\n  chapter slip\n    end ended\n"


class Took(NamedTuple):
    wall: float
    cpu: float


class Editor:
    def __init__(self) -> None:
        self.client = LanguageClient("edit-latency", "1")
        self._heard: asyncio.Queue[lsp.PublishDiagnosticsParams] = asyncio.Queue()
        self._version = 0
        self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self._heard.put_nowait(params)
        )

    async def open(self, file: Path) -> Took:
        self._version += 1
        item = lsp.TextDocumentItem(file.as_uri(), "quest", self._version, file.read_text("utf-8"))
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        return await self._wait(file, "unknown-name", False)

    async def edit(self, file: Path, added: str, code: str, is_due: bool) -> Took:
        self._version += 1
        # No two texts are alike, so that none is answered from the cache.
        text = f"{file.read_text('utf-8')}{added}# {self._version}\n"
        self.client.text_document_did_change(
            lsp.DidChangeTextDocumentParams(
                lsp.VersionedTextDocumentIdentifier(self._version, file.as_uri()),
                [lsp.TextDocumentContentChangeWholeDocument(text)],
            )
        )
        return await self._wait(file, code, is_due)

    def close(self, file: Path) -> None:
        document = lsp.TextDocumentIdentifier(file.as_uri())
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(document))

    async def _wait(self, file: Path, code: str, is_due: bool) -> Took:
        started, used = time.perf_counter(), self._cpu()
        async with asyncio.timeout(PATIENCE):
            while True:
                heard = await self._heard.get()
                has_it = any(each.code == code for each in heard.diagnostics)
                if (heard.uri, heard.version, has_it) == (file.as_uri(), self._version, is_due):
                    return Took(time.perf_counter() - started, self._cpu() - used)

    def _cpu(self) -> float:
        try:
            return (
                int(Path(f"/proc/{self.client._server.pid}/schedstat").read_text().split()[0]) / 1e9
            )
        except OSError:
            return math.nan


async def measure(folder: Path, every: int) -> bool:
    files = [Path(each.path) for each in find_projects([folder])[0].files]
    stories = [file for file in files if _ends_with_a_story(file)]
    kept = (stories or files)[0]  # Like an editor's other tabs, it keeps the project loaded.
    editor = Editor()
    await editor.client.start_io(str(COMMAND), "lsp", env=ENVIRONMENT)
    await editor.client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    first, times = await editor.open(kept), []
    for file in files[::every]:
        if file != kept:
            await editor.open(file)
        times.append(await editor.edit(file, _UNKNOWN, "unknown-name", True))
        times.append(await editor.edit(file, "", "unknown-name", False))
        if file != kept:
            editor.close(file)
    added, code = _UNREACHED if stories else _NEW_STORY + _UNREACHED, "unreachable-chapter"
    proofs = []
    for number in range(2):
        proofs.append(await editor.edit(kept, added.replace("slip", f"slip-{number}"), code, True))
        await editor.edit(kept, "", code, False)
    await editor.client.shutdown_async(None)
    editor.client.exit(None)
    await editor.client.stop()
    walls, cpus = (sorted(each) for each in zip(*times, strict=True))
    slow = int(0.95 * len(times))
    quick = (statistics.median(walls), walls[slow], statistics.median(cpus), cpus[-1])
    cells = [folder.name, str(len(times)), *(f"{1000 * each:.0f} ms" for each in quick)]
    print(
        "|", " | ".join([*cells, *(f"{t.wall:.1f} s" for t in (first, *proofs))]), "|", flush=True
    )
    return walls[slow] <= TARGET


def _ends_with_a_story(file: Path) -> bool:
    margin = [line for line in file.read_text("utf-8").splitlines() if line[:1].isalpha()]
    return margin[-1].startswith("story ") and "for tests only" not in margin


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N")
    every = parser.parse_args().every
    print(machine())
    heads = ["Content", "Edits", "Median", "95 in 100", "CPU, median", "CPU, most", "Opening"]
    print("|", " | ".join([*heads, "Play, first", "Play, again"]), "|")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(content_folder(), Path(scratch).resolve() / "content"))
        folders = sorted(each for each in copy.iterdir() if each.is_dir())
        met = [asyncio.run(measure(folder, every)) for folder in folders]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
