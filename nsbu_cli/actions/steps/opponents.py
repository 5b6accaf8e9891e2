"""Resolves a check's opponents, and declares what each side rolls."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, TypedDict

from nsbu_cli.actions.framework.context import HEROES, Context, OneOrManyNames
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal, UsageError
from nsbu_cli.common.name_matching import (
    identity_spellings,
    is_exact_match,
    match_names,
    slug,
    unknown_name_error,
)
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.common.value_parsing import as_string_list
from nsbu_cli.rules.checks.contests import (
    PassiveCheck,
    assign_effects_to_sides,
    check_forced_on_foe,
    convert_to_defense,
    default_opposing_check,
    passive_check,
)
from nsbu_cli.rules.checks.roll_options import CheckOptions, RollOptions, build_declaration
from nsbu_cli.rules.effects.conditions import with_target_effects
from nsbu_cli.rules.sheets.attacks import AC, DEATH_SAVE
from nsbu_cli.rules.sheets.check_names import find_check, possible_checks
from nsbu_cli.rules.sheets.roll import AttackTarget, Declaration
from nsbu_cli.rules.sheets.sheet import Sheet, all_check_spellings
from nsbu_cli.storage.character_file import CharacterFile

VersusOption = Annotated[
    OneOrManyNames, Option("The opponent or target.", "NAME", "vs", ValueKind.GROUP)
]


class OpponentOptions(TypedDict, total=False):
    """The options that say who a check is against."""

    versus: VersusOption
    their_check: Annotated[
        str | None,
        Option(
            "What the opponent defends with: a check, or a counter such as ac.",
            "CHECK",
            value_kind=ValueKind.CHECK,
        ),
    ]
    passive: Annotated[bool, Option("5e: use the opponent's passive score as the DC.")]
    their_options: CheckOptions | None


class OpposedRollOptions(RollOptions, OpponentOptions, total=False):
    """All the options of a roll."""


class OpposedCheckOptions(CheckOptions, OpponentOptions, total=False):
    """The options of a roll, without those for damage."""


class Opponents(NamedTuple):
    files: Sequence[CharacterFile] = ()
    check: str | None = None
    is_passive: bool = False
    options: CheckOptions = CheckOptions()


def find_opponents(ctx: Context, options: OpponentOptions) -> Opponents:
    names, check = as_string_list(options.get("versus")), options.get("their_check")
    if is_passive := bool(options.get("passive")):
        names, check = names or [HEROES], check or "perception"
    if check and not names:
        raise UsageError(MessageTemplate("{their_check} goes with {versus}."))
    files = [_find_visible_foe(ctx, name) for name in names if ctx.is_player]
    files += ctx.resolve_group(None, names) if names and not ctx.is_player else ()
    return Opponents([*dict.fromkeys(files)], check, is_passive, options.get("their_options") or {})


def resolve_check(sheets: Sequence[Sheet], typed: object) -> str:
    """Resolve typed text to the name of a check that at least one of these sheets has."""
    name, spellings = " ".join(as_string_list(typed)), all_check_spellings(sheets)
    if possible_checks(name, spellings):
        return find_check(name, spellings)
    if slug(name) in (DEATH_SAVE, "attack") and not sheets[0].ruleset.has_hit_points:
        raise sheets[0].ruleset.missing_feature_error(
            "attack rolls" if slug(name) == "attack" else "death saves"
        )
    raise unknown_name_error(name, spellings, "check", None if sheets[1:] else sheets[0].name)


def declare_sides(
    ctx: Context, file: CharacterFile, declaration: Declaration, opponents: Opponents
) -> dict[CharacterFile, Declaration]:
    """Return the declaration of one character's roll, or of both sides of a contest."""
    sheet = file.sheet
    if not opponents.files:
        return {file: declaration}
    if file in opponents.files:
        message = "{who} cannot be on both sides. Say who acts with {character}."
        raise Refusal(MessageTemplate(message, who=file.name), ErrorCode.OWN_ROLL, request("party"))
    if opponents.is_passive:
        return {file: _with_dc(declaration, passive_scores(opponents)[0].total)}
    rival, *others = opponents.files
    if others:
        raise UsageError("That can only be used against one foe at a time.")
    if declaration.check in sheet.attacks:
        aimed = _declare_attack(ctx, rival, declaration, opponents)
        return {file: with_target_effects(aimed, sheet, rival.sheet)}
    if (dc := _counter_as_dc(rival, opponents.check)) is not None:
        return {file: _with_dc(declaration, dc)}
    return _declare_contest(ctx, file, declaration, rival, opponents)


def declare_for_group(
    ctx: Context,
    files: Sequence[CharacterFile],
    check: object,
    declaration: Declaration,
    opponents: Opponents,
) -> Declaration:
    """Return the declaration that a group shares. A group may attack, but not enter a contest."""
    declaration = declaration._replace(check=resolve_check([file.sheet for file in files], check))
    able = [file for file in files if declaration.check in file.sheet.die_by_check]
    lacking = [file.name for file in files if file not in able]
    ctx.warn_left_out(lacking, f"check named {quoted(declaration.check)}")
    if both := [file.name for file in opponents.files if file in files]:
        raise Refusal(f"{format_list(both)} cannot be on both sides.", ErrorCode.OWN_ROLL)
    terms, *second_side = declare_sides(ctx, able[0], declaration, opponents).values()
    if second_side:
        raise Refusal(
            "A contest is one against one, so roll against each opponent separately.",
            ErrorCode.BAD_PHRASE,
        )
    return terms


def passive_scores(opponents: Opponents) -> tuple[PassiveCheck, ...]:
    """Return the opponents' passive checks, highest first, or none if they are not passive."""
    sheets = [file.sheet for file in opponents.files if opponents.is_passive]
    if lacking := next((sheet for sheet in sheets if not sheet.ruleset.has_passive_checks), None):
        raise lacking.ruleset.missing_feature_error("passive checks")
    terms = build_declaration(**opponents.options)
    scores = (
        passive_check(s, terms._replace(check=resolve_check([s], opponents.check))) for s in sheets
    )
    return tuple(sorted(scores, key=lambda score: -score.total))


def _find_visible_foe(ctx: Context, typed: str) -> CharacterFile:
    """Find a foe for a player. All other names get one error, which reveals no hidden villain."""
    foes = {foe.name: foe for foe in ctx.roster.foes}
    if len(found := match_names(typed, identity_spellings(foes))) != 1:
        raise Refusal("There is no such foe in the fight.", ErrorCode.UNKNOWN_CHARACTER)
    return ctx.use_character(foes[found[0]])


def _with_dc(declaration: Declaration, dc: int) -> Declaration:
    if declaration.dc is not None or declaration.difficulty is not None:
        raise Refusal("The opponent sets the DC, so do not give one.", ErrorCode.TAKES_NO_DC)
    return declaration._replace(dc=dc)


def _declare_attack(
    ctx: Context, rival: CharacterFile, declaration: Declaration, opponents: Opponents
) -> Declaration:
    """Declare an attack on `rival`. The DC is their AC, unless the GM gives another."""
    if opponents.check not in (None, AC):
        message = f"An attack is against {rival.name}'s AC, and not {quoted(opponents.check)}."
        raise Refusal(message, ErrorCode.DOES_NOT_APPLY)
    if ctx.is_player:
        declaration = declaration._replace(dc=None, player_chose=())
    ac = rival.sheet.counters[AC].value if AC in rival.sheet.counters else None
    if declaration.dc is None and ac is None:
        message = f"{rival.name} has no AC to attack."
        raise Refusal(message, ErrorCode.UNKNOWN_COUNTER, request("edit", rival.name, ac=15))
    dc = ac if declaration.dc is None else declaration.dc
    target = AttackTarget(rival.character_id, rival.name)
    return declaration._replace(dc=dc, target=target, target_ac=ac)


def _counter_as_dc(rival: CharacterFile, name: str | None) -> int | None:
    sheet = rival.sheet
    if name is None or is_exact_match(name, sheet.spellings):
        return None
    if slug(name) == AC and AC not in sheet.counters:
        if not sheet.ruleset.has_hit_points:
            raise sheet.ruleset.missing_feature_error("AC")
        setting = request("edit", rival.name, ac=15)
        raise Refusal(f"{rival.name} has no AC.", ErrorCode.UNKNOWN_COUNTER, setting)
    return sheet.counters[slug(name)].value if slug(name) in sheet.counters else None


def _declare_contest(
    ctx: Context,
    file: CharacterFile,
    declaration: Declaration,
    rival: CharacterFile,
    opponents: Opponents,
) -> dict[CharacterFile, Declaration]:
    theirs, second = rival.sheet, build_declaration(**opponents.options)._replace(takes_no_dc=True)
    first = declaration._replace(takes_no_dc=True)
    first, second = assign_effects_to_sides((file.sheet, first), (theirs, second))
    forced = check_forced_on_foe(file.sheet, first)
    if opponents.check:
        second = second._replace(check=resolve_check([theirs], opponents.check))
        second = second if forced else convert_to_defense(second, first.check, theirs)
    else:
        check = forced or default_opposing_check(first.check, theirs)
        second = second._replace(check=_resolve_rival_check(ctx, check, file, first, rival))
    if forced and second.check != forced:
        message = f"That effect has {rival.name} roll {forced}, and not {second.check}."
        raise Refusal(message, ErrorCode.DOES_NOT_APPLY)
    shared: dict[str, Any] = {name: getattr(first, name) for name in ("secret", "note", "harmless")}
    return {file: first, rival: second._replace(is_defense=bool(forced), **shared)}


def _resolve_rival_check(
    ctx: Context, check: str, file: CharacterFile, first: Declaration, rival: CharacterFile
) -> str:
    """Return the rival's check. If they lack it, pick a fallback for a player, or ask the GM."""
    if check in rival.sheet.die_by_check:
        return check
    die = file.sheet.die_by_check[check]
    other = die if die in rival.sheet.die_by_check else next(iter(rival.sheet.die_by_check))
    if ctx.is_player:
        return other
    again = request("roll", file.name, check=first.check, versus=ctx.roster.short_name(rival))
    message = f"{rival.name} has no check {quoted(check)}. Name the one that they roll."
    raise Refusal(
        message, ErrorCode.UNKNOWN_CHECK, again.giving(their_check=other, secret=first.secret)
    )
