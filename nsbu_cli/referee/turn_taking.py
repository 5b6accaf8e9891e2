"""The turn order."""

from collections.abc import Mapping, Sequence

from nsbu_cli.referee.action import EVERYONE, Action, Group
from nsbu_cli.referee.base import Base
from nsbu_cli.referee.results import RollResult, TurnOrder
from nsbu_cli.referee.rolling import roll_each
from nsbu_cli.referee.turn_keeping import finish_turns, give_turn, order_of
from nsbu_cli.rules.checks.faces import FaceSource, own_dice, throwing
from nsbu_cli.rules.checks.grammar import with_check
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.turns import Place, Turns
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.errors import Refusal, clash, way
from nsbu_cli.words.text import listed
from nsbu_cli.words.values import words_of

_INITIATIVE = "initiative"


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
            has_initiative = any(_INITIATIVE in seat.sheet.ruleset.checks for seat in seats)
            phrase = words or [_INITIATIVE] * (has_initiative and order is None)
            rolls = _roll_for_places(action, draft, seats, phrase, own_dice(seed))
            places = [_place(seat, rolls.get(seat), may_move=True) for seat in seats]
            turns = Turns(
                tuple(sorted(places, key=lambda place: place.rank) if rolls else places),
                check=next((roll.record.check for roll in rolls.values()), None),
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
            able = any(turns.check in seat.sheet.die_of and seat.sheet.can_act for seat in seats)
            phrase = [turns.check] if turns.check and able else []
            with throwing(faces, own := own_dice(seed, faces)) as source:
                rolls = _roll_for_places(action, draft, seats, phrase, source, own)
            for seat in seats:
                turns = turns.joined_by(_place(seat, rolls.get(seat), may_move=not turns.has_begun))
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


def _roll_for_places(
    action: Action,
    draft: Draft,
    seats: list[Seat],
    phrase: Sequence[str],
    faces: FaceSource,
    own: FaceSource | None = None,
) -> dict[Seat, RollResult]:
    if not phrase:
        return {}
    declared = with_check(Declaration(takes_no_dc=True), phrase, [seat.sheet for seat in seats])
    return roll_each(action, draft, seats, declared, faces, own)


def _place(seat: Seat, roll: RollResult | None, *, may_move: bool) -> Place:
    place = Place(seat.who, seat.name, villain=seat.sheet.villain)
    return (
        place._replace(total=roll.total, bonus=roll.record.bonus, may_move=may_move)
        if roll
        else place
    )


def _hero_to_resume(roster: Roster) -> str | None:
    if roster.stored_turns:
        return roster.stored_turns.resume
    return roster.active.who if roster.active and not roster.active.says("villain") else None


def _told(draft: Draft, rolls: Mapping[Seat, RollResult]) -> TurnOrder:
    highest_first = sorted(rolls.values(), key=lambda roll: -(roll.total or 0))
    return order_of(draft.roster, draft.turns)._replace(rolls=tuple(highest_first))
