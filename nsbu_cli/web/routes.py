"""The HTTP routes, and the checks that every request passes."""

import asyncio
import os
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nsbu_cli.actions.framework.action_registry import all_actions
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.dice.face_sources import OutOfFaces
from nsbu_cli.web.access_keys import Keys
from nsbu_cli.web.broadcast import Broadcast, Listener
from nsbu_cli.web.connection_limits import Audience
from nsbu_cli.web.player_requests import Host, Taps
from nsbu_cli.web.request_bodies import Body, players_word

_PAGES = Path(__file__).with_name("pages")
# Python would ask Windows's registry, where a script is often plain text, which no browser runs.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_BODY_BYTES = 16 * 1024
_LONGEST_WAIT = 25  # Proxies give up on a silent request after 30 seconds or more.
_HEARTBEAT_SECONDS = 15
_STATUSES = {
    Code.NO_KEY: 401,
    Code.FORBIDDEN: 403,
    Code.UNKNOWN_CHARACTER: 404,
    Code.NO_ROUTE: 404,
    Code.STALE_ROLL: 409,
    Code.STALE_CALL: 409,
    Code.BODY_TOO_LARGE: 413,
    Code.TOO_FAST: 429,
    Code.UNAVAILABLE: 503,
}


class Api:
    def __init__(self, broadcast: Broadcast, keys: Keys, host: Host) -> None:
        self._broadcast = broadcast
        self._keys = keys
        self._audience = Audience()
        self._taps = Taps(broadcast, host)

    async def table(self, request: Request) -> Response:
        self._admit(request)
        await self._broadcast.refresh()
        return _json(self._broadcast.last_snapshot().table)

    async def news(self, request: Request) -> Response:
        self._admit(request)
        asked, broadcast = request.query_params, self._broadcast
        cursor, seconds = asked.get("after"), _seconds(asked.get("wait", "0"))
        with self._audience.place(asked.get("page")) as replaced:
            await broadcast.refresh()
            if seconds and cursor == broadcast.true_snapshot().cursor:
                await _first_of(seconds, broadcast.moved.wait(), replaced.wait(), _gone(request))
            return _json(await broadcast.news(cursor))

    async def events(self, request: Request) -> ASGIApp:
        self._admit(request)
        return self._follow

    async def change(self, body: Body, request: Request) -> Response:
        if self._admit(request) != "player":
            raise Refusal("This link only watches. Ask the GM for the players'.", Code.FORBIDDEN)
        asked, key = body.read(await request.body()), request.headers.get("Idempotency-Key", "")
        response = _json(await self._taps.answer(asked, key))
        with suppress(Refusal):  # The change is made, even if the table cannot now be read.
            response.headers["Table-Cursor"] = self._broadcast.true_snapshot().cursor
        return response

    async def _follow(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._audience.place():
            await self._broadcast.refresh()
            listener = self._broadcast.listen()
            try:
                stream = StreamingResponse(_messages(listener), media_type="text/event-stream")
                await stream(scope, receive, send)
            finally:
                self._broadcast.drop(listener)

    def _admit(self, request: Request) -> str:
        if role := self._keys.role_of(request.headers.get("Authorization", "")):
            return role
        raise Refusal("This link is not valid. Ask the GM for a new one.", Code.NO_KEY)


class Pages(StaticFiles):
    def file_response(
        self,
        full_path: str | os.PathLike[str],
        stat_result: os.stat_result,
        scope: Scope,
        status_code: int = 200,
    ) -> Response:
        return _file(Path(full_path))


def application(broadcast: Broadcast, keys: Keys, host: Host) -> ASGIApp:
    api = Api(broadcast, keys, host)
    changes = [
        Route(f"/api/{each.name}", partial(api.change, Body(each, host.door)), methods=["POST"])
        for each in all_actions()
        if each.players
    ]
    routes = [
        Route("/api/table", api.table),
        Route("/api/news", api.news),
        Route("/api/events", api.events),
        *changes,
        Route("/", lambda _: _file(_PAGES / "player.html")),
        Route("/stage", lambda _: _file(_PAGES / "stage.html")),
        Mount("/", Pages(directory=_PAGES)),
    ]
    handlers = dict.fromkeys((Refusal, HTTPException, ClientDisconnect, Exception), _refused)
    return _with_our_headers(
        Starlette(routes=routes, exception_handlers=handlers, max_body_size=_BODY_BYTES)
    )


def _file(path: Path) -> Response:
    return FileResponse(path, media_type=_TYPES.get(path.suffix, "application/octet-stream"))


def _seconds(typed: str) -> int:
    if typed not in map(str, range(_LONGEST_WAIT + 1)):
        raise Refusal(f"A wait is from 0 to {_LONGEST_WAIT} seconds.", Code.BAD_REQUEST)
    return int(typed)


async def _first_of(seconds: int, *waits: Coroutine[Any, Any, object]) -> None:
    tasks = [asyncio.create_task(wait) for wait in waits]
    try:
        await asyncio.wait(tasks, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()


async def _gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def _messages(listener: Listener) -> AsyncIterator[bytes]:
    message: bytes | None = b": connected\n\n"
    while message is not None:
        yield message
        try:
            message = await asyncio.wait_for(listener.get(), _HEARTBEAT_SECONDS)
        except TimeoutError:
            message = b": still here\n\n"


def _with_our_headers(app: ASGIApp) -> ASGIApp:
    """Starlette's own answer to a large body is plain text, so that is worded here too."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_replaced = False

        async def sending(message: Message) -> None:
            nonlocal is_replaced
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if is_replaced := message["status"] == _STATUSES[Code.BODY_TOO_LARGE]:
                    refusal = Refusal("That is too long for the table.", Code.BODY_TOO_LARGE)
                    await _answer_to(refusal)(scope, receive, send)
            if not is_replaced:
                await send(message)

        await app(scope, receive, sending)

    return guarded


async def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return _answer_to(error)
    if not isinstance(error, HTTPException | ClientDisconnect):
        # A bare 500 looks like a proxy's, and a page would send the same tap for ever.
        return _answer_to(Refusal("Something went wrong. Tell the GM.", Code.UNAVAILABLE), 500)
    if isinstance(error, HTTPException) and error.status_code == _STATUSES[Code.BODY_TOO_LARGE]:
        return Response(status_code=error.status_code)
    return _answer_to(Refusal("The table does not know how to do that.", Code.NO_ROUTE))


def _answer_to(refusal: Refusal, status: int | None = None) -> Response:
    status = status or _STATUSES.get(refusal.code, 422)
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}.get(status, {})
    words = refusal.sentence(players_word)
    if words != refusal.sentence():  # It may begin with one of those words, and not with a name.
        words = words[:1].upper() + words[1:]
    document = {"error": words, "code": refusal.code}
    if refusal.field:
        document["field"] = refusal.field
    if isinstance(refusal, OutOfFaces):
        die = f"d{refusal.size}"
        document |= {"error": f"{refusal.why} Roll a {die}.".lstrip(), "die": die}
    ours = {"Table-Refusal": str(refusal.code)}  # A proxy's own errors may be JSON too.
    return JSONResponse(document, status, _HEADERS | headers | ours)


def _json(content: bytes) -> Response:
    return Response(content, media_type="application/json")
