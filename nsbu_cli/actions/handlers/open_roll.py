"""What can still be done to the open roll. With no character, it is the last one made."""

from typing import Annotated

from nsbu_cli.actions.framework.action_registry import Players, action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.actions.framework.shared_parameters import Faces, Seed, Who
from nsbu_cli.actions.players.permissions import require_offered_payer, require_unchanged
from nsbu_cli.actions.steps.recording_rolls import (
    going_on,
    keep,
    last_roller,
    tell_standing,
    with_own_dice,
)
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Refusal, Wording
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import as_integer, several
from nsbu_cli.rules.checks import amending, spending_tokens
from nsbu_cli.rules.checks.roll_options import Bonus, Dc, Difficulty, Extra, Harmless, Note, declare
from nsbu_cli.rules.checks.verdict import read_dc
from nsbu_cli.rules.sheets.check_names import find_check
from nsbu_cli.rules.sheets.damage_notation import read_damage
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.roster import Roster

_RULINGS = {"pass": True, "fail": False, "hit": True, "miss": False}
Friend = Annotated[str | None, Option("A friend pays.", "NAME", "from", Holds.CHARACTER)]


@action(
    "spend-tokens",
    players=Players(
        ("character", "roll", "amount"), ("friend", "faces"), {"amount": "tokens", "friend": "from"}
    ),
)
def spend(
    ctx: Context,
    amount: Annotated[
        int | str | None,
        Option(
            "How many tokens, or what they should achieve.", "N|GOAL", holds=spending_tokens.GOALS
        ),
    ] = None,
    *,
    character: Who = None,
    friend: Friend = None,
    faces: Faces = None,
    seed: Seed = None,
    keep_real: bool = False,
    roll: str | None = None,
) -> RollResult:
    """Boost the last roll with tokens.

    In place of a number, pass, blow-up or avoid-injury spends just what that costs. With no
    amount, list the spends worth making.

    Examples:
        nsbu spend-tokens 4
        nsbu spend-tokens blow-up
    """
    if amount is None:
        return standing.handler(ctx, character=character, friend=friend)
    wanted = spending_tokens.read_amount(amount)

    def boost() -> RollResult:
        seat, payer = _parties(ctx, character, friend)
        require_unchanged(ctx, seat, roll)
        _require_own_roll(ctx.roster, seat, wanted)
        if payer and ctx.is_player:
            require_offered_payer(tell_standing(ctx, seat), payer.name)
        with going_on(seat, faces, seed, keep_real) as (source, _):
            outcome = spending_tokens.spend(
                seat.sheet, wanted, source, payer.sheet if payer else None
            )
        if payer and outcome.payer:
            ctx.draft.put(payer, outcome.payer)
        return keep(ctx, seat, with_own_dice(ctx, outcome, faces))

    return ctx.change("spend-tokens", boost)


@action("spend-tokens")
def standing(ctx: Context, *, character: Who = None, friend: Friend = None) -> RollResult:
    """The open roll, with the spends open to the roller or to a friend. Nothing changes."""
    return tell_standing(ctx, *_parties(ctx, character, friend))


@action(saves=True)
def verdict(
    ctx: Context,
    ruling: Annotated[int | str, Option("The GM's word.", "pass|fail|DC", holds=(*_RULINGS,))],
    *,
    character: Who = None,
    allow_fatal: bool = True,
) -> RollResult:
    """Judge the last roll, when the GM names the result or the DC afterwards.

    Examples:
        nsbu verdict 12
        nsbu verdict fail
    """
    passed = _RULINGS.get(str(ruling).lower())
    if passed is None and as_integer(ruling) is None:
        raise Misuse(f"A verdict is pass, fail or a DC, not {quoted(ruling)}.")
    dc, seat = read_dc(ruling) if passed is None else None, last_roller(ctx, character)
    result = keep(ctx, seat, amending.give_verdict(seat.sheet, passed=passed, dc=dc))
    if not allow_fatal:
        ctx.forbid_fatal()
    return result


@action(saves=True)
def amend(
    ctx: Context,
    *,
    character: Who = None,
    check: Annotated[
        str | None, Option("Another check on the same die.", "CHECK", holds=Holds.CHECK)
    ] = None,
    bonus: Bonus = None,
    dc: Dc = None,
    difficulty: Difficulty = None,
    advantage: Annotated[bool, Option("Late help: throw the second die.", word="adv")] = False,
    harmless: Harmless = False,
    harmful: Annotated[bool, Option("Take back that it is harmless.")] = False,
    note: Note = None,
    extra: Extra = None,
    faces: Faces = None,
    seed: Seed = None,
    keep_real: bool = False,
    allow_fatal: bool = True,
) -> RollResult:
    """Correct the last roll, and keep its faces.

    Examples:
        nsbu amend --bonus 2
        nsbu amend --check stealth
    """
    declared = declare(
        dc=dc, difficulty=difficulty, bonus=bonus, advantage=advantage, harmless=harmless, note=note
    )._replace(extra=extra and read_damage(extra))
    if not (check or several(bonus) or harmful or note or declared != Declaration()):
        choices = "{dc}, {advantage}, {check}, {bonus}, {difficulty}, {harmless} or {note}"
        raise Misuse(Wording(f"Say what to correct: {choices}."))
    if harmless and harmful:
        raise Misuse(Wording("Give {harmless} or {harmful}, not both."))
    seat = last_roller(ctx, character)
    if check:
        declared = declared._replace(check=find_check(str(check), seat.sheet.spellings))
    with going_on(seat, faces, seed, keep_real) as (source, own):
        outcome = amending.amend(seat.sheet, declared, own, source, harmful=harmful)
    result = keep(ctx, seat, outcome)
    if not (allow_fatal or declared.extra_dice or declared.edge):  # What dice decide stands.
        ctx.forbid_fatal()
    return result


def _parties(ctx: Context, character: Who, friend: str | None) -> tuple[Seat, Seat | None]:
    seat = last_roller(ctx, character)
    payer = None if friend is None else ctx.take(ctx.find(friend))
    if payer is seat:
        message = Wording("This is {who}'s own roll, so leave out {friend}.", who=seat.name)
        raise Refusal(message, Code.OWN_ROLL, request("spend", seat.name))
    return seat, payer


def _require_own_roll(roster: Roster, seat: Seat, amount: int | str) -> None:
    """Someone who spends with no open roll, just after a friend's, most likely means to help."""
    if seat.sheet.live_roll:
        return
    for roller in filter(None, map(roster.by_who.get, roster.state.rollers[:1])):
        if not roller.problem and roller.sheet.live_roll and roller.sheet.ruleset.help_per_point:
            raise Refusal(
                f"{seat.name} has no open roll, but may pay for {roller.name}'s.",
                Code.NO_OPEN_ROLL,
                request("spend", roller.name, amount=amount, friend=roster.handle(seat)),
            )
