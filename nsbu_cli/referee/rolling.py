"""Making a check."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Unpack

from nsbu_cli.referee.action import HEROES, Action, Group, Who, fatal_choice
from nsbu_cli.referee.base import Base
from nsbu_cli.referee.outcomes import keep, keep_all, keep_sides
from nsbu_cli.referee.results import GroupRoll, RollResult
from nsbu_cli.referee.sides import declare_contest
from nsbu_cli.rules.checks.applying import effect_spellings
from nsbu_cli.rules.checks.contests import open_contest
from nsbu_cli.rules.checks.declaring import Declared, declare
from nsbu_cli.rules.checks.faces import FaceSource, RandomFaces, own_dice, throwing
from nsbu_cli.rules.checks.grammar import split_at_versus, with_check
from nsbu_cli.rules.checks.resolver import Outcome, choose_failure, roll_check, throw_check
from nsbu_cli.rules.games.known import DEFAULT_GAME
from nsbu_cli.rules.session import note_play, session_seems_over
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet, make_sheet, stand_in
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.errors import Refusal, clash, way
from nsbu_cli.words.names import meanings
from nsbu_cli.words.text import listed
from nsbu_cli.words.values import words_of


class Rolling(Base):
    def roll(
        self,
        check: str | Sequence[str],
        *,
        character: Who = None,
        faces: Sequence[int] | None = None,
        their_faces: Sequence[int] | None = None,
        seed: int | None = None,
        allow_fatal: bool = True,
        **values: Unpack[Declared],
    ) -> RollResult:
        """Roll a check, which may be a phrase such as "stealth 15" or "athletics vs krull".

        `faces` are real dice, and `their_faces` those of a contest's second side.
        """

        def apply(action: Action, draft: Draft) -> RollResult:
            own = own_dice(seed, None if faces is None or their_faces is None else faces)
            declared = declare(**values)._replace(real_dice=faces is not None)
            _require_one_roller(words_of(check), draft.roster)
            if action.has_someone(draft.roster):
                seat = action.who(draft.roster)
            else:
                seat = draft.add(make_sheet({"name": DEFAULT_NAME}))
            words, versus = split_at_versus(words_of(check), seat.sheet)
            if versus is not None:
                sides = declare_contest(action, draft.roster, seat, declared, words, versus)
                return _contest(action, draft, sides, (faces, their_faces), own)
            if their_faces is not None:
                raise clash("`their_faces` is for the second side of a contest.")
            own = own_dice(seed, faces)
            declared = with_check(declared, words, [seat.sheet])
            _require_one_chain(declared)
            draft.set_rollers([seat])
            with throwing(faces, own) as source:
                outcome = roll_check(at_play(action, [seat])[0], declared, source, own)
            if not allow_fatal:
                _forbid_fatal_choice(declared, [outcome])
            return keep(action, draft, seat, outcome)

        return self._change("roll", character, apply)

    def roll_all(
        self,
        check: str | Sequence[str],
        *,
        who: Group = HEROES,
        character: Who = None,
        seed: int | None = None,
        allow_fatal: bool = True,
        **values: Unpack[Declared],
    ) -> GroupRoll:
        """Roll one check for each of a group who has it and can act."""

        def apply(action: Action, draft: Draft) -> GroupRoll:
            own, declared = own_dice(seed), declare(**values)
            seats = action.one_or_group(draft.roster, who)
            declared = with_check(declared, words_of(check), [seat.sheet for seat in seats])
            rolls = roll_each(action, draft, seats, declared, own).values()
            if not allow_fatal:
                _forbid_fatal_choice(declared, [roll.outcome for roll in rolls])
            return GroupRoll(tuple(sorted(rolls, key=lambda roll: -roll.outcome.roll.total)))

        return self._change("roll", character, apply)

    def fail(
        self,
        check: str | Sequence[str],
        *,
        character: Who = None,
        harmless: bool = False,
        note: str | None = None,
        allow_fatal: bool = True,
    ) -> RollResult:
        """Choose to fail without rolling, where the game allows it."""

        def apply(action: Action, draft: Draft) -> RollResult:
            seat = action.who(draft.roster)
            declared = declare(harmless=harmless, note=note)
            declared = with_check(declared, words_of(check), [seat.sheet])
            draft.set_rollers([seat])
            return keep(action, draft, seat, choose_failure(at_play(action, [seat])[0], declared))

        return self._change("fail", character, apply, allow_fatal=allow_fatal)


def roll_each(
    action: Action,
    draft: Draft,
    seats: list[Seat],
    declared: Declaration,
    faces: FaceSource,
    own: FaceSource | None = None,
) -> dict[Seat, RollResult]:
    able = []
    for seat in (seat for seat in seats if declared.check in seat.sheet.die_of):
        if seat.sheet.can_act:
            able.append(seat)
        else:
            action.warn(f"{seat.name} is out of action, and does not roll.")
    if not able:
        raise Refusal(f"Nobody who has {declared.check} can act.", "cannot-act", way("party"))
    draft.set_rollers(able)
    outcomes = {
        seat: roll_check(sheet, _with_own_effects(declared, seat, able), faces, own)
        for seat, sheet in zip(able, at_play(action, able), strict=True)
    }
    return keep_all(action, draft, outcomes)


def _contest(
    action: Action,
    draft: Draft,
    sides: Mapping[Seat, Declaration],
    real_faces: Sequence[Sequence[int] | None],
    own: RandomFaces,
) -> RollResult:
    seats, thrown = list(sides), []
    draft.set_rollers(seats)
    sheets, names = at_play(action, seats), ("faces", "their_faces")
    for sheet, declared, faces, name in zip(sheets, sides.values(), real_faces, names, strict=True):
        declared = declared._replace(real_dice=faces is not None)
        _require_one_chain(declared)
        with throwing(faces, own, name) as source:
            thrown.append(throw_check(sheet, declared, source, own))
    mark = os.urandom(6).hex()
    outcomes = open_contest(thrown[0], thrown[1], [seat.who for seat in seats], mark)
    return keep_sides(action, draft, dict(zip(seats, outcomes, strict=True)))


def _with_own_effects(declared: Declaration, seat: Seat, group: Sequence[Seat]) -> Declaration:
    """An effect named for a group is invoked by those who hold it. If none does, that is said."""

    def holds(holder: Seat, name: str) -> bool:
        return bool(meanings(name, effect_spellings(holder.sheet)))

    own = [n for n in declared.effects if holds(seat, n) or not any(holds(s, n) for s in group)]
    return declared._replace(effects=tuple(own))


def at_play(action: Action, seats: Sequence[Seat]) -> list[Sheet]:
    """The sheets with the session's clock wound, after one warning if it had run down."""
    now = datetime.now(UTC)
    if rested := [
        s.name for s in seats if session_seems_over(s.sheet, now) and not s.sheet.villain
    ]:
        steps = [way("undo", rested[0]), way("end_session", rested[0])]
        action.warn(
            f"{listed(rested)} last rolled over half a day ago, and dice reset between sessions.\n"
            "If this is a new one, take the roll back and end the old one.",
            *(steps if len(seats) == 1 else [way("undo"), way("end_session", who=HEROES)]),
        )
    return [note_play(seat.sheet, now) for seat in seats]


def _require_one_roller(words: list[str], roster: Roster) -> None:
    if "all" not in (word.strip(",").lower() for word in words):
        return
    sheets = [seat.sheet for seat in roster.playable] or [stand_in(DEFAULT_GAME)]
    if with_check(Declaration(), words, sheets).everyone:
        message = "That is a roll for a group."
        raise Refusal(message, "group-roll", way("roll_all", check=words, who=HEROES))


def _require_one_chain(declared: Declaration) -> None:
    if declared.real_dice and (declared.extra_dice or declared.take_half):
        raise clash(
            "Real dice give the faces of one chain, so they do not go with `take_half` or extra "
            "dice. Give an extra die's face as a number: `bonus` 3."
        )


def _forbid_fatal_choice(declared: Declaration, outcomes: Sequence[Outcome]) -> None:
    """Only taking half has a result that is known beforehand. What dice decide stands."""
    dying = [outcome.sheet.name for outcome in outcomes if outcome.sheet.is_dying]
    if dying and declared.take_half and not declared.extra_dice:
        raise fatal_choice(dying)
