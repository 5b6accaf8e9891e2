"""A dice roller and referee for Never Stop Blowing Up.

What this module exports is stable. Its submodules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from nsbu_cli.common.errors import Notice, Refusal
from nsbu_cli.common.requests import Request as WayOut

if TYPE_CHECKING:
    from nsbu_cli.actions.framework.results import Changes, Character, GroupRoll, Party, RollResult
    from nsbu_cli.referee import Referee

__version__ = "5.0.0"
__all__ = [
    "Changes",
    "Character",
    "GroupRoll",
    "Notice",
    "Party",
    "Referee",
    "Refusal",
    "RollResult",
    "WayOut",
]


def __getattr__(name: str) -> object:
    """Import the exports lazily, so that `__main__` can tune start-up before they load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "nsbu_cli.referee" if name == "Referee" else "nsbu_cli.actions.framework.results"
    return getattr(import_module(home), name)
