"""Runs the start of a 5e monster's turn, and describes it for the GM."""

from typing import Any, TypeVar, cast

from nsbu_cli.actions.framework.results import TurnOrder, TurnStart
from nsbu_cli.actions.steps.turn_updates import build_turn_order
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.sheets.public_events import PublicEvent
from nsbu_cli.rules.turn_order import TurnUpkeep
from nsbu_cli.rules.turn_start import Recharge, start_monster_turn
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.state_files import TURNS_FILE

Result = TypeVar("Result")


def start_turn(pending: PendingChanges, faces: FaceSource) -> None:
    """Regenerate and roll recharges for the monster that has the turn, unless that was done."""
    turns, file = pending.turns, pending.monster_with_turn
    if turns and file and not turns.upkeep:
        sheet, regained, recharges = start_monster_turn(pending.sheet_of(file), faces)
        pending.set_sheet(file, sheet)
        pending.hide_public_event(file, PublicEvent.HEALING)  # Only the GM sees regeneration.
        # As plain tuples, since a named one would be stored as an object and not read back.
        upkeep = TurnUpkeep(turns.current, regained, tuple((a, f, r) for a, f, r in recharges))
        pending.set_state(TURNS_FILE, turns._replace(upkeeps=(*turns.upkeeps, upkeep)))


def with_turn_start(result: Result, pending: PendingChanges) -> Result:
    """Add the start of the current monster's turn to a turn order, or as a result's `new_turn`."""
    turns, file = pending.turns, pending.monster_with_turn
    if not (turns and file):
        return result
    _, regenerated, recharges = turns.upkeep or TurnUpkeep(turns.current)
    start = TurnStart(pending.sheet_of(file), regenerated, tuple(map(Recharge._make, recharges)))
    order = build_turn_order(pending.roster, turns)._replace(start=start)
    fields = {"start": start} if isinstance(result, TurnOrder) else {"new_turn": order}
    has_fields = all(hasattr(result, name) for name in fields)
    return cast(Any, result)._replace(**fields) if has_fields else result
