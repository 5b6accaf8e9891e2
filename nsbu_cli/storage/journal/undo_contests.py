"""Keeping one winner in a contest when undo or redo brings back only one of its sides."""

from collections.abc import Iterable, Iterator
from itertools import chain, tee

from nsbu_cli.rules.checks.contests import are_sides, caught_up, is_only_judged_afresh
from nsbu_cli.rules.sheets.differences import differences
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import sheet_in
from nsbu_cli.storage.journal.log_entry import Entry, FileChange, Touch
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.sheet_writing import write_sheet


def with_contests_settled(roster: Roster, entry: Entry, standing: Iterable[Entry]) -> Entry:
    """`standing` is the history that stays, newest first, which remembers closed sides."""
    files = {change.file: change.after for change in entry.files}
    for touch in entry.touches:
        sheet = sheet_in(files.get(touch.file))
        roll = sheet and sheet.live_roll
        if not (sheet and roll and roll.contest):
            continue
        rival = roster.by_who.get(roll.contest.rival)
        theirs = sheet_in(files.get(rival.file, rival.content)) if rival else None
        standing, history = tee(standing)
        for version in chain([theirs], _versions_of(roll.contest.rival, history)):
            if version and version.open_roll and are_sides(roll, touch.who, version.open_roll):
                settled = caught_up(sheet, (version, version.open_roll))
                entry = _leaving(roster, entry, touch.who, sheet, settled)
                if rival and version is theirs:
                    answer = caught_up(version, (sheet, roll))
                    entry = _leaving(roster, entry, rival.who, version, answer)
                break
        files = {change.file: change.after for change in entry.files}
    return entry


def is_judged_afresh(content: bytes | None, expected: bytes | None) -> bool:
    """Whether a sheet differs from the history's only by having been settled here."""
    sheet, earlier = sheet_in(content), sheet_in(expected)
    return bool(sheet and earlier and content != expected and is_only_judged_afresh(sheet, earlier))


def _versions_of(who: str, history: Iterable[Entry]) -> Iterator[Sheet | None]:
    for entry in history:
        if touch := entry.touch_on(who):
            yield from (sheet_in(c.after) for c in entry.files if c.file == touch.file)


def _leaving(roster: Roster, entry: Entry, who: str, sheet: Sheet, settled: Sheet) -> Entry:
    """The entry, which now also takes this character from one sheet to the other."""
    if settled is sheet:
        return entry
    seat = roster.by_who.get(who)
    session, file = sheet.sessions_played + 1, seat.file if seat else who
    touch = entry.touch_on(who) or Touch(file, sheet.name, session, (), None, who, sheet.villain)
    now = sheet_in(seat.content) if seat else None
    touches = {each.who: each for each in entry.touches}
    touches[who] = touch._replace(differences=tuple(differences(now, settled)))
    files = {change.file: change for change in entry.files}
    files[touch.file] = FileChange(touch.file, seat.content if seat else None, write_sheet(settled))
    return entry._replace(touches=tuple(touches.values()), files=tuple(files.values()))
