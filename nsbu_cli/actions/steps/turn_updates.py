"""What other actions do to the turn order."""

from collections.abc import Collection

from nsbu_cli.actions.framework.results import Turn, TurnOrder
from nsbu_cli.actions.steps.effect_durations import lapse
from nsbu_cli.common.errors import Notice
from nsbu_cli.common.requests import request
from nsbu_cli.rules.checks.resolver import Outcome, with_roll
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.turn_order import INITIATIVE, Turns
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.journal.log_entry import OPENS_A_ROLL, Logged
from nsbu_cli.storage.pending_changes import Draft
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.state_files import TURNS


def order_of(roster: Roster, turns: Turns | None) -> TurnOrder:
    if turns is None:
        return TurnOrder()
    able = roster.able
    order = (Turn(roster.by_who[p.who].name, p.total, p.who in able) for p in turns.order)
    return TurnOrder(tuple(order), turns.round, roster.by_who[turns.current].name)


def how_to_join(roster: Roster, seats: Collection[Seat]) -> tuple[Notice, ...]:
    """For any of these who have no place in the turns that are running."""
    turns = roster.turns
    late = [seat.name for seat in seats if turns and not turns.place_of(seat.who)]
    return (Notice("To join the turns", request("add_turn", who=",".join(late))),) if late else ()


def set_turns(draft: Draft, turns: Turns | None) -> None:
    lapse(draft, turns)
    draft.store(TURNS, turns)


def give_turn(draft: Draft, turns: Turns) -> None:
    """Whoever has the turn is the active character."""
    set_turns(draft, turns)
    draft.activate(draft.roster.by_who[turns.current])


def finish_turns(draft: Draft, leaving: Collection[Seat] = ()) -> None:
    if stored := draft.roster.stored_turns:
        set_turns(draft, None)
        draft.let_off(lambda row: row.kind == "turns")
        heroes = [seat for seat in draft.roster.present if seat not in leaving]
        before = draft.roster.by_who.get(stored.resume or "")
        is_back = before and not before.problem and before not in leaving
        for hero in [before] if before and is_back else heroes[:1]:
            draft.activate(hero)


def is_for_a_place(roll: Roll) -> bool:
    """Initiative is rolled for nothing else, whereas a Wits roll may be anything."""
    return roll.check == INITIATIVE and not roll.contest


def as_placed(outcome: Outcome) -> Outcome:
    return with_roll(outcome, outcome.roll.changed(is_placed=True))


def follow_roll(draft: Draft, seat: Seat, outcome: Outcome) -> Outcome:
    """Until the first turn has ended, a place follows the roll for it, and a new initiative."""
    if draft.command == Logged.TURNS:
        return as_placed(outcome)
    turns, roll = draft.turns, outcome.roll
    place = turns.place_of(seat.who) if turns and not turns.has_begun else None
    if not (turns and place):
        return outcome
    is_same_roll = place.may_move and draft.command not in OPENS_A_ROLL
    row = draft.calls.parts.get((roll.call, seat.who)) if roll.call else None
    is_called = row is not None and row.kind == "turns"
    if not (is_same_roll or is_called or (is_for_a_place(roll) and turns.check == INITIATIVE)):
        order = tuple(p._replace(may_move=False) if p is place else p for p in turns.order)
        draft.store(TURNS, turns._replace(order=order))
        return outcome
    moved = turns.joined_by(place._replace(total=roll.total, bonus=roll.bonus, may_move=True))
    moved = moved.from_the_top(draft.roster.able)
    draft.store(TURNS, moved._replace(secret=moved.secret or roll.secret))
    if moved.current != turns.current:
        draft.activate(draft.roster.by_who[moved.current])
    return as_placed(outcome)
