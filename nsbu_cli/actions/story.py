"""What happens to a character between rolls."""

import re
from itertools import islice
from typing import Annotated, NamedTuple

from nsbu_cli.actions.context import Context
from nsbu_cli.actions.declaration import Players, action
from nsbu_cli.actions.options import Faces, Group, Seed, Who
from nsbu_cli.actions.results import Changes, Character, Warnings
from nsbu_cli.dice.faces import own_dice, throwing
from nsbu_cli.rules import tracking
from nsbu_cli.rules.checks import harm, tokens
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.journal.history import events_before
from nsbu_cli.words.errors import Misuse, Notice, Wording
from nsbu_cli.words.names import easy_word, own_spellings
from nsbu_cli.words.options import Holds, Option
from nsbu_cli.words.requests import request
from nsbu_cli.words.values import with_plain_minus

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
) -> Changes:
    """Hand out tokens. The last roll stays open.

    Examples:
        nsbu award 2 -c vic
    """
    return ctx.revise(character, who, lambda sheet: tokens.award(sheet, amount))


@action(saves=True, players=Players(("character", "name", "by")))
def track(
    ctx: Context,
    name: Annotated[str, Option("A counter.", "NAME", holds=Holds.COUNTER)],
    amount: Annotated[
        int | str | None, Option("Its value, or a move.", "24/24|-7|+2d4", holds=Holds.AMOUNT)
    ] = None,
    *,
    by: int | None = None,
    character: Who = None,
    who: Group = None,
    remove: Annotated[bool, Option("Remove the counter.")] = False,
    faces: Faces = None,
    seed: Seed = None,
) -> Changes:
    """Keep a number on a sheet, such as hit points.

    Examples:
        nsbu track hp 24/24
        nsbu track hp -7
    """
    amount = amount if by is None else f"{by:+}"
    if (amount is None) != bool(remove):
        raise Misuse(
            Wording("Give a counter a value such as 24/24, a move such as -7, or {remove}.")
        )

    amount, working = _thrown(str(amount), faces, seed)

    def tracked(sheet: Sheet) -> Sheet:
        if remove:
            return tracking.untrack(sheet, str(name))
        sheet, stop = tracking.track(sheet, str(name), str(amount))
        if stop:
            ctx.warn(stop)
        return sheet

    return ctx.revise(character, who, tracked)._replace(advice=working)


def _thrown(amount: str, faces: Faces, seed: Seed) -> tuple[str, tuple[Notice, ...]]:
    """The amount with any dice in it thrown. A sign in front is for the whole of them."""
    amount = re.sub(r"\s+", "", with_plain_minus(amount))
    sign, expression = (amount[0], amount[1:]) if amount.startswith(("+", "-")) else ("", amount)
    with throwing(faces, own_dice(seed, faces)) as source:
        if not re.search(r"[dD][0-9]|[0-9][+-][0-9]", expression):
            return amount, ()
        from nsbu_cli.dice.expressions import throw_expression  # Most amounts are plain numbers.

        thrown = throw_expression(expression, source)
    return f"{sign}{max(0, thrown.total)}", (Notice(f"{thrown.working} = {thrown.total}"),)


@action(saves=True)
def injure(
    ctx: Context, *, character: Who = None, consequence: Wound = None, allow_fatal: bool = True
) -> Injured:
    """Add one level of injury (Flux, classic).

    Examples:
        nsbu injure --consequence "cracked ribs" -c rook
    """
    hurt = ctx.revise(character, None, lambda sheet: harm.injure(sheet, consequence))
    if not allow_fatal:
        ctx.forbid_fatal()
    return Injured(*hurt)


@action(saves=True)
def heal(ctx: Context, *, character: Who = None, who: Group = None) -> Changes:
    """Take away one level of injury (Flux, classic).

    Examples:
        nsbu heal -c rook
    """
    healed = ctx.revise(character, who, harm.heal)
    wounds = healed.sheet.consequences
    if passing := [wound.text for wound in wounds if not wound.permanent]:
        text = easy_word(passing[-1], own_spellings(wound.text for wound in wounds))
        removal = request("consequence", healed.character.handle, remove=True, text=text)
        return healed._replace(advice=(Notice("If the wound is gone too", removal),))
    return healed


@action(saves=True)
def stabilize(ctx: Context, *, character: Who = None, consequence: Wound = None) -> Changes:
    """Bring a character back from a fatal injury (Flux, classic).

    Examples:
        nsbu stabilize --consequence "a glass eye" -c rook
    """
    stable = ctx.revise(character, None, lambda sheet: harm.stabilize(sheet, consequence))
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
            return harm.remove_consequence(sheet, str(text))
        return harm.add_consequence(sheet, text, permanent=permanent)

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
