"""Damage, hit points and death saves. Judging a roll again first takes back what it did."""

from nsbu_cli.dice.faces import FaceSource
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.games.ladder import LARGEST
from nsbu_cli.rules.sheets.attacks import HP, SAVES_TO_SETTLE, damage_parts, read_damage
from nsbu_cli.rules.sheets.roll import Damage, Dealt, Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words import limits


def throw_damage(typed: object, faces: FaceSource, *, may_be_critical: bool = False) -> Damage:
    expression = read_damage(typed)

    def thrown() -> tuple[int, ...]:
        sizes = damage_parts(expression)[0]
        return tuple(faces.throw(abs(size)) * (1 if size > 0 else -1) for size in sizes)

    return Damage(expression, thrown(), thrown() if may_be_critical else ())


def damage_of(roll: Roll, verdict: Verdict) -> int | None:
    """What an attack deals or a save costs. None for a miss, and until there is a verdict."""
    damage = roll.damage
    if damage is None or verdict.passed is None or (roll.is_attack and not verdict.passed):
        return None
    total = max(0, sum(faces_dealt(damage, verdict)) + damage_parts(damage.expression)[1])
    if verdict.passed and not roll.is_attack:
        return total // 2 if damage.is_halved else 0
    return total


def faces_dealt(damage: Damage, verdict: Verdict) -> tuple[int, ...]:
    return damage.faces + (damage.critical_faces if verdict.critical else ())


def suffering(sheet: Sheet, roll: Roll, verdict: Verdict) -> tuple[Sheet, Dealt]:
    """The sheet of an attack's target, or of whoever rolled a save, as the verdict leaves it."""
    if sheet.hp is None:
        return sheet, Dealt()
    if roll.is_death_save:
        return _after_death_save(sheet, roll, verdict)
    damage = damage_of(roll, verdict) or 0
    if damage == roll.dealt.damage and not (sheet.is_at_zero and roll.dealt.failures):
        return sheet, roll.dealt
    return wounded(_taking_back(sheet, roll.dealt), damage, is_critical=verdict.critical)


def wounded(sheet: Sheet, damage: int, *, is_critical: bool = False) -> tuple[Sheet, Dealt]:
    """At 0 hit points, damage is a failed death save, and a stable hero is dying again."""
    if damage and sheet.is_at_zero and not sheet.villain:
        is_stable = sheet.death_saves.passes == SAVES_TO_SETTLE
        passes = -SAVES_TO_SETTLE if is_stable else 0
        return _moved(sheet, Dealt(damage, 0, passes, 2 if is_critical else 1))
    return _moved(sheet, Dealt(damage, -damage))


def _after_death_save(sheet: Sheet, roll: Roll, verdict: Verdict) -> tuple[Sheet, Dealt]:
    value = roll.chain[-1].value if roll.ruling is None else None
    if value == LARGEST and roll.dealt.hp:
        return sheet, roll.dealt
    if not (sheet := _taking_back(sheet, roll.dealt)).is_at_zero:  # Someone has healed them since.
        return sheet, Dealt()
    if value == LARGEST:
        return _moved(sheet, Dealt(hp=1))
    return _moved(sheet, Dealt(passes=1) if verdict.passed else Dealt(failures=1 + (value == 1)))


def _taking_back(sheet: Sheet, dealt: Dealt) -> Sheet:
    return _moved(sheet, Dealt(0, -dealt.hp, -dealt.passes, -dealt.failures))[0]


def _moved(sheet: Sheet, wanted: Dealt) -> tuple[Sheet, Dealt]:
    """The sheet after these moves, and how far each one went."""
    hp, saves = sheet.counters[HP], sheet.death_saves
    value = max(0, min(hp.value + wanted.hp, limits.COUNTER.high if hp.max is None else hp.max))
    after = sheet.changed(
        counters=sheet.counters | {HP: hp._replace(value=value)},
        death_saves=saves.moved(wanted.passes, wanted.failures),
    )
    passes, failures = after.death_saves
    return after, Dealt(
        wanted.damage, value - hp.value, passes - saves.passes, failures - saves.failures
    )
