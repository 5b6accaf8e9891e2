"""Results laid out for a terminal. Each module loads when first used, since JSON needs no rich."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nsbu_cli.cli.showing import rolls, sheets, stories

__all__ = ["rolls", "sheets", "stories"]


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(name)
    return import_module(f"{__name__}.{name}")
