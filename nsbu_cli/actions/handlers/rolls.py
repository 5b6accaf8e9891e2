"""Actions that roll checks, fail them by choice, and roll ordinary dice."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, Unpack

from nsbu_cli.actions.framework.action_registry import PlayerAccess, action
from nsbu_cli.actions.framework.context import HEROES, Context
from nsbu_cli.actions.framework.results import (
    GroupRoll,
    JsonObject,
    RollResult,
    Warnings,
)
from nsbu_cli.actions.framework.shared_parameters import (
    CharacterParam,
    CheckParam,
    FacesParam,
    GroupParam,
    SecretParam,
    SeedParam,
)
from nsbu_cli.actions.steps.forced_saves import declare_saves, forces_a_save, is_cast_as_spell
from nsbu_cli.actions.steps.opponents import (
    OpposedRollOptions,
    declare_for_group,
    declare_sides,
    find_opponents,
    passive_scores,
    resolve_check,
)
from nsbu_cli.actions.steps.recording_rolls import record_roll
from nsbu_cli.actions.steps.rolling import (
    declaration_from_options,
    declare_for_able_rollers,
    find_matching_call,
    mark_real_dice,
    prepare_rollers,
    require_one_chain,
    roll_contest,
    roll_group,
    roll_one,
)
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Notice, Refusal, UsageError
from nsbu_cli.common.parameters import Option
from nsbu_cli.common.requests import request
from nsbu_cli.dice.face_sources import open_face_source, require_one_source
from nsbu_cli.rules.called_rolls import apply_call_terms
from nsbu_cli.rules.checks.resolver import choose_failure
from nsbu_cli.rules.checks.roll_options import (
    CheckOptions,
    DcOption,
    DifficultyOption,
    HarmlessOption,
    NoteOption,
    build_declaration,
)
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, MULTIATTACK
from nsbu_cli.rules.sheets.check_names import find_check, possible_checks
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, make_sheet
from nsbu_cli.storage.character_file import CharacterFile

AnywayParam = Annotated[bool, Option("5e: use a limited action even though it is used up.")]


@action(
    saves=True,
    players=PlayerAccess(
        ("character", "check"), (*CheckOptions.__annotations__, "versus", "faces", "allow_fatal")
    ),
)
def roll(
    ctx: Context,
    check: CheckParam,
    *,
    character: CharacterParam = None,
    secret: SecretParam = False,
    faces: FacesParam = None,
    their_faces: Annotated[
        Sequence[int] | None, Option("The numbers that the opponent rolled on real dice.", "4,6")
    ] = None,
    seed: SeedParam = None,
    anyway: AnywayParam = False,
    allow_fatal: bool = True,
    **options: Unpack[OpposedRollOptions],
) -> RollResult | GroupRoll:
    """Roll a check. A die that shows its highest number grows permanently and rolls again.

    After the check you can add, in any order: a DC or difficulty, adv or dis, a bonus such as +2
    or +d4, and vs with an opponent's name. A note goes last.

    Examples:
        nsbu roll dex --dc 15
        nsbu roll sleight of hand 12 adv +d4 lifting the keys
        nsbu roll athletics vs jen acrobatics -c vic
        nsbu roll dex save 12 --all --damage 2d6
    """
    random_faces = ctx.random_faces(seed, None if their_faces is None else faces)
    declaration = mark_real_dice(
        ctx, declaration_from_options(options, random_faces, secret=secret), faces
    )
    file = _find_or_create_roller(ctx, character)
    if ctx.is_player:
        check, declaration = _apply_player_limits(file, check, declaration)
    opponents = find_opponents(ctx, options)
    if is_cast_as_spell(file.sheet, check, options):
        from nsbu_cli.actions.handlers import spells  # A plain roll needs no spells.

        cast = spells.cast.handler(
            ctx,
            check,
            character=character,
            targets=[each.name for each in opponents.files],
            advantage=options.get("advantage", False),
            disadvantage=options.get("disadvantage", False),
            secret=secret,
            faces=faces,
            seed=seed,
        )
        if isinstance(cast, GroupRoll):
            return cast
        raise UsageError("That spell needs no roll. Use the cast command instead.")
    _spend_uses(ctx, [file], check, options, secret=secret, anyway=anyway)
    is_multiattack = check == MULTIATTACK and check not in file.sheet.die_by_check
    if not (is_multiattack or forces_a_save(file.sheet, check, opponents)):
        declaration = declaration._replace(check=resolve_check([file.sheet], check))
        sides = declare_sides(ctx, file, declaration, opponents)
        if len(sides) > 1:
            return roll_contest(ctx, sides, (faces, their_faces), random_faces)
        _require_one_side(seed, faces, their_faces)
        result = roll_one(ctx, file, sides[file], faces, random_faces, allow_fatal=allow_fatal)
        return result._replace(passives=passive_scores(opponents))
    _require_one_side(seed, faces, their_faces)
    require_one_chain(declaration)
    with open_face_source(faces, random_faces) as source:
        if is_multiattack:
            from nsbu_cli.actions.steps.multiattack import roll_multiattack  # Only 5e needs it.

            return roll_multiattack(ctx, file, opponents, declaration, source, random_faces)
        saves = declare_saves(ctx, file, check, declaration, opponents, random_faces)
        group = roll_group(ctx, saves, source, random_faces)
    name = next(iter(possible_checks(check, file.sheet.spellings)), "")
    attack = file.sheet.attacks.get(name)
    advice = attack.gm_reminders(file.sheet.ruleset.check_label(name)) if attack else []
    return group._replace(advice=tuple(map(Notice, advice)))


def _spend_uses(
    ctx: Context,
    files: Sequence[CharacterFile],
    check: str,
    options: OpposedRollOptions,
    *,
    secret: bool,
    anyway: bool,
) -> None:
    """Count a use of an action that has a recharge, daily uses or a legendary cost."""
    for file in (file for file in files if file.sheet.attacks):
        from nsbu_cli.actions.steps.limited_actions import spend_use  # A plain roll needs none.

        again = request("roll", file.name, check=check, **options, secret=secret)
        spend_use(ctx, file, check, None if anyway else again)


def _find_or_create_roller(ctx: Context, character: CharacterParam) -> CharacterFile:
    """Return the character who rolls. At an empty table, create a default one."""
    if ctx.has_character(character):
        return ctx.resolve_character(character)
    return ctx.pending.add(make_sheet({"name": DEFAULT_NAME, "rules": ctx.roster.game.name}))


def _apply_player_limits(
    file: CharacterFile, typed: str, declaration: Declaration
) -> tuple[str, Declaration]:
    from nsbu_cli.actions.players.permissions import require_usable_with_roll  # Slow to load.

    check = find_check(typed, file.sheet.spellings)
    require_usable_with_roll(file.sheet, check, declaration.effects)
    declaration = declaration._replace(dc=None) if check == DEATH_SAVE else declaration
    return check, declaration._replace(player_chose=_player_chosen_terms(declaration))


def _require_one_side(seed: int | None, faces: FacesParam, their_faces: FacesParam) -> None:
    if their_faces is not None:
        raise UsageError(MessageTemplate("{their_faces} is for the second side of a contest."))
    require_one_source(seed, faces)


def _player_chosen_terms(declaration: Declaration) -> tuple[str, ...]:
    """List the terms that can earn tokens at no risk, which are shown when a player picks them."""
    has_dc = declaration.dc is not None or declaration.difficulty is not None
    return tuple(
        term for term, is_set in (("dc", has_dc), ("harmless", declaration.harmless)) if is_set
    )


@action("roll", saves=True)
def roll_all(
    ctx: Context,
    check: CheckParam,
    *,
    who: GroupParam = HEROES,
    character: CharacterParam = None,
    secret: SecretParam = False,
    seed: SeedParam = None,
    anyway: AnywayParam = False,
    allow_fatal: bool = True,
    **options: Unpack[OpposedRollOptions],
) -> GroupRoll:
    """Roll one check for each member of a group who has that check and can act."""
    random_faces, files = ctx.random_faces(seed), ctx.resolve_group(character, who)
    declaration = declaration_from_options(options, random_faces, secret=secret)
    opponents = find_opponents(ctx, options)
    declaration = declare_for_group(ctx, files, check, declaration, opponents)
    able = [file for file in files if file.sheet.can_act]
    _spend_uses(ctx, able, declaration.check, options, secret=secret, anyway=anyway)
    passives, rollers = passive_scores(opponents), declare_for_able_rollers(ctx, files, declaration)
    group = roll_group(ctx, rollers, random_faces, random_faces)
    if not (allow_fatal or declaration.has_dice):
        ctx.forbid_fatal()
    return group._replace(rolls=tuple(roll._replace(passives=passives) for roll in group.rolls))


@action(saves=True)
def fail(
    ctx: Context,
    check: CheckParam,
    *,
    character: CharacterParam = None,
    dc: DcOption = None,
    difficulty: DifficultyOption = None,
    harmless: HarmlessOption = False,
    note: NoteOption = None,
    secret: SecretParam = False,
    allow_fatal: bool = True,
) -> RollResult:
    """Choose to fail a check without rolling, and earn its token (Flux).

    Examples:
        nsbu fail hot --note "trips over the punchline" -c rook
    """
    file = ctx.resolve_character(character)
    declaration = build_declaration(dc=dc, difficulty=difficulty, harmless=harmless, note=note)
    secret = bool(secret) or file.sheet.is_hidden
    declaration = declaration._replace(check=resolve_check([file.sheet], check), secret=secret)
    if (row := find_matching_call(ctx, file, declaration)) and row.kind == "check":
        declaration = apply_call_terms(row, declaration, by_player=False)
    result = record_roll(ctx, file, choose_failure(prepare_rollers(ctx, [file])[0], declaration))
    if not allow_fatal:
        ctx.forbid_fatal()
    return result


class DiceResult(NamedTuple):
    """The result of an ordinary dice expression."""

    expression: str
    working: str  # Every face, with dropped ones in square brackets.
    total: int
    label: str | None = None
    character: str | None = None
    secret: bool = False
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        optional = {"label": self.label, "character": self.character, "secret": self.secret}
        document = {"expression": self.expression, "working": self.working, "total": self.total}
        return document | {key: value for key, value in optional.items() if value}


@action(players=PlayerAccess(("character", "expression")))
def dice(
    ctx: Context,
    expression: Annotated[
        str, Option("The dice to roll, with any arithmetic, such as 2d6+3.", "EXPR")
    ],
    *,
    character: CharacterParam = None,
    secret: SecretParam = False,
    faces: FacesParam = None,
    seed: SeedParam = None,
) -> DiceResult:
    """Roll ordinary dice, which never blow up. They are logged only if rolled for someone.

    Examples:
        nsbu dice 2d6+3
        nsbu dice 4d6k3
    """
    from nsbu_cli.dice.evaluation import roll_expression  # Lazy: checks do not need it.

    with open_face_source(faces, ctx.random_faces(seed, faces)) as source:
        rolled = roll_expression(expression, source)
    if rolled.is_secret and ctx.is_player:
        raise Refusal("Only the GM can roll in secret.", ErrorCode.FORBIDDEN)
    thrown = DiceResult(rolled.expression, rolled.working, rolled.total, rolled.label)
    secret = (
        secret
        or rolled.is_secret
        or (character is not None and ctx.resolve_character(character).sheet.is_hidden)
    )

    def log_roll() -> DiceResult:
        file = ctx.resolve_character(character)
        ctx.pending.add_to_log(file)
        ctx.pending.dice, ctx.pending.secret = thrown.as_json(), bool(secret) or None
        return thrown._replace(character=file.name)

    result = thrown if character is None else ctx.run_and_save("dice", log_roll)
    return result._replace(secret=bool(secret))
