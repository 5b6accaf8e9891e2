"""What other actions do to calls, and how a call is told."""

import os
from collections.abc import Collection, Mapping
from typing import Literal

from nsbu_cli.actions.framework.results import Answer, Call
from nsbu_cli.common.name_matching import title
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.rules.called_rolls import Row
from nsbu_cli.rules.checks.setup import set_up
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.pending_changes import Draft
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.state_files import CALLS


def open_call(
    draft: Draft,
    called: Mapping[Seat, Declaration],
    kind: Literal["check", "contest", "turns"],
    *,
    hides_dc: bool = False,
    replaces: bool = True,
) -> str:
    """Draft a call, and give its id. Terms that a hero could not roll by are refused now."""
    call, rows = os.urandom(6).hex(), []
    for seat, terms in called.items():
        set_up(seat.sheet, terms)
        rows.append(Row(call, seat.who, seat.name, terms, kind, hides_dc, seat.sheet.villain))
        draft.remark(seat)
    # An open roll can still change its row, and undo can bring that call back into view.
    answered = [roll.call for seat in draft.roster.heroes if (roll := seat.sheet.open_roll)]
    if replaces:
        let_off(draft, called)
    draft.store(CALLS, draft.calls.with_call(rows, answered))
    draft.is_call = True
    return call


def follow_answer(draft: Draft, seat: Seat, roll: Roll, record: RollRecord) -> None:
    """A row follows the roll that answered it."""
    calls = draft.calls
    if not (row := calls.parts.get((roll.call, seat.who))):
        return
    stored = roll.model_dump(mode="json", exclude_defaults=True) if row.kind == "contest" else None
    now = draft.roster.state.offset if row.state == "waiting" else row.changed_at
    total, passed = record.total, record.passed
    rows = [row._replace(state="rolled", total=total, passed=passed, roll=stored, changed_at=now)]
    if (rival := calls.rival_of(row)) and record.against:
        rows.append(rival._replace(passed=record.against.passed))
    draft.store(CALLS, calls.with_rows(rows))


def tell_if_settled(draft: Draft, call: Call) -> None:
    """Log how a group has done, when that has just become known or has changed."""
    if draft.text or call.kind != "check" or not call.rows[1:]:
        return
    if any(each.id == call.id and each.passed != call.passed for each in calls_at(draft.roster)):
        draft.text = f"{call.label}: {outcome_words(call)}"


def let_off(draft: Draft, seats: Collection[Seat]) -> None:
    whos = {seat.who for seat in seats}
    draft.let_off(lambda row: row.who in whos and row.state == "waiting")


def calls_at(roster: Roster) -> tuple[Call, ...]:
    return current_calls(Draft(roster, ""))


def current_calls(draft: Draft) -> tuple[Call, ...]:
    """The open calls, and then the last one settled."""
    return tuple(call for id in draft.calls.current if (call := told_call(draft, id)))


def told_call(draft: Draft, call: str) -> Call | None:
    """None if it has been dropped, or was for nobody but a villain."""
    rows, seats = draft.calls.rows_of(call), draft.roster.by_who
    names = {row.who: seats[row.who].name if row.who in seats else row.name for row in rows}
    if not (heroes := [row for row in rows if not row.villain]):
        return None
    first, terms = heroes[0], heroes[0].terms
    seat = seats.get(first.who)
    rules = seat.sheet.ruleset if seat and not seat.problem else None
    target = terms.target.name if terms.target else None
    return Call(
        id=call,
        check=terms.check,
        label=rules.label(terms.check) if rules else title(terms.check),
        dc=terms.dc,
        difficulty=_difficulty(terms, rules),
        hide_dc=first.hides_dc,
        edge=terms.edge,
        note=terms.note,
        kind=first.kind,
        versus=next((names[row.who] for row in rows if row.villain), target),
        rows=tuple(Answer(names[row.who], row.state, row.total, row.passed) for row in heroes),
    )


def terms_words(call: Call) -> str:
    """What is asked, such as 'Sneak, DC 8, with advantage'."""
    level = call.difficulty and call.difficulty.replace("-", " ")
    parts = [
        call.label + (f" against {call.versus}" if call.versus else ""),
        level if call.dc is None else f"DC {call.dc}",
        "as a contest" if call.kind == "contest" and not call.versus else None,
        "for the turn order" if call.kind == "turns" else None,
        call.edge and f"with {call.edge}",
    ]
    return ", ".join(filter(None, parts))


def outcome_words(call: Call) -> str:
    """Who is still waited for, or else how it went."""
    if call.waiting:
        return f"waiting for {listed(call.waiting)}"
    if call.passed is None or call.kind == "contest" or not call.rows[1:]:
        return "rolled" if any(row.state == "rolled" for row in call.rows) else "called off"
    verdict = "passes" if call.passed else "fails"
    return f"{sum(call.verdicts)} of {len(call.verdicts)} passed, so the group {verdict}"


def _difficulty(terms: Declaration, rules: Ruleset | None) -> str | None:
    if not (rules and rules.difficulties) or terms.dc is not None or terms.takes_no_dc:
        return None
    return rules.difficulty_name(rules.difficulty_step(terms.difficulty or 0))
