"""Counts the uses of actions that recharge, have daily uses or cost legendary actions."""

from typing import TYPE_CHECKING

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.requests import Request
from nsbu_cli.common.text_formatting import format_count
from nsbu_cli.rules.sheets.check_names import possible_checks
from nsbu_cli.storage.character_file import CharacterFile

if TYPE_CHECKING:
    from nsbu_cli.rules.sheets.monster_features import LegendaryAction


def spend_use(ctx: Context, file: CharacterFile, typed: str, again: Request | None) -> None:
    """Count one use. With `again`, refuse a spent action, and suggest that request to override."""
    name = next(iter(possible_checks(str(typed), file.sheet.spellings)), "")
    if name not in file.sheet.attacks:
        return
    for each in file.sheet.features.legendary_actions if file.sheet.features else ():
        if each.is_legendary_only and name in each.uses_one_of:
            spend_legendary_action(ctx, file, each, again)
    sheet = ctx.pending.sheet_of(file)
    counted = sheet.attacks[name].shares_uses_of or name
    attack = sheet.attacks.get(counted)
    if attack and attack.uses_left:
        attacks = {**sheet.attacks, counted: attack._replace(used=attack.used + 1)}
        ctx.pending.set_sheet(file, sheet.changed(attacks=attacks))
    elif attack and attack.uses_left == 0 and again:
        roll = f"Rolling {attack.recharge} or more on a d6 at the start of {file.name}'s turn"
        remedy = roll if attack.recharge else "A long rest"
        label = sheet.ruleset.check_label(name)
        raise _spent_error(f"{file.name}'s {label} is spent. {remedy} restores it.", again)


def spend_legendary_action(
    ctx: Context, file: CharacterFile, chosen: "LegendaryAction", again: Request | None
) -> None:
    sheet = ctx.pending.sheet_of(file)
    assert sheet.features
    left = sheet.features.legendary_actions_left
    if again and chosen.cost > left:
        message = f"{_describe_actions_left(file, left)}, and {chosen.name} costs {chosen.cost}."
        raise _spent_error(message, again)
    used = sheet.features.legendary_actions_used + min(left, chosen.cost)
    features = sheet.features.model_copy(update={"legendary_actions_used": used})
    ctx.pending.set_sheet(file, sheet.changed(features=features))
    ctx.pending.remarks += (f"{_describe_actions_left(file, features.legendary_actions_left)}.",)


def _describe_actions_left(file: CharacterFile, left: int) -> str:
    return f"{file.name} has {format_count(left, 'legendary action')} left until its turn"


def _spent_error(message: str, again: Request) -> Refusal:
    given = {name: value for name, value in again.values.items() if value}
    override = again._replace(values=given).giving(anyway=True)
    return Refusal(message, ErrorCode.DOES_NOT_APPLY, override)
