"""Undo and redo, which are ordinary entries that point at an earlier one."""

from collections.abc import Iterator
from itertools import groupby, islice, takewhile
from typing import Literal

from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal
from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import FileChange, LogEntry, LoggedCommand, new_entry
from nsbu_cli.storage.journal.log_reading import events_before
from nsbu_cli.storage.journal.undo_contests import is_only_rejudged, with_contests_rejudged
from nsbu_cli.storage.roster import ACTIVE_FILE, Roster
from nsbu_cli.storage.state_files import STATE_FILES

Direction = Literal["undo", "redo"]


def plan_undo_or_redo(
    roster: Roster,
    direction: Direction,
    character: CharacterFile | None,
    open_group: str | None = None,
) -> list[LogEntry]:
    """The entries that undo or redo the table's last commit, or one character's.

    The entries of `open_group`, which is still being planned, are taken one at a time.
    """
    entries: list[LogEntry] = []
    for target in _find_group_to_reverse(roster, direction, character, open_group):
        roster = roster.after(entries[-1]) if entries else roster
        entries.append(_build_reversal_entry(roster, direction, target))
    return entries


def _build_reversal_entry(roster: Roster, direction: Direction, target: LogEntry) -> LogEntry:
    wanted = _with_current_file_names(
        roster, _invert_entry(target) if direction == "undo" else target
    )
    attempt = f"Cannot {direction} that {target.command}"
    files = []
    for change in wanted.files:
        content = roster.content_of(change.file)
        if _same_text(content, change.before) or is_only_rejudged(content, change.before):
            files.append(change._replace(before=content))
        elif state := STATE_FILES.get(change.file):
            if (redone := state.reapply_change(change.before, change.after, content)) is None:
                message = f"{attempt}: {state.description} has changed since then."
                raise Refusal(message, ErrorCode.CHANGED_SINCE, request("party"))
            files.append(FileChange(change.file, content, redone))
        elif change.file != ACTIVE_FILE:  # A later choice of active character is kept.
            message = (
                "{attempt}: {file} has been changed since, by hand or by a later command, and "
                "that change would be lost.\nUse edit to set the values yourself, or name "
                "another character with {character}."
            )
            raise Refusal(
                MessageTemplate(message, attempt=attempt, file=change.file), ErrorCode.CHANGED_SINCE
            )
    _require_no_name_clash(roster, wanted, attempt)
    rolled_last = wanted.rollers and tuple(wanted.rollers[0]) == tuple(roster.log_index.rollers)
    entry = new_entry(direction, wanted.touches, files)._replace(
        rollers=wanted.rollers if rolled_last else None,
        target=target.id,
        target_command=target.command,
        text=target.text,
        secret=target.secret,
    )
    others = (each for each in _stack_entries(roster, "undo") if each and each.id != target.id)
    return with_contests_rejudged(roster, entry, others)


def _find_group_to_reverse(
    roster: Roster, direction: Direction, character: CharacterFile | None, open_group: str | None
) -> list[LogEntry]:
    """Find the commit to reverse. For one character, skip others' if they do not conflict."""

    def group_of(entry: LogEntry | None) -> str | None:
        return entry and (entry.id if entry.group in (None, open_group) else entry.group)

    offsets = dict(roster.log_index.undo if direction == "undo" else roster.log_index.redo)
    passed_over: list[LogEntry] = []
    groups = groupby(_stack_entries(roster, direction), group_of)
    message = f"Cannot {direction}: that part of the history is damaged."
    damaged = Refusal(message, ErrorCode.DAMAGED_HISTORY, request("log"))
    for group, members in groups:
        entries = [entry for entry in members if entry]
        if group is None:
            raise damaged
        if character is None or any(
            offsets[e.id] >= character.first_offset and e.change_for(character.character_id)
            for e in entries
        ):
            clashes = (
                (e, o)
                for e in entries
                for o in passed_over
                if _conflict_keys(e) & _conflict_keys(o)
            )
            for entry, other in clashes:
                whose = format_list(
                    {f"{change.name} ({change.file})": None for change in other.touches}
                )
                raise Refusal(
                    f"Cannot {direction} that {entry.command} yet, because the {other.command} "
                    f"for {whose or 'the table'} changed the same things. {direction.title()} "
                    "that first.",
                    ErrorCode.CHANGED_SINCE,
                    request(direction, other.touches[0].name if other.touches else None),
                )
            if group == entries[-1].group:
                if any(following is None for following, _ in islice(groups, 1)):
                    raise damaged  # It may be a part of this group.
                if direction == "undo":
                    _require_whole_group(roster, group, offsets[entries[-1].id])
            return entries
        passed_over += entries
    whose = f" for {character.name}" if character else ""
    raise Refusal(f"There is nothing to {direction}{whose}.", ErrorCode.NOTHING_TO_DO)


def _require_whole_group(roster: Roster, group: str, offset: int) -> None:
    """Refuse if the group's first entries have dropped off the size-limited undo stack."""
    if offset != roster.log_index.undo[0][1]:
        return
    events = (event for _, event in events_before(roster.log, offset))
    for event in takewhile(lambda event: event.entry.group == group, events):
        if event.is_in_effect and event.entry.command != LoggedCommand.DICE:
            message = "Cannot undo those commands: the first of them is too far back."
            raise Refusal(message, ErrorCode.NOTHING_TO_DO)


def _stack_entries(roster: Roster, direction: Direction) -> Iterator[LogEntry | None]:
    """What can be undone, or redone, with the next first. None stands for a damaged entry."""
    for entry_id, offset in reversed(
        roster.log_index.undo if direction == "undo" else roster.log_index.redo
    ):
        entry = roster.log.entry_at(offset)
        yield entry if entry and entry.id == entry_id else None


def _conflict_keys(entry: LogEntry) -> set[tuple[str, object]]:
    """The sheets, other files and names that an entry changes."""
    ids = {change.file: change.who for change in entry.touches}  # Ids survive renames.
    keys: set[tuple[str, object]] = set()
    for file, before, after in (change for change in entry.files if change.file != ACTIVE_FILE):
        if state := STATE_FILES.get(file):
            keys |= {(file, part) for part in state.changed_parts(before, after)}
            continue
        keys.add(("who", ids[file]) if file in ids else ("file", file))
        if before is None or after is None:
            keys.add(("file", file))
    for character_change in entry.touches:
        for field, _, *names in character_change.differences:
            if field in ("name", "character"):
                keys |= {("name", slug(str(name))) for name in names if name}
    return keys


def _invert_entry(entry: LogEntry) -> LogEntry:
    return entry._replace(
        files=tuple(FileChange(file, after, before) for file, before, after in entry.files),
        touches=tuple(
            change._replace(differences=tuple(d.reversed() for d in change.differences), sights=())
            for change in entry.touches
        ),
        rollers=entry.rollers and entry.rollers[::-1],
    )


def _with_current_file_names(roster: Roster, entry: LogEntry) -> LogEntry:
    now = {t.file: character.file for t in entry.touches if (character := roster.by_id.get(t.who))}
    return entry._replace(
        touches=tuple(t._replace(file=now.get(t.file, t.file)) for t in entry.touches),
        files=tuple(c._replace(file=now.get(c.file, c.file)) for c in entry.files),
    )


def _same_text(one: bytes | None, other: bytes | None) -> bool:
    """Compare contents ignoring line endings, which git may have changed."""
    return (one and one.replace(b"\r\n", b"\n")) == (other and other.replace(b"\r\n", b"\n"))


def _require_no_name_clash(roster: Roster, entry: LogEntry, attempt: str) -> None:
    for change in entry.touches:
        for field, _, _, name in change.differences:
            other = (
                roster.find_exact(str(name)) if name and field in ("name", "character") else None
            )
            if other and other.file != change.file:
                message = f"{attempt}: {other.file} already holds a character named {other.name}."
                raise Refusal(message, ErrorCode.NAME_TAKEN)
