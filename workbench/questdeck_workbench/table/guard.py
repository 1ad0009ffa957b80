"""Keeps other web sites away from the table and, with invitations, whoever has no link."""

from __future__ import annotations

import ipaddress
import json
import re
import socket

import msgspec
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from questdeck_workbench.table.access import OPEN, PREFIX, Invitations
from questdeck_workbench.table.messages import Problem

_HOST = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?")
_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


def as_json(message: object, status: int = 200) -> Response:
    try:
        data = msgspec.json.encode(message)
    except UnicodeError:  # A file's name need not be Unicode.
        data = json.dumps(msgspec.to_builtins(message)).encode()
    return Response(data, status, media_type="application/json")


def problem(status: int, message: str) -> Response:
    return as_json(Problem(message), status)


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def is_own_host(header: str, listening: str) -> bool:
    """Refuses other names, which a web site could point at this machine (DNS rebinding)."""
    found = _HOST.fullmatch(header.lower())
    if found is None:
        return False
    name = found["six"] or found["name"]
    if is_loopback(name) or name == listening.lower():
        return True
    if is_loopback(listening):
        return False
    machine = socket.gethostname().lower()
    return _address(name) is not None or name in (machine, f"{machine}.local")


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


class Guard:
    def __init__(self, app: ASGIApp, listening: str, invitations: Invitations | None) -> None:
        self._app = app
        self._invitations = invitations
        self._listening = listening

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        scope = self._admitted(scope)
        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _admitted(self, scope: Scope) -> Scope:
        """With its `access`, if it has any, and with the link taken off the front of its path."""
        if self._invitations is None:
            return {**scope, "access": OPEN}
        token, slash, rest = scope["path"].removeprefix(PREFIX).partition("/")
        access = self._invitations.holder(token) if scope["path"].startswith(PREFIX) else None
        return {**scope, "access": access, "path": slash + rest, "link": f"{PREFIX}{token}/"}

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not is_own_host(host, self._listening):
            return problem(403, "This table has another address. Use the one that `serve` printed.")
        if scope["access"] is None:
            return problem(403, "This table is by invitation. Ask its host for your link.")
        if not scope["path"]:  # A chat program may drop the last slash, which the page needs.
            return RedirectResponse(scope["link"])
        is_link = scope["method"] == "GET" and scope["path"] == "/"
        is_foreign = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        own = f"http://{host}"
        if headers.get("origin", own).lower() != own.lower() or (is_foreign and not is_link):
            return problem(403, "Only the table's own page may use it.")
        # No form can send this type, and no other site's script may without asking first.
        sort = headers.get("content-type", "").partition(";")[0].strip().lower()
        if scope["method"] == "POST" and sort != "application/json":
            return problem(415, "Send the request as application/json.")
        return None
