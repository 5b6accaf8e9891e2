"""What a judged roll does to hit points: its damage, or its death save."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.effects.conditions import defences_of
from nsbu_cli.rules.games.die_sizes import LARGEST
from nsbu_cli.rules.hit_points import around, undergo, undergo_instead
from nsbu_cli.rules.sheets.attacks import HP
from nsbu_cli.rules.sheets.damage_notation import (
    Defences,
    Part,
    covers,
    parts_of,
    read_damage,
    typed_like,
    written,
)
from nsbu_cli.rules.sheets.effect_terms import Term
from nsbu_cli.rules.sheets.hit_point_state import HpEvent
from nsbu_cli.rules.sheets.roll import Damage, Dealt, Roll
from nsbu_cli.rules.sheets.sheet import Sheet


class Taken(NamedTuple):
    """What some damage comes to, with each step that changed the number."""

    amount: int
    steps: tuple[str, ...] = ()


def throw_damage(typed: object, faces: FaceSource, *, may_be_critical: bool = False) -> Damage:
    expression = read_damage(typed)

    def thrown() -> tuple[int, ...]:
        sizes = (size for part in parts_of(expression) for size in part.dice)
        return tuple(faces.throw(abs(size)) * (1 if size > 0 else -1) for size in sizes)

    return Damage(expression, thrown(), thrown() if may_be_critical else ())


def with_more_damage(roll: Roll, texts: Iterable[str], faces: FaceSource) -> Roll:
    """An attack with these added to its damage. Any with no type has the attack's first."""
    for text in texts:
        old = roll.damage or Damage("", ())
        own = parts_of(old.expression) if old.expression else ()
        more = typed_like(text, old.expression)
        new = throw_damage(written(more), faces, may_be_critical=True)
        # A type is for all before it, so what has none goes last.
        first, last = (new, old) if own and not own[-1].type and more[0].type else (old, new)
        expression = read_damage(" + ".join(filter(None, [first.expression, last.expression])))
        both = Damage(
            expression, first.faces + last.faces, first.critical_faces + last.critical_faces
        )
        roll = roll.changed(damage=both)
    return roll


def damage_from(terms: Iterable[Term]) -> list[str]:
    return [term.text for term in terms if term.rule.adds_damage]


def taken(
    damage: Damage, defences: Defences, *, critical: bool = False, halved: bool = False
) -> Taken:
    """The one path of all damage, up to hit points."""
    throws = [iter(damage.faces), *([iter(damage.critical_faces)] if critical else [])]
    amounts: dict[Part, int] = {}
    for part in parts_of(damage.expression):
        dice = sum(sum(islice(faces, len(part.dice))) for faces in throws)
        kind = part._replace(sum="")
        amounts[kind] = amounts.get(kind, 0) + max(0, dice + part.flat)
    each = [_after(kind, amount, defences, halved=halved) for kind, amount in amounts.items()]
    return Taken(sum(part.amount for part in each), tuple(s for part in each for s in part.steps))


def _after(kind: Part, amount: int, defences: Defences, *, halved: bool) -> Taken:
    steps = []
    for name, applies, times, over in (
        ("halved", halved, 1, 2),
        ("immune", covers(defences.immune, kind), 0, 1),
        ("resisted", covers(defences.resists, kind), 1, 2),
        ("vulnerable", covers(defences.vulnerable, kind), 2, 1),
    ):
        if applies and amount:
            before, amount = f"{amount} {kind.type}".strip(), amount * times // over
            steps.append(f"{before}, {name}: {amount}")
    return Taken(amount, tuple(steps))


def damage_of(roll: Roll, verdict: Verdict) -> Taken | None:
    """What an attack deals or a save costs. None for a miss, and until there is a verdict."""
    damage = roll.damage
    if damage is None or verdict.passed is None or (roll.is_attack and not verdict.passed):
        return None
    is_saved = verdict.passed and not roll.is_attack
    if is_saved and not damage.is_halved:
        return Taken(0)
    return taken(damage, roll.defences, critical=verdict.critical, halved=is_saved)


def faces_dealt(damage: Damage, verdict: Verdict) -> Sequence[int]:
    return damage.faces + (damage.critical_faces if verdict.critical else ())


def suffering(sheet: Sheet, roll: Roll, verdict: Verdict, roller: str) -> tuple[Sheet, Roll]:
    """An attack's target, or whoever rolled a save, as the verdict leaves them; and the roll."""
    if roll.landed is None and roll.damage:
        roll = roll.changed(defences=defences_of(sheet))
    event = _event_of(roll, verdict)._replace(by=roller)
    if sheet.hp is None:
        return sheet, roll
    if roll.landed is None:
        after = undergo(_without(roll.dealt, sheet), event)
    else:
        after = sheet if event == roll.landed else undergo_instead(sheet, event)
    then, next_ = around(after, roller)
    fells = after.is_at_zero and (not sheet.is_at_zero or bool(then.hp and not next_.hp))
    return after, roll.changed(landed=event, fells=fells and not roll.is_death_save, dealt=Dealt())


def _event_of(roll: Roll, verdict: Verdict) -> HpEvent:
    """A miss is an event too, so that a hit can take its place."""
    if not roll.is_death_save:
        dealt = damage_of(roll, verdict)
        return HpEvent("damage", dealt.amount if dealt else 0, verdict.critical)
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
