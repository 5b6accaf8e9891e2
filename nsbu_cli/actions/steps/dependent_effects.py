"""Effects that begin or end because of another change, such as the end of concentration."""

from collections.abc import Iterator

from nsbu_cli.rules.effects.conditions import (
    catalogue_condition,
    ends_when_incapacitated,
    is_incapacitated,
    is_unconscious,
    with_condition,
)
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.table_state import EffectChange
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.pending_changes import PendingChanges


def update_dependent_effects(
    pending: PendingChanges, only: CharacterFile | None = None
) -> list[tuple[Sheet, Effect]]:
    """Update every pending sheet, or `only` one. Return each effect that ended, with its holder."""
    ended, has_ended_a_spell = list[tuple[Sheet, Effect]](), pending.has_removals
    files = pending.roster.character_files
    for file in [only] if only else [files[name] for name in pending.sheets]:
        sheet = pending.sheet_of(file)
        if updated := with_own_dependencies(file, sheet):
            ended += [(sheet, each) for each in sheet.effects if each not in updated.effects]
            pending.set_sheet(file, updated)
        has_ended_a_spell |= bool(_spells_of(file.sheet) - _spells_of(updated or sheet))
    if has_ended_a_spell:
        ended += end_unsustained_effects(pending)
        _link_lapsed_spells_to_rolls(pending)
    return ended


def _link_lapsed_spells_to_rolls(pending: PendingChanges) -> None:
    """Record what a caster's fall to 0 hit points ended on every open roll that damaged them.

    A late change to any of those rolls may take back the fall, and must then restore the spell.
    """
    roster, rows = pending.roster, pending.consequences
    for name, sheet in pending.sheets.items():
        holder = roster.character_files[name]
        for effect in (each for each in holder.sheet.effects if each not in sheet.effects):
            caster = roster.playable_by_id(effect.sustained_by)
            log = pending.sheet_of(caster).hp_log if caster else None
            change = EffectChange(holder.character_id, effect.as_json(), False)
            for row in rows.values():
                if log and log.lapsed and row.hp_event in log.events and change not in row.changes:
                    rows[row.id] = row._replace(changes=(*row.changes, change))
    pending.set_consequences(rows)


def with_own_dependencies(file: CharacterFile, sheet: Sheet) -> Sheet | None:
    """Apply what follows from being incapacitated or unconscious. None if nothing does."""
    if not (sheet.ruleset.has_hit_points and is_incapacitated(sheet)):
        return None
    kept = [effect for effect in sheet.effects if not ends_when_incapacitated(effect)]
    updated = sheet.changed(effects=kept) if len(kept) < len(sheet.effects) else sheet
    if is_unconscious(sheet) and not is_unconscious(file.sheet):
        updated = with_condition(updated, catalogue_condition(sheet, "Prone"))
    return None if updated is sheet else updated


def end_unsustained_effects(pending: PendingChanges) -> Iterator[tuple[Sheet, Effect]]:
    """End every effect whose caster no longer concentrates on its spell, and yield each."""
    roster = pending.roster

    def is_sustained(effect: Effect) -> bool:
        caster = roster.by_id.get(effect.sustained_by or "")
        if caster is None or pending.is_removed(caster):
            return effect.sustained_by is None
        return bool(caster.problem) or effect.spell in _spells_of(pending.sheet_of(caster))

    for file in roster.characters:
        if (file.file in pending.sheets or file.has_value("effects")) and not file.problem:
            sheet = pending.sheet_of(file)
            if lost := [effect for effect in sheet.effects if not is_sustained(effect)]:
                kept = [effect for effect in sheet.effects if effect not in lost]
                pending.set_sheet(file, sheet.changed(effects=kept))
                yield from ((sheet, effect) for effect in lost)


def _spells_of(sheet: Sheet) -> set[str]:
    """The spells on which the character concentrates."""
    return {effect.spell for effect in sheet.effects if effect.spell and effect.is_concentration}
