"""What happens to a character between rolls."""

from itertools import islice
from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Changes, Character, Warnings
from nsbu_cli.actions.framework.shared_parameters import Group, Reason, Who
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Notice, Refusal
from nsbu_cli.common.name_matching import easy_word, own_spellings, slug
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.rules.checks import spending_tokens, stress_and_injuries
from nsbu_cli.rules.games.definitions import INJURY_LEVELS
from nsbu_cli.rules.hit_points import undergo
from nsbu_cli.rules.sheets.hit_point_state import HpEvent
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.journal.log_reading import events_before

_RECENT_ENTRIES = 5
Wound = Annotated[str | None, Option("The wound, in the player's words.", "TEXT", holds=Holds.TEXT)]


class Injured(Changes):
    """A level of injury, just taken."""


class Candidates(NamedTuple):
    characters: tuple[Character, ...]  # The likeliest first.
    warnings: Warnings = ()


@action(saves=True)
def award(
    ctx: Context,
    amount: Annotated[int, Option("How many.", "N")],
    *,
    character: Who = None,
    who: Group = None,
    reason: Reason = None,
) -> Changes:
    """Hand out tokens. The last roll stays open.

    Examples:
        nsbu award 2 -c vic
    """
    changes = ctx.revise(character, who, lambda sheet: spending_tokens.award(sheet, amount))
    ctx.draft.give_reason(reason)
    return changes


@action(saves=True)
def injure(
    ctx: Context,
    *,
    character: Who = None,
    who: Group = None,
    level: Annotated[
        str | None, Option("Go straight to this level.", "NAME", holds=INJURY_LEVELS)
    ] = None,
    consequence: Wound = None,
    reason: Reason = None,
    allow_fatal: bool = True,
) -> Injured:
    """Add one level of injury, or go to a worse one by its name (Flux, classic).

    Examples:
        nsbu injure --consequence "cracked ribs" -c rook
        nsbu injure --level severe -c rook
    """
    if named := stress_and_injuries.level_named(consequence):
        if level is not None and not named.startswith(slug(str(level))):
            raise Misuse(f"Give one level of injury, not {quoted(str(level))} and {quoted(named)}.")
        level, consequence = named, None

    def injured(sheet: Sheet) -> Sheet:
        if level is None:
            return stress_and_injuries.injure(sheet, consequence)
        return stress_and_injuries.injure_to(sheet, str(level), consequence)

    hurt = ctx.revise(character, who, injured)
    ctx.draft.give_reason(reason)
    if not allow_fatal:
        ctx.forbid_fatal()
    return Injured(*hurt)


@action(saves=True)
def heal(ctx: Context, *, character: Who = None, who: Group = None) -> Changes:
    """Take away one level of injury (Flux, classic).

    Examples:
        nsbu heal -c rook
    """
    is_anyone_hurt = any(seat.sheet.injury for seat in ctx.group(character, who))
    healed = ctx.revise(
        character,
        who,
        lambda sheet: (
            sheet if is_anyone_hurt and not sheet.injury else stress_and_injuries.heal(sheet)
        ),
    )
    wounds = healed.sheet.consequences
    if passing := [wound.text for wound in wounds if not wound.permanent]:
        text = easy_word(passing[-1], own_spellings(wound.text for wound in wounds))
        removal = request("consequence", healed.character.handle, remove=True, text=text)
        return healed._replace(advice=(Notice("If the wound is gone too", removal),))
    return healed


@action(saves=True)
def stabilize(ctx: Context, *, character: Who = None, consequence: Wound = None) -> Changes:
    """Bring a character back from a fatal injury, or end a 5e hero's death saves.

    Examples:
        nsbu stabilize --consequence "a glass eye" -c rook
    """
    seat = ctx.one(character)
    is_stable = seat.sheet.is_stable and seat.sheet.as_players_know.is_stable
    if seat.sheet.is_at_zero and not (is_stable or seat.sheet.villain) and consequence is None:
        return Changes((ctx.put(seat, undergo(seat.sheet, HpEvent("stabilize", revives=True))),))
    stable = ctx.revise(
        character, None, lambda sheet: stress_and_injuries.stabilize(sheet, consequence)
    )
    ending = request("end_scene", stable.character.handle)
    return stable._replace(advice=(Notice("When the scene ends", ending),))


@action(saves=True)
def consequence(
    ctx: Context,
    text: Annotated[str, Option("The wound, in the player's words.", "TEXT", holds=Holds.TEXT)],
    *,
    character: Who = None,
    permanent: Annotated[bool, Option("It will never heal.")] = False,
    remove: Annotated[bool, Option("Remove the wound that starts so.")] = False,
) -> Changes:
    """Name a wound, without adding a level of injury (Flux, classic).

    Examples:
        nsbu consequence sprained wrist -c rook
        nsbu consequence sprained --remove -c rook
    """

    def revised(sheet: Sheet) -> Sheet:
        if remove:
            return stress_and_injuries.remove_consequence(sheet, str(text))
        if level := stress_and_injuries.level_named(text):
            stress_and_injuries.injure_to(
                sheet, level
            )  # Only a way out that would be allowed is offered.
            message = f"{quoted(level)} is a level of injury, and no wound."
            raise Refusal(message, Code.BAD_PHRASE, request("injure", sheet.name, level=level))
        return stress_and_injuries.add_consequence(sheet, text, permanent=permanent)

    return ctx.revise(character, None, revised)


@action("")
def just_hurt(ctx: Context) -> Candidates:
    """Who a wound could be for, if someone was just injured and the active one is unhurt."""
    roster, usual = ctx.roster, ctx.one(None)
    recent = islice(events_before(roster.log, roster.state.offset), _RECENT_ENTRIES)
    hurt = {
        roster.by_who.get(touch.who): None
        for _, event in recent
        for touch in event.entry.touches
        if event.stands and any(item.field == "injury" for item in touch.differences)
    }
    seats = [seat for seat in hurt if seat and not seat.problem and seat.sheet.injury]
    seats = [usual] if usual.sheet.injury else [*seats, usual]
    return Candidates(tuple(ctx.describe(ctx.take(seat)) for seat in seats))
