"""Undo and redo, which are ordinary entries that point at an earlier one."""

from typing import Literal

from nsbu_cli.table.journal.entry import Entry, FileChange, new_entry
from nsbu_cli.table.journal.log import Log
from nsbu_cli.table.journal.staging import current_content
from nsbu_cli.table.roster import ACTIVE_FILE, Roster, Seat
from nsbu_cli.words.errors import Refusal, way

Direction = Literal["undo", "redo"]


def plan_reversal(roster: Roster, log: Log, direction: Direction, seat: Seat | None) -> Entry:
    """The entry that undoes or redoes the table's last command, or one character's."""
    target = _last_step(roster, log, direction, seat)
    wanted = _reversed(target) if direction == "undo" else target
    files = []
    for change in wanted.files:
        if current_content(roster.folder / change.file) == change.before:
            files.append(change)
        elif change.file != ACTIVE_FILE:  # A later choice of who is active simply stands.
            raise Refusal(
                f"Cannot {direction} that {target.command}: {change.file} has been changed since, "
                "by hand or by a later command, and that change would be lost.\n"
                f"Set the values with edit, or {direction} for another with `character`.",
                "changed-since",
                names=["character"],
            )
    rolled_last = wanted.rollers and wanted.rollers[0] == list(roster.state.rollers)
    return new_entry(direction, wanted.touches, files)._replace(
        rollers=wanted.rollers if rolled_last else None,
        target=target.id,
        target_command=target.command,
    )


def _last_step(roster: Roster, log: Log, direction: Direction, seat: Seat | None) -> Entry:
    for step in reversed(roster.state.undo if direction == "undo" else roster.state.redo):
        entry = log.entry_at(step.offset)
        if entry is None or entry.id != step.id:
            raise Refusal(
                f"Cannot {direction}: that part of the history is damaged.",
                "damaged-history",
                way("log"),
            )
        if seat is None or entry.touch_on(seat.file):
            return entry
    raise Refusal(
        f"There is nothing to {direction}{f' for {seat.name}' if seat else ''}.", "nothing-to-do"
    )


def _reversed(entry: Entry) -> Entry:
    return entry._replace(
        files=[FileChange(file, after, before) for file, before, after in entry.files],
        touches=[
            touch._replace(differences=[item.reversed() for item in touch.differences])
            for touch in entry.touches
        ],
        rollers=entry.rollers and entry.rollers[::-1],
    )
