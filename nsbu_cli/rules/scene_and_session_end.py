"""Ending scenes and sessions, and releasing the tokens and die growth earned by secret rolls."""

from collections.abc import Callable, Mapping, Sequence

from nsbu_cli.common import limits
from nsbu_cli.rules.effects.applying_to_rolls import (
    apply_healing_and_growth,
    tokens_granted,
    use_effect,
    why_unusable,
)
from nsbu_cli.rules.games.ruleset import LARGEST_DIE, SMALLEST_DIE, parse_die_size
from nsbu_cli.rules.hit_points import reveal_death_saves
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE
from nsbu_cli.rules.sheets.effects import ROUNDS_PER_MINUTE, Effect
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.secret_earnings import (
    NO_SECRET_EARNINGS,
    SecretEarnings,
    merge_larger_dice,
)
from nsbu_cli.rules.sheets.sheet import Sheet


def end_scene(sheet: Sheet) -> Sheet:
    """Clear stress, close the open roll, and refill or drop the effects that last a scene."""
    sheet = release_secret_earnings(sheet)
    return sheet.changed(
        stress=0, out=False, open_roll=None, effects=effects_after_period(sheet, "scene")
    )


def effects_after_period(sheet: Sheet, period: str) -> list[Effect]:
    """Return the effects that outlast a scene, session or rest, with its uses restored."""
    return [
        effect._replace(
            used=0 if effect.per == period else effect.used,
            armed=effect.armed and period != "session",
        )
        for effect in sheet.effects
        if effect.until != period
        and ((effect.rounds or 0) > ROUNDS_PER_MINUTE or not (effect.rounds or effect.ends_at))
    ]


def trigger_scene_end_effects(
    sheet: Sheet, is_due: Callable[[Effect], bool]
) -> tuple[Sheet, list[Effect]]:
    """Use the effects that fire when a scene ends. Return the sheet, and those that fired."""
    fired = []
    for effect in [effect for effect in sheet.effects if effect.when == "scene-end"]:
        sheet = sheet.changed(open_roll=None)
        tokens = tokens_granted(effect, sheet, sheet)
        gives = tokens or apply_healing_and_growth(effect, sheet) != sheet
        is_idle = effect.does and all(rule.needs_a_limit for rule in effect.rules) and not gives
        if not (is_idle or why_unusable(sheet, effect)) and is_due(effect):
            sheet = use_effect(sheet, effect)
            fired.append(effect)
    return sheet, fired


def end_session(sheet: Sheet) -> Sheet:
    """End the scene, give mastery for each d20, and reset what the game resets."""
    rules, sheet = sheet.ruleset, end_scene(sheet)
    mastered = {
        die: min(sheet.mastery.get(die, 0) + 1, limits.MASTERY.high)
        for die in (_dice_at_max_size(sheet) if rules.has_mastery else [])
    }
    return sheet.changed(
        effects=effects_after_period(sheet, "session"),
        mastery=sheet.mastery | mastered,
        tokens=0 if rules.tokens_expire else sheet.tokens,
        dice={} if rules.dice_reset else sheet.dice,
        sessions_played=sheet.sessions_played + 1,
        last_rolled=None,
    )


def finale_is_due(party: Sequence[Sheet]) -> bool:
    """Whether the heroes have played enough sessions, or won enough d20s, for the finale."""
    heroes = [(s, s.ruleset.finale) for s in party if s.ruleset.finale and not s.villain]
    return bool(heroes) and (
        any(sheet.sessions_played >= finale.sessions for sheet, finale in heroes)
        or all(len(_dice_at_max_size(sheet)) >= finale.top_dice for sheet, finale in heroes)
    )


def _dice_at_max_size(sheet: Sheet) -> list[str]:
    return [die for die, size in sheet.all_dice.items() if size == LARGEST_DIE]


def release_secret_earnings(sheet: Sheet) -> Sheet:
    """Apply what the sheet's secret rolls earned, and close a secret roll that is still open."""
    sheet = reveal_death_saves(sheet)
    if sheet.held == NO_SECRET_EARNINGS:
        return sheet
    roll = sheet.valid_open_roll
    return sheet.with_open_roll(
        None if roll and roll.secret else roll,
        tokens=min(sheet.tokens + sheet.held.tokens, limits.TOKENS.high),
        dice=merge_larger_dice(sheet.dice, sheet.held.dice),
        held=NO_SECRET_EARNINGS,
    )


def release_latest_earnings(sheet: Sheet) -> Sheet:
    """Apply what the latest secret roll, now closed, earned. Earlier earnings stay withheld."""
    held = sheet.held
    if not held.rolls[1:]:
        return release_secret_earnings(sheet)
    *earlier, latest = held.rolls
    if latest.check == DEATH_SAVE:
        sheet = reveal_death_saves(sheet, latest_only=True)
    die = latest.using or sheet.die_by_check.get(latest.check, "")
    has_grown = die in held.dice and latest.chain[1:]
    grown = {die: parse_die_size(latest.chain[-1].die)} if has_grown else {}
    dice, tokens = merge_larger_dice(sheet.dice, grown), min(latest.withheld, held.tokens)
    return sheet.with_open_roll(
        sheet.valid_open_roll,
        tokens=min(sheet.tokens + tokens, limits.TOKENS.high),
        dice=dice,
        held=_remaining_earnings(earlier, held.tokens - tokens, held.dice, dice),
    )


def drop_latest_secret_roll(sheet: Sheet) -> Sheet:
    """Remove the latest secret roll from those withheld, once it is judged again as public."""
    held = sheet.held
    rest = _remaining_earnings(held.rolls[:-1], held.tokens, held.dice, sheet.dice)
    return sheet.changed(held=rest) if rest.rolls else release_secret_earnings(sheet)


def _remaining_earnings(
    rolls: Sequence[RollRecord], tokens: int, growth: Mapping[str, int], dice: Mapping[str, int]
) -> SecretEarnings:
    ahead = {die: size for die, size in growth.items() if size > dice.get(die, SMALLEST_DIE)}
    return SecretEarnings(tokens, ahead, tuple(rolls))
