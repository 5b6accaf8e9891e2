"""Using an effect: on the open roll or by itself, for its holder or for others."""

from contextlib import suppress
from typing import Annotated

from nsbu_cli.actions.framework.action_registry import Players, action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Change, Changes, RollResult
from nsbu_cli.actions.framework.shared_parameters import Faces, Seed, Who
from nsbu_cli.actions.handlers.effects import Held, holds
from nsbu_cli.actions.players import permissions
from nsbu_cli.actions.steps.recording_rolls import (
    going_on,
    keep,
    last_roller,
    tell_standing,
    with_own_dice,
)
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Notice, Refusal, Wording
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.checks.damage import taken, throw_damage
from nsbu_cli.rules.checks.resolver import open_roll
from nsbu_cli.rules.checks.stress_and_injuries import is_healable
from nsbu_cli.rules.effects.applying_to_rolls import find_effect, with_gifts
from nsbu_cli.rules.effects.invoking import (
    invoke_by_itself,
    invoke_on_roll,
    needs_a_roll,
    other_dice,
    with_die,
)
from nsbu_cli.rules.effects.lending_dice import dice_to_lend, with_loan
from nsbu_cli.rules.hit_points import can_regain_hp, undergo
from nsbu_cli.rules.sheets.damage_notation import Defences
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.hit_point_state import HpEvent
from nsbu_cli.rules.sheets.sheet import Sheet, find_die
from nsbu_cli.storage.character_file import Seat


@action(
    saves=True,
    players=Players(("character", "name"), ("roll", "friend", "using", "faces"), {"friend": "for"}),
)
def invoke(
    ctx: Context,
    name: Held,
    *,
    character: Who = None,
    friend: Annotated[
        str | None, Option("Who gets its tokens, healing or die.", "NAME", "for", Holds.CHARACTER)
    ] = None,
    using: Annotated[
        str | None, Option("The die to try again on, or to lend.", "DIE", holds=Holds.CHECK)
    ] = None,
    faces: Faces = None,
    seed: Seed = None,
    keep_real: bool = False,
    roll: str | None = None,
) -> RollResult | Changes:
    """Use an effect on the last roll, or by itself if it touches no check.

    Examples:
        nsbu invoke lucky
    """
    seat = _invoker(ctx, character, str(name))
    sheet, effect = seat.sheet, find_effect(seat.sheet, str(name))
    if roll is not None or needs_a_roll(effect):
        permissions.require_unchanged(ctx, seat, roll)
    if needs_a_roll(effect):
        effect = find_effect(sheet, str(name), open_roll(sheet).check)
    if ctx.is_player and needs_a_roll(effect):
        permissions.require_offered_late(tell_standing(ctx, seat), effect)
    elif ctx.is_player:
        permissions.require_offered_alone(effect)
    if effect.gives_hp and friend is not None and ctx.find(friend) is seat:
        effect, friend = effect._replace(for_="self"), None
    die = _named_die(sheet, effect, using, friend)
    gifts = _give(ctx, seat, effect, friend, die)
    effect = with_die(effect if friend is None else effect._replace(for_="ally"), die)
    with going_on(seat, faces, seed, keep_real) as (source, own):
        if needs_a_roll(effect):
            outcome = with_own_dice(ctx, invoke_on_roll(sheet, effect, source, own), faces)
            ctx.credit([seat.name], gifts)
            return keep(ctx, seat, outcome)._replace(gifts=gifts)
        changes = ctx.put(seat, invoke_by_itself(sheet, effect)), *gifts
        advice = [reminder_of(effect)] if effect.text or not effect.has_gifts else []
        if effect.lends and die:
            advice.append(_loan_in_words(sheet, die, gifts[0].character.sheet))
        if effect.gives_hp:
            is_nsbus = faces is None or ctx.is_player
            changes, working = _heal(ctx, effect, changes, own if is_nsbus else source)
            advice.append(working)
    ctx.credit([seat.name], changes)
    ctx.draft.remark(seat, Difference("invoked", effect.name, None, True))
    return Changes(changes, tuple(advice))


def _heal(
    ctx: Context, effect: Effect, changes: tuple[Change, ...], faces: FaceSource
) -> tuple[tuple[Change, ...], Notice]:
    """The holder's change comes first. The dice are thrown once, for all whom it reaches."""
    seats = [ctx.roster.in_file(change.character.path.name) for change in changes]
    if seats[0].sheet.is_at_zero:
        raise Refusal(f"{seats[0].name} is at 0 hit points, and cannot.", Code.CANNOT_ACT)
    reached = seats if effect.is_for_its_holder else seats[1:]
    hurt = [seat for seat in reached if can_regain_hp(seat.sheet)]
    if not hurt:
        whom = "Nobody has" if reached[1:] else f"{reached[0].name} has no"
        raise Refusal(f"{whom} hit points to regain.", Code.NOT_HURT)
    text = " + ".join(term.text for term in effect.does if term.rule.gives_hp)
    thrown = throw_damage(text, faces)
    amount = taken(thrown, Defences()).amount
    for seat in hurt:
        ctx.draft.put(seat, undergo(ctx.draft.sheet_of(seat), HpEvent("heal", amount)))
        if seat.sheet.has_fallen:
            ctx.warn(f"{seat.name} has failed three death saves, and regains no hit points.")
    shown = f": {', '.join(map(str, thrown.faces))}" if thrown.faces else ""
    changes = tuple(ctx.put(seat, ctx.draft.sheet_of(seat)) for seat in seats)
    return changes, Notice(f"Heals {amount} ({text}{shown}).")


def _loan_in_words(lender: Sheet, die: str, friend: Sheet) -> Notice:
    """Players speak up once they have seen a friend fail, and a loan is too late for that roll."""
    label, roll = friend.ruleset.label(die), friend.live_roll
    words = f"{friend.name}'s next {label} roll is on {lender.name}'s d{lender.size_of(die)}."
    if roll and not roll.secret and roll.die_among(friend.die_of) == die:
        words += " The last one stands: to change that one, undo both, and lend first."
    return Notice(words)


def reminder_of(effect: Effect) -> Notice:
    said = f": {effect.text}" if effect.text else ""
    return Notice(f"{effect.name}{said}." + ("" if effect.does else " The GM applies it."))


def _invoker(ctx: Context, character: Who, name: str) -> Seat:
    """Whoever rolled last, unless the effect is the active character's and needs no roll."""
    with suppress(Refusal):
        usual = ctx.one(character)
        if not needs_a_roll(find_effect(usual.sheet, name)):
            return usual
    holders = [seat for seat in ctx.roster.rollers if holds(seat, name)]
    if len(holders) == 1 and not ctx.is_named(character):
        return ctx.take(holders[0])
    return last_roller(ctx, character)


def _give(
    ctx: Context, holder: Seat, effect: Effect, friend: str | None, die: str | None
) -> tuple[Change, ...]:
    """Draft what others get from it."""
    side = ctx.roster.villains if holder.sheet.villain else ctx.roster.present
    others = [seat for seat in side if seat is not holder]
    if friend is not None:
        others = [_chosen(ctx, holder, effect, friend)]
    elif effect.for_ == "ally":
        names = listed((seat.name for seat in others), "or") or "nobody else is here"
        message = "{effect} is for an ally. Say who with {friend}: {names}."
        raise Refusal(Wording(message, effect=effect.name, names=names), Code.WHO)
    elif effect.for_ == "self":
        return ()
    gifted = {seat: with_gifts(effect, holder.sheet, seat.sheet) for seat in others}
    if effect.lends and die:
        gifted = {s: with_loan(sheet, die, holder.sheet, holder.who) for s, sheet in gifted.items()}
    return tuple(ctx.put(seat, sheet) for seat, sheet in gifted.items())


def _chosen(ctx: Context, holder: Seat, effect: Effect, name: str) -> Seat:
    if not effect.has_gifts or effect.for_ in ("everyone", "others"):
        cause = "is for everyone" if effect.has_gifts else "gives neither tokens nor healing"
        raise Refusal(f"{effect.name} {cause}, so name nobody.", Code.DOES_NOT_APPLY)
    if ctx.is_player and effect.for_ != "ally":
        raise Refusal("Only the GM can give that to someone else.", Code.FORBIDDEN)
    seat = ctx.take(ctx.find(name))
    if seat is holder:
        raise Refusal(f"Name someone other than {holder.name}.", Code.OWN_ROLL)
    seat.require_not_away()
    if effect.only_heals and not is_healable(seat.sheet):
        raise Refusal(f"{seat.name} has no injury that {effect.name} could heal.", Code.NOT_HURT)
    return seat


def _named_die(sheet: Sheet, effect: Effect, using: str | None, friend: str | None) -> str | None:
    """The die to try again on, or to lend."""
    if not (effect.needs_a_die or effect.lends):
        if using is not None:
            raise Refusal(f"{effect.name} takes no other die.", Code.DOES_NOT_APPLY)
        return None
    dice = dice_to_lend(sheet, effect) if effect.lends else other_dice(sheet, open_roll(sheet))
    if using is None and len(dice) == 1:
        return dice[0]
    if (die := using and find_die(sheet, using)) not in dice:
        message = "{effect} needs a die. Say which with {using}: {dice}."
        largest = max(dice, key=sheet.size_of, default=None)
        best = request("invoke", sheet.name, name=effect.name, using=largest)
        raise Refusal(
            Wording(message, effect=effect.name, dice=listed(dice, "or")),
            Code.NEEDS_SKILL,
            best.giving(friend=friend) if friend else best,
        )
    return die
