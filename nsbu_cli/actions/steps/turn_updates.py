"""Helpers that build and update the turn order."""

from collections.abc import Collection

from nsbu_cli.actions.framework.results import Turn, TurnOrder
from nsbu_cli.actions.steps.call_updates import open_call
from nsbu_cli.actions.steps.effect_durations import expire_effects
from nsbu_cli.common.errors import Notice
from nsbu_cli.common.requests import request
from nsbu_cli.rules.checks.resolver import Outcome, with_roll
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.turn_order import INITIATIVE, TurnSlot, TurnState
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS, LoggedCommand
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.state_files import TURNS_FILE


def build_turn_order(roster: Roster, turns: TurnState | None) -> TurnOrder:
    if turns is None:
        return TurnOrder()
    able = ids_with_a_turn(roster)
    order = (
        Turn(roster.by_id[slot.who].name, slot.total, slot.who in able) for slot in turns.order
    )
    current = roster.by_id[turns.current].name
    return TurnOrder(tuple(order), turns.round, current, has_begun=turns.has_begun)


def ids_with_a_turn(roster: Roster) -> set[str]:
    """The ids of those who can act, and of monsters who will regenerate from 0 hit points."""
    return roster.ids_able_to_act | {
        file.character_id
        for file in roster.playable
        if (features := file.sheet.features) and (regeneration := features.regeneration)
        if regeneration.at_0_hp and not (regeneration.is_stopped or file.sheet.away)
    }


def join_turns_notices(roster: Roster, files: Collection[CharacterFile]) -> tuple[Notice, ...]:
    """Suggest `turns add` for any of these characters who are missing from a running order."""
    turns = roster.turns
    late = [file.name for file in files if turns and not turns.slot_of(file.character_id)]
    return (Notice("To join the turns", request("add_turn", who=",".join(late))),) if late else ()


def add_guest_to_turns(pending: PendingChanges, file: CharacterFile) -> None:
    """Put a guest last in any running order, and call for the roll that gives them their place."""
    if not (turns := pending.turns):
        return
    pending.set_state(TURNS_FILE, turns.with_slot(TurnSlot(file.character_id, file.name)))
    if turns.check and turns.check in file.sheet.die_by_check:
        open_call(pending, {file: Declaration(turns.check, takes_no_dc=True)}, "turns")


def set_turns(pending: PendingChanges, turns: TurnState | None) -> None:
    expire_effects(pending, turns)
    pending.set_state(TURNS_FILE, turns)


def give_turn(pending: PendingChanges, turns: TurnState) -> None:
    """Set the turn state, and make the character whose turn it is active."""
    set_turns(pending, turns)
    pending.activate(pending.roster.by_id[turns.current])


def finish_turns(pending: PendingChanges, leaving: Collection[CharacterFile] = ()) -> None:
    if stored := pending.roster.stored_turns:
        set_turns(pending, None)
        pending.excuse_from_calls(lambda row: row.kind == "turns")
        heroes = [file for file in pending.roster.present_heroes if file not in leaving]
        before = pending.roster.by_id.get(stored.resume or "")
        is_back = before and not before.problem and before not in leaving
        for hero in [before] if before and is_back else heroes[:1]:
            pending.activate(hero)


def is_initiative_roll(roll: Roll) -> bool:
    """Whether this is an uncontested initiative roll, which can only be for the turn order."""
    return roll.check == INITIATIVE and not roll.contest


def mark_used_for_turn_order(outcome: Outcome) -> Outcome:
    return with_roll(outcome, outcome.roll.changed(is_placed=True))


def update_turn_order_for_roll(
    pending: PendingChanges, file: CharacterFile, outcome: Outcome
) -> Outcome:
    """Update the roller's slot in the turn order, until the first turn has ended.

    A slot follows changes to the roll that set it, a called roll, or a new initiative roll.
    Later, only a latecomer's called roll moves a slot, and never during their own turn.
    """
    if pending.command == LoggedCommand.TURNS:
        return mark_used_for_turn_order(outcome)
    turns, roll = pending.turns, outcome.roll
    slot = turns.slot_of(file.character_id) if turns else None
    if not (turns and slot):
        return outcome
    is_same_roll = slot.may_move and pending.command not in ROLL_OPENING_COMMANDS
    row = pending.calls.rows_by_key.get((roll.call, file.character_id)) if roll.call else None
    is_called = row is not None and row.kind == "turns"
    is_new_initiative = is_initiative_roll(roll) and turns.check == INITIATIVE
    if turns.has_begun:
        is_due = is_called and row and (row.state == "waiting" or slot.may_move)
        if not is_due or turns.current == slot.who:
            return outcome
    elif not (is_same_roll or is_called or is_new_initiative):
        order = tuple(p._replace(may_move=False) if p is slot else p for p in turns.order)
        pending.set_state(TURNS_FILE, turns._replace(order=order))
        return outcome
    moved = turns.with_slot(slot._replace(total=roll.total, bonus=roll.bonus, may_move=True))
    moved = moved if turns.has_begun else moved.starting_at_first(pending.roster.ids_able_to_act)
    pending.set_state(TURNS_FILE, moved._replace(secret=moved.secret or roll.secret))
    if moved.current != turns.current:
        pending.activate(pending.roster.by_id[moved.current])
    return mark_used_for_turn_order(outcome)
