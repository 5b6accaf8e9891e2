"""Rolling and calculating damage, and applying attacks, saves and death saves to hit points."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.effects.conditions import defences_of
from nsbu_cli.rules.games.ruleset import LARGEST_DIE
from nsbu_cli.rules.hit_points import (
    apply_hp_events,
    hp_states_around_roll,
    replace_hp_event,
    stops_regeneration,
)
from nsbu_cli.rules.sheets.attacks import HP
from nsbu_cli.rules.sheets.damage_notation import (
    DamagePart,
    Defences,
    defence_applies,
    format_damage,
    inherit_damage_type,
    normalize_damage,
    parse_damage,
)
from nsbu_cli.rules.sheets.effect_terms import EffectTerm
from nsbu_cli.rules.sheets.hit_point_state import HpEvent
from nsbu_cli.rules.sheets.roll import LegacyDamageDealt, Roll, RolledDamage
from nsbu_cli.rules.sheets.sheet import Sheet


class DamageTaken(NamedTuple):
    """The final amount of damage, with a description of each step that changed it."""

    amount: int
    steps: tuple[str, ...] = ()
    types: tuple[str, ...] = ()  # Those of which some damage was taken.


def throw_damage(
    typed: object, faces: FaceSource, *, may_be_critical: bool = False
) -> RolledDamage:
    expression = normalize_damage(typed)

    def thrown() -> tuple[int, ...]:
        sizes = (size for part in parse_damage(expression) for size in part.dice)
        return tuple(faces.throw(abs(size)) * (1 if size > 0 else -1) for size in sizes)

    return RolledDamage(expression, thrown(), thrown() if may_be_critical else ())


def add_damage(roll: Roll, texts: Iterable[str], faces: FaceSource) -> Roll:
    """Roll extra damage and add it to an attack. Untyped damage takes the attack's first type."""
    for text in texts:
        old = roll.damage or RolledDamage("", ())
        own = parse_damage(old.expression) if old.expression else ()
        more = inherit_damage_type(text, old.expression)
        new = throw_damage(format_damage(more), faces, may_be_critical=True)
        # A type applies to everything before it, so untyped damage goes last.
        first, last = (new, old) if own and not own[-1].type and more[0].type else (old, new)
        expression = normalize_damage(" + ".join(filter(None, [first.expression, last.expression])))
        both = RolledDamage(
            expression, first.faces + last.faces, first.critical_faces + last.critical_faces
        )
        roll = roll.changed(damage=both)
    return roll


def extra_damage_expressions(terms: Iterable[EffectTerm]) -> list[str]:
    return [term.text for term in terms if term.rule.adds_damage]


def calculate_damage(
    damage: RolledDamage, defences: Defences, *, critical: bool = False, halved: bool = False
) -> DamageTaken:
    """Total rolled damage by type, and apply halving, immunity, resistance and vulnerability."""
    throws = [iter(damage.faces), *([iter(damage.critical_faces)] if critical else [])]
    amounts: dict[DamagePart, int] = {}
    for part in parse_damage(damage.expression):
        dice = sum(sum(islice(faces, len(part.dice))) for faces in throws)
        kind = part._replace(sum="")
        amounts[kind] = amounts.get(kind, 0) + max(0, dice + part.flat_bonus)
    each = [
        _apply_defences(kind, amount, defences, halved=halved) for kind, amount in amounts.items()
    ]
    return DamageTaken(
        sum(part.amount for part in each),
        tuple(s for part in each for s in part.steps),
        tuple(kind.type for kind, part in zip(amounts, each, strict=True) if part.amount),
    )


def _apply_defences(
    kind: DamagePart, amount: int, defences: Defences, *, halved: bool
) -> DamageTaken:
    steps = []
    for name, applies, times, over in (
        ("halved", halved, 1, 2),
        ("immune", defence_applies(defences.immune, kind), 0, 1),
        ("resisted", defence_applies(defences.resists, kind), 1, 2),
        ("vulnerable", defence_applies(defences.vulnerable, kind), 2, 1),
    ):
        if applies and amount:
            before, amount = f"{amount} {kind.type}".strip(), amount * times // over
            steps.append(f"{before}, {name}: {amount}")
    return DamageTaken(amount, tuple(steps))


def damage_for_verdict(roll: Roll, verdict: Verdict) -> DamageTaken | None:
    """Return the damage of an attack or a save, or None for a miss or an unjudged roll."""
    damage = roll.damage
    if damage is None or verdict.passed is None or (roll.is_attack and not verdict.passed):
        return None
    is_saved = verdict.passed and not roll.is_attack
    if is_saved and not damage.is_halved:
        return DamageTaken(0)
    return calculate_damage(damage, roll.defences, critical=verdict.critical, halved=is_saved)


def counted_damage_faces(damage: RolledDamage, verdict: Verdict) -> Sequence[int]:
    return damage.faces + (damage.critical_faces if verdict.critical else ())


def apply_roll_to_hp(sheet: Sheet, roll: Roll, verdict: Verdict, roller: str) -> tuple[Sheet, Roll]:
    """Apply a judged roll to the hit points of the attack's target, or of the save's roller."""
    if roll.landed is None and roll.damage:
        roll = roll.changed(defences=defences_of(sheet))
    event = _hp_event_for_roll(sheet, roll, verdict)._replace(by=roller)
    if sheet.hp is None:
        return sheet, roll
    if roll.landed is None:
        after = apply_hp_events(_revert_legacy_damage(roll.dealt, sheet), event)
    else:
        after = sheet if event == roll.landed else replace_hp_event(sheet, event)
    then, next_ = hp_states_around_roll(after, roller)
    fells = after.is_at_zero_hp and (not sheet.is_at_zero_hp or bool(then.hp and not next_.hp))
    return after, roll.changed(
        landed=event, fells=fells and not roll.is_death_save, dealt=LegacyDamageDealt()
    )


def _hp_event_for_roll(sheet: Sheet, roll: Roll, verdict: Verdict) -> HpEvent:
    """Return the roll's hit point event. A miss has one too, so that a later hit can replace it."""
    if roll.target and not roll.is_attack and verdict.passed:  # A Medicine check on a friend.
        return HpEvent("stabilize")
    if not roll.is_death_save:
        dealt = damage_for_verdict(roll, verdict) or DamageTaken(0)
        stops = stops_regeneration(sheet, dealt.types)
        return HpEvent("damage", dealt.amount, verdict.critical, stops_regeneration=stops)
    value = roll.chain[-1].value if roll.ruling is None else None
    if value == LARGEST_DIE:
        return HpEvent("death-save", critical=True)
    failures = 2 if value == 1 else 1
    return HpEvent("death-save", 1 if verdict.passed else -failures, secret=roll.secret)


def _revert_legacy_damage(dealt: LegacyDamageDealt, sheet: Sheet) -> Sheet:
    """Undo the damage of a roll stored in format 3, which records changes instead of an event."""
    if dealt == LegacyDamageDealt() or sheet.hp is None:
        return sheet
    hp = max(0, min(sheet.hp.value - dealt.hp, sheet.hp.max or limits.COUNTER.high))
    return sheet.changed(
        counters=sheet.counters | {HP: sheet.hp._replace(value=hp)},
        death_saves=sheet.death_saves.adjusted_by(-dealt.passes, -dealt.failures),
    )
