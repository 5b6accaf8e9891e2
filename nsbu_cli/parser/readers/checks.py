"""Readers for checks and named difficulties."""

from collections.abc import Iterator, Sequence

from nsbu_cli.common.name_matching import Spellings, identity_spellings
from nsbu_cli.common.parameters import ValueKind
from nsbu_cli.parser.readers.lookup import EXACT_ONLY, on_sheet, read_name
from nsbu_cli.parser.slots import Cursor, SlotMatch, SlotType, SlotTypes, Suggestions
from nsbu_cli.rules.games.definitions import difficulty_names
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, MULTIATTACK
from nsbu_cli.rules.sheets.sheet import Sheet, all_check_spellings

_CHECK_ALIASES = {"sneak": "stealth", "persuade": "persuasion", "intimidate": "intimidation"}
_CHECK_ALIASES |= {"deceive": "deception", "investigate": "investigation", "hack": "tech"}
_CHECK_ALIASES |= {"tough-save": "tough", "wits-save": "wits", "stunts-save": "stunts"}


def attack_spellings(sheets: Sequence[Sheet]) -> Spellings:
    own = (name for sheet in sheets for name in sheet.attacks)
    return identity_spellings([*own, *(MULTIATTACK for sheet in sheets if sheet.multiattack)])


def _check_spellings(sheets: Sequence[Sheet]) -> Spellings:
    """Return the spellings of checks and attacks, with aliases such as 'sneak' and 'tough save'."""
    own = [
        *dict.fromkeys(all_check_spellings(sheets)),
        *attack_spellings(sheets),
        (DEATH_SAVE, DEATH_SAVE),
    ]
    names = {name for name, _ in own}
    return own + [
        (v, check) for v, check in _CHECK_ALIASES.items() if check in names and v not in names
    ]


read_check = on_sheet(_check_spellings)


def read_their_check(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read the opponent's check, or a counter of theirs such as AC."""
    sheets = cursor.scope.sheets_of(cursor.files_in("versus"))
    counters = identity_spellings(["ac", *(name for sheet in sheets for name in sheet.counters)])
    yield from read_name(cursor, all_check_spellings([*sheets, *cursor.sheets]))
    yield from read_name(cursor, counters, EXACT_ONLY)


def read_difficulty_name(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a named difficulty, even in a game without any, so that the rules can refuse it."""
    return read_name(cursor, difficulty_names(sheet.ruleset for sheet in cursor.sheets))


def suggest_attacks(cursor: Cursor) -> Suggestions:
    for name, attack in cursor.sheets[0].attacks.items():
        save = attack.save and f"{attack.save.check} DC {attack.save.dc}, {attack.save.damage}"
        yield name, (save or f"{attack.bonus:+}, {attack.damage}").rstrip(", ")


def suggest_checks(cursor: Cursor) -> Suggestions:
    """Suggest attacks, then checks, with the character's best first."""
    sheet = cursor.sheets[0]
    yield from suggest_attacks(cursor)
    bonuses = sheet.check_bonuses
    for check in sorted(bonuses, key=lambda check: -bonuses[check] - sheet.size_of(check) / 2):
        yield check, f"d{sheet.size_of(check)}" + f" {bonuses[check]:+}" * bool(bonuses[check])
    yield from [("death-save", "d20")] * sheet.needs_death_saves


def suggest_difficulties(cursor: Cursor) -> Suggestions:
    return ((name, f"{step:+}") for name, step in cursor.sheets[0].ruleset.difficulties.items())


SLOT_TYPES: SlotTypes = {
    ValueKind.CHECK: SlotType(read_check, "check", suggest_checks, "check"),
    "any_check": SlotType(read_check, "check", suggest_checks, "check"),
    "their_check": SlotType(read_their_check, "check", colour="check"),
    "level": SlotType(read_difficulty_name, "", suggest_difficulties),
}
