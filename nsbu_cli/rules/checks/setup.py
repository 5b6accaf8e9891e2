"""Working out a check's die, bonus, DC and advantage, for both rolling and calculating odds."""

from collections.abc import Sequence
from typing import NamedTuple

from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal
from nsbu_cli.common.name_matching import shell_safe_name
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.rules.checks.roll_options import net_advantage_state
from nsbu_cli.rules.effects.applying_to_rolls import (
    apply_effect_declarations,
    apply_effects_to_check,
    to_applied_effect,
)
from nsbu_cli.rules.effects.conditions import require_able_to_attack
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, DEATH_SAVE_DC, PLAIN_D20
from nsbu_cli.rules.sheets.effect_terms import AdvantageState, validate_extra_dice_count
from nsbu_cli.rules.sheets.effects import ARMING_TRIGGERS, Effect
from nsbu_cli.rules.sheets.roll import ChainLink, Declaration, Roll
from nsbu_cli.rules.sheets.sheet import Sheet, find_die


class CheckSetup(NamedTuple):
    """A check before any die is thrown."""

    roll: Roll  # With its bonus, DC and advantage state, and no chain yet.
    size: int
    mastery: int
    extra_dice: tuple[int, ...]  # Only the declared ones, not those from effects.
    sheet: Sheet  # After paying for the effects and counting their uses.
    # With advantage or disadvantage, the die that is not rerolled.
    other_die: ChainLink | None = None

    @property
    def all_extra_dice(self) -> tuple[int, ...]:
        lent = (size for effect in self.roll.effects for size in effect.dice(self.sheet.all_dice))
        return (*self.extra_dice, *lent)


def set_up_check(sheet: Sheet, declared: Declaration) -> CheckSetup:
    """Resolve a declaration against a sheet, with the effects that apply to it."""
    require_game_allows(sheet, declared)
    _require_an_attack_roll(sheet, declared)
    sheet, effects = apply_effects_to_check(sheet, declared)
    declared = apply_effect_declarations(declared, effects)
    rules, check = sheet.ruleset, declared.check
    die = _die_for(sheet, declared, effects)
    by_difficulty = declared.dc is None and rules.difficulties and not declared.takes_no_dc
    is_death_save = check == DEATH_SAVE and check not in sheet.checks
    loans = [(e.lender, term.number) for e in effects for term in e.does if term.rule.is_borrowed]
    lender, size = loans[0] if loans else (None, sheet.size_of(die))
    roll = Roll(
        check=check,
        lender=lender,
        is_plain=die == PLAIN_D20,
        is_attack=check in sheet.attacks,
        is_death_save=is_death_save and sheet.as_visible_to_roll(declared).needs_death_saves,
        is_defense=declared.is_defense,
        target=declared.target,
        target_ac=declared.target_ac,
        damage=declared.damage,
        using=None if die == sheet.die_by_check[check] else die,
        sheet_bonus=check_bonus_with_die(sheet, check, die),
        modifier=declared.modifier,
        effects=(*map(to_applied_effect, effects), *declared.openings),
        readied=tuple(e.name for e in sheet.effects if e.armed and e.when in ARMING_TRIGGERS),
        edge=_advantage_state_for(declared, effects),
        took_half=declared.take_half,
        real_dice=declared.real_dice,
        own_dice=declared.own_dice,
        harmless=declared.harmless,
        secret=declared.secret,
        note=declared.note,
        consequence=declared.consequence,
        cause=declared.cause,
        condition=declared.condition,
        call=declared.call,
        player_chose=declared.player_chose,
        named_dc=DEATH_SAVE_DC if is_death_save and declared.dc is None else declared.dc,
        difficulty=rules.parse_difficulty(declared.difficulty or 0) if by_difficulty else None,
        stress_before=sheet.stress,
        injury_before=sheet.injury,
    )
    if roll.is_doomed and (declared.takes_no_dc or roll.is_death_save):
        raise Refusal(f"{sheet.name} fails that automatically.", ErrorCode.CANNOT_ACT)
    setup = CheckSetup(roll, size, sheet.mastery_of(die), declared.extra_dice, sheet)
    validate_extra_dice_count(len(setup.all_extra_dice))
    return setup


def check_bonus_with_die(sheet: Sheet, check: str, die: str) -> int:
    """A check's bonus when it is rolled on this die, which may not be its usual one."""
    bonuses = sheet.all_bonuses
    if PLAIN_D20 in (die, sheet.die_by_check[check]):
        return bonuses[check]
    return bonuses[check] - bonuses[sheet.die_by_check[check]] + bonuses[die]


def take_half_face(roll: Roll, size: int) -> int:
    """The face that taking half gives on a die of this size."""
    sizes = [term.rule.die_to_halve(size) for term in roll.terms if term.rule.die_to_halve]
    return max(sizes, default=size) // 2


def tokens_for_failure(sheet: Sheet, roll: Roll) -> int:
    """Return the tokens that a failure earns. Villains and automatic failures earn none."""
    earned = [term.rule.failure_tokens(term) for term in roll.terms if term.rule.failure_tokens]
    usual = sheet.ruleset.tokens_per_failure
    return 0 if sheet.villain or roll.is_doomed else max(earned, default=usual)


def _die_for(sheet: Sheet, declared: Declaration, effects: Sequence[Effect]) -> str:
    if declared.using is not None:
        return find_die(sheet, declared.using)
    lent = [(effect, term.die) for effect in effects for term in effect.does if term.rule.swaps_die]
    if len({die for effect, die in lent if effect.when == "invoked"}) > 1:
        names = format_list(effect.name for effect, _ in lent)
        raise Refusal(
            f"{names} each use a different die. Choose one of them.", ErrorCode.DOES_NOT_APPLY
        )
    return lent[0][1] if lent else sheet.die_by_check[declared.check]


def _advantage_state_for(declared: Declaration, effects: Sequence[Effect]) -> AdvantageState | None:
    edges = {declared.edge, *(rule.advantage_state for effect in effects for rule in effect.rules)}
    edges |= {term.rule.advantage_state for opening in declared.openings for term in opening.terms}
    if declared.take_half or declared.edges_cancel:
        return None
    return net_advantage_state("advantage" in edges, "disadvantage" in edges)


def _require_an_attack_roll(sheet: Sheet, declared: Declaration) -> None:
    attack = sheet.attacks.get(declared.check)
    if attack and attack.save:
        message = (
            f"{sheet.ruleset.check_label(declared.check)} forces a save. Name its target after vs."
        )
        raise Refusal(message, ErrorCode.WHO)
    if attack:
        require_able_to_attack(sheet)


def require_game_allows(sheet: Sheet, declared: Declaration) -> None:
    """Refuse a declaration that asks for something which the sheet's game lacks."""
    rules, check = sheet.ruleset, declared.check
    if declared.takes_no_dc and (declared.dc is not None or declared.difficulty is not None):
        raise takes_no_dc_error()
    if declared.difficulty is not None and not rules.difficulties:
        raise unsupported_feature_error(sheet, "difficulty: the GM names a DC", check, dc=10)
    if declared.take_half and not rules.may_take_half:
        raise unsupported_feature_error(sheet, "taking half", check)
    if declared.harmless and not rules.injuries:
        raise unsupported_feature_error(sheet, "harm, so no check is harmless", check)
    if declared.damage and not rules.has_hit_points:
        raise unsupported_feature_error(sheet, "hit points, and so no damage", check)
    if declared.extra and check not in sheet.attacks:
        raise Refusal("Only an attack takes extra damage.", ErrorCode.DOES_NOT_APPLY)
    is_combat_check = check not in sheet.check_bonuses
    if declared.takes_no_dc and (is_combat_check or declared.damage):
        raise Refusal(
            "An attack, a death save or a save with damage needs a DC.", ErrorCode.TAKES_NO_DC
        )
    if declared.damage and is_combat_check:
        message = "{check} has its own damage. To add to that, use {extra}."
        raise Refusal(
            MessageTemplate(message, check=rules.check_label(check)), ErrorCode.BAD_PHRASE
        )


def takes_no_dc_error() -> Refusal:
    message = "A contest or a turn order is decided by totals, so it takes no DC and no verdict."
    return Refusal(message, ErrorCode.TAKES_NO_DC)


def unsupported_feature_error(sheet: Sheet, feature: str, check: str, **values: object) -> Refusal:
    """Return the error for a feature that this game lacks, with a roll to try instead."""
    plain = request("roll", sheet.name, check=shell_safe_name(check, sheet.spellings), **values)
    return sheet.ruleset.missing_feature_error(feature, plain if sheet.can_act else None)
