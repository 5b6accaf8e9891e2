"""The HTTP routes, with authentication, security headers and error responses."""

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
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.dice.face_sources import OutOfFaces
from nsbu_cli.web.access_keys import AccessKeys
from nsbu_cli.web.broadcast import Listener, TableBroadcaster
from nsbu_cli.web.connection_limits import ConnectionLimiter
from nsbu_cli.web.player_requests import HostSettings, PlayerRequestHandler
from nsbu_cli.web.request_bodies import RequestBodyParser, field_label

_PAGES_DIR = Path(__file__).with_name("pages")
# `mimetypes` reads the Windows registry, where .js is often text/plain, which browsers refuse.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_MAX_BODY_BYTES = 16 * 1024
_MAX_WAIT_SECONDS = 25  # Proxies give up on a silent request after 30 seconds or more.
_HEARTBEAT_SECONDS = 15
_STATUSES = {
    ErrorCode.NO_KEY: 401,
    ErrorCode.FORBIDDEN: 403,
    ErrorCode.UNKNOWN_CHARACTER: 404,
    ErrorCode.NO_ROUTE: 404,
    ErrorCode.STALE_ROLL: 409,
    ErrorCode.STALE_CALL: 409,
    ErrorCode.BODY_TOO_LARGE: 413,
    ErrorCode.TOO_FAST: 429,
    ErrorCode.UNAVAILABLE: 503,
}


class Api:
    def __init__(self, broadcast: TableBroadcaster, keys: AccessKeys, host: HostSettings) -> None:
        self._broadcast = broadcast
        self._keys = keys
        self._limiter = ConnectionLimiter()
        self._player_requests = PlayerRequestHandler(broadcast, host)

    async def table(self, request: Request) -> Response:
        self._authenticate(request)
        await self._broadcast.refresh()
        return _json_response(self._broadcast.last_snapshot().table)

    async def poll_updates(self, request: Request) -> Response:
        self._authenticate(request)
        query, broadcast = request.query_params, self._broadcast
        cursor, seconds = query.get("after"), _parse_wait_seconds(query.get("wait", "0"))
        with self._limiter.reserve_slot(query.get("page")) as replaced:
            await broadcast.refresh()
            if seconds and cursor == broadcast.current_snapshot().cursor:
                await _wait_for_first(
                    seconds,
                    broadcast.cursor_changed.wait(),
                    replaced.wait(),
                    _wait_for_disconnect(request),
                )
            return _json_response(await broadcast.updates_since(cursor, as_patch="patch" in query))

    async def events(self, request: Request) -> ASGIApp:
        self._authenticate(request)
        return self._stream_events

    async def perform_action(self, body: RequestBodyParser, request: Request) -> Response:
        if self._authenticate(request) != "player":
            message = "This link is only for watching. Ask the GM for the players' link."
            raise Refusal(message, ErrorCode.FORBIDDEN)
        parsed, key = body.parse(await request.body()), request.headers.get("Idempotency-Key", "")
        response = _json_response(await self._player_requests.handle(parsed, key))
        with suppress(Refusal):  # The change is saved, even if the table is now unreadable.
            response.headers["Table-Cursor"] = self._broadcast.current_snapshot().cursor
        return response

    async def _stream_events(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._limiter.reserve_slot():
            await self._broadcast.refresh()
            listener = self._broadcast.add_listener()
            try:
                stream = StreamingResponse(_event_stream(listener), media_type="text/event-stream")
                await stream(scope, receive, send)
            finally:
                self._broadcast.remove_listener(listener)

    def _authenticate(self, request: Request) -> str:
        if role := self._keys.role_of(request.headers.get("Authorization", "")):
            return role
        raise Refusal("This link is not valid. Ask the GM for a new one.", ErrorCode.NO_KEY)


class StaticPages(StaticFiles):
    def file_response(
        self,
        full_path: str | os.PathLike[str],
        stat_result: os.stat_result,
        scope: Scope,
        status_code: int = 200,
    ) -> Response:
        return _file_response(Path(full_path))


def create_app(broadcast: TableBroadcaster, keys: AccessKeys, host: HostSettings) -> ASGIApp:
    api = Api(broadcast, keys, host)
    changes = [
        Route(
            f"/api/{each.route}",
            partial(api.perform_action, RequestBodyParser(each, host.player_policy)),
            methods=["POST"],
        )
        for each in all_actions()
        if each.players
    ]
    routes = [
        Route("/api/table", api.table),
        Route("/api/news", api.poll_updates),
        Route("/api/events", api.events),
        *changes,
        Route("/", lambda _: _file_response(_PAGES_DIR / "player.html")),
        Route("/stage", lambda _: _file_response(_PAGES_DIR / "stage.html")),
        Mount("/", StaticPages(directory=_PAGES_DIR)),
    ]
    handlers = dict.fromkeys(
        (Refusal, HTTPException, ClientDisconnect, Exception), _handle_exception
    )
    return _with_security_headers(
        Starlette(routes=routes, exception_handlers=handlers, max_body_size=_MAX_BODY_BYTES)
    )


def _file_response(path: Path) -> Response:
    return FileResponse(path, media_type=_MEDIA_TYPES.get(path.suffix, "application/octet-stream"))


def _parse_wait_seconds(text: str) -> int:
    if text not in map(str, range(_MAX_WAIT_SECONDS + 1)):
        raise Refusal(f"A wait is from 0 to {_MAX_WAIT_SECONDS} seconds.", ErrorCode.BAD_REQUEST)
    return int(text)


async def _wait_for_first(seconds: int, *waits: Coroutine[Any, Any, object]) -> None:
    tasks = [asyncio.create_task(wait) for wait in waits]
    try:
        await asyncio.wait(tasks, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()


async def _wait_for_disconnect(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def _event_stream(listener: Listener) -> AsyncIterator[bytes]:
    message: bytes | None = b": connected\n\n"
    while message is not None:
        yield message
        try:
            message = await asyncio.wait_for(listener.get(), _HEARTBEAT_SECONDS)
        except TimeoutError:
            message = b": still here\n\n"


def _with_security_headers(app: ASGIApp) -> ASGIApp:
    """Add the security headers, and replace Starlette's plain-text 413 response with JSON."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_replaced = False

        async def sending(message: Message) -> None:
            nonlocal is_replaced
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS)
                if is_replaced := message["status"] == _STATUSES[ErrorCode.BODY_TOO_LARGE]:
                    refusal = Refusal(
                        "That is too long. Send something shorter.", ErrorCode.BODY_TOO_LARGE
                    )
                    await _refusal_response(refusal)(scope, receive, send)
            if not is_replaced:
                await send(message)

        await app(scope, receive, sending)

    return guarded


async def _handle_exception(_: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return _refusal_response(error)
    if not isinstance(error, HTTPException | ClientDisconnect):
        # A bare 500 looks like a proxy's error, which a page would retry forever.
        return _refusal_response(
            Refusal("Something went wrong. Tell the GM.", ErrorCode.UNAVAILABLE), 500
        )
    if (
        isinstance(error, HTTPException)
        and error.status_code == _STATUSES[ErrorCode.BODY_TOO_LARGE]
    ):
        return Response(status_code=error.status_code)
    message = "The server does not know that request. Reload the page."
    return _refusal_response(Refusal(message, ErrorCode.NO_ROUTE))


def _refusal_response(refusal: Refusal, status: int | None = None) -> Response:
    status = status or _STATUSES.get(refusal.code, 422)
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}.get(status, {})
    words = refusal.sentence(field_label)
    if words != refusal.sentence():  # It may now start with a lowercase field label.
        words = words[:1].upper() + words[1:]
    document = {"error": words, "code": refusal.code}
    if refusal.field:
        document["field"] = refusal.field
    if isinstance(refusal, OutOfFaces):
        die = f"d{refusal.size}"
        document |= {"error": f"{refusal.why} Roll a {die}.".lstrip(), "die": die}
    ours = {"Table-Refusal": str(refusal.code)}  # A proxy's own errors may be JSON too.
    return JSONResponse(document, status, _SECURITY_HEADERS | headers | ours)


def _json_response(content: bytes) -> Response:
    return Response(content, media_type="application/json")
