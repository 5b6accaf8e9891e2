"""The `@action` decorator, and the registry that finds an action by name."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

from nsbu_cli.actions.framework.context import Context, PlayerPolicy
from nsbu_cli.common.parameters import Parameter, parameters_of

HandlerParams = ParamSpec("HandlerParams")
Result = TypeVar("Result")

# The modules of `handlers`, each with its heading in the help. A lookup imports them in this order
# and stops at the first match, which keeps a roll quick to start.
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
    "monster_actions": "The table",
    "turn_order": "The table",
    "player_turns": "The table",
    "game_and_scene": "The table",
    "notes_undo_and_log": "The story",
    "scene_and_session_end": "The story",
    "revealing_rolls": "The story",
    "odds_and_rules": "Looking things up",
    "tokens_and_passives": "Looking things up",
    "book": "Looking things up",
    "forecasting": "Looking things up",
}
_actions_by_module: dict[str, list["Action[..., Any]"]] = {}


class PlayerAccess(NamedTuple):
    """The parameters that a player must and may pass to an action that is open to players."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    route_names: Mapping[str, str] = {}  # Parameter name -> HTTP field name, where they differ.
    route: str | None = None  # The name in the URL, if it is not the action's.

    def under_policy(self, policy: PlayerPolicy) -> "PlayerAccess":
        """Return this access, without the `faces` parameter unless the GM allows real dice."""
        allowed = (name for name in self.optional if name != "faces" or policy.allows_real_dice)
        return self._replace(optional=tuple(allowed))


class Action(Generic[HandlerParams, Result]):
    """A registered action. Its handler's signature defines its parameters."""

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
        self.route = (players and players.route) or self.name

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        return parameters_of(self.handler)

    if TYPE_CHECKING:  # Types the action as a method of `Referee`.

        def __get__(self, referee: object, owner: type) -> Callable[HandlerParams, Result]: ...


def action(
    command: str | None = None, *, saves: bool = False, players: PlayerAccess | None = None
) -> Callable[
    [Callable[Concatenate[Context, HandlerParams], Result]], Action[HandlerParams, Result]
]:
    """Register a handler as an action for the terminal, Python and, with `players`, HTTP.

    `command` overrides the terminal command's name; an empty string means no command. With `saves`,
    the handler runs under the table's lock and its pending changes are saved as one log entry,
    unless it takes a `dry_run` argument that is true.
    """

    def declare(
        handler: Callable[Concatenate[Context, HandlerParams], Result],
    ) -> Action[HandlerParams, Result]:
        declaration = Action(handler, command, saves, players)
        _actions_by_module.setdefault(handler.__module__, []).append(declaration)
        return declaration

    return declare


def actions_in_topic(topic: str) -> list[Action[..., Any]]:
    return _actions_by_module[import_module(f"nsbu_cli.actions.handlers.{topic}").__name__]


def all_actions() -> Iterator[Action[..., Any]]:
    return (each for topic in TOPICS for each in actions_in_topic(topic))


@cache
def action_named(name: str) -> Action[..., Any]:
    return next(each for each in all_actions() if each.name == name)
