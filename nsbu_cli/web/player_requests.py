"""Performs players' requests, with a rate limit and idempotency keys."""

import asyncio
import json
import time
from collections import OrderedDict, deque
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from nsbu_cli.actions.framework.context import Actor, PlayerPolicy, RequestSession
from nsbu_cli.actions.framework.dispatch import perform
from nsbu_cli.actions.framework.idempotency import (
    MAX_RECEIPTS,
    DuplicateRequest,
    IdempotentRequest,
    ReceiptIndex,
)
from nsbu_cli.actions.framework.results import JsonObject
from nsbu_cli.actions.handlers.characters import NewCharacterResult
from nsbu_cli.actions.players.player_view import public_action_result
from nsbu_cli.actions.players.table_snapshot import without_secret_spends
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.requests import Request
from nsbu_cli.web.broadcast import TableBroadcaster
from nsbu_cli.web.responses import action_result_payload

_MAX_CHANGES_PER_SECOND = 20


class HostSettings(NamedTuple):
    """What players may do, and the callback that announces a new hero to the GM."""

    player_policy: PlayerPolicy
    announce: Callable[[str], None]


class PlayerRequestHandler:
    def __init__(self, broadcast: TableBroadcaster, host: HostSettings) -> None:
        self._host = host
        self._broadcast = broadcast
        self._recent: deque[float] = deque(maxlen=_MAX_CHANGES_PER_SECOND)
        self._receipts = ReceiptIndex()
        # Includes requests with no log entry: in progress, refused, or with nothing to save.
        self._tasks_by_key: OrderedDict[str, tuple[str, asyncio.Task[bytes]]] = OrderedDict()

    async def handle(self, request: Request, key: str) -> bytes:
        """Perform a request and return its JSON. `key` is its Idempotency-Key, or empty."""
        digest = _hash(json.dumps([request.action, request.character, dict(request.values)]))
        if key in self._tasks_by_key:
            earlier, task = self._tasks_by_key[key]
            _require_same_request(earlier, digest)
        else:
            self._enforce_rate_limit()
            task = asyncio.create_task(self._perform_and_refresh(request, key, digest))
            if key:
                self._tasks_by_key[key] = digest, task
            if len(self._tasks_by_key) > MAX_RECEIPTS:
                self._tasks_by_key.popitem(last=False)
        return await asyncio.shield(task)

    async def _perform_and_refresh(self, request: Request, key: str, digest: str) -> bytes:
        to_json = partial(self._result_payload, request)
        idempotent = IdempotentRequest(self._receipts, _hash(key), digest, to_json) if key else None
        try:
            answer = await self._broadcast.run_in_worker(
                partial(self._perform, request, idempotent)
            )
        except Refusal as refusal:
            # Free the key for a retry: one error is temporary, and the other a key mismatch.
            if refusal.code in (ErrorCode.UNAVAILABLE, ErrorCode.BAD_REQUEST):
                self._tasks_by_key.pop(key, None)
            raise
        except Exception as error:
            self._broadcast.warn(f"A bug in nsbu made a player's {request.action} fail: {error!r}")
            raise
        await self._broadcast.refresh()
        return answer

    def _perform(self, request: Request, idempotent: IdempotentRequest | None) -> bytes:
        session = RequestSession()
        session.idempotent_request, session.player_policy = idempotent, self._host.player_policy
        try:
            result = perform(request, self._broadcast.folder, Actor.PLAYER, session)
        except DuplicateRequest as done:
            assert idempotent
            _require_same_request(done.receipt.request, idempotent.request_hash)
            return json.dumps(done.receipt.answer).encode()
        if isinstance(result, NewCharacterResult):
            self._host.announce(f"{result.name} has joined the table.")
        return json.dumps(
            self._result_payload(request, result, "".join(session.saved_entry_ids[-1:]))
        ).encode()

    def _result_payload(self, request: Request, result: object, entry_id: str) -> JsonObject:
        result = without_secret_spends(result, self._broadcast.folder)
        return action_result_payload(public_action_result(request.action, result), entry_id)

    def _enforce_rate_limit(self) -> None:
        now = time.monotonic()
        if len(self._recent) == _MAX_CHANGES_PER_SECOND and now - self._recent[0] < 1:
            message = "Too many requests arrived at once. Try again in a moment."
            raise Refusal(message, ErrorCode.TOO_FAST)
        self._recent.append(now)


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]


def _require_same_request(earlier: str, digest: str) -> None:
    if earlier != digest:
        raise Refusal("That Idempotency-Key was used for another request.", ErrorCode.BAD_REQUEST)
