"""The table's JSON in parts, so that only what has changed is encoded and sent."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from nsbu_cli.actions.framework.results import JsonObject

_HEROES_KEY = "characters"


class _Part(NamedTuple):
    value: Any
    encoded: bytes


class EncodedTable(NamedTuple):
    heroes: Mapping[int, _Part]  # By position.
    fields: Mapping[str, _Part]  # All but the heroes.

    def updated(self, payload: JsonObject) -> "EncodedTable":
        """Encode another version of the table, reusing the parts that are equal."""
        heroes = enumerate(payload[_HEROES_KEY])
        fields = ((key, value) for key, value in payload.items() if key != _HEROES_KEY)
        return EncodedTable(
            {place: _encode(hero, self.heroes.get(place)) for place, hero in heroes},
            {key: _encode(value, self.fields.get(key)) for key, value in fields},
        )

    def changes_from(self, old: "EncodedTable") -> bytes:
        """The JSON, with null for each hero that is as in `old`, and without such fields."""
        heroes = b", ".join(
            b"null" if _is_same(part, old.heroes.get(place)) else part.encoded
            for place, part in self.heroes.items()
        )
        fields = b"".join(
            b', "%b": %b' % (key.encode(), part.encoded)
            for key, part in self.fields.items()
            if not _is_same(part, old.fields.get(key))
        )
        return b'{"%b": [%b]%b}' % (_HEROES_KEY.encode(), heroes, fields)


EMPTY_TABLE = EncodedTable({}, {})


def _encode(value: object, old: _Part | None) -> _Part:
    return _Part(value, old.encoded if old and old.value == value else json.dumps(value).encode())


def _is_same(part: _Part, old: _Part | None) -> bool:
    return old is not None and old.encoded == part.encoded
