"""What happens as a 5e turn ends and the next starts: repeated saves and a monster's upkeep."""

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import FollowUpSave, RollResult, TurnStart
from nsbu_cli.actions.steps.call_updates import open_call
from nsbu_cli.actions.steps.follow_up_saves import as_follow_ups, new_consequence
from nsbu_cli.actions.steps.rolling import roll_each
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.sheets.attacks import ForcedSave
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.table_state import Consequence
from nsbu_cli.rules.turn_order import TurnUpkeep
from nsbu_cli.rules.turn_start import Recharge, start_monster_turn
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.state_files import TURNS_FILE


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


def start_turn(pending: PendingChanges, file: CharacterFile, faces: FaceSource) -> TurnStart:
    """Run the start of a monster's turn."""
    sheet, regained, recharges = start_monster_turn(pending.sheet_of(file), faces)
    pending.set_sheet(file, sheet)
    if pending.turns and (recharges or regained is not None):
        # As plain tuples, since a named one would be stored as an object and not read back.
        upkeep = TurnUpkeep(file.character_id, regained, tuple((a, f, r) for a, f, r in recharges))
        pending.set_state(TURNS_FILE, pending.turns._replace(upkeep=upkeep))
    return TurnStart(sheet, regained, recharges)


def recall_turn_start(file: CharacterFile, upkeep: TurnUpkeep | None) -> TurnStart:
    """The start of a monster's current turn, which a player may have begun by ending theirs."""
    if not (upkeep and upkeep.who == file.character_id):
        return TurnStart(file.sheet)
    return TurnStart(file.sheet, upkeep.regenerated, tuple(map(Recharge._make, upkeep.recharges)))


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
