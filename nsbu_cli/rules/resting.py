"""Long rests, short rests and hit dice."""

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.requests import request
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.hit_points import apply_hp_events, can_regain_hp
from nsbu_cli.rules.scene_and_session_end import effects_after_period
from nsbu_cli.rules.sheets.attacks import EXHAUSTION, HIT_DICE
from nsbu_cli.rules.sheets.effects import ROUNDS_PER_HOUR, Effect
from nsbu_cli.rules.sheets.hit_point_state import HpEvent
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.turn_start import with_round_refreshed

_LONG_REST_HOURS = 8


def apply_short_rest(sheet: Sheet, hours: int = 1) -> Sheet:
    """Let the hours pass, and refill what a short rest does."""
    if sheet.without_secret_saves.has_failed_death_saves:
        return sheet
    effects = (
        _after_rounds(effect, hours * ROUNDS_PER_HOUR)
        for effect in effects_after_period(sheet, "short-rest")
        # In 5e, a condition that lasts the scene is a brief one, such as Bless.
        if not (sheet.hp and effect.kind == "condition" and effect.until == "scene")
    )
    attacks = {name: a._replace(used=0) if a.recharge else a for name, a in sheet.attacks.items()}
    return with_round_refreshed(sheet.changed(effects=[*filter(None, effects)], attacks=attacks))


def _after_rounds(effect: Effect, rounds: int) -> Effect | None:
    if not effect.rounds:
        return effect
    ends = effect.ends_in_round and max(1, effect.ends_in_round - rounds)
    left = effect.rounds - rounds
    return effect._replace(rounds=left, ends_in_round=ends) if left > 0 else None


def apply_long_rest(sheet: Sheet) -> Sheet:
    """Apply a long rest, which refills counters. It does nothing after three failed death saves."""
    sheet = apply_hp_events(sheet, HpEvent("rest")) if sheet.hp else sheet
    sheet = apply_short_rest(sheet, _LONG_REST_HOURS)
    if sheet.has_failed_death_saves:
        return sheet
    counters = {name: count.refilled for name, count in sheet.counters.items()}
    if exhaustion := sheet.counters.get(EXHAUSTION):
        counters[EXHAUSTION] = exhaustion._replace(value=max(0, exhaustion.value - 1))
    effects, features = effects_after_period(sheet, "long-rest"), sheet.features
    return sheet.changed(
        counters=counters,
        effects=[each for each in effects if each.rounds or not each.is_concentration],
        attacks={name: attack._replace(used=0) for name, attack in sheet.attacks.items()},
        features=features and features.model_copy(update={"legendary_resistance_used": 0}),
    )


def why_no_hit_dice(sheet: Sheet, count: int) -> Refusal | None:
    """Return the error if `count` hit dice cannot be spent, or None if they can."""
    if not sheet.ruleset.has_hit_points:
        return sheet.ruleset.missing_feature_error("hit dice")
    if not (sheet.hit_die and HIT_DICE in sheet.counters):
        giving = request("edit", sheet.name, hit_die="d8")
        return Refusal(f"{sheet.name} has no hit die.", ErrorCode.UNKNOWN_COUNTER, giving)
    if (left := sheet.counters[HIT_DICE].value) < count:
        fewer = request("rest", sheet.name, hit_dice=left) if left else None
        held = f"only {left} hit {'die' if left == 1 else 'dice'}" if left else "no hit dice"
        message = f"{sheet.name} has {held} left."
        return Refusal(message, ErrorCode.NO_USES_LEFT, fewer)
    if sheet.has_failed_death_saves or not can_regain_hp(sheet):
        return Refusal(f"{sheet.name} has no hit points to regain.", ErrorCode.NOT_HURT)
    return None


def spend_hit_dice(sheet: Sheet, count: int, faces: FaceSource) -> tuple[Sheet, str]:
    """Spend hit dice to heal. Return the sheet, and a message that shows the dice."""
    assert sheet.hit_die
    thrown, bonus = [faces.throw(sheet.hit_die) for _ in range(count)], sheet.all_bonuses["con"]
    amount, dice = sum(max(0, face + bonus) for face in thrown), sheet.counters[HIT_DICE]
    counters = sheet.counters | {HIT_DICE: dice._replace(value=dice.value - count)}
    healed = apply_hp_events(sheet.changed(counters=counters), HpEvent("heal", amount))
    working = (
        f"{count}d{sheet.hit_die}: {', '.join(map(str, thrown))}; Constitution {bonus:+} per die"
    )
    return healed, f"{sheet.name}'s hit dice roll is {amount} ({working})."
