"""`questdeck serve` as a real process, on the loopback address."""

import contextlib
import json
import re
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection

import pytest
from rulesets import MARKET

from questdeck_workbench.table.guard import is_own_host

JSON = {"Content-Type": "application/json"}


class Served:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        line = process.stdout.readline()
        self.port = int(re.match(r"Open http://127\.0\.0\.1:(\d+)/ ", line)[1])

    def connect(self):
        return contextlib.closing(HTTPConnection("127.0.0.1", self.port, timeout=60))

    def send(self, path, body=None, headers=JSON):
        with self.connect() as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            return response.status, response.read(), response.headers

    def ask(self, name, sent=None, status=200):
        answer = self.send(f"/api/{name}", None if sent is None else json.dumps(sent))
        assert answer[0] == status, answer[1]
        return json.loads(answer[1])

    def when(self, name, is_ready):
        """Ask again at each event, as the page does."""
        with self.connect() as connection:
            connection.request("GET", "/api/events")
            for line in connection.getresponse():
                if line.startswith(b"data:") and is_ready(answer := self.ask(name)):
                    return answer
        raise AssertionError("The events stopped.")


@contextlib.contextmanager
def serving(folder):
    (folder / "game").mkdir()
    (folder / "secret.txt").write_text("not for the table")
    (folder / "game/questdeck.yaml").write_text("title: Market day\n")
    (folder / "game/market.quest").write_text(MARKET)
    command = [sys.executable, "-m", "questdeck", "serve", "game", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        try:
            yield Served(process, folder)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as served:
        yield served


def test_bots_play_on_and_a_game_is_saved_and_loaded(served):
    assert served.ask("project")["title"] == "Market day"
    served.ask("new", {"seats": ["greedy", "person", "random"], "seed": 1})
    table = served.when("table", lambda table: table["choices"])
    assert (table["viewer"], table["deciding"]) == (1, 1)
    served.ask("choose", {"index": 0, "step": 0}, 409)
    served.ask("roll", {"rolls": [4]})
    served.ask("set", {"key": "player:2.coins", "value": 9})
    played = served.ask("choose", {"index": 0})
    saved = served.ask("save")
    assert served.ask("undo", {})["step"] == played["step"] - 1
    assert served.ask("rewind", {"step": 0})["bots"] == "paused"
    assert served.ask("load", saved)["log"] == played["log"]
    assert 9 in [v["value"] for v in served.ask("variables") if v["name"] == "coins"]


def test_cards_the_board_and_their_fonts_are_served(served):
    faces = served.ask("cards?id=silk&id=nothing&back=ware")
    assert (list(faces["cards"]), list(faces["backs"])) == (["silk"], ["ware"])
    assert "Worth: 3" in faces["cards"]["silk"]["text"]
    assert "qd-place" in served.ask("board")["svg"]
    font = re.search(r'url\("(.*?)"\)', served.send("/fonts.css")[1].decode())[1]
    assert served.send(font)[1].startswith(b"\0\1\0\0")


def test_art_is_served_from_the_project_but_not_through_a_link_out_of_it(served):
    drawing = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="%d"/></svg>'
    (served.folder / "game/pear.svg").write_text(drawing % 3)
    (served.folder / "plum.svg").write_text(drawing % 4)
    (served.folder / "game/plum.svg").symlink_to(served.folder / "plum.svg")
    cards = "".join(f'ware {name} "Fruit"\n  art: "{name}.svg"\n' for name in ("pear", "plum"))
    (served.folder / "game/fruit.quest").write_text(f"use market\n{cards}")
    faces = served.when("cards?id=pear&id=plum", lambda faces: faces["cards"])["cards"]
    (address,) = re.findall(r'"(/art/.*?)"', faces["pear"]["svg"] + faces["plum"]["svg"])
    assert b'r="3"' in served.send(address)[1]


def test_saving_a_file_is_heard_of_replayed_and_checked(served):
    served.ask("new", {"seats": ["person", "person"], "seed": 1})
    served.ask("choose", {"index": 0})
    cave = "story cave\n  chapter mouth\n    > It is dark.\n"
    (served.folder / "game/cave.quest").write_text(cave)
    table = served.when("table", lambda table: table["notice"])
    assert (table["step"], table["notice"]["text"]) == (1, "Reloaded, and replayed 1 step.")
    report = served.when("report", lambda report: not report["checking"])
    (index,) = (f["index"] for f in report["findings"] if f["diagnostic"]["code"] == "dead-end")
    assert "DEAD END" in served.ask("map?story=cave")["svg"]
    assert served.ask("witness", {"index": index, "report": report["number"]})["status"] == "stuck"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
    ],
)
def test_only_the_tables_own_page_may_use_it(served, headers, status):
    before = served.ask("new", {"seats": ["person", "person"], "seed": 1})["setup"]
    assert served.send("/api/new", '{"seed": 2}', JSON | headers)[0] == status
    assert (served.ask("table")["setup"] == before) == (status != 200)
    assert served.send("/api/table", None, headers)[0] == (403 if status == 403 else 200)


def test_a_link_from_elsewhere_opens_the_page_but_no_frame_may_hold_it(served):
    status, _, headers = served.send("/", None, {"Sec-Fetch-Site": "cross-site"})
    assert status == 200
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("header", "listening", "allowed"),
    [
        ("[::1]:8700", "127.0.0.1", True),
        ("192.0.2.7:8700", "127.0.0.1", False),
        ("192.0.2.7:8700", "0.0.0.0", True),
        ("other.example:8700", "0.0.0.0", False),
        ("Desk.example:8700", "desk.example", True),
        ("", "127.0.0.1", False),
    ],
)
def test_host_widens_the_names_that_are_answered_to(header, listening, allowed):
    assert is_own_host(header, listening) == allowed


@pytest.mark.parametrize("start", ["", "/static", "/site", "/theme", "/fonts", "/art"])
def test_no_address_leads_to_another_file(served, start):
    secret = (served.folder / "secret.txt").as_posix()
    ways = ("../secret.txt", "market.quest", secret, "../" * 12 + secret, "..%2f" * 12 + secret)
    for way in (*ways, "../routes.py", "%00"):
        assert served.send(f"{start}/{way}")[0] == 404, way


@pytest.mark.parametrize(
    ("name", "body", "complaint"),
    [
        ("choose", b"{", "cannot be understood"),
        ("choose", b'{"index": -1}', "cannot be understood"),
        ("choose", b'{"index": 99}', "not on offer"),
        ("set", b'{"key": "\xff", "value": 1}', "cannot be understood"),
        ("set", b'{"key": "luck", "value": 1}', "no variable `luck`"),
        ("new", b'{"seats": ["person"]}', "2 to 3 players"),
        ("new", b'{"mission": "moon"}', "no mission called `moon`"),
        ("new", b'{"settings": {"rounds": "many"}}', "whole number"),
        ("rewind", b'{"step": 9999}', "no step 9999"),
        ("jump", b'{"story": "x", "chapter": "1"}', "no story `x`"),
        ("load", b"", "it is empty"),
        ("undo?lines=all", b"{}", "whole number"),
    ],
)
def test_a_bad_request_is_explained(served, name, body, complaint):
    status, answer, _ = served.send(f"/api/{name}", body)
    assert status == 400
    assert complaint in json.loads(answer)["error"]


def test_a_save_far_larger_than_other_requests_loads(served):
    served.ask("new", {"seats": ["person", "person"], "seed": 1})
    _, saved, headers = served.send("/api/save")
    assert headers["Content-Disposition"].endswith('"step-0.save.json"')
    assert served.send("/api/load", saved + b" " * 33_000_000)[0] == 200


def test_a_large_request_is_refused_whether_or_not_it_states_its_size(served):
    assert served.send("/api/load", b"", JSON | {"Content-Length": str(10**9)})[0] == 413
    assert served.send("/api/roll", iter([b" " * 70_000]))[0] == 413


def test_a_busy_port_a_missing_path_and_an_unknown_story_are_explained(ferry, refused):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot serve on port {port}" in refused(f"serve ferry.quest --port {port}")
    assert "no file or folder called barge" in refused("serve barge --port 0")
    assert "Did you mean `ferry`?" in refused("serve ferry.quest --story fery --port 0")


@pytest.mark.skipif(sys.platform == "win32", reason="no way to send Ctrl+C to one process")
def test_ctrl_c_stops_it_quietly_with_a_page_open_and_bots_playing(tmp_path):
    with serving(tmp_path) as served, served.connect() as page:
        page.request("GET", "/api/events")
        assert page.getresponse().readline()
        served.ask("new", {"seats": ["random", "random"], "settings": {"rounds": 9999}})
        served.process.send_signal(signal.SIGINT)
        assert served.process.communicate(timeout=60) == ("", "")
        assert served.process.returncode == 0
