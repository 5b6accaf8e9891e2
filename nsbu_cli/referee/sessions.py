"""The ends of scenes and sessions."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from nsbu_cli.referee.abilities import reminder_of
from nsbu_cli.referee.action import EVERYONE, HEROES, Action, Group, Who
from nsbu_cli.referee.base import Base, put
from nsbu_cli.referee.results import Changes, Character, Warnings
from nsbu_cli.referee.tonight import ended_tonight
from nsbu_cli.referee.turn_keeping import finish_turns
from nsbu_cli.rules import buying, session
from nsbu_cli.rules.checks.secrets import released
from nsbu_cli.rules.games.catalogue import Listing
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.journal.entry import OPENS_A_ROLL
from nsbu_cli.table.journal.highlights import Highlights, session_highlights
from nsbu_cli.table.journal.history import events_before, start_of_sessions, stretch
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.errors import Notice, Refusal, way
from nsbu_cli.words.names import slug
from nsbu_cli.words.text import listed
from nsbu_cli.words.values import comma_list, several


class Basket(NamedTuple):
    """Something that a character buys as the session ends."""

    character: str
    name: str
    cost: int | None = None  # None for the catalogue's own.
    kind: str | None = None
    on: str | None = None


class Ending(NamedTuple):
    before: Sheet  # After purchases, and before the session's end.
    character: Character
    highlights: Highlights
    affordable: tuple[Listing, ...] = ()  # What the tokens could still have bought.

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
    still_playing: tuple[str, ...] = ()  # The heroes present whose session goes on.
    warnings: Warnings = ()

    @property
    def advice(self) -> tuple[Notice, ...]:
        if not self.still_playing:
            return ()
        message = f"Still in their session: {listed(self.still_playing)}. To end it for them"
        return (Notice(message, way("end_session", who=HEROES)),)


class Sessions(Base):
    def end_scene(self, *, character: Who = None, who: Group = None) -> Changes:
        """Stress clears, and the stabilized are back. For the heroes it ends for all, turns too."""

        def apply(action: Action, draft: Draft) -> Changes:
            seats = action.one_or_group(draft.roster, who)
            if _is_whole_table(who):
                seats += [seat for seat in draft.roster.playable if seat not in seats]
                finish_turns(draft)
            changes, advice = [], []
            for seat in seats:
                sheet, fired = _with_scene_end_effects(draft, seat, seat.sheet)
                changes.append(put(action, draft, seat, session.end_scene(sheet)))
                advice += [Notice(f"For {seat.name}, {reminder_of(effect)}") for effect in fired]
            return Changes(tuple(changes), (*advice, *_still_in_the_scene(draft)))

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

        def apply(action: Action, draft: Draft) -> tuple[Draft, dict[Seat, Sheet], list[str]]:
            shoppers, party = {}, [seat.sheet for seat in draft.roster.present]
            ended = ended_tonight(draft.roster)
            seats = _whose_session(action, draft.roster, who, ended)
            playing = [s.name for s in draft.roster.present if s not in seats and s not in ended]
            draft.ends_night = not playing or None
            if _is_whole_table(who):
                _end_for_the_rest(draft, seats)
            for seat in seats:
                sheet, _ = _with_scene_end_effects(draft, seat, seat.sheet)
                for owner, name, cost, kind, on in purchases:
                    if draft.roster.find(owner) is seat:
                        [sheet] = buying.buy([sheet], party, name, cost, {"kind": kind, "on": on})
                shoppers[seat] = sheet
                draft.put(seat, session.end_session(sheet))
            return draft, shoppers, playing

        def carry_out(action: Action) -> SessionEnd:
            if dry_run:
                draft, shoppers, playing = apply(action, Draft(action.read(), ""))
                nights: dict[str, Highlights] = {}
            else:
                draft, shoppers, playing = action.change("end-session", partial(apply, action))
                nights = _nights(action, draft.roster, shoppers)
            heroes = [seat.sheet for seat in draft.roster.present]
            endings = tuple(
                Ending(
                    before,
                    action.describe(seat, draft.sheet_of(seat)),
                    nights.get(seat.who, Highlights()),
                    tuple(buying.affordable(before, heroes)) if dry_run else (),
                )
                for seat, before in shoppers.items()
            )
            campaigning = any(sheet.ruleset.finale for sheet in shoppers.values())
            party = [draft.sheet_of(seat) for seat in draft.roster.playable]
            return SessionEnd(endings, campaigning and session.finale_is_due(party), tuple(playing))

        return self._act(character, carry_out)


def _is_whole_table(who: Group) -> bool:
    return not {HEROES, EVERYONE}.isdisjoint(map(slug, comma_list(",".join(several(who)))))


def _whose_session(
    action: Action, roster: Roster, who: Group, ended: Mapping[Seat, bytes | None]
) -> list[Seat]:
    """The whole table's includes a hero who left early, and no villain. None ends twice."""
    if _is_whole_table(who):
        away = [seat for seat in roster.characters if seat.says("away")]
        nights = _nights(action, roster, away)
        played = [seat for seat in away if nights[seat.who].rolls or seat.sheet.last_rolled]
        seats = action.one_or_group(roster, [HEROES, *(seat.file for seat in played)])
        done = [seat for seat in seats if seat in ended]
    else:  # Someone named may have been set up for another session since.
        seats = action.one_or_group(roster, who)
        done = [seat for seat in seats if ended.get(seat) == seat.content]
    if done:
        message = f"Tonight's session has already ended for {listed(s.name for s in done)}."
        if done == seats and not _is_whole_table(who):
            raise Refusal(message, "nothing-to-do")
        action.warn(message)
    return [seat for seat in seats if seat not in done]


def _end_for_the_rest(draft: Draft, seats: Collection[Seat]) -> None:
    finish_turns(draft)
    for seat in (seat for seat in draft.roster.playable if seat not in seats):
        sheet = session.end_scene(_with_scene_end_effects(draft, seat, seat.sheet)[0])
        refilled = sheet.changed(effects=session.refreshed(sheet, "session"))
        draft.put(seat, refilled if sheet.villain else sheet)


def _with_scene_end_effects(draft: Draft, seat: Seat, sheet: Sheet) -> tuple[Sheet, list[Effect]]:
    """Each fires only if someone has rolled since it last did, which the log remembers."""
    roster = draft.roster

    def is_due(effect: Effect) -> bool:
        for _, event in events_before(roster.log, roster.state.offset):
            for touch in event.entry.touches if event.stands else ():
                if touch.roll and event.entry.command in OPENS_A_ROLL:
                    return True
                if touch.who == seat.who and _firing(effect) in touch.differences:
                    return False
        return True

    sheet, fired = session.fire_at_scene_end(released(sheet), is_due)
    for effect in fired:
        draft.remark(seat, _firing(effect))
    return sheet, fired


def _firing(effect: Effect) -> Difference:
    return Difference("fired", effect.name, None, True)


def _still_in_the_scene(draft: Draft) -> tuple[Notice, ...]:
    sheets = [draft.sheet_of(seat) for seat in draft.roster.playable]
    names = [sheet.name for sheet in sheets if sheet.stress or sheet.out]
    notice = Notice(
        f"Still stressed or out: {listed(names)}. For all", way("end_scene", who=HEROES)
    )
    return (notice,) if names else ()


def _nights(action: Action, roster: Roster, seats: Collection[Seat]) -> dict[str, Highlights]:
    if not seats:
        return {}
    sessions = {seat.who: seat.sheet.sessions_played + 1 for seat in seats}
    log, end = action.table.log, roster.state.offset
    start = max(start_of_sessions(log, end, sessions), min(seat.since for seat in seats))
    tonight = stretch(log, start, end, action.warn)
    return session_highlights(tonight.events(), sessions)
