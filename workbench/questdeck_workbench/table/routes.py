"""The table's HTTP routes, which `messages.py` lists."""

from __future__ import annotations

import asyncio
import mimetypes
import secrets
from collections.abc import AsyncIterator, Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

import questdeck_site
from questdeck_runtime.errors import QuestdeckError, RuleError
from questdeck_runtime.formats import MAX_STORED_BYTES
from questdeck_runtime.session.steps import AssignStep, JumpStep, RollStep
from questdeck_site.faces import font_css, font_files
from questdeck_workbench.table import guests
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.access import OPEN, Access, links
from questdeck_workbench.table.decisions import Outdated
from questdeck_workbench.table.guard import as_json, problem
from questdeck_workbench.table.menus import describe
from questdeck_workbench.table.notes import listed
from questdeck_workbench.table.seat_view import SeatView, Viewer
from questdeck_workbench.table.table import Table
from questdeck_workbench.table.worker import Worker, internal_error

MOST_BYTES = 64_000  # of any request but a save, which holds a whole graph
_LINES = 400
_PULSES_APART = 0.02  # seconds, so that pages do not fetch every one of a bot's moves
_LOOK_EVERY = 0.2  # seconds, for whether the server is closing
_MOST_SILENT = 50  # of those; a pulse is then repeated, so that a page can tell a dead connection
_PAGE = Path(__file__).with_name("static")
_SITE = Path(questdeck_site.__file__).parent


class _Asker(NamedTuple):
    """Who has sent a request, and how they want the table shown."""

    access: Access
    seat: str | None
    lines: int
    language: str

    def viewer(self, table: Table) -> Viewer:
        return table.viewer(self.seat, self.access)

    def shown(self, table: Table) -> m.Table:
        return table.shown(self.seat, self.lines, self.access, self.language)


_ACTIONS: dict[str, tuple[type[Any], Callable[[Table, Any], None]]] = {
    "new": (m.Setup, Table.start),
    "undo": (m.Request, lambda table, _: table.undo()),
    "rewind": (m.Rewind, lambda table, sent: table.rewind(sent.step)),
    "bots": (m.Bots, Table.direct_bots),
    "roll": (m.Roll, lambda table, sent: table.intervene(RollStep(sent.rolls))),
    "set": (m.Assign, lambda table, sent: table.intervene(AssignStep(sent.key, sent.value))),
    "jump": (m.Jump, lambda table, sent: table.intervene(JumpStep(sent.story, sent.chapter))),
    "witness": (m.PlayWitness, Table.play_witness),
    "open": (m.Shelved, lambda table, sent: table.open_shelved(sent.number)),
    "remove": (m.Shelved, lambda table, sent: table.remove_shelved(sent.number)),
}
_PLAYERS_ACTIONS: dict[str, tuple[type[Any], Callable[[Table, Any, _Asker], None]]] = {
    "choose": (m.Choose, lambda t, sent, by: t.choose(sent, by.viewer(t), by.access)),
    "pass": (m.Pass, lambda t, sent, by: t.order_passing(sent, by.viewer(t), by.access)),
    "note": (m.NewNote, lambda t, sent, by: t.note(sent, by.viewer(t), by.access, by.language)),
}
# Beside the page, its files and the events. Every other route needs the designer's link.
_FOR_WATCHERS = frozenset({
    "/api/project", "/api/table", "/api/cards", "/api/board", "/api/note",
    "/art/{name}", "/fonts.css", "/fonts/{name}",
})  # fmt: skip
_FOR_GUESTS = {"watcher": _FOR_WATCHERS, "seat": _FOR_WATCHERS | {"/api/choose", "/api/pass"}}


def application(worker: Worker, is_closing: Callable[[], bool]) -> Starlette:
    table = worker.table
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and break modules.
    run = secrets.token_hex(4).encode()  # tells a page that the server has started again

    def answer(request: Request, work: Callable[[], object]) -> Response:
        try:
            made = work()
        except QuestdeckError as error:
            said = table.playable.explain(error)
            if request["access"].is_guest and isinstance(error, RuleError):
                table.halt(said)
                said = guests.RULE_FAILED
            return problem(409 if isinstance(error, Outdated) else 400, said)
        return made if isinstance(made, Response) else as_json(made)

    def get(path: str, read: Callable[[Table, Request], object]) -> Route:
        async def endpoint(request: Request) -> Response:
            _admit(request, path)
            done = worker.ask(lambda: answer(request, lambda: read(table, request)))
            return await asyncio.wrap_future(done)

        return Route(path, endpoint)

    def post(name: str) -> Route:
        async def endpoint(request: Request) -> Response:
            _admit(request, f"/api/{name}")
            body = await _body(request, MAX_STORED_BYTES if name == "load" else MOST_BYTES)
            done = worker.ask(lambda: answer(request, lambda: _act(table, request, name, body)))
            return await asyncio.wrap_future(done)

        return Route(f"/api/{name}", endpoint, methods=["POST"])

    async def pulses(access: Access) -> AsyncIterator[bytes]:
        changed, told, silent = asyncio.Event(), None, 0
        listener = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
        worker.listeners.add(listener)
        try:
            while not is_closing():
                changed.clear()
                pulse = guests.pulse(worker.pulse) if access.is_guest else worker.pulse
                if pulse != told or silent >= _MOST_SILENT:
                    told, silent = pulse, 0
                    yield b"retry: 500\nid: %b\ndata: %b\n\n" % (run, msgspec.json.encode(told))
                    await asyncio.sleep(_PULSES_APART)
                try:
                    await asyncio.wait_for(changed.wait(), _LOOK_EVERY)
                except TimeoutError:
                    silent += 1
        finally:
            worker.listeners.discard(listener)

    def events(request: Request) -> Response:
        return StreamingResponse(pulses(request["access"]), media_type="text/event-stream")

    routes = [
        Route("/", lambda _: FileResponse(_PAGE / "index.html")),
        Route("/api/events", events),
        get("/api/project", _project),
        get("/api/table", lambda table, request: _asker(request).shown(table)),
        get("/api/variables", _variables),
        get("/api/report", lambda table, _: table.report()),
        get("/api/cards", _cards),
        get("/api/board", _board),
        get("/api/map", lambda table, request: table.map(request.query_params.get("story", ""))),
        get("/api/save", _save),
        get("/api/notes", lambda table, _: listed(table.store, table.latest)),
        get("/api/links", lambda table, _: links(worker.invitations, table.game)),
        *map(post, [*_PLAYERS_ACTIONS, *_ACTIONS, "load"]),
        get("/art/{name}", _art),
        get("/fonts.css", _font_rules),
        get("/fonts/{name}", _font),
        Mount("/static", StaticFiles(directory=_PAGE, check_dir=False)),
        Mount("/site", StaticFiles(directory=_SITE / "static")),
        Mount("/theme", StaticFiles(directory=_SITE / "theme" / "assets")),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _failed, 500: _failed})


def _admit(request: Request, path: str) -> None:
    access = request["access"]
    if access.is_guest and path not in _FOR_GUESTS[access.role]:
        raise HTTPException(403, "Your link does not allow that.")


def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail)
    is_guest = request["access"].is_guest
    return problem(500, "Questdeck itself went wrong." if is_guest else internal_error(error))


async def _body(request: Request, limit: int) -> bytes:
    too_large = HTTPException(413, f"That is larger than the limit of {limit:,} bytes.")
    if int(request.headers.get("content-length", "0")) > limit:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400, "The request was cut short.") from None
    return bytes(body)


def _act(table: Table, request: Request, name: str, body: bytes) -> m.Table:
    asker = _asker(request)
    if name == "load":
        table.load(body)
    elif name in _ACTIONS:
        shape, action = _ACTIONS[name]
        action(table, _decoded(body, shape))
    else:
        shape, own_action = _PLAYERS_ACTIONS[name]
        own_action(table, _decoded(body, shape), asker)
    return asker.shown(table)


def _decoded(body: bytes, shape: type[Any]) -> Any:
    try:
        return msgspec.json.decode(body or b"{}", type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise QuestdeckError(f"That request cannot be understood: {error}.") from None


def _asker(request: Request) -> _Asker:
    asked = request.query_params
    lines = asked.get("lines", str(_LINES))
    if not lines.isdecimal() or len(lines) > 9:
        raise QuestdeckError("`lines` takes a whole number.")
    return _Asker(request["access"], asked.get("seat"), int(lines), asked.get("language", ""))


def _project(table: Table, request: Request) -> m.Project:
    asker = _asker(request)
    project = describe(table.playable, *table.drawn, asker.language)
    return guests.trim_project(project, table.drawn[1]) if asker.access.is_guest else project


def _variables(table: Table, request: Request) -> list[m.Variable]:
    return table.variables(_asker(request).viewer(table)) if table.game else []


def _cards(table: Table, request: Request) -> m.Faces:
    (content, mission), asker = table.drawn, _asker(request)
    ids = list(dict.fromkeys(request.query_params.getlist("id")))
    seen = table.game and SeatView(table.game.state, asker.viewer(table))
    if asker.access.is_guest:
        ids = [card for card in ids if seen and seen.can_see(card)]
    backs, covered = request.query_params.getlist("back"), seen.covered if seen else ()
    return content.in_language(asker.language).faces(ids, backs, mission, covered)


def _board(table: Table, request: Request) -> m.Picture:
    return table.drawn[0].in_language(_asker(request).language).board(table.drawn[1])


def _save(table: Table, _: Request) -> Response:
    name = f"step-{table.playing.position}.save.json"
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(table.playing.dump(), headers=headers, media_type="application/json")


def _art(table: Table, request: Request) -> Response:
    picture = table.drawn[0].art.get(request.path_params["name"])
    if picture is None:
        raise HTTPException(404)
    return Response(picture.data, media_type=picture.media_type)


def _font_rules(table: Table, request: Request) -> Response:
    folder = "/fonts/" if request["access"] == OPEN else "fonts/"
    return Response(font_css(folder, *table.playable.catalogue.roots), media_type="text/css")


def _font(table: Table, request: Request) -> Response:
    for file in font_files(*table.playable.catalogue.roots):
        if file.name == request.path_params["name"]:
            return FileResponse(file)
    raise HTTPException(404)
