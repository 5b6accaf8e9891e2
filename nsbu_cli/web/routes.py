"""The HTTP routes, and the checks that every request passes."""

import asyncio
import hashlib
import json
import time
from collections import OrderedDict, deque
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nsbu_cli.actions.context import Actor, Conversation
from nsbu_cli.actions.declaration import Action, all_actions
from nsbu_cli.actions.performing import perform
from nsbu_cli.web.audience import Audience
from nsbu_cli.web.broadcast import Broadcast, Listener
from nsbu_cli.web.keys import Keys
from nsbu_cli.web.payloads import answer_payload
from nsbu_cli.words import requests
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.validation import explain

_PAGES = Path(__file__).with_name("pages")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_BODY_BYTES = 16 * 1024
_CHANGES_A_SECOND = 20
_REMEMBERED_REQUESTS = 1000
_LONGEST_WAIT = 25  # Proxies give up on a silent request after 30 seconds or more.
_HEARTBEAT_SECONDS = 15
_STATUSES = {
    Code.NO_KEY: 401,
    Code.FORBIDDEN: 403,
    Code.UNKNOWN_CHARACTER: 404,
    Code.NO_ROUTE: 404,
    Code.STALE_ROLL: 409,
    Code.BODY_TOO_LARGE: 413,
    Code.TOO_FAST: 429,
    Code.UNAVAILABLE: 503,
}


class Api:
    def __init__(self, broadcast: Broadcast, keys: Keys) -> None:
        self._broadcast = broadcast
        self._keys = keys
        self._audience = Audience()
        self._recent: deque[float] = deque(maxlen=_CHANGES_A_SECOND)
        self._done: OrderedDict[str, tuple[bytes, asyncio.Task[bytes]]] = OrderedDict()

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

    async def change(self, action: str, kind: type[BaseModel], request: Request) -> Response:
        if self._admit(request) != "player":
            raise Refusal("The stage's key only watches.", Code.FORBIDDEN)
        try:
            body = kind.model_validate_json(await request.body())
        except ValidationError as error:
            raise Refusal(explain(error), Code.BAD_REQUEST) from None
        key = request.headers.get("Idempotency-Key", "")
        digest = hashlib.sha256(f"{action} {body.model_dump_json()}".encode()).digest()
        if key in self._done:
            earlier, task = self._done[key]
            if earlier != digest:
                raise Refusal(
                    "That Idempotency-Key was used for another request.", Code.BAD_REQUEST
                )
        else:
            self._count_change()
            task = asyncio.create_task(self._carry_out(action, body))
            if key:
                self._done[key] = digest, task
            if len(self._done) > _REMEMBERED_REQUESTS:
                self._done.popitem(last=False)
        response = _json(await asyncio.shield(task))
        with suppress(Refusal):  # The change is made, even if the table cannot now be read.
            response.headers["Table-Cursor"] = self._broadcast.true_snapshot().cursor
        return response

    async def _carry_out(self, action: str, body: BaseModel) -> bytes:
        values, conversation = body.model_dump(exclude_none=True), Conversation()
        asked = requests.Request(action, values.pop("character", None), values)
        work = partial(perform, asked, self._broadcast.folder, Actor.PLAYER, conversation)
        result = await self._broadcast.ask(work)
        await self._broadcast.refresh()
        return json.dumps(answer_payload(result, "".join(conversation.saved[-1:]))).encode()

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

    def _count_change(self) -> None:
        now = time.monotonic()
        if len(self._recent) == _CHANGES_A_SECOND and now - self._recent[0] < 1:
            raise Refusal("Too many changes at once. Try again in a second.", Code.TOO_FAST)
        self._recent.append(now)


def application(broadcast: Broadcast, keys: Keys) -> ASGIApp:
    api = Api(broadcast, keys)
    changes = [
        Route(f"/api/{each.name}", partial(api.change, each.name, _body_of(each)), methods=["POST"])
        for each in all_actions()
        if each.players
    ]
    routes = [
        Route("/api/table", api.table),
        Route("/api/news", api.news),
        Route("/api/events", api.events),
        *changes,
        Route("/", lambda _: FileResponse(_PAGES / "player.html")),
        Route("/stage", lambda _: FileResponse(_PAGES / "stage.html")),
        Mount("/", StaticFiles(directory=_PAGES)),
    ]
    handlers = dict.fromkeys((Refusal, HTTPException, ClientDisconnect), _refused)
    return _with_our_headers(
        Starlette(routes=routes, exception_handlers=handlers, max_body_size=_BODY_BYTES)
    )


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


def _body_of(action: Action[..., Any]) -> type[BaseModel]:
    """The JSON that a route takes: those of the action's values that players may give."""
    assert action.players
    must, may, called = action.players
    fields: dict[str, Any] = {
        name: (
            str if name == "character" else action.values[name].type,
            Field(... if name in must else None, alias=called.get(name)),
        )
        for name in (*must, *may)
    }
    return create_model(action.name, __config__=ConfigDict(extra="forbid", strict=True), **fields)


def _with_our_headers(app: ASGIApp) -> ASGIApp:
    """Starlette's own answer to a large body is plain text, so that is worded here too."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_replaced = False

        async def sending(message: Message) -> None:
            nonlocal is_replaced
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if is_replaced := message["status"] == _STATUSES[Code.BODY_TOO_LARGE]:
                    refusal = Refusal("A request holds at most 16 KB.", Code.BODY_TOO_LARGE)
                    await _answer_to(refusal)(scope, receive, send)
            if not is_replaced:
                await send(message)

        await app(scope, receive, sending)

    return guarded


async def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return _answer_to(error)
    if isinstance(error, HTTPException) and error.status_code == _STATUSES[Code.BODY_TOO_LARGE]:
        return Response(status_code=error.status_code)
    return _answer_to(Refusal("There is no such route.", Code.NO_ROUTE))


def _answer_to(refusal: Refusal) -> Response:
    status = _STATUSES.get(refusal.code, 422)
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}.get(status, {})
    document = {"error": refusal.sentence(), "code": refusal.code}
    return JSONResponse(document, status, _HEADERS | headers | {"Table-Refusal": refusal.code})


def _json(content: bytes) -> Response:
    return Response(content, media_type="application/json")
