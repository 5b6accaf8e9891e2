"""Actions that set or show the table's game and the scene's title."""

from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import JsonObject, Warnings
from nsbu_cli.actions.framework.shared_parameters import GameParam
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.text_formatting import validate_text
from nsbu_cli.rules.games.definitions import find_game
from nsbu_cli.rules.table_state import Scene, TableGame
from nsbu_cli.storage.state_files import GAME_FILE, SCENE_FILE


class TableGameResult(NamedTuple):
    """The game that new characters at this table play."""

    game: str
    is_chosen: bool  # False if it is inferred from the heroes, or is the default.
    others: tuple[tuple[str, str], ...]  # (name, game) for characters who play another game.
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        return {"game": self.game, "chosen": self.is_chosen, "others": dict(self.others)}


class SceneTitle(NamedTuple):
    title: str | None
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        return {"scene": self.title}


@action(saves=True)
def game(ctx: Context, rules: GameParam = None) -> TableGameResult:
    """Set or show the game that new heroes, villains and guests play.

    Existing characters keep their own.

    Examples:
        nsbu game flux
    """
    roster = ctx.roster
    name = roster.game.name if rules is None else find_game(str(rules)).name
    if rules is not None and name != roster.chosen_game:
        ctx.pending.set_state(GAME_FILE, TableGame(name))
        ctx.pending.text = name
    others = ((file.name, file.sheet.rules) for file in roster.playable if file.sheet.rules != name)
    return TableGameResult(name, bool(ctx.pending.get_state(GAME_FILE)), tuple(others))


@action(saves=True)
def scene(
    ctx: Context,
    title: Annotated[
        str | None, Option("The scene's title.", "TITLE", value_kind=ValueKind.TEXT)
    ] = None,
) -> SceneTitle:
    """Give the scene a title for the stage, the log and the recap, or show it.

    Examples:
        nsbu scene The Vault
    """
    title = ctx.roster.scene if title is None else validate_text(title, "the title")
    if title and title != ctx.roster.scene:
        ctx.pending.set_state(SCENE_FILE, Scene(title))
        ctx.pending.text = title
    return SceneTitle(title)
