"""What is still to be posted. The queue is the table's log, and the outbox a place in it."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from nsbu_cli.chat.messages import Escape, Message, Version, lines_for
from nsbu_cli.chat.services import Gone, NotNow, Rejected, Service, service_at
from nsbu_cli.referee.nights import Night
from nsbu_cli.referee.players import seen_entry
from nsbu_cli.table.folder import RECORDS, SHARED_MARK
from nsbu_cli.table.following import Follower
from nsbu_cli.table.journal.entry import OPENS_A_ROLL, Entry
from nsbu_cli.table.lock import Busy, locked
from nsbu_cli.table.private import PrivateFile
from nsbu_cli.table.table import Table
from nsbu_cli.views.recap import recap_markdown
from nsbu_cli.words.errors import Refusal, way

_MESSAGES_KEPT = 60
_REQUEST_SECONDS = 10.0


class _Webhook(BaseModel):
    url: str
    offset: int  # How much of the log has been dealt with, and its last bytes.
    mark: str
    messages: list[Message] = []
    waiting: list[str] = []  # Recaps.
    not_before: float = 0
    is_gone: bool = False


class Standing(NamedTuple):
    service: str | None = None  # None where the table is not shared.
    waiting: int = 0
    is_gone: bool = False


class Outbox:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._log = Table(folder).log
        self._file = PrivateFile(folder, "webhook.json")
        self._lock = self._file.path.with_suffix(".lock")

    def start(self, url: str) -> None:
        service_at(url)
        end = Table(self._folder).read().state.offset
        (self._folder / RECORDS).mkdir(parents=True, exist_ok=True)
        (self._folder / SHARED_MARK).touch()
        with self._turn():
            self._save(_Webhook(url=url, offset=end, mark=self._log.mark_at(end)))

    def stop(self) -> None:
        (self._folder / SHARED_MARK).unlink(missing_ok=True)
        with self._turn():
            self._file.path.unlink(missing_ok=True)

    def standing(self) -> Standing:
        if (hook := self._load()) is None:
            return Standing()
        service = service_at(hook.url)
        seen = filter(None, map(seen_entry, Follower(self._folder, hook.offset).news()))
        waiting = sum(bool(lines_for(entry, str)) for entry in seen) + len(hook.waiting)
        return Standing(service.name, waiting, hook.is_gone)

    def add_recap(self, night: Night) -> None:
        with self._turn():
            hook = self._load()
            if hook is None or hook.is_gone:
                raise Refusal("This table is shared with no chat.", "not-shared", way("share"))
            hook.waiting.append(recap_markdown(night, service_at(hook.url).escape))
            self._save(hook)

    def send(self, seconds: float) -> str | None:
        """Post what is waiting, in order, for at most so long. Gives a warning if some is left."""
        deadline, warning = time.monotonic() + seconds, None
        # Whoever holds the lock looks again after letting go, so nothing is left behind.
        with suppress(Busy):
            while not warning and self._has_work():
                with locked(self._lock, 0):
                    warning = self._drain(deadline)
        return warning

    def _has_work(self) -> bool:
        hook = self._load()
        if hook is None or hook.is_gone:
            return False
        return bool(hook.waiting) or Follower(self._folder, hook.offset).is_behind

    def _drain(self, deadline: float) -> str | None:
        if (hook := self._load()) is None:
            return None
        if hook.mark != self._log.mark_at(hook.offset):  # Git has rewritten the history.
            hook.offset = self._log.size()
            self._save(hook)
        follower, warning = Follower(self._folder, hook.offset), None
        with closing(service_at(hook.url)) as service:
            try:
                for entry in follower.news():
                    deliver = partial(_deliver, service, hook.messages, seen_entry(entry))
                    warning = self._patiently(hook, deliver, deadline) or warning
                    hook.offset = follower.offset
                    self._save(hook)
                hook.offset = follower.offset
                while hook.waiting:
                    post = partial(service.post, hook.waiting[0])
                    warning = self._patiently(hook, post, deadline) or warning
                    del hook.waiting[0]
            except NotNow as delay:
                warning = f"The chat has not had everything, since {delay}. The rest will follow."
            except Gone:
                hook.is_gone = True
                warning = "The chat's webhook is gone, so sharing has stopped. Share a new one."
        self._save(hook)
        return warning

    def _patiently(
        self, hook: _Webhook, attempt: Callable[[float], object], deadline: float
    ) -> str | None:
        while True:
            pause = max(0, hook.not_before - time.time())
            left = deadline - time.monotonic() - pause
            if left <= 0:
                raise NotNow("it asks for a pause" if pause else "it is slow to answer")
            time.sleep(pause)
            try:
                attempt(min(left, _REQUEST_SECONDS))
            except Rejected:
                return "The chat turned a message down."
            except NotNow as delay:
                if not delay.wait:
                    raise
                hook.not_before = time.time() + delay.wait
            else:
                return None

    def _turn(self) -> AbstractContextManager[None]:
        self._file.make_room()
        return locked(self._lock, 2 * _REQUEST_SECONDS)

    def _load(self) -> _Webhook | None:
        with suppress(ValidationError):
            return _Webhook.model_validate(self._file.read())
        return None

    def _save(self, hook: _Webhook) -> None:
        hook.mark = self._log.mark_at(hook.offset)
        del hook.messages[:-_MESSAGES_KEPT]
        self._file.write(hook.model_dump())


def _deliver(
    service: Service, messages: list[Message], entry: Entry | None, seconds: float
) -> None:
    """`messages` changes only once the service has taken the news."""
    old, new = _revision(messages, entry, service.escape) if entry else (None, None)
    if new is None:
        return
    try:
        if new.id is None:
            raise Rejected
        service.edit(new.id, new.text(), seconds)
    except Rejected:  # It is new, has been deleted, or is on a service that cannot edit.
        new.id = service.post(new.text(), seconds)
    if old:
        messages[messages.index(old)] = new
    else:
        messages.append(new)


def _revision(
    messages: list[Message], entry: Entry, escape: Escape
) -> tuple[Message | None, Message | None]:
    """The message that this entry is about, if any, and what it becomes."""
    for old in reversed(messages if entry.target else ()):
        new = old.model_copy(deep=True)
        for version in (version for version in new.versions if version.entry == entry.target):
            version.undone = entry.command == "undo"
            return old, new
    version = Version(entry=entry.id, lines={} if entry.target else lines_for(entry, escape))
    if not version.lines:
        return None, None
    who = next(iter(version.lines))
    for old in reversed(messages if who and entry.command not in OPENS_A_ROLL else ()):
        if who in old.versions[0].lines and not old.versions[0].undone:
            return old, Message(id=old.id, versions=[*old.versions, version])
    return None, Message(versions=[version])
