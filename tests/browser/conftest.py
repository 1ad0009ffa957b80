"""A real Chromium, sites built by the real command, and a server that holds them in sub-paths."""

import contextlib
import functools
import os
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from playwright.sync_api import sync_playwright
from served import serving

from questdeck.main import cli

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
# No name resolves, so neither a page nor the browser itself can reach another machine.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PREFERENCES = {"network.dns.disabled": True}


class Published(NamedTuple):
    folder: Path
    url: str  # ends in a slash


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def browser():
    """Chromium, or the stock Firefox that `QUESTDECK_FIREFOX` names."""
    if firefox := os.environ.get("QUESTDECK_FIREFOX"):
        with sync_playwright() as playwright:
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=firefox, firefox_user_prefs=PREFERENCES
            )
        return
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        required = os.environ.get("CI", "").lower() not in ("", "0", "false")
        (pytest.fail if required else pytest.skip)("The browser tests need `chromium` on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture(scope="session")
def publish(tmp_path_factory):
    """`publish(project, *options)` builds a site, once, and serves it."""
    root = tmp_path_factory.mktemp("sites")
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=root))
    threading.Thread(target=server.serve_forever, daemon=True).start()

    @functools.cache
    def build(project, *options):
        name = f"site-{len(list(root.iterdir()))}"
        result = CliRunner().invoke(
            cli, ["site", str(project), "--out", str(root / name), *options]
        )
        assert result.exit_code == 0, result.output
        return Published(root / name, f"http://127.0.0.1:{server.server_port}/{name}/")

    yield build
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="module")
def _servers():
    """Outlives each test's pages, which would report a server that went away."""
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def host(_servers):
    """`host(path, **options)` serves a playtest table."""
    _servers.close()
    return lambda path, **options: _servers.enter_context(serving(path, **options))


@pytest.fixture
def visit(browser):
    """`visit(url, **context_options)` opens a page.

    The test fails if any page logs an error, opens a dialog, misses a file or asks another host.
    """
    contexts, faults = [], []

    def on_request(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            faults.append(f"asked another host for {request.url}")

    def on_console(message):
        if message.type == "error":
            faults.append(f"{message.text} {message.location['url']}")

    def on_dialog(dialog):
        faults.append(f"opened a dialog: {dialog.message}")
        dialog.dismiss()

    def open_page(url, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("request", on_request)
        page.on("console", on_console)
        page.on("dialog", on_dialog)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
