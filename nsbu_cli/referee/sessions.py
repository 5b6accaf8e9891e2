"""The ends of scenes and sessions."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from nsbu_cli.referee.action import HEROES, Action, Group, Who
from nsbu_cli.referee.base import Base, put
from nsbu_cli.referee.results import Changes, Character, Warnings
from nsbu_cli.rules import session
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.journal.highlights import Highlights, session_highlights
from nsbu_cli.table.journal.history import start_of_sessions, stretch
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.errors import Notice, way
from nsbu_cli.words.text import listed


class Basket(NamedTuple):
    """Something that a character buys as the session ends."""

    character: str
    name: str
    kind: str
    cost: int


class Ending(NamedTuple):
    before: Sheet  # After purchases, and before the session's end.
    character: Character
    highlights: Highlights

    @property
    def mastered(self) -> list[str]:
        old, new = self.before.mastery, self.character.sheet.mastery
        return [die for die, level in new.items() if level > old.get(die, 0)]

    @property
    def tokens_lost(self) -> int:
        return self.before.tokens - self.character.sheet.tokens

    @property
    def wounds(self) -> list[str]:
        sheet = self.character.sheet
        named = [wound.text + " (permanent)" * wound.permanent for wound in sheet.consequences]
        return [f"{sheet.injury} injury"] * bool(sheet.injury) + named


class SessionEnd(NamedTuple):
    endings: tuple[Ending, ...]
    finale_due: bool
    warnings: Warnings = ()


class Sessions(Base):
    def end_scene(self, *, character: Who = None, who: Group = None) -> Changes:
        """Stress clears, and the stabilized are back."""

        def apply(action: Action, draft: Draft) -> Changes:
            seats = action.one_or_group(draft.roster, who)
            changes = [put(action, draft, seat, session.end_scene(seat.sheet)) for seat in seats]
            return Changes(tuple(changes), _still_in_the_scene(draft))

        return self._change("end-scene", character, apply)

    def end_session(
        self,
        *,
        character: Who = None,
        who: Group = None,
        purchases: Sequence[Basket] = (),
        dry_run: bool = False,
    ) -> SessionEnd:
        """Make any last purchases, and end the session. A `dry_run` saves nothing."""

        def apply(action: Action, draft: Draft) -> tuple[Draft, dict[Seat, Sheet]]:
            shoppers = {}
            for seat in action.one_or_group(draft.roster, who):
                sheet = seat.sheet
                for item in purchases:
                    if draft.roster.find(item.character) is seat:
                        sheet = session.buy(sheet, item.name, item.kind, item.cost)
                shoppers[seat] = sheet
                draft.put(seat, session.end_session(sheet))
            return draft, shoppers

        def carry_out(action: Action) -> SessionEnd:
            if dry_run:
                draft, shoppers = apply(action, Draft(action.read(), ""))
                nights: dict[str, Highlights] = {}
            else:
                draft, shoppers = action.change("end-session", partial(apply, action))
                nights = _nights(action, draft.roster, shoppers)
            endings = tuple(
                Ending(
                    before,
                    action.describe(seat, draft.sheet_of(seat)),
                    nights.get(seat.who, Highlights()),
                )
                for seat, before in shoppers.items()
            )
            campaigning = any(sheet.ruleset.finale for sheet in shoppers.values())
            party = [draft.sheet_of(seat) for seat in draft.roster.playable]
            return SessionEnd(endings, campaigning and session.finale_is_due(party))

        return self._act(character, carry_out)


def _still_in_the_scene(draft: Draft) -> tuple[Notice, ...]:
    sheets = [draft.sheet_of(seat) for seat in draft.roster.playable]
    names = [sheet.name for sheet in sheets if sheet.stress or sheet.out]
    notice = Notice(
        f"Still stressed or out: {listed(names)}. For all", way("end_scene", who=HEROES)
    )
    return (notice,) if names else ()


def _nights(action: Action, roster: Roster, seats: Collection[Seat]) -> dict[str, Highlights]:
    """The log is read after the lock is given up, so a long one holds nobody up."""
    sessions = {seat.who: seat.sheet.sessions_played + 1 for seat in seats}
    log, end = action.table.log, roster.state.offset
    start = max(start_of_sessions(log, end, sessions), min(seat.since for seat in seats))
    tonight = stretch(log, start, end, action.warn)
    return session_highlights(tonight.events(), sessions)
