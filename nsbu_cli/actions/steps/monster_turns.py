"""Runs the start of a 5e monster's turn, and recalls it for the GM."""

from nsbu_cli.actions.framework.results import TurnStart
from nsbu_cli.dice.face_sources import FaceSource, make_random_faces
from nsbu_cli.rules.turn_order import TurnUpkeep
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.state_files import TURNS_FILE


def start_turn(pending: PendingChanges, faces: FaceSource | None = None) -> TurnStart | None:
    """If a monster has the turn, regenerate and roll recharges, unless that has been done."""
    turns, file = pending.turns, _current_monster(pending)
    if turns and file and not (turns.upkeep and turns.upkeep.who == turns.current):
        from nsbu_cli.rules.turn_start import start_monster_turn  # Only 5e needs it.

        faces = faces or make_random_faces(None)
        sheet, regained, recharges = start_monster_turn(pending.sheet_of(file), faces)
        pending.set_sheet(file, sheet)
        # As plain tuples, since a named one would be stored as an object and not read back.
        upkeep = TurnUpkeep(turns.current, regained, tuple((a, f, r) for a, f, r in recharges))
        pending.set_state(TURNS_FILE, turns._replace(upkeep=upkeep))
    return recall_turn_start(pending)


def recall_turn_start(pending: PendingChanges) -> TurnStart | None:
    """The start of a monster's current turn, which a player may have begun by ending theirs."""
    if not (pending.turns and (file := _current_monster(pending))):
        return None
    from nsbu_cli.rules.turn_start import Recharge  # Only 5e needs it.

    sheet, upkeep = pending.sheet_of(file), pending.turns.upkeep
    if not (upkeep and upkeep.who == file.character_id):
        return TurnStart(sheet)
    return TurnStart(sheet, upkeep.regenerated, tuple(map(Recharge._make, upkeep.recharges)))


def _current_monster(pending: PendingChanges) -> CharacterFile | None:
    """The monster that has the turn. Nobody has the first turn until all have rolled for it."""
    if not (turns := pending.turns):
        return None
    if not turns.has_begun and any(row.kind == "turns" for row in pending.calls.waiting):
        return None
    file = pending.roster.by_id[turns.current]
    is_monster = not file.problem and file.sheet.villain and file.sheet.ruleset.has_hit_points
    return file if is_monster else None
