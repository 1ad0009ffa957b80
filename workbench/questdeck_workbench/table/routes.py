"""The table's HTTP routes, which `messages.py` lists."""

from __future__ import annotations

import asyncio
import mimetypes
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

import questdeck_site
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.formats import MAX_STORED_BYTES
from questdeck_runtime.session.steps import AssignStep, JumpStep, RollStep
from questdeck_site.faces import font_css, font_files
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.guard import as_json, problem
from questdeck_workbench.table.menus import describe
from questdeck_workbench.table.seat_view import SeatView
from questdeck_workbench.table.table import Outdated, Table
from questdeck_workbench.table.view import viewer_for
from questdeck_workbench.table.worker import Worker, internal_error

MOST_BYTES = 64_000  # of any request but a save, which holds a whole graph
_LINES = 400
_PULSE_EVERY = 0.05  # seconds
_PAGE = Path(__file__).with_name("static")
_SITE = Path(questdeck_site.__file__).parent

_ACTIONS: dict[str, tuple[type[Any], Callable[[Table, Any], None]]] = {
    "new": (m.Setup, Table.start),
    "choose": (m.Choose, Table.choose),
    "undo": (m.Request, lambda table, _: table.undo()),
    "rewind": (m.Rewind, lambda table, sent: table.rewind(sent.step)),
    "bots": (m.Bots, Table.direct_bots),
    "roll": (m.Roll, lambda table, sent: table.intervene(RollStep(sent.rolls))),
    "set": (m.Assign, lambda table, sent: table.intervene(AssignStep(sent.key, sent.value))),
    "jump": (m.Jump, lambda table, sent: table.intervene(JumpStep(sent.story, sent.chapter))),
    "witness": (m.PlayWitness, Table.play_witness),
}


def application(worker: Worker, is_closing: Callable[[], bool]) -> Starlette:
    table = worker.table
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and break modules.

    def answer(work: Callable[[], object]) -> Response:
        try:
            made = work()
        except QuestdeckError as error:
            return problem(
                409 if isinstance(error, Outdated) else 400, table.playable.explain(error)
            )
        return made if isinstance(made, Response) else as_json(made)

    def get(path: str, read: Callable[[Table, Request], object]) -> Route:
        async def endpoint(request: Request) -> Response:
            done = worker.ask(lambda: answer(lambda: read(table, request)))
            return await asyncio.wrap_future(done)

        return Route(path, endpoint)

    def post(name: str) -> Route:
        async def endpoint(request: Request) -> Response:
            body = await _body(request, MAX_STORED_BYTES if name == "load" else MOST_BYTES)
            done = worker.ask(lambda: answer(lambda: _act(table, request, name, body)))
            return await asyncio.wrap_future(done)

        return Route(f"/api/{name}", endpoint, methods=["POST"])

    async def pulses() -> AsyncIterator[bytes]:
        told = None
        while not is_closing():
            if table.pulse != told:
                told = table.pulse
                yield b"retry: 500\ndata: %b\n\n" % msgspec.json.encode(told)
            await asyncio.sleep(_PULSE_EVERY)

    routes = [
        Route("/", lambda _: FileResponse(_PAGE / "index.html")),
        Route("/api/events", lambda _: StreamingResponse(pulses(), media_type="text/event-stream")),
        get("/api/project", lambda table, _: describe(table.playable, *table.drawn)),
        get("/api/table", lambda table, request: table.shown(*_view(request))),
        get("/api/variables", _variables),
        get("/api/report", lambda table, _: table.report()),
        get("/api/cards", _cards),
        get("/api/board", lambda table, _: table.drawn[0].board(table.drawn[1])),
        get("/api/map", _map),
        get("/api/save", _save),
        *map(post, [*_ACTIONS, "load"]),
        get("/art/{name}", _art),
        get("/fonts.css", _font_rules),
        get("/fonts/{name}", _font),
        Mount("/static", StaticFiles(directory=_PAGE, check_dir=False)),
        Mount("/site", StaticFiles(directory=_SITE / "static")),
        Mount("/theme", StaticFiles(directory=_SITE / "theme" / "assets")),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _failed, 500: _failed})


def _failed(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail)
    return problem(500, internal_error(error))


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
    view = _view(request)
    if name == "load":
        table.load(body)
    else:
        shape, action = _ACTIONS[name]
        try:
            sent = msgspec.json.decode(body or b"{}", type=shape)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise QuestdeckError(f"That request cannot be understood: {error}.") from None
        action(table, sent)
    return table.shown(*view)


def _view(request: Request) -> tuple[str | None, int]:
    lines = request.query_params.get("lines", str(_LINES))
    if not lines.isdecimal() or len(lines) > 9:
        raise QuestdeckError("`lines` takes a whole number.")
    return request.query_params.get("seat"), int(lines)


def _variables(table: Table, request: Request) -> list[m.Variable]:
    game = table.game
    return SeatView(game.state, viewer_for(game, _view(request)[0])).variables() if game else []


def _cards(table: Table, request: Request) -> m.Faces:
    (content, mission), asked = table.drawn, request.query_params
    return content.faces(dict.fromkeys(asked.getlist("id")), asked.getlist("back"), mission)


def _map(table: Table, request: Request) -> m.Picture:
    return table.latest.map(request.query_params.get("story", ""), table.diagnostics)


def _save(table: Table, _: Request) -> Response:
    name = f"step-{table.playing.position}.save.json"
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(table.playing.dump(), headers=headers, media_type="application/json")


def _art(table: Table, request: Request) -> Response:
    picture = table.drawn[0].art.get(request.path_params["name"])
    if picture is None:
        raise HTTPException(404)
    return Response(picture.data, media_type=picture.media_type)


def _font_rules(table: Table, _: Request) -> Response:
    return Response(font_css("/fonts/", *table.playable.catalogue.roots), media_type="text/css")


def _font(table: Table, request: Request) -> Response:
    for file in font_files(*table.playable.catalogue.roots):
        if file.name == request.path_params["name"]:
            return FileResponse(file)
    raise HTTPException(404)
