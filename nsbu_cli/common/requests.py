"""`Request`: an action and its arguments, as data."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from nsbu_cli.common.frozen_dict import deep_freeze


class Request(NamedTuple):
    """The name of a `Referee` method, the character that it is for, and its other arguments."""

    action: str
    character: str | None
    values: Mapping[str, Any]

    def giving(self, **values: object) -> "Request":
        """Return a copy with these values added."""
        return self._replace(values=deep_freeze({**self.values, **values}))


def request(action: str, character: str | None = None, /, **values: object) -> Request:
    return Request(action, character, deep_freeze(values))
