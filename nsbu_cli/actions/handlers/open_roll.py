"""Actions that change an open roll, by default the latest: spend, verdict and amend.

A plain roll loads this module to suggest a spend, so the handlers import what only they need.
"""

from typing import Annotated

from nsbu_cli.actions.framework.action_registry import PlayerAccess, action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.actions.framework.shared_parameters import CharacterParam, FacesParam, SeedParam
from nsbu_cli.actions.steps.recording_rolls import (
    build_open_roll_result,
    continued_face_sources,
    last_roller,
    mark_player_dice,
    record_roll,
)
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal, UsageError
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import as_string_list, try_parse_int
from nsbu_cli.rules.checks import spending_tokens
from nsbu_cli.rules.checks.roll_options import (
    BonusOption,
    DcOption,
    DifficultyOption,
    ExtraDamageOption,
    HarmlessOption,
    NoteOption,
    build_declaration,
)
from nsbu_cli.rules.checks.verdict import parse_dc
from nsbu_cli.rules.sheets.check_names import find_check
from nsbu_cli.rules.sheets.damage_notation import normalize_damage
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.roster import Roster

_RULINGS = {"pass": True, "fail": False, "hit": True, "miss": False}
FriendParam = Annotated[
    str | None, Option("Spend this friend's tokens instead.", "NAME", "from", ValueKind.CHARACTER)
]


@action(
    "spend-tokens",
    players=PlayerAccess(
        ("character", "roll", "amount"), ("friend", "faces"), {"amount": "tokens", "friend": "from"}
    ),
)
def spend(
    ctx: Context,
    amount: Annotated[
        int | str | None,
        Option(
            "How many tokens, or what they should achieve.",
            "N|GOAL",
            value_kind=spending_tokens.SPEND_GOALS,
        ),
    ] = None,
    *,
    character: CharacterParam = None,
    friend: FriendParam = None,
    faces: FacesParam = None,
    seed: SeedParam = None,
    keep_real: bool = False,
    roll: str | None = None,
) -> RollResult:
    """Spend tokens to raise the last roll.

    Give a number of tokens, or a goal (pass, blow-up or avoid-injury) to spend exactly what that
    costs. With no amount, list the useful amounts to spend.

    Examples:
        nsbu spend-tokens 4
        nsbu spend-tokens blow-up
    """
    from nsbu_cli.actions.players.permissions import require_allowed_payer, require_roll_unchanged

    if amount is None:
        return standing.handler(ctx, character=character, friend=friend)
    wanted = spending_tokens.parse_spend_amount(amount)

    def boost() -> RollResult:
        file, payer = _find_roller_and_payer(ctx, character, friend)
        require_roll_unchanged(ctx, file, roll)
        _require_own_roll(ctx.roster, file, wanted)
        if payer and ctx.is_player:
            require_allowed_payer(build_open_roll_result(ctx, file), payer.name)
        paying = payer.sheet if payer else None
        with continued_face_sources(ctx, file, faces, seed, keep_real) as (source, _):
            outcome = spending_tokens.spend(file.sheet, wanted, source, paying)
        if payer and outcome.payer:
            ctx.pending.set_sheet(payer, outcome.payer)
        return record_roll(ctx, file, mark_player_dice(ctx, outcome, faces))

    return ctx.run_and_save("spend-tokens", boost)


@action("spend-tokens")
def standing(
    ctx: Context, *, character: CharacterParam = None, friend: FriendParam = None
) -> RollResult:
    """Show the open roll and the token spends available to the roller or a friend."""
    return build_open_roll_result(ctx, *_find_roller_and_payer(ctx, character, friend))


@action(saves=True)
def verdict(
    ctx: Context,
    ruling: Annotated[
        int | str,
        Option(
            "The result, or the DC to compare the total with.",
            "pass|fail|DC",
            value_kind=(*_RULINGS,),
        ),
    ],
    *,
    character: CharacterParam = None,
    allow_fatal: bool = True,
) -> RollResult:
    """Decide whether the last roll passed, or give its DC after it was rolled.

    Examples:
        nsbu verdict 12
        nsbu verdict fail
    """
    from nsbu_cli.rules.checks import amending

    passed = _RULINGS.get(str(ruling).lower())
    if passed is None and try_parse_int(ruling) is None:
        raise UsageError(f"A verdict is pass, fail or a DC, not {quoted(ruling)}.")
    dc, file = parse_dc(ruling) if passed is None else None, last_roller(ctx, character)
    result = record_roll(ctx, file, amending.give_verdict(file.sheet, passed=passed, dc=dc))
    if not allow_fatal:
        ctx.forbid_fatal()
    return result


@action(saves=True)
def amend(
    ctx: Context,
    *,
    character: CharacterParam = None,
    check: Annotated[
        str | None,
        Option(
            "Change the roll to another check that uses the same die.",
            "CHECK",
            value_kind=ValueKind.CHECK,
        ),
    ] = None,
    bonus: BonusOption = None,
    dc: DcOption = None,
    difficulty: DifficultyOption = None,
    advantage: Annotated[
        bool, Option("Add advantage now, by rolling the second die.", cli_name="adv")
    ] = False,
    harmless: HarmlessOption = False,
    harmful: Annotated[bool, Option("Let a roll that was marked harmless cause harm.")] = False,
    note: NoteOption = None,
    extra: ExtraDamageOption = None,
    faces: FacesParam = None,
    seed: SeedParam = None,
    keep_real: bool = False,
    allow_fatal: bool = True,
) -> RollResult:
    """Correct the last roll, keeping the numbers that the dice showed.

    Examples:
        nsbu amend --bonus 2
        nsbu amend --check stealth
    """
    from nsbu_cli.rules.checks import amending

    declaration = build_declaration(
        dc=dc, difficulty=difficulty, bonus=bonus, advantage=advantage, harmless=harmless, note=note
    )._replace(extra=extra and normalize_damage(extra))
    if not (check or as_string_list(bonus) or harmful or note or declaration != Declaration()):
        choices = "{dc}, {advantage}, {check}, {bonus}, {difficulty}, {harmless} or {note}"
        raise UsageError(MessageTemplate(f"Say what to correct: {choices}."))
    if harmless and harmful:
        raise UsageError(MessageTemplate("Give {harmless} or {harmful}, not both."))
    file = last_roller(ctx, character)
    if check:
        declaration = declaration._replace(check=find_check(str(check), file.sheet.spellings))
    with continued_face_sources(ctx, file, faces, seed, keep_real) as (source, random_faces):
        outcome = amending.amend(file.sheet, declaration, random_faces, source, harmful=harmful)
    result = record_roll(ctx, file, outcome)
    if not (allow_fatal or declaration.extra_dice or declaration.edge):  # Dice results stand.
        ctx.forbid_fatal()
    return result


def _find_roller_and_payer(
    ctx: Context, character: CharacterParam, friend: str | None
) -> tuple[CharacterFile, CharacterFile | None]:
    file = last_roller(ctx, character)
    payer = None if friend is None else ctx.use_character(ctx.find(friend))
    if payer is file:
        message = MessageTemplate("This is {who}'s own roll, so leave out {friend}.", who=file.name)
        raise Refusal(message, ErrorCode.OWN_ROLL, request("spend", file.name))
    return file, payer


def _require_own_roll(roster: Roster, file: CharacterFile, amount: int | str) -> None:
    """If this character has no open roll but could pay for the last roller's, suggest that."""
    if file.sheet.valid_open_roll:
        return
    roller = next(map(roster.by_id.get, roster.log_index.rollers), None)
    if not roller or roller.problem:
        return
    if roller.sheet.valid_open_roll and roller.sheet.ruleset.help_per_point:
        message = f"{file.name} has no roll to spend on, but may pay for {roller.name}'s."
        paying = request("spend", roller.name, amount=amount, friend=roster.short_name(file))
        raise Refusal(message, ErrorCode.NO_OPEN_ROLL, paying)
