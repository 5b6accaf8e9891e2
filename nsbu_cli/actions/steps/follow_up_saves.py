"""Saving throws that are due: making one due, and recognising the roll that answers it."""

import os
from collections.abc import Iterable, Mapping

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import FollowUpSave
from nsbu_cli.common import limits
from nsbu_cli.common.errors import Notice
from nsbu_cli.common.name_matching import match_names
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.checks.damage import DamageTaken, throw_damage
from nsbu_cli.rules.effects.applying_to_rolls import effect_name_spellings
from nsbu_cli.rules.hit_points import describe_damage_notes
from nsbu_cli.rules.sheets.attacks import ForcedSave
from nsbu_cli.rules.sheets.public_events import PublicEvent
from nsbu_cli.rules.sheets.roll import AppliedEffect, Declaration
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.table_state import Consequence
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.pending_changes import PendingChanges

_CONCENTRATION_SAVE, _MIN_CONCENTRATION_DC = "con-save", 10
_MAGIC_RESISTANCE = AppliedEffect("Magic Resistance", ("advantage",))


def new_consequence(file: CharacterFile) -> Consequence:
    return Consequence(os.urandom(6).hex(), file.character_id)


def concentration_saves(file: CharacterFile, sheet: Sheet, damage: int) -> list[Consequence]:
    """The saves that this damage requires."""
    dc = min(max(_MIN_CONCENTRATION_DC, damage // 2), limits.DC.high)
    save = ForcedSave(_CONCENTRATION_SAVE, dc)
    return [
        new_consequence(file)._replace(save=save, cause=effect.name, keeps=effect.name)
        for effect in sheet.effects
        if damage and effect.is_concentration and save.check in sheet.die_by_check
    ]


def record_damage(
    ctx: Context, hits: Mapping[CharacterFile, DamageTaken]
) -> tuple[list[Notice], tuple[FollowUpSave, ...]]:
    """Log damage that no roll dealt, once it is on the pending sheets. Return notes and saves."""
    notes, saves = [], []
    for file, hit in hits.items():
        before, after = file.sheet, ctx.pending.sheet_of(file)
        ctx.pending.add_public_event(file, PublicEvent.DAMAGE, hit.amount)
        saves += concentration_saves(file, after, hit.amount)
        steps = [f"{step}." for step in hit.steps]
        if before.hp_state and after.hp_state and not ctx.is_player:
            steps += describe_damage_notes(before.hp_state, after.hp_state)
        notes += [Notice(f"{file.name}: {step}") for step in steps]
    ctx.pending.add_consequences(saves)
    return notes, as_follow_ups(ctx, saves)


def due_saves(pending: PendingChanges, file: CharacterFile) -> list[Consequence]:
    """The saves that this character still has to make, the oldest first."""
    sheet = pending.sheet_of(file)
    names = {None, *(effect.name for effect in sheet.effects)}
    return [
        row
        for row in pending.consequences.values()
        if row.who == file.character_id and not row.is_rolled
        if sheet.can_act and {row.keeps, row.ends} <= names
    ]


def as_follow_ups(ctx: Context, rows: Iterable[Consequence]) -> tuple[FollowUpSave, ...]:
    """Results for those of these saves that are due."""
    return tuple(
        FollowUpSave(
            ctx.build_character_result(file, ctx.pending.sheet_of(file)),
            row.cause,
            row.save,
            bool(row.keeps),
            row.secret,
            row.id,
        )
        for row in rows
        if row.save and (file := ctx.roster.by_id.get(row.who))
        if row in due_saves(ctx.pending, file)
    )


def with_due_save(
    ctx: Context, file: CharacterFile, declaration: Declaration, random_faces: FaceSource
) -> Declaration:
    """Add the terms of the due save that this roll answers, if there is one."""
    sheet = ctx.pending.sheet_of(file)
    row = _matching_save(ctx, file, declaration)
    if not (row and row.save):
        is_usual = declaration.dc is None and _invokes_concentration(sheet, declaration)
        return declaration._replace(dc=_MIN_CONCENTRATION_DC) if is_usual else declaration
    save, effects, damage = row.save, declaration.effects, declaration.damage
    if row.keeps and not _invokes_concentration(sheet, declaration):
        effects = (*effects, row.keeps)
    if save.damage and not damage:
        damage = throw_damage(save.damage, random_faces)._replace(is_halved=save.is_halved)
    return with_save_record(declaration, row, sheet)._replace(
        cause=None if row.keeps or row.ends else row.cause,
        dc=save.dc if declaration.dc is None else declaration.dc,
        note=declaration.note or (None if row.keeps else row.cause),
        secret=declaration.secret or row.secret,
        effects=effects,
        damage=damage,
    )


def with_save_record(declaration: Declaration, row: Consequence, sheet: Sheet) -> Declaration:
    """Link a save to its record, with its condition and the roller's Magic Resistance."""
    resists = row.spell and _MAGIC_RESISTANCE.name in sheet.traits
    return declaration._replace(
        consequence=row.id,
        condition=row.save.condition if row.save else None,
        openings=(_MAGIC_RESISTANCE,) if resists else (),
    )


def _matching_save(
    ctx: Context, file: CharacterFile, declaration: Declaration
) -> Consequence | None:
    if declaration.consequence:
        return ctx.pending.consequences.get(declaration.consequence)
    rows = [
        row
        for row in due_saves(ctx.pending, file)
        if row.save and row.save.check == declaration.check and not (row.secret and ctx.is_player)
    ]
    if _invokes_concentration(ctx.pending.sheet_of(file), declaration):
        rows = [row for row in rows if row.keeps]
    elif named := [row for row in rows if row.cause == declaration.note]:
        rows = named
    elif declaration.damage or len({(row.save, row.cause) for row in rows}) > 1:
        # With several due, only a DC can tell which is meant.
        rows = [row for row in rows if not (row.keeps and declaration.damage)]
        rows = [row for row in rows if row.save and row.save.dc == declaration.dc]
    else:
        rows = [row for row in rows if row.save and declaration.dc in (None, row.save.dc)]
    rows.sort(key=lambda row: bool(row.save and row.save.dc != declaration.dc))
    return rows[0] if rows else None


def _invokes_concentration(sheet: Sheet, declaration: Declaration) -> bool:
    names = effect_name_spellings(each.name for each in sheet.effects if each.is_concentration)
    return any(match_names(name, names) for name in declaration.effects)
