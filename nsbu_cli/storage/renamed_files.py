"""Which file is which character of the history, after people have renamed and copied them."""

from collections.abc import Callable, Iterable, Mapping

from nsbu_cli.common.name_matching import slug
from nsbu_cli.rules.sheets.differences import differences
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.journal.log_file import Log
from nsbu_cli.storage.journal.log_index import Known
from nsbu_cli.storage.sheet_writing import file_name_for


def recognize(seats: Iterable[Seat], known: Mapping[str, Known], log: Log) -> dict[str, Seat]:
    """Match files to the characters that the history knows, by the history's name for each."""
    strangers = {seat.file: seat for seat in seats if seat.is_named or seat.is_unreadable}
    absent = dict(sorted(known.items(), key=lambda item: -item[1].last))
    found: dict[str, Seat] = {}

    def match(seat_for: Callable[[Known], Seat | None]) -> None:
        for who, record in list(absent.items()):
            if strangers and (seat := seat_for(record)) and strangers.pop(seat.file, None):
                seat.who, seat.since, seat.foreign = who, record.first, False
                seat.name = seat.name if seat.is_named else record.name
                found[who] = seat
                del absent[who]

    def in_place(record: Known) -> Seat | None:
        seat = strangers.get(record.file)
        is_renamed = seat and seat.is_named and slug(seat.name) != slug(record.name)
        return None if is_renamed else seat

    def edited_name(record: Known) -> Seat | None:
        seat = strangers.get(record.file)
        return seat if seat and _carries_on(seat, record, log) else None

    match(in_place)
    if absent and strangers:
        plainest = sorted(strangers.values(), key=plainness, reverse=True)
        by_name = {slug(seat.name): seat for seat in plainest if seat.is_named}
        match(lambda record: by_name.get(slug(record.name)))
        match(edited_name)
    return found


def plainness(seat: Seat) -> tuple[bool, bool, int, str]:
    """Sorts the file that is likeliest to be the original first."""
    return not seat.is_named, seat.file != file_name_for(seat.name, ()), len(seat.file), seat.file


def _carries_on(seat: Seat, record: Known, log: Log) -> bool:
    """Whether this is the sheet that nsbu last saved, with a new name typed into it."""
    entry = log.entry_at(record.last)
    saved = next((c.after for c in (entry.files if entry else ()) if c.file == record.file), None)
    if not saved:
        return False
    old = Seat(seat.path, saved)
    if old.problem or seat.problem:
        return False
    if old.sheet.open_roll:
        return old.sheet.open_roll == seat.sheet.open_roll
    return differences(old.sheet.changed(name=seat.name), seat.sheet) == []
