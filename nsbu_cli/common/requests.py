"""Something to be done at the table, as data."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from nsbu_cli.common.frozen_dict import deep_freeze


class Request(NamedTuple):
    """An action, by the name of the referee's method; who it is for; and its other values."""

    action: str
    character: str | None
    values: Mapping[str, Any]

    def giving(self, **values: object) -> "Request":
        """The same request with these values too."""
        return self._replace(values=deep_freeze({**self.values, **values}))


def request(action: str, character: str | None = None, /, **values: object) -> Request:
    return Request(action, character, deep_freeze(values))
