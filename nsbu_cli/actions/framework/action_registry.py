"""How an action is declared, and found by its name."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

from nsbu_cli.actions.framework.context import Context, PlayerPolicy
from nsbu_cli.common.parameters import Parameter, parameters_of

HandlerParams = ParamSpec("HandlerParams")
Result = TypeVar("Result")

# The modules of `handlers`, each with its heading in the help. A search loads them in
# this order and stops when it can, which keeps a roll quick to start.
TOPICS = {
    "rolls": "Rolling",
    "open_roll": "Rolling",
    "called_rolls": "Rolling",
    "effects": "Effects",
    "invoking_effects": "Effects",
    "spells": "Effects",
    "awards_and_injuries": "Tokens and harm",
    "counters_and_rests": "Tokens and harm",
    "characters": "Characters",
    "guest_heroes": "Characters",
    "importing": "Characters",
    "villains_and_absences": "The table",
    "turn_order": "The table",
    "game_and_scene": "The table",
    "notes_undo_and_log": "The story",
    "scene_and_session_end": "The story",
    "revealing_rolls": "The story",
    "odds_and_rules": "Looking things up",
    "tokens_and_passives": "Looking things up",
    "book": "Looking things up",
}
_actions_by_module: dict[str, list["Action[..., Any]"]] = {}


class PlayerAccess(NamedTuple):
    """Opens an action to the players, with the values that they must and may give."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    route_names: Mapping[str, str] = {}  # The route's name for a value, where that is another.

    def under_policy(self, door: PlayerPolicy) -> "PlayerAccess":
        """Faces are theirs to give only where the GM allows real dice."""
        may = (name for name in self.optional if name != "faces" or door.allows_real_dice)
        return self._replace(optional=tuple(may))


class Action(Generic[HandlerParams, Result]):
    """One thing that can be done. Its handler's signature is its request."""

    def __init__(
        self,
        handler: Callable[Concatenate[Context, HandlerParams], Result],
        command: str | None,
        saves: bool,
        players: PlayerAccess | None,
    ) -> None:
        self.handler = handler
        self.name = handler.__name__
        self.command_words = (self.name.replace("_", "-") if command is None else command).split()
        self.logged_as = self.command_words[0] if self.command_words else self.name
        self.saves = saves
        self.players = players

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        return parameters_of(self.handler)

    if TYPE_CHECKING:  # As a method of the referee.

        def __get__(self, referee: object, owner: type) -> Callable[HandlerParams, Result]: ...


def action(
    command: str | None = None, *, saves: bool = False, players: PlayerAccess | None = None
) -> Callable[
    [Callable[Concatenate[Context, HandlerParams], Result]], Action[HandlerParams, Result]
]:
    """Declare an action for the terminal, for Python and, with `players`, for HTTP.

    `command` is its name at the terminal if that is not the handler's, and empty for none. One
    that `saves` runs under the table's lock, and all that it drafts is saved as one step, unless it
    takes a `dry_run` and that is set.
    """

    def declare(
        handler: Callable[Concatenate[Context, HandlerParams], Result],
    ) -> Action[HandlerParams, Result]:
        declared = Action(handler, command, saves, players)
        _actions_by_module.setdefault(handler.__module__, []).append(declared)
        return declared

    return declare


def actions_in_topic(topic: str) -> list[Action[..., Any]]:
    return _actions_by_module[import_module(f"nsbu_cli.actions.handlers.{topic}").__name__]


def all_actions() -> Iterator[Action[..., Any]]:
    return (each for topic in TOPICS for each in actions_in_topic(topic))


@cache
def action_named(name: str) -> Action[..., Any]:
    return next(each for each in all_actions() if each.name == name)
