"""Shows a site on this machine, and builds it again whenever its content is saved."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from mkdocs.livereload import LiveReloadServer
from watchdog.observers.polling import PollingObserverVFS

from questdeck_compiler.project.assets import may_be_content
from questdeck_runtime.errors import QuestdeckError
from questdeck_site.output import MARKER

_HOST = "127.0.0.1"
_NOT_CONTENT = (MARKER, "pyvenv.cfg")  # files that mark a folder


class Preview(LiveReloadServer):
    """`announce` is given the address once it answers. Port 0 takes any that is free."""

    allow_reuse_address = os.name != "nt"  # On Windows it lets two servers share a port.

    def __init__(
        self,
        folder: Path,
        watched: Iterable[Path],
        rebuild: Callable[[], None],
        announce: Callable[[str], None],
        port: int,
    ) -> None:
        super().__init__(rebuild, _HOST, port, str(folder))
        self._announce = announce
        self.observer = PollingObserverVFS(os.stat, _content_of, polling_interval=1)  # type: ignore[assignment,arg-type]
        for root in watched:
            self.watch(str(root))

    def server_bind(self) -> None:
        try:
            super().server_bind()
        except OSError as error:
            raise QuestdeckError(
                f"Cannot serve on port {self.server_address[1]}: {error.strerror}. "
                "Choose another with --port."
            ) from None

    def _build_loop(self) -> None:
        self._announce(f"http://{_HOST}:{self.server_port}/")
        super()._build_loop()  # type: ignore[no-untyped-call]


def _content_of(folder: str) -> Iterator[os.DirEntry[str]]:
    """The entries to watch. Output and logs are left out, or each build would start another."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name == "node_modules":
                continue
            if entry.is_dir(follow_symlinks=False):
                if not any(os.path.lexists(Path(entry.path, sign)) for sign in _NOT_CONTENT):
                    yield entry
            elif may_be_content(entry.name):
                yield entry
