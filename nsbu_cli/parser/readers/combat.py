"""Readers for attacks, spells, their targets, and a monster's special actions."""

from collections.abc import Callable, Iterator, Sequence

from nsbu_cli.common.name_matching import Spellings, identity_spellings, shell_safe_name, slug
from nsbu_cli.parser.readers.characters import is_at_a_character, read_characters
from nsbu_cli.parser.readers.checks import attack_spellings, suggest_attacks
from nsbu_cli.parser.readers.free_text import read_new_name
from nsbu_cli.parser.readers.lookup import EXACT_ONLY, on_sheet, read_lists, read_name
from nsbu_cli.parser.readers.numbers import read_count
from nsbu_cli.parser.scope import Selection
from nsbu_cli.parser.slots import (
    AMBIGUOUS_COST,
    Cursor,
    Reader,
    SlotMatch,
    SlotResults,
    SlotType,
    SlotTypes,
    Suggestions,
)
from nsbu_cli.parser.vocabulary import is_misspelling
from nsbu_cli.rules.sheets.attacks import MULTIATTACK
from nsbu_cli.rules.sheets.sheet import Sheet

_MAX_RAYS = 12


def spell_spellings(cursor: Cursor) -> Spellings:
    if not cursor.sheets[0].ruleset.has_hit_points:
        return []
    from nsbu_cli.rules.book.spells import spell_names  # Most lines need no spells.

    return identity_spellings(spell_names())


def read_spell(cursor: Cursor) -> Iterator[SlotMatch]:
    return read_name(cursor, spell_spellings(cursor), EXACT_ONLY)


def read_unlisted_spell(cursor: Cursor) -> SlotResults:
    """Read a new spell's name. It needs quotes if it resembles a listed spell or has a target."""
    listed = [slug(name) for name, _ in spell_spellings(cursor)]
    for each in read_new_name(cursor):
        name = slug(each.value) if isinstance(each, SlotMatch) and cursor.stem else ""
        words = name.split("-")
        is_near = any(is_misspelling(name, spell) for spell in listed)
        later = range(cursor.position + 1, each[0]) if name else ()
        has_a_target = any(is_at_a_character(cursor.at(n)) for n in later)
        if name in listed or not (is_near or has_a_target or {"on", "at"} & {*words}):
            yield each


def read_split_targets(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read 'two at the ogre and one at goblin 1' as a list in which names repeat."""
    for counts in read_lists(_read_target_count, cursor):
        files = tuple(file for count in counts for file in count.value)
        yield SlotMatch(counts[-1].end, Selection.group(files), sum(count.cost for count in counts))


def _read_target_count(cursor: Cursor) -> Iterator[SlotMatch]:
    for count in read_count(cursor):
        end = count.end + (cursor.line.stem_at(count.end) in ("ray", "dart", "beam", "missile"))
        if cursor.line.stem_at(end) in ("at", "on") and 0 < count.value <= _MAX_RAYS:
            start = end + 1 + (cursor.line.stem_at(end + 1) == "the")
            for each in read_characters(cursor.at(start)):
                if not (each.value.is_group or each.question):
                    yield each._replace(value=each.value.files * count.value)


def _legendary_spellings(sheets: Sequence[Sheet]) -> Spellings:
    actions = [each for s in sheets if s.features for each in s.features.legendary_actions]
    names = {slug(name): name for each in actions for name in (*each.uses_one_of, each.name)}
    return [*names.items()]


def read_action_out_of_turn(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a legendary action on another's turn, when 'tail attack' is not the ordinary attack."""
    turns, files = cursor.scope.roster.turns, cursor.files_in("character")
    features = cursor.sheets[0].features
    if features and turns and files and turns.current != files[0].character_id:
        names = identity_spellings(each.name for each in features.legendary_actions)
        yield from read_name(cursor, names, EXACT_ONLY)


def _other_action_spellings(sheets: Sequence[Sheet]) -> Spellings:
    features = [sheet.features for sheet in sheets if sheet.features]
    names = [name for each in features for name in (*each.other_actions, *each.reactions)]
    return [(slug(name.partition(" (")[0]), name.partition(" (")[0]) for name in names]


read_legendary_action = on_sheet(_legendary_spellings, EXACT_ONLY)
read_other_action = on_sheet(_other_action_spellings, EXACT_ONLY)
read_attack = on_sheet(attack_spellings, EXACT_ONLY)
read_strike = on_sheet(
    lambda s: [*attack_spellings(s), *identity_spellings(s[0].ruleset.attack_skills)], EXACT_ONLY
)


def default_attack(choose: Callable[[Sheet], Sequence[str]]) -> Reader:
    """Return a reader for the attack that a verb implies. It asks if there are several."""

    def read(cursor: Cursor) -> Iterator[SlotMatch]:
        sheet = cursor.sheets[0]
        names = [name for name in choose(sheet) if name in (*sheet.die_by_check, MULTIATTACK)]
        if names[1:]:
            comma = "," * (cursor.stem == "with")  # As in 'with rapier, with advantage'.
            choices = [f"with {shell_safe_name(name, sheet.spellings)}{comma}" for name in names]
            question = f"What does {sheet.name} attack with?"
            yield SlotMatch(cursor.position, names[0], AMBIGUOUS_COST, question, choices)
        elif names:
            yield SlotMatch(cursor.position, names[0])

    return read


def default_attack_names(sheet: Sheet) -> Sequence[str]:
    """Return a villain's multiattack or first attack, or else all of a character's attacks."""
    rolled = [name for name, attack in sheet.attacks.items() if not attack.save]
    if sheet.villain and rolled:
        return [MULTIATTACK] if sheet.multiattack else rolled[:1]
    return [*sheet.attacks] or sheet.ruleset.attack_skills


def weapons(sheet: Sheet, *, ranged: bool) -> Sequence[str]:
    attacks = sheet.attacks.items()
    return [name for name, each in attacks if each.ranged == ranged and not each.save] or [
        "weapons"
    ]


def _suggest_spells(cursor: Cursor) -> Suggestions:
    casting = cursor.sheets[0].spellcasting
    return ((slug(name), "a spell") for name in (casting.spells if casting else ()))


SLOT_TYPES: SlotTypes = {
    "attack": SlotType(read_attack, "check", suggest_attacks, "check"),
    "strike": SlotType(read_strike, "check", suggest_attacks, "check"),
    "default_attack": SlotType(default_attack(default_attack_names)),
    "default_shot": SlotType(default_attack(lambda sheet: weapons(sheet, ranged=True))),
    "default_blade": SlotType(default_attack(lambda sheet: weapons(sheet, ranged=False))),
    "default_shove": SlotType(default_attack(lambda _: ("athletics", "brawl", "fight"))),
    "default_punch": SlotType(default_attack(lambda _: ("brawl", "fight"))),
    "default_breath": SlotType(default_attack(lambda s: [n for n in s.attacks if "breath" in n])),
    "spell": SlotType(read_unlisted_spell),
    "listed_spell": SlotType(read_spell, "", _suggest_spells),
    "split": SlotType(read_split_targets, colour="name"),
    "legendary": SlotType(read_legendary_action),
    "out_of_turn": SlotType(read_action_out_of_turn),
    "other_action": SlotType(read_other_action),
}
