"""The files that hold table-wide state: turn order, calls, clocks, game and scene."""

from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from nsbu_cli.rules.called_rolls import Calls
from nsbu_cli.rules.table_state import Clocks, Consequences, Scene, TableGame
from nsbu_cli.rules.turn_order import TurnState
from nsbu_cli.storage.journal.checksummed_lines import decode_record, encode_record
from nsbu_cli.storage.table_folder import RECORDS_FOLDER

StateValue = TypeVar("StateValue", bound=tuple[Any, ...])
STATE_FILES: dict[str, "StateFile[Any]"] = {}


class StateFile(Generic[StateValue]):
    """A file that holds one named tuple, or is absent."""

    def __init__(self, stem: str, kind: type[StateValue], about: str) -> None:
        self.name = f"{RECORDS_FOLDER}/{stem}.json"
        self.description = about
        self._kind = kind
        STATE_FILES[self.name] = self

    def decode(self, content: bytes | None) -> StateValue | None:
        value: StateValue | None = _decode_state(self._kind, content) if content else None
        return value

    def encode(self, value: Any) -> bytes | None:
        return None if value is None else encode_record(_to_json_value(value))

    def changed_parts(self, before: bytes | None, after: bytes | None) -> set[object]:
        """Keys for the parts changed. Changes with no common key can be undone in any order."""
        return {self.name}

    def reapply_change(
        self, before: bytes | None, after: bytes | None, now: bytes | None
    ) -> bytes | None:
        """Apply the change from `before` to `after` to the content `now`. None on a conflict."""
        return None


class _CallsFile(StateFile[Calls]):
    """The called rolls. Tracked by row, so one answer can be undone after a later one."""

    def changed_parts(self, before: bytes | None, after: bytes | None) -> set[object]:
        return set(_differing_keys(self._parts(before), self._parts(after)))

    def reapply_change(
        self, before: bytes | None, after: bytes | None, now: bytes | None
    ) -> bytes | None:
        old, new, parts = map(self._parts, (before, after, now))
        changed = _differing_keys(old, new)
        if any(parts.get(key) != old.get(key) for key in changed):
            return None
        parts |= {key: new.get(key) for key in changed}
        return self.encode(Calls.from_rows_by_key({key: row for key, row in parts.items() if row}))

    def _parts(self, content: bytes | None) -> dict[Any, Any]:
        return (self.decode(content) or Calls()).rows_by_key


class _ConsequencesFile(StateFile[Consequences]):
    """What followed from recent rolls. It never stands in the way of an undo."""

    def changed_parts(self, before: bytes | None, after: bytes | None) -> set[object]:
        return set()

    def reapply_change(
        self, before: bytes | None, after: bytes | None, now: bytes | None
    ) -> bytes | None:
        old, new, rows = (
            (self.decode(each) or Consequences()).rows_by_key for each in (before, after, now)
        )
        changed = _differing_keys(old, new)
        merged = (new.get(key) if key in changed else rows.get(key) for key in rows | new)
        return self.encode(Consequences(tuple(filter(None, merged))))


def _to_json_value(value: Any) -> Any:
    """Convert named tuples to objects without their defaults. Decoding accepts lists too."""
    if hasattr(value, "_asdict"):
        defaults, items = value._field_defaults, value._asdict().items()
        return {
            key: _to_json_value(v) for key, v in items if key not in defaults or defaults[key] != v
        }
    if isinstance(value, dict):
        return {key: _to_json_value(each) for key, each in value.items()}
    return [*map(_to_json_value, value)] if isinstance(value, tuple | list) else value


def _differing_keys(old: dict[Any, Any], new: dict[Any, Any]) -> list[Any]:
    return [key for key in new | old if old.get(key) != new.get(key)]


@lru_cache(maxsize=16)
def _decode_state(kind: type, content: bytes) -> Any:
    """Decode the first valid line. A git merge may have left two."""
    for values in filter(None, map(decode_record, content.splitlines())):
        with suppress(ValidationError):
            return _type_adapter(kind).validate_python(values)
    return None


_type_adapter = cache(TypeAdapter)

TURNS_FILE = StateFile("turns", TurnState, "the turn order")
CALLS_FILE = _CallsFile("calls", Calls, "that call")
CONSEQUENCES_FILE = _ConsequencesFile("consequences", Consequences, "a save")
CLOCKS_FILE = StateFile("counters", Clocks, "one of the table's counters")
GAME_FILE = StateFile("game", TableGame, "the table's game")
SCENE_FILE = StateFile("scene", Scene, "the scene's title")
