"""Helpers that open, update and describe calls, the checks that the GM asks heroes to roll."""

import os
from collections.abc import Collection, Mapping
from typing import Literal

from nsbu_cli.actions.framework.results import Call, CallAnswer
from nsbu_cli.common.name_matching import slug_to_title
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.rules.called_rolls import CallRow
from nsbu_cli.rules.checks.setup import set_up_check
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.state_files import CALLS_FILE


def open_call(
    pending: PendingChanges,
    called: Mapping[CharacterFile, Declaration],
    kind: Literal["check", "contest", "turns"],
    *,
    hides_dc: bool = False,
    replaces: bool = True,
) -> str:
    """Add a call to the pending changes and return its id. Refuse terms that cannot be rolled."""
    call, rows = os.urandom(6).hex(), []
    for file, terms in called.items():
        set_up_check(file.sheet, terms)
        villain = file.sheet.villain
        rows.append(CallRow(call, file.character_id, file.name, terms, kind, hides_dc, villain))
        pending.add_to_log(file)
    # An open roll can still change its row, and undo can bring that call back into view.
    answered = [roll.call for file in pending.roster.heroes if (roll := file.sheet.open_roll)]
    if replaces:
        excuse_from_calls(pending, called)
    pending.set_state(CALLS_FILE, pending.calls.with_call(rows, answered))
    pending.is_call = True
    return call


def record_call_answer(
    pending: PendingChanges, file: CharacterFile, roll: Roll, record: RollRecord
) -> None:
    """Update a call's row with the current result of the roll that answered it."""
    calls = pending.calls
    if not (row := calls.rows_by_key.get((roll.call, file.character_id))):
        return
    stored = roll.model_dump(mode="json", exclude_defaults=True) if row.kind == "contest" else None
    now = pending.roster.log_index.offset if row.state == "waiting" else row.changed_at
    total, passed = record.total, record.passed
    rows = [row._replace(state="rolled", total=total, passed=passed, roll=stored, changed_at=now)]
    if (rival := calls.rival_of(row)) and record.against:
        rows.append(rival._replace(passed=record.against.passed))
    pending.set_state(CALLS_FILE, calls.with_rows(rows))


def log_group_outcome(pending: PendingChanges, call: Call) -> None:
    """Log a group check's outcome, if the pending answers change it."""
    if pending.text or call.kind != "check" or not call.rows[1:]:
        return
    saved = saved_calls(pending.roster)
    if any(each.id == call.id and each.passed != call.passed for each in saved):
        pending.text = f"{call.label}: {describe_call_outcome(call)}"


def excuse_from_calls(pending: PendingChanges, files: Collection[CharacterFile]) -> None:
    character_ids = {file.character_id for file in files}
    pending.excuse_from_calls(lambda row: row.who in character_ids and row.state == "waiting")


def saved_calls(roster: Roster) -> tuple[Call, ...]:
    return current_calls(PendingChanges(roster, ""))


def current_calls(pending: PendingChanges) -> tuple[Call, ...]:
    """Return the open calls, followed by the last settled one."""
    calls = (build_call_result(pending, id) for id in pending.calls.current_call_ids)
    return tuple(filter(None, calls))


def build_call_result(pending: PendingChanges, call: str) -> Call | None:
    """Build a `Call`, or return None if the call was dropped or has no heroes."""
    rows, files = pending.calls.rows_of(call), pending.roster.by_id
    names = {row.who: files[row.who].name if row.who in files else row.name for row in rows}
    if not (heroes := [row for row in rows if not row.villain]):
        return None
    first, terms = heroes[0], heroes[0].terms
    file = files.get(first.who)
    rules = file.sheet.ruleset if file and not file.problem else None
    target = terms.target.name if terms.target else None
    return Call(
        id=call,
        check=terms.check,
        label=rules.check_label(terms.check) if rules else slug_to_title(terms.check),
        dc=terms.dc,
        difficulty=_difficulty_name(terms, rules),
        hide_dc=first.hides_dc,
        edge=terms.edge,
        note=terms.note,
        kind=first.kind,
        versus=next((names[row.who] for row in rows if row.villain), target),
        rows=tuple(CallAnswer(names[row.who], row.state, row.total, row.passed) for row in heroes),
    )


def describe_call_terms(call: Call) -> str:
    """Describe the called check, such as 'Sneak, DC 8, with advantage'."""
    level = call.difficulty and call.difficulty.replace("-", " ")
    parts = [
        call.label + (f" against {call.versus}" if call.versus else ""),
        level if call.dc is None else f"DC {call.dc}",
        "as a contest" if call.kind == "contest" and not call.versus else None,
        "for the turn order" if call.kind == "turns" else None,
        call.edge and f"with {call.edge}",
    ]
    return ", ".join(filter(None, parts))


def announce_call(call: Call) -> str:
    """The log's text for a new call, such as 'Jen and Vic to roll Sneak, DC 8'."""
    return f"{format_list(call.waiting)} to roll {describe_call_terms(call)}"


def describe_call_outcome(call: Call) -> str:
    """Describe who has yet to roll, or else the call's outcome."""
    if call.waiting:
        return f"waiting for {format_list(call.waiting)}"
    if call.passed is None or call.kind == "contest" or not call.rows[1:]:
        return "rolled" if any(row.state == "rolled" for row in call.rows) else "called off"
    verdict = "passes" if call.passed else "fails"
    return f"{sum(call.verdicts)} of {len(call.verdicts)} passed, so the group {verdict}"


def _difficulty_name(terms: Declaration, rules: Ruleset | None) -> str | None:
    if not (rules and rules.difficulties) or terms.dc is not None or terms.takes_no_dc:
        return None
    return rules.difficulty_name(rules.parse_difficulty(terms.difficulty or 0))
