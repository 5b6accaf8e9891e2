"""Matching sheet files to the characters in the log, after files are renamed or copied."""

from collections.abc import Callable, Iterable, Mapping

from nsbu_cli.common.name_matching import slug
from nsbu_cli.rules.sheets.differences import diff_sheets
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_file import LogFile
from nsbu_cli.storage.journal.log_index import KnownCharacter
from nsbu_cli.storage.sheet_writing import file_name_for


def match_files_to_characters(
    seats: Iterable[CharacterFile], known: Mapping[str, KnownCharacter], log: LogFile
) -> dict[str, CharacterFile]:
    """Match files to the characters in the log, and return them by character id."""
    strangers = {seat.file: seat for seat in seats if seat.is_named or seat.is_unreadable}
    absent = dict(sorted(known.items(), key=lambda item: -item[1].last_offset))
    found: dict[str, CharacterFile] = {}

    def match(seat_for: Callable[[KnownCharacter], CharacterFile | None]) -> None:
        for who, record in list(absent.items()):
            if strangers and (seat := seat_for(record)) and strangers.pop(seat.file, None):
                seat.character_id, seat.first_offset, seat.foreign = who, record.first_offset, False
                seat.name = seat.name if seat.is_named else record.name
                found[who] = seat
                del absent[who]

    def in_place(record: KnownCharacter) -> CharacterFile | None:
        seat = strangers.get(record.file)
        is_renamed = seat and seat.is_named and slug(seat.name) != slug(record.name)
        return None if is_renamed else seat

    def edited_name(record: KnownCharacter) -> CharacterFile | None:
        seat = strangers.get(record.file)
        return seat if seat and _is_renamed_character(seat, record, log) else None

    match(in_place)
    if absent and strangers:
        plainest = sorted(strangers.values(), key=original_first_key, reverse=True)
        by_name = {slug(seat.name): seat for seat in plainest if seat.is_named}
        match(lambda record: by_name.get(slug(record.name)))
        match(edited_name)
    return found


def original_first_key(seat: CharacterFile) -> tuple[bool, bool, int, str]:
    """Sorts the file that is likeliest to be the original first."""
    return not seat.is_named, seat.file != file_name_for(seat.name, ()), len(seat.file), seat.file


def _is_renamed_character(seat: CharacterFile, record: KnownCharacter, log: LogFile) -> bool:
    """Whether this is the sheet that nsbu last saved, with a new name typed into it."""
    entry = log.entry_at(record.last_offset)
    saved = next((c.after for c in (entry.files if entry else ()) if c.file == record.file), None)
    if not saved:
        return False
    old = CharacterFile(seat.path, saved)
    if old.problem or seat.problem:
        return False
    if old.sheet.open_roll:
        return old.sheet.open_roll == seat.sheet.open_roll
    return diff_sheets(old.sheet.changed(name=seat.name), seat.sheet) == []
