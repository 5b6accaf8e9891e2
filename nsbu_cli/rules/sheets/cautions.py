"""Things on a valid sheet that its player probably did not mean."""

from collections.abc import Iterator
from itertools import islice

from nsbu_cli.rules.sheets.sheet import KEYS_OF_FORMAT, NEW_IN_FORMAT_2, Sheet
from nsbu_cli.words.errors import Notice, way
from nsbu_cli.words.names import nearest, own_spellings
from nsbu_cli.words.text import quoted

_KEYS_EXAMINED = 100  # Comparing spellings is slow, and a sheet may hold any number of keys.


def cautions(sheet: Sheet) -> Iterator[Notice]:
    for key in islice(sheet.own, _KEYS_EXAMINED):
        if key in NEW_IN_FORMAT_2:
            if _looks_like_ours(key, sheet.own[key]):
                yield Notice(
                    f"the key {quoted(key)} is kept but not used, since the sheet is in format 1. "
                    'If it is meant for nsbu, set "format": 2.'
                )
        elif near := nearest(key, own_spellings(KEYS_OF_FORMAT[sheet.format]), likeness=0.75):
            yield Notice(f"the key {quoted(key)} is kept but not used. Did you mean '{near}'?")
    defense = sheet.ruleset.defense_skill
    if defense is not None and not sheet.ruleset.injuries:
        yield Notice(f"defense_skill has no effect, since {sheet.rules} has no injury track.")
    elif defense is not None and defense not in sheet.die_of:
        yield Notice(
            f"there is no {defense} skill, so no failed check can hurt. Name another, or none.",
            way("edit", sheet.name, house_rules={"defense_skill": next(iter(sheet.all_dice))}),
        )


def _looks_like_ours(key: str, value: object) -> bool:
    if key == "effects":
        return isinstance(value, list) and any(isinstance(v, dict) and "name" in v for v in value)
    if key == "counters":
        counts = value.values() if isinstance(value, dict) else ()
        return any(isinstance(count, dict) and "value" in count for count in counts)
    return value is True
