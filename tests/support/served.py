"""A playtest table on a real server in this process, and a client for it."""

import contextlib
import json
import queue
import threading
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from questdeck_workbench.table.access import DESIGNER, WATCHER, Access, Invitations
from questdeck_workbench.table.messages import Setup
from questdeck_workbench.table.server import Server, listen
from questdeck_workbench.table.store import Store
from questdeck_workbench.table.worker import Worker

PATIENCE = 30  # seconds; only a failing test waits so long


class Sent(NamedTuple):
    """A body that left the server."""

    path: str
    step: int | None  # that the game had reached by then
    body: bytes


class Unchecked(Worker):
    """Spares the check of a whole game, which no thread can be stopped in."""

    def _findings(self, content, cache):
        return content.opened.errors


class Client:
    def __init__(self, url):
        self.url, self._address = url, urlsplit(url)

    def send(self, path, body=None, method=None):
        """The status and the body; of a stream of events, only the first."""
        connection = HTTPConnection(self._address.netloc, timeout=PATIENCE)
        with contextlib.closing(connection):
            method = method or ("GET" if body is None else "POST")
            headers = {"Content-Type": "application/json"}
            connection.request(method, self._address.path + path, body, headers)
            response = connection.getresponse()
            is_endless = "event-stream" in response.headers.get("content-type", "")
            return response.status, response.read1() if is_endless else response.read()

    def ask(self, name, sent=None, status=200):
        answer = self.send(f"api/{name}", None if sent is None else json.dumps(sent))
        assert answer[0] == status, answer[1]
        return json.loads(answer[1])

    def choose(self, text):
        table = self.ask("table")
        index = [choice["text"] for choice in table["choices"]].index(text)
        return self.ask("choose", {"index": index, "ticket": table["ticket"]})


class Served(Client):
    """Itself a client with no link."""

    def __init__(self, url, worker, sent):
        super().__init__(url)
        self.worker, self.port, self.sent = worker, urlsplit(url).port, sent

    def _client(self, access):
        return Client(self.url.removesuffix("/") + self.worker.invitations.path(access))

    @property
    def designer(self):
        return self._client(DESIGNER)

    @property
    def watcher(self):
        return self._client(WATCHER)

    def seat(self, number):
        return self._client(Access("seat", number))

    def do(self, work):
        """`work(table)`, on the table's own thread."""
        return self.worker.ask(lambda: work(self.worker.table)).result(PATIENCE)


@contextlib.contextmanager
def serving(path, *, invite=False, keep=None, port=0, checked=False, **setup):
    """Starts at once, where the command must first import everything."""
    addresses, store = queue.Queue(), Store(keep)
    invitations = Invitations(store.secret()) if invite else None
    sort = Worker if checked else Unchecked
    worker = sort([str(path)], Setup(**{"seed": 1} | setup), store, invitations)
    server = Server(worker, "127.0.0.1", addresses.put)
    app, sent = server.config.app, []

    async def recording(scope, receive, send):
        async def record(message):
            if body := message.get("body"):
                sent.append(
                    Sent(scope["path"], worker.table.game and worker.table.game.position, body)
                )
            await send(message)

        await app(scope, receive, record)

    server.config.app = recording
    with listen("127.0.0.1", port) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield Served(addresses.get(timeout=PATIENCE), worker, sent)
        finally:
            server.should_exit = True
            thread.join()
