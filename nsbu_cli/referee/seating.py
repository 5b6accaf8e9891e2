"""Who is at the table: villains, absences and removals."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import Unpack

from nsbu_cli.referee.action import Action, Group, Who
from nsbu_cli.referee.base import Base, put
from nsbu_cli.referee.results import Changes, Character, Removal
from nsbu_cli.referee.turn_keeping import finish_turns, give_turn
from nsbu_cli.rules.sheets.making import Edits, new_villain, read_edit
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal, clash, way
from nsbu_cli.words.names import slug, valid_name
from nsbu_cli.words.values import whole_number


class Seating(Base):
    def villain(
        self,
        name: str,
        *,
        count: int | None = None,
        rules: str | None = None,
        skills: str | Sequence[str] | None = None,
        like: str | None = None,
        **values: Unpack[Edits],
    ) -> Changes:
        """Seat someone whom the GM plays, or a numbered `count` of them."""
        edit, name = read_edit(name, values), valid_name(name)
        if count is not None:
            count = whole_number(count, limits.VILLAINS_AT_ONCE, "the count")

        def apply(action: Action, draft: Draft) -> Changes:
            model = None if like is None else draft.roster.find(like).sheet
            sheet = new_villain(edit, rules, skills, model, _leading_hero(draft.roster))
            names = [name] if count is None else _numbered(draft.roster, name, count)
            seats = [draft.add(sheet.changed(name=each)) for each in names]
            return Changes(tuple(put(action, draft, seat, seat.sheet) for seat in seats))

        return self._change("villain", None, apply)

    def away(self, character: Who = None) -> Changes:
        """A hero's player has left. Groups and turns leave the hero out."""
        return self._revise("away", character, partial(_with_presence, away=True))

    def back(self, character: Who = None) -> Changes:
        return self._revise("back", character, partial(_with_presence, away=False))

    def remove(self, character: Who = None, *, who: Group = None) -> Removal:
        """Take someone off the table. The sheet is kept, and can be imported again."""
        if character is None and who is None:
            raise clash("Say who to remove: by name, or with `who`.")

        def apply(action: Action, draft: Draft) -> Removal:
            seats = action.one_or_group(draft.roster, who)
            kept = [Character(seat.sheet, draft.remove(seat), None) for seat in seats]
            _go_on_without(draft, seats)
            return Removal(tuple(kept))

        return self._change("remove", character, apply)


def _numbered(roster: Roster, name: str, count: int) -> list[str]:
    """The numbers go on from the highest at the table."""
    pattern = re.compile(rf"{re.escape(slug(name))}-([0-9]+)")
    found = filter(None, (pattern.fullmatch(slug(seat.name)) for seat in roster.characters))
    first = max((int(each[1]) for each in found), default=0) + 1
    return [f"{name} {number}" for number in range(first, first + count)]


def _leading_hero(roster: Roster) -> Sheet | None:
    """The active hero. While a villain is active, the one who was before."""
    before = roster.by_who.get(roster.turns.resume or "") if roster.turns else None
    seats = (seat for seat in (roster.active, before, *roster.characters) if seat)
    return next((s.sheet for s in seats if not (s.problem or s.sheet.villain)), None)


def _with_presence(sheet: Sheet, *, away: bool) -> Sheet:
    if sheet.villain:
        message = f"{sheet.name} is a villain, and only a hero can be away."
        raise Refusal(message, "does-not-apply", way("remove", sheet.name))
    return sheet.changed(away=away)


def _go_on_without(draft: Draft, seats: Collection[Seat]) -> None:
    roster, gone = draft.roster, {seat.who for seat in seats}
    if turns := roster.turns:
        left = turns.among(roster.by_who.keys() - gone, roster.able - gone)
        if left is None:
            finish_turns(draft, leaving=seats)
        elif left.current != turns.current or roster.active in seats:
            give_turn(draft, left)
        else:
            draft.set_turns(left)
