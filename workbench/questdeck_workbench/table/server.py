"""Opens the port, and runs the table's web server on it."""

from __future__ import annotations

import socket
from collections.abc import Callable

import uvicorn

from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.table.guard import Guard
from questdeck_workbench.table.routes import application
from questdeck_workbench.table.worker import Worker

USUAL_PORT = 8700
_PORTS_TRIED = 20
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # and how this machine reaches each


def listen(host: str, port: int | None) -> socket.socket:
    """With no port, the usual one or else one of the next few. Port 0 is any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    reason = ""
    for number in range(USUAL_PORT, USUAL_PORT + _PORTS_TRIED) if port is None else (port,):
        try:
            listener = socket.create_server((host, number), family=family)
            # Or each answer waits 40 ms between its headers and its body.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
        except (OSError, TypeError) as error:
            reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
    where = host if port is None else f"port {port} of {host}"
    raise QuestdeckError(f"Cannot serve on {where}: {reason}. Choose another --port or --host.")


def address_for_others(listener: socket.socket) -> str:
    """Where it listens on every address, the machine's name stands for them."""
    host, port = listener.getsockname()[:2]
    return _address(socket.gethostname() if host in _EVERY_ADDRESS else host, port)


def _address(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


class Server(uvicorn.Server):
    """`announce` is given the address once it answers."""

    def __init__(self, worker: Worker, host: str, announce: Callable[[str], None]) -> None:
        self._worker, self._announce = worker, announce
        config = uvicorn.Config(
            Guard(application(worker, lambda: self.should_exit), host, worker.invitations),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._worker.start()
        for listener in sockets or ():
            host, port = listener.getsockname()[:2]
            self._announce(f"{_address(_EVERY_ADDRESS.get(host, host), port)}/")

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        self._worker.stop()
