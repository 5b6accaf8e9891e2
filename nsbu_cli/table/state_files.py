"""The state that belongs to the table and to no sheet. Each part is one file."""

from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from nsbu_cli.rules.turns import Turns
from nsbu_cli.table.folder import RECORDS
from nsbu_cli.table.journal.records import decode_record, encode_record

Kept = TypeVar("Kept", bound=tuple[Any, ...])
STATE_FILES: dict[str, "StateFile[Any]"] = {}


class StateFile(Generic[Kept]):
    """A file that holds one named tuple, or is absent."""

    def __init__(self, stem: str, kind: type[Kept], about: str) -> None:
        self.name = f"{RECORDS}/{stem}.json"
        self.about = about
        self._kind = kind
        STATE_FILES[self.name] = self

    def read(self, content: bytes | None) -> Kept | None:
        value: Kept | None = _read(self._kind, content) if content else None
        return value

    def write(self, value: Any) -> bytes | None:
        return None if value is None else encode_record(value._asdict())


@lru_cache(maxsize=16)
def _read(kind: type, content: bytes) -> Any:
    """After a merge there may be two lines, and the first counts."""
    for values in filter(None, map(decode_record, content.splitlines())):
        with suppress(ValidationError):
            return _checker(kind).validate_python(values)
    return None


_checker = cache(TypeAdapter)

TURNS = StateFile("turns", Turns, "the turn order")
