"""Recovering from interrupted saves, and updating the index to match the log.

Git, a sync client or a person may have changed any file, so the sheets on disk take precedence.
They are rewritten from the log only after a save that really was interrupted.
"""

from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.storage.journal.atomic_files import StagedFile, current_content, replace_file
from nsbu_cli.storage.journal.checksummed_lines import decode_record, is_blank_or_merge_marker
from nsbu_cli.storage.journal.commit import Journal
from nsbu_cli.storage.journal.log_entry import decode_entry, net_changes
from nsbu_cli.storage.journal.log_file import LogFile
from nsbu_cli.storage.journal.log_index import LogIndex, load_indexes

_DAMAGED_LOG_MESSAGE = "Part of the history is missing or damaged. The sheets are not affected"


def load_valid_index(journal: Journal) -> LogIndex | None:
    """The stored index, if there is exactly one and it matches the log."""
    indexes = load_indexes(journal.index_path)
    return indexes[0] if len(indexes) == 1 and journal.matches_log(indexes[0]) else None


def recover(journal: Journal) -> LogIndex:
    """Finish or roll back any interrupted save, and return an up-to-date index."""
    saved = load_valid_index(journal)
    if saved and None not in (saved.known, saved.gone) and saved.offset == journal.log.size():
        return saved
    torn = journal.log.repair_last_line()
    if saved:
        _resolve_interrupted_save(journal, saved)
        index = _catch_up_index(journal, saved, torn)
    else:
        index = _rebuild_index(journal, torn)
    replace_file(journal.index_path, index.encode())
    return index


def _resolve_interrupted_save(journal: Journal, saved: LogIndex) -> None:
    staged = load_indexes(StagedFile(journal.index_path, b"").temp_path)
    end = journal.log.size()
    if not (staged and staged[0].offset >= end > saved.offset):
        return
    lines = journal.log.lines_from(saved.offset, end)
    entries = [entry for line in lines if (entry := decode_entry(line))]
    if not entries:
        return
    command = format_list(dict.fromkeys(entry.command for entry in entries))
    if not journal.matches_log(staged[0]):
        # Only some lines of a group reached the log, so no file has been replaced yet.
        if entries[0].group and all(entry.group == entries[0].group for entry in entries):
            journal.log.truncate(saved.offset)
            journal.warn("The last commands were interrupted, and none was saved. Run them again.")
        return
    changes, pending, edited = net_changes(entries), [], []
    for change in changes:
        path = journal.folder / change.file
        content = current_content(path)
        unpublished = change.after is None or StagedFile(path, change.after).temp_path.exists()
        if content == change.before:
            pending.append(change)
        elif content != change.after and unpublished:
            edited.append(change.file)
    if edited:
        journal.roll_back(changes, saved.offset)
        journal.warn(
            f"The last {command} was interrupted, and {format_list(edited)} has changed since. "
            "It has been undone, so run it again."
        )
        return
    for file, _, after in pending:
        replace_file(journal.folder / file, after, ".late")
    for file, _, after in changes:
        StagedFile(journal.folder / file, after).discard()
    if pending:
        journal.warn(f"The last {command} was interrupted, and nsbu has now finished saving it.")


def _catch_up_index(journal: Journal, saved: LogIndex, torn: bool) -> LogIndex:
    """Apply the log lines after the index's offset, and fill in `known` and `gone` if absent."""
    if None in (saved.known, saved.gone):
        replayed, _ = _replay(journal.log, LogIndex(), saved.offset)
        saved = saved._replace(known=saved.known or replayed.known, gone=replayed.gone)
    index, damaged = _replay(journal.log, saved)
    if damaged or torn:
        journal.warn(f"{_DAMAGED_LOG_MESSAGE}.")
    return index


def _rebuild_index(journal: Journal, torn: bool) -> LogIndex:
    """Rebuild the index from the whole log. Undo is kept unless entries were lost or damaged."""
    indexes = load_indexes(journal.index_path)
    index, damaged = _replay(journal.log, LogIndex())
    missing = {entry_id for old in indexes for entry_id, _ in (*old.undo, *old.redo)}
    for line in journal.log.lines_from(0, index.offset):
        missing.discard((decode_record(line) or {}).get("id", ""))
    if indexes and not (torn or damaged or missing):
        return index
    if index.offset or journal.index_path.exists():
        journal.warn(
            f"{_DAMAGED_LOG_MESSAGE}, and the log keeps what can be read, "
            "but earlier commands can no longer be undone."
        )
    return index._replace(undo=(), redo=())


def _replay(log: LogFile, index: LogIndex, end: int | None = None) -> tuple[LogIndex, bool]:
    """Apply log lines to the index only. Return it, and whether any line was damaged."""
    damaged = False
    for line in log.lines_from(index.offset, log.size() if end is None else end):
        entry = decode_entry(line)
        damaged |= entry is None and not is_blank_or_merge_marker(line)
        index = index.after(line, entry)
    return index, damaged
