"""Where things stand at a table, in a few lines, for a GM who comes back to it."""

from collections.abc import Iterable
from itertools import islice

from rich.cells import cell_len
from rich.text import Text

from nsbu_cli.actions.framework.results import Party
from nsbu_cli.actions.handlers.notes_undo_and_log import latest_notes
from nsbu_cli.actions.players.session_recap import session_recaps
from nsbu_cli.common.text_formatting import escape_unprintable
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.journal.log_reading import events_before
from nsbu_cli.storage.roster import Roster
from nsbu_cli.views.recap_markdown import describe_recap_events
from nsbu_cli.views.terminal.style import DIM

_STORY_ENTRIES = 300  # Older entries are not decoded, so that a long log opens quickly.
_LABEL_WIDTH = 11


def table_summary(party: Party, roster: Roster, width: int) -> list[Text]:
    """Return at most ten rows, each cut to the width."""
    turns, clocks = party.turns, party.clocks
    notes = latest_notes(roster.log, roster.log_index.offset)
    secrets = [*islice((note.text for note in notes if note.secret), 3)]
    waiting = [villain.name for villain in party.villains if villain.sheet.away]
    if secrets[2:]:
        secrets[1] = f"(type notes for earlier ones) {secrets[1]}"
    heroes = [_describe_character(hero.sheet) for hero in party.characters]
    in_order = {turn.name for turn in turns.order if turn.can_act}
    foes = [_describe_character(v.sheet) for v in party.villains if v.name in in_order]
    fight = [f"round {turns.round}", f"{turns.current} is up" if turns.current else "", *foes]
    counts = [
        f"{name} {count}" + " (secret)" * (name in clocks.secret)
        for name, count in clocks.counters.items()
    ]
    room = max(1, width - _LABEL_WIDTH)
    sections = {
        "Last time": _pack(_last_story(roster)[::-1], room, 2, is_newest_first=True),
        "Party": _pack(heroes, room, 3),
        "Scene": [party.scene] if party.scene else [],
        "Clocks": _pack(counts, room, 1),
        "Fight": _pack(filter(None, fight), room, 1) if turns.order else [],
        "Set aside": [] if turns.order else _pack(waiting, room, 1),
        "Secret": secrets[1::-1],
    }
    view = [
        Text.assemble((("" if n else label).ljust(_LABEL_WIDTH), DIM), escape_unprintable(row))
        for label, rows in sections.items()
        for n, row in enumerate(rows)
    ]
    for line in view:
        line.truncate(width, overflow="ellipsis")
    return view


def _last_story(roster: Roster) -> list[str]:
    """Return the events of the latest session that has any."""
    newest = islice(events_before(roster.log, roster.log_index.offset), _STORY_ENTRIES)
    recaps = session_recaps(reversed([event for _, event in newest]), ())
    stories = [recap.story for recap in recaps if recap.story]
    return describe_recap_events(stories[-1]) if stories else []


def _describe_character(sheet: Sheet) -> str:
    health = f"hp {sheet.hp}" if sheet.hp else sheet.injury
    details = ", ".join(filter(None, [health, "away" if sheet.away else None]))
    return f"{sheet.name} ({details})" if details else sheet.name


def _pack(
    cells: Iterable[str], room: int, height: int, *, is_newest_first: bool = False
) -> list[str]:
    """Join cells into at most `height` rows, and count those that do not fit."""
    rows: list[list[str]] = []
    remaining = list(cells)
    while remaining and len(rows) < height:
        rows.append([remaining.pop(0)])
        reserved = len(" · +99 more") if len(rows) == height else 0
        while remaining:
            limit = room - reserved if remaining[1:] else room
            if cell_len(" · ".join([*rows[-1], remaining[0]])) > limit:
                break
            rows[-1].append(remaining.pop(0))
    if is_newest_first:
        return [" · ".join(row[::-1]) for row in rows[::-1]]
    if remaining:
        rows[-1].append(f"+{len(remaining)} more")
    return [" · ".join(row) for row in rows]
