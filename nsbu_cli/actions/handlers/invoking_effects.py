"""The `invoke` action, which uses an effect on the open roll or by itself."""

from contextlib import suppress
from typing import Annotated

from nsbu_cli.actions.framework.action_registry import PlayerAccess, action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Changes, RollResult, SheetChange
from nsbu_cli.actions.framework.shared_parameters import CharacterParam, FacesParam, SeedParam
from nsbu_cli.actions.handlers.effects import HeldEffectParam, has_effect
from nsbu_cli.actions.players import permissions
from nsbu_cli.actions.steps.recording_rolls import (
    build_open_roll_result,
    continued_face_sources,
    last_roller,
    mark_player_dice,
    record_roll,
)
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Notice, Refusal
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.checks.damage import calculate_damage, throw_damage
from nsbu_cli.rules.checks.resolver import require_open_roll
from nsbu_cli.rules.checks.stress_and_injuries import is_healable
from nsbu_cli.rules.effects.applying_to_rolls import find_effect, grant_benefits_to_friend
from nsbu_cli.rules.effects.conditions import require_able_to_attack
from nsbu_cli.rules.effects.invoking import (
    dice_for_retry,
    dice_to_lend,
    invoke_on_roll,
    invoke_without_roll,
    lend_die,
    needs_a_roll,
    with_chosen_die,
)
from nsbu_cli.rules.hit_points import apply_hp_events, can_regain_hp
from nsbu_cli.rules.sheets.damage_notation import Defences
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.hit_point_state import HpEvent
from nsbu_cli.rules.sheets.sheet import Sheet, find_die
from nsbu_cli.storage.character_file import CharacterFile


@action(
    saves=True,
    players=PlayerAccess(
        ("character", "name"), ("roll", "friend", "using", "faces"), {"friend": "for"}
    ),
)
def invoke(
    ctx: Context,
    name: HeldEffectParam,
    *,
    character: CharacterParam = None,
    friend: Annotated[
        str | None,
        Option(
            "The character who gets the effect's tokens, healing or die.",
            "NAME",
            "for",
            ValueKind.CHARACTER,
        ),
    ] = None,
    using: Annotated[
        str | None,
        Option("The die to retry the check with, or to lend.", "DIE", value_kind=ValueKind.CHECK),
    ] = None,
    faces: FacesParam = None,
    seed: SeedParam = None,
    keep_real: bool = False,
    roll: str | None = None,
) -> RollResult | Changes:
    """Use an effect on the last roll, or by itself if it affects no check.

    Examples:
        nsbu invoke lucky
    """
    file = _find_invoker(ctx, character, str(name))
    sheet, effect = file.sheet, find_effect(file.sheet, str(name))
    if roll is not None or needs_a_roll(effect):
        permissions.require_roll_unchanged(ctx, file, roll)
    if needs_a_roll(effect):
        effect = find_effect(sheet, str(name), require_open_roll(sheet).check)
    if ctx.is_player and needs_a_roll(effect):
        permissions.require_usable_after_roll(build_open_roll_result(ctx, file), effect)
    elif ctx.is_player:
        permissions.require_usable_alone(effect)
    if effect.gives_hp and friend is not None and ctx.find(friend) is file:
        effect, friend = effect._replace(for_="self"), None
    die = _resolve_effect_die(sheet, effect, using, friend)
    gifts = _apply_effect_to_others(ctx, file, effect, friend, die)
    effect = with_chosen_die(effect if friend is None else effect._replace(for_="ally"), die)
    with continued_face_sources(ctx, file, faces, seed, keep_real) as (source, random_faces):
        if needs_a_roll(effect):
            outcome = invoke_on_roll(sheet, effect, source, random_faces)
            outcome = mark_player_dice(ctx, outcome, faces)
            ctx.record_cause([file.name], gifts)
            return record_roll(ctx, file, outcome)._replace(gifts=gifts)
        changes = ctx.update_sheet(file, invoke_without_roll(sheet, effect)), *gifts
        advice = [effect_reminder(effect)] if effect.text or not effect.has_benefits else []
        if effect.lends and die:
            advice.append(_describe_die_loan(sheet, die, gifts[0].character.sheet))
        if effect.gives_hp:
            dice = random_faces if faces is None or ctx.is_player else source
            changes, working = _apply_healing(ctx, effect, changes, dice)
            advice.append(working)
    ctx.record_cause([file.name], changes)
    ctx.pending.add_to_log(file, Difference("invoked", effect.name, None, True))
    return Changes(changes, tuple(advice))


def _apply_healing(
    ctx: Context, effect: Effect, changes: tuple[SheetChange, ...], faces: FaceSource
) -> tuple[tuple[SheetChange, ...], Notice]:
    """Roll an effect's healing once, and apply it to every recipient.

    The first of `changes` must be the effect holder's.
    """
    files = [ctx.roster.character_in_file(change.character.path.name) for change in changes]
    if files[0].sheet.is_at_zero_hp:
        message = f"{files[0].name} is at 0 hit points, and cannot use an effect."
        raise Refusal(message, ErrorCode.CANNOT_ACT)
    require_able_to_attack(files[0].sheet, f"use {effect.name}")
    reached = files if effect.benefits_holder else files[1:]
    hurt = [file for file in reached if can_regain_hp(file.sheet)]
    if not hurt:
        whom = "Nobody has" if reached[1:] else f"{reached[0].name} has no"
        raise Refusal(f"{whom} hit points to regain.", ErrorCode.NOT_HURT)
    text = " + ".join(term.text for term in effect.does if term.rule.gives_hp)
    thrown = throw_damage(text, faces)
    amount = calculate_damage(thrown, Defences()).amount
    for file in hurt:
        healed = apply_hp_events(ctx.pending.sheet_of(file), HpEvent("heal", amount))
        ctx.pending.set_sheet(file, healed)
        if file.sheet.has_failed_death_saves:
            ctx.warn(f"{file.name} has failed three death saves, and regains no hit points.")
    shown = f": {', '.join(map(str, thrown.faces))}" if thrown.faces else ""
    changes = tuple(ctx.update_sheet(file, ctx.pending.sheet_of(file)) for file in files)
    return changes, Notice(f"Heals {amount} ({text}{shown}).")


def _describe_die_loan(lender: Sheet, die: str, friend: Sheet) -> Notice:
    """Describe a lent die, and say so if the loan is too late for the friend's open roll."""
    label, roll = friend.ruleset.check_label(die), friend.valid_open_roll
    words = f"{friend.name}'s next {label} roll is on {lender.name}'s d{lender.size_of(die)}."
    if roll and not roll.secret and roll.rolled_die_name(friend.die_by_check) == die:
        words += " The last roll is unchanged. To change it, undo both and lend the die first."
    return Notice(words)


def effect_reminder(effect: Effect) -> Notice:
    said = f": {effect.text}" if effect.text else ""
    return Notice(f"{effect.name}{said}." + ("" if effect.does else " The GM applies it."))


def _find_invoker(ctx: Context, character: CharacterParam, name: str) -> CharacterFile:
    """Return the character who invokes an effect.

    That is the named or active character if the effect needs no roll, and else the last roller.
    """
    with suppress(Refusal):
        active = ctx.resolve_character(character)
        if not needs_a_roll(find_effect(active.sheet, name)):
            return active
    holders = [file for file in ctx.roster.rollers if has_effect(file, name)]
    if len(holders) == 1 and not ctx.is_named(character):
        return ctx.use_character(holders[0])
    return last_roller(ctx, character)


def _apply_effect_to_others(
    ctx: Context, holder: CharacterFile, effect: Effect, friend: str | None, die: str | None
) -> tuple[SheetChange, ...]:
    """Apply an effect's benefits to characters other than its holder."""
    side = ctx.roster.villains if holder.sheet.villain else ctx.roster.present_heroes
    others = [file for file in side if file is not holder]
    if friend is not None:
        others = [_find_recipient(ctx, holder, effect, friend)]
    elif effect.for_ == "ally":
        names = format_list((file.name for file in others), "or") or "nobody else is here"
        message = "{effect} is for an ally. Say who with {friend}: {names}."
        raise Refusal(MessageTemplate(message, effect=effect.name, names=names), ErrorCode.WHO)
    elif effect.for_ == "self":
        return ()
    changes = []
    for file in others:
        sheet = grant_benefits_to_friend(effect, holder.sheet, file.sheet)
        if effect.lends and die:
            sheet = lend_die(sheet, die, holder.sheet, holder.character_id)
        changes.append(ctx.update_sheet(file, sheet))
    return tuple(changes)


def _find_recipient(
    ctx: Context, holder: CharacterFile, effect: Effect, name: str
) -> CharacterFile:
    if not effect.has_benefits or effect.for_ in ("everyone", "others"):
        cause = "is for everyone" if effect.has_benefits else "gives neither tokens nor healing"
        raise Refusal(f"{effect.name} {cause}, so name nobody.", ErrorCode.DOES_NOT_APPLY)
    if ctx.is_player and effect.for_ != "ally":
        raise Refusal("Only the GM can give that to someone else.", ErrorCode.FORBIDDEN)
    file = ctx.use_character(ctx.find(name))
    if file is holder:
        raise Refusal(f"Name someone other than {holder.name}.", ErrorCode.OWN_ROLL)
    file.require_not_away()
    if effect.only_heals and not is_healable(file.sheet):
        message = f"{file.name} has no injury that {effect.name} could heal."
        raise Refusal(message, ErrorCode.NOT_HURT)
    return file


def _resolve_effect_die(
    sheet: Sheet, effect: Effect, using: str | None, friend: str | None
) -> str | None:
    """Return the die to retry with or to lend, or None if the effect needs no die."""
    if not (effect.needs_a_die or effect.lends):
        if using is not None:
            raise Refusal(f"{effect.name} does not use another die.", ErrorCode.DOES_NOT_APPLY)
        return None
    if effect.lends:
        dice = dice_to_lend(sheet, effect)
    else:
        dice = dice_for_retry(sheet, require_open_roll(sheet))
    if using is None and len(dice) == 1:
        return dice[0]
    if (die := using and find_die(sheet, using)) not in dice:
        message = "{effect} needs a die. Say which with {using}: {dice}."
        again = request("invoke", sheet.name, name=effect.name)
        again = again.giving(friend=friend) if friend else again
        largest_first = sorted(dice, key=sheet.size_of, reverse=True)
        answers = {name: again.giving(using=name) for name in largest_first}
        template = MessageTemplate(message, effect=effect.name, dice=format_list(dice, "or"))
        best = next(iter(answers.values()), None)
        raise Refusal(template, ErrorCode.NEEDS_SKILL, best, answers=answers)
    return die
