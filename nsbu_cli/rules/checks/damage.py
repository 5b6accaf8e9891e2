"""What a judged roll does to hit points: its damage, or its death save."""

from nsbu_cli.dice.faces import FaceSource
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.games.ladder import LARGEST
from nsbu_cli.rules.hit_points import is_felled_by, undergo, undergo_instead
from nsbu_cli.rules.sheets.attacks import HP, damage_parts, read_damage
from nsbu_cli.rules.sheets.roll import Damage, Dealt, Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.sheets.vitals import HpEvent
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


def suffering(sheet: Sheet, roll: Roll, verdict: Verdict, roller: str) -> tuple[Sheet, Roll]:
    """An attack's target, or whoever rolled a save, as the verdict leaves them; and the roll."""
    event = _event_of(roll, verdict)._replace(by=roller)
    if sheet.hp is None:
        return sheet, roll
    if roll.landed is None:
        after = undergo(_without(roll.dealt, sheet), event)
    else:
        after = sheet if event == roll.landed else undergo_instead(sheet, event)
    fells = after.is_at_zero and (not sheet.is_at_zero or is_felled_by(after, roller))
    return after, roll.changed(landed=event, fells=fells and not roll.is_death_save, dealt=Dealt())


def _event_of(roll: Roll, verdict: Verdict) -> HpEvent:
    """A miss is an event too, so that a hit can take its place."""
    if not roll.is_death_save:
        return HpEvent("damage", damage_of(roll, verdict) or 0, verdict.critical)
    value = roll.chain[-1].value if roll.ruling is None else None
    if value == LARGEST:
        return HpEvent("death-save", critical=True)
    failures = 2 if value == 1 else 1
    return HpEvent("death-save", 1 if verdict.passed else -failures, secret=roll.secret)


def _without(dealt: Dealt, sheet: Sheet) -> Sheet:
    """A roll that was stored in format 3 has no event, but knows the moves that it made."""
    if dealt == Dealt() or sheet.hp is None:
        return sheet
    hp = max(0, min(sheet.hp.value - dealt.hp, sheet.hp.max or limits.COUNTER.high))
    return sheet.changed(
        counters=sheet.counters | {HP: sheet.hp._replace(value=hp)},
        death_saves=sheet.death_saves.moved(-dealt.passes, -dealt.failures),
    )
