"""The log's `filled_clock` key, in new entries and in entries written before it existed."""

import pytest

from nsbu_cli.actions.players.player_view import public_entry
from nsbu_cli.actions.players.recap_events import RecapEvent, RecapEventCollector
from nsbu_cli.actions.players.stage_state import StageState, is_stage_update
from nsbu_cli.chat.messages import format_entry_for_chat
from nsbu_cli.storage.journal.checksummed_lines import decode_record
from nsbu_cli.storage.journal.log_entry import decode_entry, encode_entry, new_entry
from nsbu_cli.storage.transactions import Table
from nsbu_cli.web.stage_panels import current_panel

OLD_TEXT = "red-alert 3/4 → 4/4, and is full!"


def stored(command, **fields):
    return decode_entry(encode_entry(new_entry(command, [], [])._replace(**fields)))


@pytest.mark.parametrize("command", ["clock", "track"])
def test_only_the_move_that_fills_a_clock_stores_its_name(nsbu, command):
    move = f"{command} red-alert +1"
    for line in ("clock red-alert 2", move, move, "undo", "redo", move):
        nsbu.text(line)
    records = map(decode_record, Table(nsbu.folder).log.lines_from(0))
    names = [record.get("filled_clock") for record in records]
    assert names == [None, None, "red-alert", None, None, None]


@pytest.mark.parametrize(
    ("command", "text", "name"),
    [
        ("clock", OLD_TEXT, "red-alert"),
        ("track", OLD_TEXT, "red-alert"),
        ("track", "тревога 3 → 4/4, and is full!", "тревога"),
        ("clock", "red-alert 2/4 → 3/4", None),
        ("track", None, None),
        ("track", "Vic to roll Con save, DC 10, to keep Cup, and is full!", None),
        ("note", OLD_TEXT, None),
        ("undo", OLD_TEXT, None),
    ],
)
def test_an_old_entry_is_converted_when_it_is_read(command, text, name):
    assert stored(command, text=text).filled_clock == name


@pytest.mark.parametrize(
    "fields", [{"text": OLD_TEXT}, {"text": "Other wording", "filled_clock": "red-alert"}]
)
def test_the_stage_the_recap_and_the_chat_announce_old_and_new_entries(fields):
    entry = public_entry(stored("clock", **fields))
    assert is_stage_update(entry)
    assert "Red alert is full!" in str(current_panel(StageState(later_updates=(entry,))))
    assert format_entry_for_chat(entry, str) == {"": f"⏰ **{fields['text']}**"}
    recap = RecapEventCollector()
    recap.add(entry)
    assert [*recap.events] == [RecapEvent("clock", "red-alert")]
