"""Things on a valid sheet that its player probably did not mean."""

from itertools import islice

from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words.names import nearest, own_spellings
from nsbu_cli.words.text import quoted

_KEYS_EXAMINED = 100  # Comparing spellings is slow, and a sheet may hold any number of keys.


def cautions(sheet: Sheet) -> list[str]:
    found = []
    for key in islice(sheet.model_extra or (), _KEYS_EXAMINED):
        if near := nearest(key, own_spellings(Sheet.model_fields), likeness=0.75):
            found.append(f"the key {quoted(key)} is kept but not used. Did you mean '{near}'?")
    defense = sheet.ruleset.defense_skill
    if defense is not None and not sheet.ruleset.injuries:
        found.append(f"defense_skill has no effect, since {sheet.rules} has no injury track.")
    elif defense is not None and defense not in sheet.die_of:
        found.append(
            f"there is no {defense} skill, so no failed check can hurt. "
            "Name another with --house-rule defense_skill=SKILL, or none."
        )
    return found
