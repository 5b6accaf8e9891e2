"""Carrying out what players ask for: not too fast, and each thing once."""

import asyncio
import json
import time
from collections import OrderedDict, deque
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from nsbu_cli.actions.framework.context import Actor, Conversation, Door
from nsbu_cli.actions.framework.dispatch import perform
from nsbu_cli.actions.framework.idempotency import REMEMBERED, AlreadyDone, Once, Receipts
from nsbu_cli.actions.framework.results import Document
from nsbu_cli.actions.handlers.characters import Newcomer
from nsbu_cli.actions.players.player_view import seen_answer
from nsbu_cli.actions.players.table_snapshot import without_secret_spends
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import Request
from nsbu_cli.web.broadcast import Broadcast
from nsbu_cli.web.responses import answer_payload

_CHANGES_A_SECOND = 20


class Host(NamedTuple):
    """The GM's end of the server: who may join, and how to say that someone has."""

    door: Door
    announce: Callable[[str], None]


class Taps:
    def __init__(self, broadcast: Broadcast, host: Host) -> None:
        self._host = host
        self._broadcast = broadcast
        self._recent: deque[float] = deque(maxlen=_CHANGES_A_SECOND)
        self._receipts = Receipts()
        # Also those that the log cannot hold: under way, refused, or with nothing to save.
        self._known: OrderedDict[str, tuple[str, asyncio.Task[bytes]]] = OrderedDict()

    async def answer(self, request: Request, key: str) -> bytes:
        """The JSON that answers a request, which has an Idempotency-Key or an empty one."""
        digest = _hash(json.dumps([request.action, request.character, dict(request.values)]))
        if key in self._known:
            earlier, task = self._known[key]
            _require_same(earlier, digest)
        else:
            self._count_change()
            task = asyncio.create_task(self._carry_out(request, key, digest))
            if key:
                self._known[key] = digest, task
            if len(self._known) > REMEMBERED:
                self._known.popitem(last=False)
        return await asyncio.shield(task)

    async def _carry_out(self, request: Request, key: str, digest: str) -> bytes:
        to_json = partial(self._answer, request)
        once = Once(self._receipts, _hash(key), digest, to_json) if key else None
        try:
            answer = await self._broadcast.ask(partial(self._perform, request, once))
        except Refusal as refusal:
            # Neither of these settles the key: one passes, and the other was not its request.
            if refusal.code in (Code.UNAVAILABLE, Code.BAD_REQUEST):
                self._known.pop(key, None)
            raise
        except Exception as error:
            self._broadcast.warn(f"A player's {request.action} met a fault in nsbu: {error!r}")
            raise
        await self._broadcast.refresh()
        return answer

    def _perform(self, request: Request, once: Once | None) -> bytes:
        conversation = Conversation()
        conversation.once, conversation.door = once, self._host.door
        try:
            result = perform(request, self._broadcast.folder, Actor.PLAYER, conversation)
        except AlreadyDone as done:
            assert once
            _require_same(done.receipt.request, once.request)
            return json.dumps(done.receipt.answer).encode()
        if isinstance(result, Newcomer):
            self._host.announce(f"{result.name} has joined the table.")
        return json.dumps(self._answer(request, result, "".join(conversation.saved[-1:]))).encode()

    def _answer(self, request: Request, result: object, entry_id: str) -> Document:
        result = without_secret_spends(result, self._broadcast.folder)
        return answer_payload(seen_answer(request.action, result), entry_id)

    def _count_change(self) -> None:
        now = time.monotonic()
        if len(self._recent) == _CHANGES_A_SECOND and now - self._recent[0] < 1:
            raise Refusal("The table is busy with other taps. One moment…", Code.TOO_FAST)
        self._recent.append(now)


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]


def _require_same(earlier: str, digest: str) -> None:
    if earlier != digest:
        raise Refusal("That Idempotency-Key was used for another request.", Code.BAD_REQUEST)
