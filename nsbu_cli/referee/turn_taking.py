"""The turn order."""

from collections.abc import Mapping, Sequence

from nsbu_cli.referee.action import EVERYONE, Action, Group
from nsbu_cli.referee.base import Base
from nsbu_cli.referee.results import RollResult, TurnOrder
from nsbu_cli.referee.rolling import roll_each
from nsbu_cli.referee.turn_keeping import (
    as_placed,
    finish_turns,
    give_turn,
    is_for_a_place,
    order_of,
)
from nsbu_cli.rules.checks.faces import own_dice, throwing
from nsbu_cli.rules.checks.grammar import with_check
from nsbu_cli.rules.checks.resolver import standing_outcome
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.turns import INITIATIVE, Place, Turns
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.errors import Refusal, clash, way
from nsbu_cli.words.text import listed
from nsbu_cli.words.values import words_of


class TurnTaking(Base):
    def turns(self) -> TurnOrder:
        def carry_out(action: Action) -> TurnOrder:
            roster = action.read()
            return order_of(roster, roster.turns)

        return self._act(None, carry_out)

    def start_turns(
        self,
        check: str | Sequence[str] | None = None,
        *,
        who: Group = None,
        order: Group = None,
        seed: int | None = None,
    ) -> TurnOrder:
        """Roll a check for the order, or initiative where the game has it, or set the `order`."""
        words = words_of(check)
        if order is not None and (words or who is not None):
            raise clash("`order` sets the turns without a roll, so give it alone.")

        def apply(action: Action, draft: Draft) -> TurnOrder:
            roster, given = draft.roster, who if order is None else order
            seats = action.one_or_group(roster, EVERYONE if given is None else given)
            has_initiative = any(INITIATIVE in seat.sheet.ruleset.checks for seat in seats)
            phrase = words or [INITIATIVE] * (has_initiative and order is None)
            declared = Declaration(takes_no_dc=True)
            if phrase:
                declared = with_check(declared, phrase, [seat.sheet for seat in seats])
            rolled = _already_rolled(draft, seats, declared.check)
            rest = [seat for seat in seats if seat not in rolled]
            must_roll = bool(phrase) and (not rolled or _can_roll(rest, declared.check))
            rolls = roll_each(action, draft, rest, declared, own_dice(seed)) if must_roll else {}
            places = _places(seats, rolled, rolls, may_move=True)
            turns = Turns(
                tuple(sorted(places, key=lambda place: place.rank) if phrase else places),
                check=declared.check or None,
                secret=declared.secret,
                resume=_hero_to_resume(roster),
            )
            give_turn(draft, turns.from_the_top(roster.able))
            started = _told(draft, rolls)
            draft.text = f"the order is {listed(turn.name for turn in started.order)}"
            return started

        return self._change("turns", None, apply)

    def add_turn(
        self, who: Group, *, faces: Sequence[int] | None = None, seed: int | None = None
    ) -> TurnOrder:
        """Add a latecomer, who rolls what the others rolled."""

        def apply(action: Action, draft: Draft) -> TurnOrder:
            turns, named = _running(draft.roster), action.one_or_group(draft.roster, who or "")
            seats = [seat for seat in named if not turns.place_of(seat.who)]
            if not seats:
                message = f"The order already has {listed(seat.name for seat in named)}."
                raise Refusal(message, "nothing-to-do", way("turns"))
            declared = Declaration(turns.check or "", takes_no_dc=True, secret=turns.secret)
            rolled = {} if faces else _already_rolled(draft, seats, declared.check)
            rest, rolls = [seat for seat in seats if seat not in rolled], {}
            if _can_roll(rest, declared.check):
                with throwing(faces, own := own_dice(seed, faces)) as source:
                    rolls = roll_each(action, draft, rest, declared, source, own)
            elif faces:
                raise _no_roll_to_make(turns, seats)
            for place in _places(seats, rolled, rolls, may_move=not turns.has_begun):
                turns = turns.joined_by(place)
            draft.set_turns(turns)
            if not turns.has_begun:
                give_turn(draft, turns.from_the_top(draft.roster.able))
            draft.text = f"the order gains {listed(seat.name for seat in seats)}"
            return _told(draft, rolls)

        return self._change("turns", None, apply)

    def next_turn(self) -> TurnOrder:
        """Give the turn to the next who can act."""

        def apply(action: Action, draft: Draft) -> TurnOrder:
            roster = draft.roster
            _running(roster)
            turns = roster.stored_turns and roster.stored_turns.advanced(roster.able)
            turns = turns and turns.among(roster.by_who, roster.able)
            if turns is None:
                raise Refusal("Nobody in the order can act.", "cannot-act", way("end_turns"))
            give_turn(draft, turns)
            draft.text = f"round {turns.round}, {roster.by_who[turns.current].name}'s turn"
            return _told(draft, {})

        return self._change("next", None, apply)

    def end_turns(self) -> TurnOrder:
        """The hero who was active before the turns is again."""

        def apply(action: Action, draft: Draft) -> TurnOrder:
            draft.text = f"ended in round {_running(draft.roster).round}"
            finish_turns(draft)
            return TurnOrder()

        return self._change("turns", None, apply)


def _running(roster: Roster) -> Turns:
    if turns := roster.turns:
        return turns
    raise Refusal("No turns are running.", "no-turns", way("start_turns"))


def _already_rolled(draft: Draft, seats: list[Seat], check: str) -> dict[Seat, Roll]:
    """The open initiative rolls that no order has used, which this one now does."""
    rolled = {}
    for seat in seats:
        roll = seat.sheet.live_roll
        if roll and roll.check == check and is_for_a_place(roll) and not roll.is_placed:
            draft.put(seat, as_placed(standing_outcome(seat.sheet)).sheet)
            rolled[seat] = roll
    return rolled


def _can_roll(seats: list[Seat], check: str) -> bool:
    return any(check in seat.sheet.die_of and seat.sheet.can_act for seat in seats)


def _no_roll_to_make(turns: Turns, seats: list[Seat]) -> Refusal:
    names = listed(seat.name for seat in seats)
    cause = f"{names} cannot roll {turns.check}" if turns.check else "This order was set by hand"
    message = f"{cause}, so no dice are thrown. Without `faces`, {names} goes last."
    adding = way("add_turn", who=",".join(seat.name for seat in seats))
    return Refusal(message, "does-not-apply", adding, names=["faces"])


def _places(
    seats: list[Seat],
    rolled: Mapping[Seat, Roll],
    results: Mapping[Seat, RollResult],
    *,
    may_move: bool,
) -> list[Place]:
    rolls = {**rolled, **{seat: result.outcome.roll for seat, result in results.items()}}
    return [
        Place(seat.who, seat.name, roll.total, roll.bonus, seat.sheet.villain, may_move)
        if (roll := rolls.get(seat))
        else Place(seat.who, seat.name, villain=seat.sheet.villain)
        for seat in seats
    ]


def _hero_to_resume(roster: Roster) -> str | None:
    if roster.stored_turns:
        return roster.stored_turns.resume
    return roster.active.who if roster.active and not roster.active.says("villain") else None


def _told(draft: Draft, rolls: Mapping[Seat, RollResult]) -> TurnOrder:
    highest_first = sorted(rolls.values(), key=lambda roll: -(roll.total or 0))
    return order_of(draft.roster, draft.turns)._replace(rolls=tuple(highest_first))
