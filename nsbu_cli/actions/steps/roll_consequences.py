"""Applies what follows from a 5e attack or save: conditions, further saves and concentration.

When a roll is judged again, all that followed from it is withdrawn and then applied afresh.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import EffectUpdate, RollResult
from nsbu_cli.actions.steps.dependent_effects import (
    end_unsustained_effects,
    update_dependent_effects,
)
from nsbu_cli.actions.steps.effect_durations import with_expiry_round
from nsbu_cli.actions.steps.follow_up_saves import (
    as_follow_ups,
    concentration_saves,
    new_consequence,
)
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.effects.conditions import catalogue_condition, with_condition
from nsbu_cli.rules.hit_points import replace_hp_event, with_prone_from_fall
from nsbu_cli.rules.sheets.attacks import Attack
from nsbu_cli.rules.sheets.effects import Effect, parse_effect
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.table_state import Consequence, EffectChange
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.pending_changes import PendingChanges

_Rows = dict[str, Consequence]


class _Hit(NamedTuple):
    """An attack, and the character at whom it is aimed."""

    attack: Attack
    label: str
    target: CharacterFile


def apply_consequences(ctx: Context, file: CharacterFile, outcome: Outcome) -> str:
    """Apply a roll that is already on the pending sheets. Return the id of its record."""
    pending, roll = ctx.pending, outcome.roll
    rows = pending.consequences
    row = rows.get(roll.consequence or "") or _record_for(file, outcome)
    rows[row.id] = row._replace(
        is_rolled=True,
        passed=outcome.verdict.passed,
        total=roll.total if roll.ruling is None else None,
        hp_event=roll.landed,
        secret=roll.secret,
    )
    _withdraw(pending, rows, row.id)
    target = ctx.roster.playable_by_id(roll.target.who) if roll.target else None
    attack, hit = outcome.sheet.attacks.get(roll.check), None
    if attack and target:
        hit = _Hit(attack, f"{file.name}'s {outcome.sheet.ruleset.check_label(roll.check)}", target)
    _apply(pending, rows, rows[row.id], hit)
    row = rows[row.id]
    if not (row.save or row.changes or _children(rows, row.id)):
        del rows[row.id]
    elif (sheet := pending.sheet_of(file)).open_roll and not roll.consequence:
        pending.set_sheet(file, sheet.with_open_roll(roll.changed(consequence=row.id)))
    pending.set_consequences(rows)
    return row.id


def with_consequences(ctx: Context, result: RollResult, row_id: str) -> RollResult:
    """Add the saves that are now due, and the effects that this request has changed."""
    rows, by_id = ctx.pending.consequences, ctx.roster.by_id
    stored = ctx.roster.consequences
    changes = (c for each in (stored, rows) for row in _family(each, row_id) for c in row.changes)
    ids = [result.outcome.roll.target.who] if result.outcome.roll.target else []
    ids += [*(change.who for change in changes), *([rows[row_id].who] if row_id in rows else [])]
    updates = (
        update
        for file in filter(None, map(by_id.get, dict.fromkeys(ids)))
        for update in _effect_updates(file, ctx.pending.sheet_of(file))
    )
    save = rows[row_id].save if row_id in rows else None
    is_unresolved = save and result.record.cause and not (save.damage or save.condition)
    return result._replace(
        follow_ups=as_follow_ups(ctx, _children(rows, row_id)),
        effect_updates=tuple(updates),
        is_left_to_gm=bool(is_unresolved and result.passed is False and not result.record.damage),
    )


def _record_for(file: CharacterFile, outcome: Outcome) -> Consequence:
    """The record of a roll that answers no due save."""
    roll: Roll = outcome.roll
    kept = (e.name for e in roll.effects if any(term.rule.is_concentration for term in e.terms))
    row = new_consequence(file)
    # A roll that was stored in format 4 lists the effects that it ended.
    ended = tuple(EffectChange(row.who, effect, False) for effect in roll.ended)
    return row._replace(id=roll.consequence or row.id, keeps=next(kept, None), changes=ended)


def _children(rows: _Rows, parent: str) -> list[Consequence]:
    return [row for row in rows.values() if row.parent == parent]


def _family(rows: _Rows, row_id: str) -> Iterator[Consequence]:
    """A record and all that descend from it."""
    yield from [rows[row_id]] if row_id in rows else ()
    for child in _children(rows, row_id):
        yield from _family(rows, child.id)


def _withdraw(pending: PendingChanges, rows: _Rows, row_id: str) -> None:
    """Reverse the effect changes of a roll and its saves, and the damage of those saves."""
    for row in reversed([*_family(rows, row_id)]):
        for who, values, is_gained in reversed(row.changes):
            if file := pending.roster.playable_by_id(who):
                sheet, effect = pending.sheet_of(file), parse_effect(values)
                kept = [each for each in sheet.effects if each.key != effect.key]
                sheet = sheet.changed(effects=kept + [effect] * (not is_gained))
                is_prone = effect.name == "Prone"  # A fall to 0 may have given it too.
                pending.set_sheet(file, with_prone_from_fall(sheet) if is_prone else sheet)
        rows[row.id] = row._replace(changes=())
        if row.id != row_id:
            _set_damage(pending, row, is_taken=False)


def _apply(pending: PendingChanges, rows: _Rows, row: Consequence, hit: _Hit | None = None) -> None:
    file = hit.target if hit else pending.roster.by_id[row.who]
    before = dict(pending.sheets)
    sheet = pending.sheet_of(file)
    lost = {True: row.ends, False: row.keeps, None: None}[row.passed]
    if lost:
        sheet = sheet.changed(effects=[each for each in sheet.effects if each.name != lost])
    if hit and row.passed and hit.attack.grapple_dc:
        sheet = with_condition(sheet, catalogue_condition(sheet, "Grappled"))
    if row.passed is False and row.save and row.save.condition:
        sheet = with_condition(sheet, _imposed_condition(pending, row, sheet))
    if sheet is not pending.sheet_of(file):
        pending.set_sheet(file, sheet)
    update_dependent_effects(pending, file)
    if row.id in pending.roster.consequences:
        # Concentration may have ended in an earlier request, whose results were just withdrawn.
        list(end_unsustained_effects(pending))
    rows[row.id] = row._replace(changes=tuple(_changes_since(pending, before)))
    _apply_saves(pending, rows, row.id, _saves_required(row, hit, file, pending.sheet_of(file)))


def _saves_required(
    row: Consequence, hit: _Hit | None, file: CharacterFile, sheet: Sheet
) -> list[Consequence]:
    event = row.hp_event
    saves = concentration_saves(
        file, sheet, event.amount if event and event.kind == "damage" else 0
    )
    if hit and row.passed and hit.attack.then:
        forced = new_consequence(file)._replace(save=hit.attack.then, cause=hit.label)
        saves.insert(0, forced._replace(source=row.who))
    return [each._replace(parent=row.id, secret=row.secret) for each in saves]


def _apply_saves(
    pending: PendingChanges, rows: _Rows, parent: str, required: Iterable[Consequence]
) -> None:
    """Make these saves due. One that has been rolled already keeps its dice, and counts again."""
    earlier = {row.cause: row for row in _children(rows, parent)}
    for save in required:
        row = earlier.pop(save.cause, save)
        if save.save and row.save != save.save and row.total is not None:
            row = row._replace(passed=row.total >= save.save.dc)
        rows[row.id] = row = row._replace(save=save.save)
        if row.is_rolled:
            _set_damage(pending, row, is_taken=True)
            _apply(pending, rows, row)
    for unneeded in (row for each in earlier.values() for row in [*_family(rows, each.id)]):
        if not unneeded.is_rolled:
            del rows[unneeded.id]


def _set_damage(pending: PendingChanges, row: Consequence, *, is_taken: bool) -> None:
    file = pending.roster.playable_by_id(row.who)
    if file and row.hp_event and row.hp_event.amount:
        withdrawn = row.hp_event._replace(amount=0, stops_regeneration=False)
        event = row.hp_event if is_taken else withdrawn
        pending.set_sheet(file, replace_hp_event(pending.sheet_of(file), event))


def _imposed_condition(pending: PendingChanges, row: Consequence, sheet: Sheet) -> Effect:
    assert row.save
    assert row.save.condition
    save, (edge, _, whose) = row.save, (row.save.until or "").partition(" of ")
    effect = catalogue_condition(sheet, row.save.condition)._replace(
        rounds=save.rounds,
        ends_at=edge or None,
        ends_on_turn_of={"source": row.source, "target": row.who}.get(whose),
        repeats=f"{save.check} {save.dc}" if save.repeats else None,
        spell=row.spell,
        sustained_by=row.source if row.needs_concentration else None,
    )
    has_own_end = save.rounds or save.until or row.needs_concentration
    return with_expiry_round(effect._replace(until=None) if has_own_end else effect, pending.turns)


def _changes_since(pending: PendingChanges, before: dict[str, Sheet]) -> Iterator[EffectChange]:
    for name, sheet in pending.sheets.items():
        if sheet is before.get(name):
            continue
        file = pending.roster.character_files[name]
        old = before.get(name, file.sheet).effects
        for effects, others, is_gained in ((old, sheet.effects, False), (sheet.effects, old, True)):
            for effect in (each for each in effects if each not in others):
                yield EffectChange(file.character_id, effect.as_json(), is_gained)


def _effect_updates(file: CharacterFile, sheet: Sheet) -> Iterator[EffectUpdate]:
    """The conditions that differ from the saved sheet. A defeated villain's are of no interest."""
    old, new = (
        {e.name: e for e in each.effects if e.until != "roll"} for each in (file.sheet, sheet)
    )
    for name in old | new if sheet.can_act else ():
        if (name in old) != (name in new):
            yield EffectUpdate(sheet.name, (old | new)[name], name in new)
