"""Undo and redo, which are ordinary entries that point at an earlier one."""

from typing import Literal

from nsbu_cli.table.journal.entry import Entry, FileChange, new_entry
from nsbu_cli.table.journal.staging import current_content
from nsbu_cli.table.roster import ACTIVE_FILE, Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.table.turns_file import TURNS_FILE
from nsbu_cli.words.errors import Refusal, way

Direction = Literal["undo", "redo"]


def plan_reversal(roster: Roster, direction: Direction, seat: Seat | None) -> Entry:
    """The entry that undoes or redoes the table's last command, or one character's."""
    target = _last_step(roster, direction, seat)
    wanted = _following_renames(roster, _reversed(target) if direction == "undo" else target)
    attempt = f"Cannot {direction} that {target.command}"
    files = []
    for change in wanted.files:
        content = current_content(roster.folder / change.file)
        if _same_text(content, change.before):
            files.append(change._replace(before=content))
        elif change.file == TURNS_FILE:
            message = f"{attempt}: the turn order has moved on since."
            raise Refusal(message, "changed-since", way("turns"))
        elif change.file != ACTIVE_FILE:  # A later choice of who is active simply stands.
            raise Refusal(
                f"{attempt}: {change.file} has been changed since, "
                "by hand or by a later command, and that change would be lost.\n"
                f"Set the values with edit, or {direction} for another with `character`.",
                "changed-since",
                names=["character"],
            )
    _require_no_twins(roster, wanted, attempt)
    rolled_last = wanted.rollers and wanted.rollers[0] == list(roster.state.rollers)
    return new_entry(direction, wanted.touches, files)._replace(
        rollers=wanted.rollers if rolled_last else None,
        target=target.id,
        target_command=target.command,
        text=target.text,
    )


def _last_step(roster: Roster, direction: Direction, seat: Seat | None) -> Entry:
    for entry_id, offset in reversed(
        roster.state.undo if direction == "undo" else roster.state.redo
    ):
        entry = roster.log.entry_at(offset)
        if entry is None or entry.id != entry_id:
            message = f"Cannot {direction}: that part of the history is damaged."
            raise Refusal(message, "damaged-history", way("log"))
        if seat is None or (offset >= seat.since and entry.touch_on(seat.who)):
            return entry
    whose = f" for {seat.name}" if seat else ""
    raise Refusal(f"There is nothing to {direction}{whose}.", "nothing-to-do")


def _reversed(entry: Entry) -> Entry:
    return entry._replace(
        files=[FileChange(file, after, before) for file, before, after in entry.files],
        touches=[
            touch._replace(differences=[item.reversed() for item in touch.differences])
            for touch in entry.touches
        ],
        rollers=entry.rollers and entry.rollers[::-1],
    )


def _following_renames(roster: Roster, entry: Entry) -> Entry:
    now = {t.file: seat.file for t in entry.touches if (seat := roster.by_who.get(t.who))}
    return entry._replace(
        touches=[touch._replace(file=now.get(touch.file, touch.file)) for touch in entry.touches],
        files=[change._replace(file=now.get(change.file, change.file)) for change in entry.files],
    )


def _same_text(one: bytes | None, other: bytes | None) -> bool:
    """Git may have changed the line ends, which is no edit."""
    return (one and one.replace(b"\r\n", b"\n")) == (other and other.replace(b"\r\n", b"\n"))


def _require_no_twins(roster: Roster, entry: Entry, attempt: str) -> None:
    for touch in entry.touches:
        for field, _, _, name in touch.differences:
            other = roster.named(str(name)) if name and field in ("name", "character") else None
            if other and other.file != touch.file:
                message = f"{attempt}: {other.file} already holds a character named {other.name}."
                raise Refusal(message, "name-taken")
