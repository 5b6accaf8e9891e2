"""Bringing the state in line with the log. The sheets on disk are the truth.

Git, a sync client or a person may have changed any file. Only a save that really was cut short
is ever finished.
"""

from nsbu_cli.common.text_formatting import listed
from nsbu_cli.storage.journal.atomic_files import StagedFile, current_content, replace_file
from nsbu_cli.storage.journal.checksummed_lines import decode_record, is_filler
from nsbu_cli.storage.journal.commit import Journal
from nsbu_cli.storage.journal.log_entry import decode_entry, net_changes
from nsbu_cli.storage.journal.log_file import Log
from nsbu_cli.storage.journal.log_index import State, load_states

_DAMAGED = "The history was cut or damaged. The sheets are not affected"


def saved_state(journal: Journal) -> State | None:
    """The state on disk, if it is the only one there and belongs to this log."""
    states = load_states(journal.state_path)
    return states[0] if len(states) == 1 and journal.fits(states[0]) else None


def recover(journal: Journal) -> State:
    """The table's state, after finishing or dropping any save that was cut short."""
    saved = saved_state(journal)
    if saved and None not in (saved.known, saved.gone) and saved.offset == journal.log.size():
        return saved
    torn = journal.log.mend_end()
    if saved:
        _settle_cut_save(journal, saved)
        state = _caught_up(journal, saved, torn)
    else:
        state = _rebuilt(journal, torn)
    replace_file(journal.state_path, state.encode())
    return state


def _settle_cut_save(journal: Journal, saved: State) -> None:
    staged = load_states(StagedFile(journal.state_path, b"").part)
    end = journal.log.size()
    if not (staged and staged[0].offset >= end > saved.offset):
        return
    lines = journal.log.lines_from(saved.offset, end)
    entries = [entry for line in lines if (entry := decode_entry(line))]
    if not entries:
        return
    command = listed(dict.fromkeys(entry.command for entry in entries))
    if not journal.fits(staged[0]):
        # Only some lines of a group reached the log, so no file has been replaced yet.
        if entries[0].group and all(entry.group == entries[0].group for entry in entries):
            journal.log.cut_to(saved.offset)
            journal.warn("The last commands were cut short, and none was saved. Give them again.")
        return
    changes, pending, edited = net_changes(entries), [], []
    for change in changes:
        path = journal.folder / change.file
        content = current_content(path)
        unpublished = change.after is None or StagedFile(path, change.after).part.exists()
        if content == change.before:
            pending.append(change)
        elif content != change.after and unpublished:
            edited.append(change.file)
    if edited:
        journal.take_back(changes, saved.offset)
        journal.warn(
            f"The last {command} was cut short, and {listed(edited)} has changed since. "
            "It has been taken back, so give it again."
        )
        return
    for file, _, after in pending:
        replace_file(journal.folder / file, after, ".late")
    for file, _, after in changes:
        StagedFile(journal.folder / file, after).discard()
    if pending:
        journal.warn(f"The last {command} was cut short, and has now been saved whole.")


def _caught_up(journal: Journal, saved: State, torn: bool) -> State:
    """With the lines past the state, and with who is known and gone if the state does not say."""
    if None in (saved.known, saved.gone):
        replayed, _ = _replay(journal.log, State(), saved.offset)
        saved = saved._replace(known=saved.known or replayed.known, gone=replayed.gone)
    state, damaged = _replay(journal.log, saved)
    if damaged or torn:
        journal.warn(f"{_DAMAGED}.")
    return state


def _rebuilt(journal: Journal, torn: bool) -> State:
    """New line ends or a merge move the entries and lose none, so undo outlives them."""
    states = load_states(journal.state_path)
    state, damaged = _replay(journal.log, State())
    missing = {entry_id for old in states for entry_id, _ in (*old.undo, *old.redo)}
    for line in journal.log.lines_from(0, state.offset):
        missing.discard((decode_record(line) or {}).get("id", ""))
    if states and not (torn or damaged or missing):
        return state
    if state.offset or journal.state_path.exists():
        journal.warn(
            f"{_DAMAGED} and the log keeps what can be read, but undo starts again from here."
        )
    return state._replace(undo=(), redo=())


def _replay(log: Log, state: State, end: int | None = None) -> tuple[State, bool]:
    """The state after these lines, and whether any was damaged. No sheet is touched."""
    damaged = False
    for line in log.lines_from(state.offset, log.size() if end is None else end):
        entry = decode_entry(line)
        damaged |= entry is None and not is_filler(line)
        state = state.after(line, entry)
    return state, damaged
