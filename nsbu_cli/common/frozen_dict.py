"""Immutable containers, so that results can share values with the sheet cache."""

from collections.abc import Mapping
from typing import Any, NoReturn, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class FrozenDict(dict[Key, Value]):
    """A read-only dict. Unlike a mapping proxy, it can be pickled and written as JSON."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("Results cannot be changed. Ask the referee, or change a copy.")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type, tuple[dict[Key, Value]]]:
        return type(self), (dict(self),)


def deep_freeze(value: Any) -> Any:
    """Recursively convert JSON objects and lists to frozen dicts and tuples."""
    if isinstance(value, Mapping):
        return FrozenDict({key: deep_freeze(inner) for key, inner in value.items()})
    return tuple(map(deep_freeze, value)) if isinstance(value, list) else value
