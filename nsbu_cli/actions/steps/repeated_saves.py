"""The saves that a character repeats at the end of each turn, to end a condition."""

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import FollowUpSave, RollResult
from nsbu_cli.actions.steps.call_updates import open_call
from nsbu_cli.actions.steps.follow_up_saves import as_follow_ups, new_consequence
from nsbu_cli.actions.steps.rolling import roll_each
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.sheets.attacks import ForcedSave
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.table_state import Consequence
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.pending_changes import PendingChanges


def repeat_saves(
    ctx: Context, file: CharacterFile, faces: FaceSource
) -> tuple[tuple[RollResult, ...], tuple[FollowUpSave, ...]]:
    """Roll a villain's end-of-turn saves, or call a hero's. Return the rolls and the due saves."""
    pending, sheet = ctx.pending, ctx.pending.sheet_of(file)
    rolls, due = list[RollResult](), list[Consequence]()
    for effect in sheet.effects if sheet.can_act and not sheet.away else ():
        check, _, dc = (effect.repeats or "").partition(" ")
        if check not in sheet.die_by_check:
            continue
        row = _make_save_due(pending, file, effect, ForcedSave(check, int(dc)))
        terms = Declaration(check, int(dc), note=row.cause)
        if sheet.villain:
            pending.close_roll(file)
            rolls += roll_each(ctx, [file], terms._replace(consequence=row.id), faces).values()
        else:
            open_call(pending, {file: terms}, "check", replaces=False)
            due.append(row)
    return tuple(rolls), as_follow_ups(ctx, due)


def _make_save_due(
    pending: PendingChanges, file: CharacterFile, effect: Effect, save: ForcedSave
) -> Consequence:
    """Record a due save. It replaces the one from an earlier turn, if that was never rolled."""
    who, name = file.character_id, effect.name
    pending.excuse_from_calls(lambda call: (call.who, call.terms.note) == (who, name))
    new = new_consequence(file)._replace(save=save, cause=name, ends=name, spell=effect.spell)
    rows = pending.consequences.items()
    kept = {key: row for key, row in rows if row.is_rolled or (row.who, row.ends) != (who, name)}
    pending.set_consequences(kept | {new.id: new})
    return new
