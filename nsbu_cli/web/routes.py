"""The HTTP routes, and the checks that every request passes."""

import asyncio
import hashlib
import json
import time
from collections import OrderedDict, deque
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from nsbu_cli.web.bodies import BODIES, Body
from nsbu_cli.web.broadcast import Broadcast
from nsbu_cli.web.keys import Keys
from nsbu_cli.web.payloads import answer_payload
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.validation import explain

_PAGES = Path(__file__).with_name("pages")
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
_CHANGES_A_SECOND = 20
_REMEMBERED_REQUESTS = 1000
_LISTENERS = 100
_HEARTBEAT_SECONDS = 15
_STATUSES = {
    "no-key": 401,
    "forbidden": 403,
    "unknown-character": 404,
    "stale-roll": 409,
    "body-too-large": 413,
    "too-fast": 429,
    "unavailable": 503,
}


class Api:
    def __init__(self, broadcast: Broadcast, keys: Keys) -> None:
        self._broadcast = broadcast
        self._keys = keys
        self._recent: deque[float] = deque(maxlen=_CHANGES_A_SECOND)
        self._done: OrderedDict[str, tuple[bytes, asyncio.Task[bytes]]] = OrderedDict()

    async def table(self, request: Request) -> Response:
        self._admit(request)
        await self._broadcast.refresh()
        return _json(self._broadcast.table)

    async def events(self, request: Request) -> Response:
        self._admit(request)
        if len(self._broadcast.listeners) >= _LISTENERS:
            raise Refusal("Too many pages are open.", "unavailable")
        await self._broadcast.refresh()
        return StreamingResponse(self._stream(), headers=_HEADERS, media_type="text/event-stream")

    async def change(self, kind: type[Body], request: Request) -> Response:
        if self._admit(request) != "player":
            raise Refusal("The stage's key only watches.", "forbidden")
        content = await _read_body(request)
        try:
            body = kind.model_validate_json(content)
        except ValidationError as error:
            raise Refusal(explain(error), "bad-request") from None
        key = request.headers.get("Idempotency-Key", "")
        digest = hashlib.sha256(f"{kind} {body.model_dump_json()}".encode()).digest()
        if key in self._done:
            earlier, task = self._done[key]
            if earlier != digest:
                raise Refusal("That Idempotency-Key was used for another request.", "bad-request")
        else:
            self._count_change()
            task = asyncio.create_task(self._carry_out(body))
            if key:
                self._done[key] = digest, task
            if len(self._done) > _REMEMBERED_REQUESTS:
                self._done.popitem(last=False)
        return _json(await asyncio.shield(task))

    async def _carry_out(self, body: Body) -> bytes:
        answer = await self._broadcast.ask(body.carry_out)
        await self._broadcast.refresh()
        return json.dumps(answer_payload(answer)).encode()

    async def _stream(self) -> AsyncIterator[bytes]:
        listener = self._broadcast.listen()
        message: bytes | None = b": connected\n\n"
        try:
            while message is not None:
                yield message
                try:
                    message = await asyncio.wait_for(listener.get(), _HEARTBEAT_SECONDS)
                except TimeoutError:
                    message = b": still here\n\n"
        finally:
            self._broadcast.drop(listener)

    def _admit(self, request: Request) -> str:
        if role := self._keys.role_of(request.headers.get("Authorization", "")):
            return role
        raise Refusal("This link is not valid. Ask the GM for a new one.", "no-key")

    def _count_change(self) -> None:
        now = time.monotonic()
        if len(self._recent) == _CHANGES_A_SECOND and now - self._recent[0] < 1:
            raise Refusal("Too many changes at once. Try again in a second.", "too-fast")
        self._recent.append(now)


def application(broadcast: Broadcast, keys: Keys) -> Starlette:
    api = Api(broadcast, keys)
    pages = {f"/{path.name}": path for path in _PAGES.iterdir() if path.suffix in _TYPES}
    pages |= {"/": _PAGES / "player.html", "/stage": _PAGES / "stage.html"}
    routes = [
        Route("/api/table", api.table),
        Route("/api/events", api.events),
        *(
            Route(f"/api/{n}", partial(api.change, kind), methods=["POST"])
            for n, kind in BODIES.items()
        ),
        *(
            Route(url, partial(_page, path.read_bytes(), _TYPES[path.suffix]))
            for url, path in pages.items()
        ),
    ]
    handlers = dict.fromkeys((Refusal, HTTPException, ClientDisconnect), _refused)
    return Starlette(routes=routes, exception_handlers=handlers)


async def _page(content: bytes, media_type: str, _: Request) -> Response:
    return Response(content, headers=_HEADERS, media_type=media_type)


async def _read_body(request: Request) -> bytes:
    content = b""
    async for piece in request.stream():
        content += piece
        if len(content) > _BODY_BYTES:
            raise Refusal("A request holds at most 16 KB.", "body-too-large")
    return content


async def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        message, code, status = error.sentence, error.code, _STATUSES.get(error.code, 422)
    else:
        message, code, status = (
            "There is no such route.",
            "no-route",
            getattr(error, "status_code", 400),
        )
    response = _json(json.dumps({"error": message, "code": code}).encode(), status)
    response.headers.update(
        {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}.get(status, {})
    )
    return response


def _json(content: bytes, status: int = 200) -> Response:
    return Response(content, status, _HEADERS, "application/json")
