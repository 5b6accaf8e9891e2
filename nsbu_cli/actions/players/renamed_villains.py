"""Updating the names in a secret roll when it is revealed, since villains may be renamed."""

import re
from collections.abc import Mapping

from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.journal.log_reading import events_before
from nsbu_cli.storage.roster import Roster


def with_current_names(
    roster: Roster, sheet: Sheet, record: RollRecord
) -> tuple[Sheet, RollRecord]:
    """Update the names in a revealed roll, and in the open roll on its roller's sheet."""
    names = _current_names(roster)
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))

    def renamed(text: str) -> str:
        return re.sub(rf"(?<!\w)({longest_first})(?!\w)", lambda name: names[name[0]], text)

    def in_record(old: RollRecord) -> RollRecord:
        return old._replace(
            character=renamed(old.character),
            target=old.target and renamed(old.target),
            note=old.note and renamed(old.note),
            cause=old.cause and renamed(old.cause),
            effects=tuple(map(renamed, old.effects)),
            effect_dice=tuple(die._replace(effect=renamed(die.effect)) for die in old.effect_dice),
            against=old.against and in_record(old.against),
        )

    if roll := sheet.valid_open_roll:
        roll = roll.changed(
            target=roll.target and roll.target._replace(name=renamed(roll.target.name)),
            note=roll.note and renamed(roll.note),
            cause=roll.cause and renamed(roll.cause),
            effects=[effect._replace(name=renamed(effect.name)) for effect in roll.effects],
            against=roll.against and in_record(roll.against),
        )
        sheet = sheet.with_open_roll(roll)
    return sheet, in_record(record)


def _current_names(roster: Roster) -> Mapping[str, str]:
    """Map each current name, and each former name of a villain, to the current name."""
    names = {character.name: character.name for character in roster.characters}
    latest = {character_id: character.name for character_id, character in roster.by_id.items()}
    for _, event in events_before(roster.log, roster.log_index.offset, b'["name", null, '):
        for change in (change for change in event.entry.touches if change.villain):
            for item in (item for item in change.differences if item.field == "name"):
                names.setdefault(str(item.before), latest.setdefault(change.who, change.name))
    return names
