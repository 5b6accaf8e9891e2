"""Helpers that build and update the turn order."""

from collections.abc import Collection

from nsbu_cli.actions.framework.results import Turn, TurnOrder
from nsbu_cli.actions.steps.effect_durations import expire_effects
from nsbu_cli.common.errors import Notice
from nsbu_cli.common.requests import request
from nsbu_cli.rules.checks.resolver import Outcome, with_roll
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.turn_order import INITIATIVE, TurnState
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS, LoggedCommand
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.state_files import TURNS_FILE


def build_turn_order(roster: Roster, turns: TurnState | None) -> TurnOrder:
    if turns is None:
        return TurnOrder()
    able = roster.ids_able_to_act
    order = (Turn(roster.by_id[p.who].name, p.total, p.who in able) for p in turns.order)
    return TurnOrder(tuple(order), turns.round, roster.by_id[turns.current].name)


def join_turns_notices(roster: Roster, seats: Collection[CharacterFile]) -> tuple[Notice, ...]:
    """Suggest `turns add` for any of these characters who are missing from a running order."""
    turns = roster.turns
    late = [seat.name for seat in seats if turns and not turns.slot_of(seat.character_id)]
    return (Notice("To join the turns", request("add_turn", who=",".join(late))),) if late else ()


def set_turns(draft: PendingChanges, turns: TurnState | None) -> None:
    expire_effects(draft, turns)
    draft.set_state(TURNS_FILE, turns)


def give_turn(draft: PendingChanges, turns: TurnState) -> None:
    """Set the turn state, and make the character whose turn it is active."""
    set_turns(draft, turns)
    draft.activate(draft.roster.by_id[turns.current])


def finish_turns(draft: PendingChanges, leaving: Collection[CharacterFile] = ()) -> None:
    if stored := draft.roster.stored_turns:
        set_turns(draft, None)
        draft.excuse_from_calls(lambda row: row.kind == "turns")
        heroes = [seat for seat in draft.roster.present_heroes if seat not in leaving]
        before = draft.roster.by_id.get(stored.resume or "")
        is_back = before and not before.problem and before not in leaving
        for hero in [before] if before and is_back else heroes[:1]:
            draft.activate(hero)


def is_initiative_roll(roll: Roll) -> bool:
    """Whether this is an uncontested initiative roll, which can only be for the turn order."""
    return roll.check == INITIATIVE and not roll.contest


def mark_used_for_turn_order(outcome: Outcome) -> Outcome:
    return with_roll(outcome, outcome.roll.changed(is_placed=True))


def update_turn_order_for_roll(
    draft: PendingChanges, seat: CharacterFile, outcome: Outcome
) -> Outcome:
    """Update the roller's slot in the turn order, until the first turn has ended.

    A slot follows changes to the roll that set it, a called roll, or a new initiative roll.
    """
    if draft.command == LoggedCommand.TURNS:
        return mark_used_for_turn_order(outcome)
    turns, roll = draft.turns, outcome.roll
    place = turns.slot_of(seat.character_id) if turns and not turns.has_begun else None
    if not (turns and place):
        return outcome
    is_same_roll = place.may_move and draft.command not in ROLL_OPENING_COMMANDS
    row = draft.calls.rows_by_key.get((roll.call, seat.character_id)) if roll.call else None
    is_called = row is not None and row.kind == "turns"
    if not (is_same_roll or is_called or (is_initiative_roll(roll) and turns.check == INITIATIVE)):
        order = tuple(p._replace(may_move=False) if p is place else p for p in turns.order)
        draft.set_state(TURNS_FILE, turns._replace(order=order))
        return outcome
    moved = turns.with_slot(place._replace(total=roll.total, bonus=roll.bonus, may_move=True))
    moved = moved.starting_at_first(draft.roster.ids_able_to_act)
    draft.set_state(TURNS_FILE, moved._replace(secret=moved.secret or roll.secret))
    if moved.current != turns.current:
        draft.activate(draft.roster.by_id[moved.current])
    return mark_used_for_turn_order(outcome)
