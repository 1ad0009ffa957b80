"""`serve --invite`: what each link may see and do, and what outlasts the server."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from rulesets import MARKET
from served import Client, serving
from starlette.routing import Mount

from questdeck_compiler.project.resources import content_folder
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.table.access import Invitations
from questdeck_workbench.table.routes import application
from questdeck_workbench.table.store import FILE_NAME, Store
from questdeck_workbench.table.table import Table

PEOPLE = ("person", "person")
SEED = 918273645
TALE = """
story tale "The Butler"
  flag butler-did-it
  chapter hall "The Hall"
    option "Ring"
      goto unmasking
  chapter unmasking "The Unmasking"
    > It was the butler.
    end ended
"""
FILES = {"/static": "main.js", "/site": "content.css", "/theme": "theme.css"}
FOR_WATCHERS = {
    *("/", "/api/events", "/api/project", "/api/table", "/api/cards", "/api/board", "/api/note"),
    *("/art/{name}", "/fonts.css", "/fonts/{name}", *FILES),
}


@pytest.fixture
def market(write):
    return write("market.quest", MARKET + TALE)


@pytest.fixture
def table(market):
    with serving(market, invite=True, seed=SEED) as served:
        yield served


def every_route(served):
    """From the application itself, so that a new route is tried too."""
    for route in application(served.worker, bool).routes:
        if isinstance(route, Mount):
            yield route.path, "GET", f"{route.path[1:]}/{FILES[route.path]}"
        else:
            yield from ((route.path, each, route.path[1:]) for each in sorted(route.methods))


def refused_routes(served, client):
    answers = (
        (name, client.send(path, b"[]" if method == "POST" else None, method)[0])
        for name, method, path in every_route(served)
    )
    return {name for name, status in answers if status == 403}


def test_a_wrong_or_missing_token_is_refused_on_every_route(table):
    every = {name for name, _, _ in every_route(table)}
    own, before = table.seat(0).url, table.designer.ask("table")
    other = Invitations(b"another table's secret").path(
        table.worker.invitations.holder(own[-30:-1])
    )
    wrong = (own[:-2] + "/", own[:-1] + "a/", own[:-30] + own[-30:].upper(), table.url + other[1:])
    assert len(every) > 25
    for url in (table.url, table.url + "join/", table.url + "join//", table.url + "%ff/", *wrong):
        assert refused_routes(table, Client(url)) == every, url
    assert table.designer.ask("table") == before


def test_each_link_reaches_only_the_routes_of_its_role(table):
    every = {name for name, _, _ in every_route(table)}
    assert refused_routes(table, table.designer) == set()
    assert every - refused_routes(table, table.watcher) == FOR_WATCHERS
    assert every - refused_routes(table, table.seat(0)) == FOR_WATCHERS | {
        "/api/choose",
        "/api/pass",
    }
    links = table.designer.ask("links")
    assert [link["title"] for link in links] == ["Player 1", "Player 2", "Watchers", "Designer"]
    assert len({link["path"] for link in links}) == 4
    assert Client(table.seat(0).url[:-1]).send("")[0] == 307


def test_a_seat_cannot_ask_for_another_view_or_a_face_that_it_cannot_see(table):
    seat, own = table.seat(1), table.seat(1).ask("table")
    assert (own["viewer"], own["choices"], own["waiting_for"]) == (1, [], [0])
    for asked in ("0", "all", "none"):
        assert seat.ask(f"table?seat={asked}") == own
        assert table.watcher.ask(f"table?seat={asked}")["viewer"] is None
    ids = table.do(lambda each: list(each.game.state.machine.edition.cards))
    faces = seat.ask("cards?seat=all&" + "&".join(f"id={each}" for each in ids))["cards"]
    hand = {card["id"] for zone in own["zones"] for card in zone["cards"] if card["id"]}
    assert set(faces) & {"apple", "silk"} == hand & {"apple", "silk"}
    assert table.watcher.ask("cards?id=apple&id=silk")["cards"] == {}

    table.designer.ask("new", {"seats": ["person", "greedy"]})
    assert [seat.ask("table")["viewer"], table.seat(2).ask("table")["viewer"]] == [None, None]


def test_guests_are_sent_no_luck_no_source_and_no_story_to_come(table, market):
    table.designer.ask("roll", {"rolls": [4321]})
    market.write_text(MARKET + TALE.replace("goto unmasking", "goto unmaskin"))
    table.do(Table.reload)
    whole = json.dumps([table.designer.ask(name) for name in ("table", "project")])
    secrets = (str(SEED), "4321", "market.quest", "nmaskin")
    assert all(secret in whole for secret in secrets)
    for guest in (table.seat(0), table.watcher):
        sent = json.dumps([guest.ask(name) for name in ("table", "project", "board")])
        assert [secret for secret in secrets if secret in sent] == []


def test_a_reader_is_sent_no_flag_of_the_story(write):
    with serving(write("tale.quest", TALE), invite=True) as served:
        assert "butler-did-it" in json.dumps(served.designer.ask("table"))
        assert "butler-did-it" not in json.dumps(served.seat(0).ask("table"))


def test_a_fresh_seed_is_too_long_to_guess(market):
    with serving(market, invite=True, seed=None) as served:
        seeds = [served.designer.ask("new", {})["setup"]["seed"] for _ in range(4)]
    assert max(seeds) > 2**40


def test_a_rule_that_fails_is_explained_only_to_the_designer(write):
    rules = 'ruleset r\nreplace action take a turn\n  option "Go"\n'
    path = write("r.quest", rules + "    let n = 1 divided by (turn-number - 1) rounded up\n")
    with serving(path, invite=True) as served:
        said = served.seat(0).ask("choose", {"index": 0, "step": 0}, 400)["error"]
        assert "r.quest" not in said
        assert "r.quest:4" in served.designer.ask("table")["notice"]["text"]


def test_a_click_that_is_stale_repeated_or_out_of_turn_does_nothing(table):
    first, second = table.seat(0), table.seat(1)
    click = {"index": 0, "ticket": first.ask("table")["ticket"]}
    for sent in (click, {"index": 0, "step": 0}):
        second.ask("choose?seat=0", sent, 409)
    first.ask("choose", {"index": 0}, 400)
    assert first.ask("choose", click)["step"] == 1
    first.ask("choose", click, 409)
    # The same step of the same seat, but not the decision that the page showed.
    for route, sent in (("undo", {}), ("new", {})):
        assert table.designer.ask(route, sent)["step"] == 0
        first.ask("choose", click, 409)
        click["ticket"] = first.ask("table")["ticket"]
    assert first.ask("table")["step"] == 0


def test_seats_that_choose_at_once_answer_in_any_order():
    def answered(order, index):
        with serving("examples/wreck-sale", invite=True, seats=("person",) * 3) as served:
            tickets = [served.seat(seat).ask("table")["ticket"] for seat in range(3)]
            for seat in order:
                before = served.seat(order[-1]).send("api/table")
                served.seat(seat).ask("choose", {"index": index[seat], "ticket": tickets[seat]})
            return before, served.designer.ask("table?seat=all")["zones"]

    last_saw, zones = answered((2, 1, 0), (0, 1, 1))
    assert json.loads(last_saw[1])["waiting_for"] == [0]
    assert answered((0, 1, 2), (0, 1, 1))[1] == zones
    other_saw, other_zones = answered((2, 1, 0), (0, 0, 0))
    assert (other_saw, other_zones == zones) == (last_saw, False)


# Keeping the game


def test_the_game_its_links_and_its_notes_outlast_the_server(market):
    with serving(market, invite=True, keep=Path("kept")) as served:
        link = served.seat(0).url.partition("/join/")[2]
        served.seat(0).choose("Walk to Well")
        served.seat(0).ask("note", {"text": "Why the well?"})
        served.designer.ask("roll", {"rolls": [3]})
        served.designer.ask("undo", {})
        before = served.designer.ask("table?seat=all")
    with serving(market, invite=True, keep=Path("kept"), seed=None) as served:
        assert served.seat(0).url.endswith(link)
        after = served.designer.ask("table?seat=all")
        assert [after[key] for key in ("log", "zones", "ahead")] == [
            before["log"],
            before["zones"],
            1,
        ]
        assert served.designer.ask("notes")["notes"][0]["text"] == "Why the well?"

    market.write_text((MARKET + TALE).replace("Walk to", "Stroll to"))
    with serving(market, invite=True, keep=Path("kept")) as served:
        assert "Stroll to Well" in [line["text"] for line in served.seat(0).ask("table")["log"]]
    market.write_text("ruleset market\n  players\n")
    with serving(market, invite=True, keep=Path("kept")) as served:
        assert served.seat(0).ask("table")["zones"]
        assert served.designer.ask("table")["step"] == 1
    market.write_text(MARKET)
    with serving(market, invite=True, keep=Path("kept"), seed=2) as served:
        assert served.designer.ask("table")["step"] == 0
        assert [each["step"] for each in served.designer.ask("notes")["games"]] == [2]


def test_the_command_prints_links_and_loses_nothing_when_it_is_killed(market, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("state").resolve()))
    keep = [] if sys.platform == "linux" else ["--keep", "state"]

    def links_then_step(option, choice=None):
        command = [sys.executable, "-m", "questdeck", "serve", str(market), option, "--port=0"]
        with subprocess.Popen([*command, *keep], stdout=subprocess.PIPE, text=True) as server:
            try:
                lines = [server.stdout.readline() for _ in range(5)]
                urls = [re.search(r"http://\S+", line)[0] for line in lines]
                seat = Client(urls[1])
                step = (seat.choose(choice) if choice else seat.ask("table"))["step"]
            finally:
                server.kill()
        assert [line.split()[0] for line in lines[1:]] == [
            "Player",
            "Player",
            "Watchers",
            "Designer",
        ]
        return {url.partition("/join/")[2] for url in urls}, step

    links, step = links_then_step("--invite", "Walk to Well")
    assert (len(links), step) == (4, 1)
    others, step = links_then_step("--new-links")
    assert (others & links, step) == (set(), 1)
    (file,) = Path("state").rglob(FILE_NAME)
    assert sys.platform == "win32" or file.stat().st_mode & 0o077 == 0


def test_a_store_that_is_in_use_damaged_or_newer_is_explained():
    folder = Path("kept")
    first = Store(folder)
    with pytest.raises(QuestdeckError, match="being served already"):
        Store(folder)
    first.close()
    with sqlite3.connect(folder / FILE_NAME) as later:
        later.execute("PRAGMA user_version = 99")
    later.close()
    with pytest.raises(QuestdeckError, match="newer questdeck"):
        Store(folder)
    Path("other").mkdir()
    Path("other", FILE_NAME).write_text("not a database, though long enough to be one" * 9)
    with pytest.raises(QuestdeckError, match="If it is damaged, delete it"):
        Store(Path("other"))


# Notes and languages


def test_a_note_has_its_file_and_line_and_opens_the_game_at_its_step(table, market):
    def line_of(text):
        return market.read_text().partition(text)[0].count("\n") + 1

    table.seat(0).ask("note", {"text": "Too dear.", "card": "silk"})
    table.seat(0).choose("Walk to Well")
    table.designer.ask("jump", {"story": "tale", "chapter": "hall"})
    table.watcher.ask("note", {"text": "Gloomy.", "chapter": "The Hall", "story": "The Butler"})
    table.seat(1).ask("note", {"text": "<b>Slow</b>", "step": 0})
    for bad in ({"text": " "}, {"text": "x", "card": "moon"}, {"text": "x", "step": 9}):
        table.seat(1).ask("note", bad, 400)
    market.write_text("# Two lines\n# more.\n" + market.read_text())
    table.do(Table.reload)
    notes = table.designer.ask("notes")["notes"]
    assert [(x["author"], x["about"], x["file"], x["line"], x["step"]) for x in notes] == [
        ("Player 1", "card", "market.quest", line_of("ware silk"), 0),
        ("A watcher", "chapter", "market.quest", line_of("chapter hall"), 2),
        ("Player 2", "moment", "market.quest", line_of('option "Walk to'), 0),
    ]

    table.designer.ask("new", {})
    table.seat(1).ask("note", {"text": "Late.", "game": 1}, 409)
    assert table.designer.ask("open", {"number": notes[1]["number"]})["chapter"] == "hall"
    assert table.designer.ask("open", {"number": notes[0]["number"]})["step"] == 0
    (aside,) = table.designer.ask("notes")["games"]
    assert table.designer.ask("open", {"number": aside["number"]})["step"] == 2
    table.designer.ask("remove", {"number": notes[0]["number"]})
    assert len(table.designer.ask("notes")["notes"]) == 2


def test_each_link_reads_the_same_game_in_its_own_language():
    shutil.copytree(content_folder() / "examples", "letter")
    with serving("letter", invite=True) as served:
        seat = served.seat(0)
        project = seat.ask("project?language=pl")
        assert (project["languages"], project["words"]["Leave a note"]) == (["pl"], "Zostaw uwagę")
        for route, sent in [("choose", 0), ("choose", 0), ("undo", None), ("choose", 1)]:
            polish, english = seat.ask("table?language=pl"), served.watcher.ask("table")
            assert [x["kind"] for x in polish["log"]] == [x["kind"] for x in english["log"]]
            assert all(
                a["text"] != b["text"]
                for a, b in zip(polish["log"], english["log"], strict=True)
                if a["kind"] == "prose"
            )
            if sent is None:
                served.designer.ask(route, {})
            else:
                seat.ask(route, {"index": sent, "ticket": polish["ticket"]})
        heading = seat.ask("table?language=pl")["log"][0]
        seat.ask("note?language=pl", {"text": "Ładne.", "chapter": heading["text"], "step": 0})
        assert served.designer.ask("notes")["notes"][0]["title"] == english["log"][0]["text"]
        assert seat.ask("table?language=../fr") == seat.ask("table")
        Path("letter/translations/pl.po").write_text("msgid broken")
        served.do(Table.reload)
        assert seat.ask("table?language=pl") == seat.ask("table")
