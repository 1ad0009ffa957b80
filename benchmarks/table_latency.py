"""How soon a choice at `serve --invite` reaches every window, late in a long game.

    python benchmarks/table_latency.py [--game ooo] [--mission ID] [--steps 2000] [--browser PATH]

The real command serves on loopback, and keeps the game on the disk. Five seats, a watcher and the
designer each listen for events and fetch their view, as the page does. The time runs from sending a
choice until the last of them has the new position. With `--browser`, the path of a Chromium,
each is a real page, and the time runs from the click until the last page has been redrawn.
"""

from __future__ import annotations

import argparse
import queue
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import msgspec

from questdeck_compiler.load import open_paths
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup

SEATS = 5
REST = 0.1  # seconds between choices
WATCH = """async () => {
  const { game, watch } = await import("./static/game.js");
  window.drawnAt = {};
  watch(() => {
    document.body.offsetHeight; // lays the page out
    window.drawnAt[game.table.step] ??= Date.now();
  });
}"""
CLICK = """(index) => {
  const at = Date.now();
  document.querySelectorAll("#decision .offer")[index].click();
  return at;
}"""
DRAWN = """(step) => new Promise(function look(resolve) {
  window.drawnAt[step] ? resolve(window.drawnAt[step]) : setTimeout(look, 200, resolve);
})"""


class Position(msgspec.Struct):
    """All that is kept of a view: real windows would not decode theirs one after another."""

    step: int


class Window:
    def __init__(self, url: str) -> None:
        self.url, self._address = url, urlsplit(url)
        self._connection = HTTPConnection(self._address.netloc)

    def ask(self, route: str, body: bytes | None = None, shape: Any = Any) -> Any:
        method, headers = "POST" if body else "GET", {"Content-Type": "application/json"}
        self._connection.request(method, f"{self._address.path}api/{route}", body, headers)
        response = self._connection.getresponse()
        answer = response.read()
        assert response.status == 200, answer
        return msgspec.json.decode(answer, type=shape)

    def follow(self, arrivals: queue.Queue[tuple[int, float]]) -> None:
        events = HTTPConnection(self._address.netloc)
        events.request("GET", f"{self._address.path}api/events")
        shown = None
        for line in events.getresponse():
            if line.startswith(b"data:") and line != shown:
                shown = line
                arrivals.put((self.ask("table", shape=Position).step, time.perf_counter()))


def long_game(name: str, mission: str | None, steps: int) -> Session:
    """The first game between random players that lasts so long."""
    graph = open_paths([name]).graph
    for seed in count():
        game, chance = (
            Session(graph, Setup(mission=mission, players=SEATS, seed=seed)),
            random.Random(seed),
        )
        while game.status == "waiting" and game.position < steps:
            game.choose_index(chance.randrange(len(game.state.offered)))
        if game.position == steps or seed == 50:
            break
    if game.position < steps:
        sys.exit(f"No game of {name} lasted {steps} steps.")
    return game


@contextmanager
def served(name: str) -> Iterator[Window]:
    """The designer's window."""
    with tempfile.TemporaryDirectory(dir=".") as folder:  # /tmp may not be a disk.
        command = [sys.executable, "-m", "questdeck", "serve", name, "--invite", "--port=0"]
        with subprocess.Popen(
            [*command, "--keep", folder], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout is not None
                designer = Window(re.findall(r"http://\S+", server.stdout.readline())[0])
                while designer.ask("report")["checking"]:
                    time.sleep(0.5)
                yield designer
            finally:
                server.kill()


def decisions(game: Session, last: int) -> Iterator[tuple[int, int]]:
    """The seat and the index of each choice up to that step. `game` follows them."""
    while game.position < last:
        step, state = game.steps[game.position], game.state
        keys = [offer.key for offer in state.choices()]
        game.go_to(game.position + 1)
        time.sleep(REST)
        yield state.seat, keys.index(getattr(step, "key", ""))


def over_http(urls: list[str], game: Session, last: int) -> Iterator[float]:
    arrivals: queue.Queue[tuple[int, float]] = queue.Queue()
    for url in urls:
        threading.Thread(target=Window(url).follow, args=(arrivals,), daemon=True).start()
    for _ in urls:
        arrivals.get()
    for seat, index in decisions(game, last):
        began = time.perf_counter()
        choice = {"index": index, "step": game.position - 1}
        Window(urls[seat]).ask("choose", msgspec.json.encode(choice), Position)
        heard = [arrivals.get(timeout=60) for _ in urls]
        assert {step for step, _ in heard} == {game.position}
        yield 1000 * (max(at for _, at in heard) - began)


def in_browser(program: str, urls: list[str], game: Session, last: int) -> Iterator[float]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        pages = [browser.new_page() for _ in urls]
        for page, url in zip(pages, urls, strict=True):
            page.goto(url)
            page.wait_for_selector("body[aria-busy=false]")
            page.evaluate(WATCH)
        for seat, index in decisions(game, last):
            began = pages[seat].evaluate(CLICK, index)
            time.sleep(5 * REST)  # Asking the pages would slow them.
            yield max(page.evaluate(DRAWN, game.position) for page in pages) - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--game", default="ooo")
    parser.add_argument("--mission")
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--choices", type=int, default=100)
    parser.add_argument("--browser", metavar="PATH")
    given = parser.parse_args()
    last = given.steps + given.choices
    game = long_game(given.game, given.mission, last)
    game.go_to(given.steps)
    with served(given.game) as designer:
        designer.ask("load", game.dump())
        host = designer.url.partition("/join/")[0]
        urls = [host + link["path"] for link in designer.ask("links")]
        if given.browser:
            times = sorted(in_browser(given.browser, urls, game, last))
        else:
            times = sorted(over_http(urls, game, last))
    print(
        f"{given.game}, {len(urls)} windows, {len(times)} choices after step {given.steps}: "
        f"median {statistics.median(times):.0f} ms, "
        f"95% within {times[len(times) * 95 // 100]:.0f} ms, slowest {times[-1]:.0f} ms"
    )


if __name__ == "__main__":
    main()
