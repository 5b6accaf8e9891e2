"""Readers for the names of effects, counters, skills, games and the book's entries."""

import re
from collections.abc import Iterable, Iterator, Sequence

from nsbu_cli.common.name_matching import (
    Spellings,
    identity_spellings,
    shell_safe_name,
    slug,
    strip_trailing_number,
    trailing_word_spellings,
)
from nsbu_cli.common.parameters import ValueKind
from nsbu_cli.parser.readers.characters import read_characters
from nsbu_cli.parser.readers.checks import suggest_checks
from nsbu_cli.parser.readers.lookup import EXACT_ONLY, list_of, on_sheet, read_lists, read_name
from nsbu_cli.parser.readers.numbers import read_count, read_integer, read_word
from nsbu_cli.parser.scope import Scope
from nsbu_cli.parser.slots import (
    AMBIGUOUS_COST,
    INEXACT_COST,
    MAX_NAME_TOKENS,
    Cursor,
    ItemList,
    NamedValues,
    SlotMatch,
    SlotResults,
    SlotType,
    SlotTypes,
    Suggestions,
    either,
)
from nsbu_cli.parser.tokens import PUNCTUATION
from nsbu_cli.rules.effects.applying_to_rolls import effect_name_spellings, effect_spellings
from nsbu_cli.rules.effects.conditions import NAMED_ON_A_ROLL
from nsbu_cli.rules.games.catalogue import catalogue_effect_names, load_catalogue
from nsbu_cli.rules.games.definitions import GAMES
from nsbu_cli.rules.games.ruleset import next_die_size
from nsbu_cli.rules.sheets.attacks import CURRENCY_COUNTERS
from nsbu_cli.rules.sheets.damage_notation import CONDITIONS
from nsbu_cli.rules.sheets.effects import GROUPS_OF_CHECKS, parse_effect
from nsbu_cli.rules.sheets.sheet import Sheet, all_check_spellings

_TREASURE = [*identity_spellings(CURRENCY_COUNTERS), ("gold-pieces", "gold"), ("experience", "xp")]
_STANDARD_COUNTERS = [*identity_spellings(["hp", "temp-hp", "ac", "stress", "injury"]), *_TREASURE]
_STANDARD_COUNTERS += [("hit-points", "hp"), ("health", "hp"), ("armor-class", "ac")]
_STANDARD_COUNTERS += [(name, "tokens") for name in ("tokens", "flux-tokens", "turbo-tokens")]


def _effect_forms(stem: str) -> Iterable[str]:
    """Return the words that a stem may stand for: Bless for 'blessed', Dodging for 'dodges'."""
    return stem, re.sub("e?d$", "", stem), stem[:-1], f"{stem}ed", f"{stem.removesuffix('e')}ing"


def held_effects(sheets: Sequence[Sheet]) -> Spellings:
    return [pair for sheet in sheets for pair in effect_spellings(sheet)]


def known_effects(cursor: Cursor) -> Spellings:
    """Return the catalogue's effects, and any that a character has."""
    names = catalogue_effect_names(sheet.ruleset for sheet in cursor.sheets)
    names += _effects_at_table(cursor.scope)
    aliases = (("inspiration", name) for name in names if name.endswith(" Inspiration"))
    return [*effect_name_spellings(dict.fromkeys(names)), *aliases]


def _effects_at_table(scope: Scope) -> Iterable[str]:
    holders = (file for file in scope.roster.characters if file.has_value("effects"))
    names = (effect.name for file in holders for effect in file.sheet.effects)
    return scope.cached(_effects_at_table, lambda: dict.fromkeys(names))


def _power_spellings(sheets: Sequence[Sheet]) -> Spellings:
    return effect_name_spellings(e.name for s in sheets for e in s.effects if e.kind != "condition")


def _counter_spellings(sheets: Sequence[Sheet]) -> Spellings:
    names = (name for sheet in sheets for name in sheet.counters)
    return [*identity_spellings(names), *_STANDARD_COUNTERS]


read_checks = list_of(
    on_sheet(lambda s: [*all_check_spellings(s), *identity_spellings(GROUPS_OF_CHECKS)])
)
read_held_effect = on_sheet(held_effects, forms=_effect_forms)
read_power = on_sheet(_power_spellings)
_read_sheet_counter = on_sheet(_counter_spellings, EXACT_ONLY)


def read_known_effect(cursor: Cursor) -> Iterator[SlotMatch]:
    return read_name(cursor, known_effects(cursor), EXACT_ONLY, _effect_forms)


def read_catalogue_effect(cursor: Cursor) -> Iterator[SlotMatch]:
    names = catalogue_effect_names(sheet.ruleset for sheet in cursor.scope.all_sheets)
    return read_name(cursor, effect_name_spellings(names), EXACT_ONLY)


def read_condition(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a condition that needs no verb ('ogre prone'), or is a verb ('brann dodges')."""
    listed = catalogue_effect_names(sheet.ruleset for sheet in cursor.sheets)
    names = identity_spellings(n for n in listed if n.endswith("ing") or n.lower() in CONDITIONS)
    return read_name(cursor, names, EXACT_ONLY, lambda stem: [f"{stem.removesuffix('e')}ing"])


def read_invoked_effect(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read an effect that is used with a roll. In a contest it may be the other side's."""
    scope, sheet = cursor.scope, cursor.sheets[0]
    if cursor.text.isdigit() and cursor.position + 1 == len(cursor.line):
        return  # It is the DC, so no sheet needs to be searched.
    yield from read_held_effect(cursor)
    if sheet.ruleset.has_hit_points:
        held = {each.name.split()[-1].lower(): each.name for each in sheet.effects}
        names = [(word, held.get(word, name)) for word, name in NAMED_ON_A_ROLL]
        yield from (e._replace(cost=0.75) for e in read_name(cursor, names, EXACT_ONLY))
    others = read_name(cursor, effect_name_spellings(_effects_at_table(scope)), EXACT_ONLY)
    yield from (each._replace(cost=each.cost + INEXACT_COST) for each in others)


def read_clock(cursor: Cursor) -> Iterator[SlotMatch]:
    names = identity_spellings(cursor.scope.roster.clocks.counters)
    return read_name(cursor, [*names, *trailing_word_spellings(names)], EXACT_ONLY)


def read_counter(cursor: Cursor) -> Iterator[SlotMatch]:
    yield from _read_sheet_counter(cursor)
    yield from () if "character" in cursor.values else read_clock(cursor)


def read_treasure(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read the name of a counter that the party can share."""
    yield from (*read_clock(cursor), *read_name(cursor, _TREASURE, EXACT_ONLY))


def read_game(cursor: Cursor) -> Iterator[SlotMatch]:
    aliases = [("dnd", "5e"), ("dnd-5e", "5e"), ("d&d", "5e"), ("fifth-edition", "5e")]
    return read_name(cursor, [*identity_spellings(GAMES), *aliases])


def read_choice(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read one of the parameter's declared choices, or its adverb, such as 'severely'."""
    words = identity_spellings(cursor.listed_words)
    for result in read_name(cursor, words, forms=lambda stem: (stem.removesuffix("ly"),)):
        yield result._replace(cost=result.cost + (result.value == "everyone"))  # Else a group.


def _read_book_name(cursor: Cursor, *, monster: bool) -> Iterator[SlotMatch]:
    from nsbu_cli.rules.book import search  # Only a line that adds a character needs it.

    find = search.find_monster_name if monster else search.find_hero_name
    line, start = cursor.line, cursor.position
    for end in range(min(start + MAX_NAME_TOKENS // 2, len(line)), start, -1):
        typed = line.text_between(start, end)
        if line.stems[end - 1] not in PUNCTUATION and (name := find(typed)):
            yield SlotMatch(end, search.matching_alias(name, typed))


def read_book_entry(cursor: Cursor) -> Iterator[SlotMatch]:
    yield from (*_read_book_name(cursor, monster=True), *_read_book_name(cursor, monster=False))


def read_premade_hero(cursor: Cursor) -> Iterator[SlotMatch]:
    if cursor.scope.roster.game.has_hit_points:
        yield from _read_book_name(cursor, monster=False)


def read_monster(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a monster from the book, or a villain's name without its number: Goon, for Goon 2."""
    villains = (sheet.name for sheet in cursor.scope.all_sheets if sheet.villain)
    names = dict.fromkeys(map(strip_trailing_number, villains))
    yield from read_name(cursor, identity_spellings(names), EXACT_ONLY)
    if cursor.scope.roster.game.has_hit_points:
        yield from _read_book_name(cursor, monster=True)


def read_monsters(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a list of monsters with counts, such as '2 ghouls and an ogre'."""
    for items in read_lists(_read_counted_monster, cursor):
        value = ItemList(item.value for item in items) if items[1:] else items[0].value
        yield SlotMatch(items[-1].end, value, INEXACT_COST)


def _read_counted_monster(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a count and a monster. If one is present, the count defaults to 1, which numbers it."""
    counts = [each for each in read_count(cursor) if cursor.stem not in ("a", "an")]
    start = counts[0].end if counts else cursor.position
    while cursor.line.stem_at(start) in ("a", "an", "the", "more", "x"):
        start += 1
    for monster in read_monster(cursor.at(start)):
        present = (strip_trailing_number(file.name) for file in cursor.scope.roster.characters)
        default = {"_default_count": 1} if monster.value in present else {}
        count = {"count": counts[0].value} if counts else default
        yield SlotMatch(monster.end, NamedValues(name=monster.value, **count))


def read_lending_effect(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read the effect that lends a die. It may be omitted if the lender has only one."""
    names = [effect.name for effect in cursor.sheets[0].effects if effect.lends]
    yield from read_name(cursor, identity_spellings(names), EXACT_ONLY)
    if names[1:]:
        choices = [f'"{name}"' for name in names]
        yield SlotMatch(cursor.position, names[0], AMBIGUOUS_COST, "With which ability?", choices)
    elif names:
        yield SlotMatch(cursor.position, names[0])


def read_larger_die(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a check, and return the setting that makes its die one size larger."""
    sheet = cursor.sheets[0]
    for check in read_name(cursor, identity_spellings(sheet.all_dice), EXACT_ONLY):
        yield check._replace(value=f"{check.value}=d{next_die_size(sheet.size_of(check.value))}")


def read_helped(cursor: Cursor) -> Iterator[SlotMatch]:
    """Match no words, and return 5e's Helped effect if the game has it."""
    if "Helped" in dict(known_effects(cursor)):
        yield SlotMatch(cursor.position, "Helped")


def _read_first_game(cursor: Cursor) -> SlotResults:
    return () if cursor.scope.roster.characters else read_game(cursor)


def _read_new_skill(cursor: Cursor) -> SlotResults:
    """Read any word as a skill in a list or for a new character, since no sheet has it yet."""
    is_list = cursor.line.stem_at(cursor.position + 1) in PUNCTUATION
    return read_word(cursor) if is_list or cursor.signature.name == "new_character" else ()


def _suggest_held_effects(cursor: Cursor) -> Suggestions:
    for effect in cursor.sheets[0].effects:
        yield shell_safe_name(effect.name), effect.description


def suggest_known_effects(cursor: Cursor) -> Suggestions:
    for name, listing in load_catalogue(cursor.sheets[0].ruleset.catalogue).entries.items():
        yield shell_safe_name(name), parse_effect(listing.values).description


def _suggest_clocks(cursor: Cursor) -> Suggestions:
    return ((name, str(count)) for name, count in cursor.scope.roster.clocks.counters.items())


def suggest_counters(cursor: Cursor) -> Suggestions:
    yield from ((name, str(count)) for name, count in cursor.sheets[0].counters.items())
    yield from () if "character" in cursor.values else _suggest_clocks(cursor)


def _suggest_choices(cursor: Cursor) -> Suggestions:
    return ((word, "") for word in cursor.listed_words)


def _suggest_monsters(cursor: Cursor) -> Suggestions:
    from nsbu_cli.rules.book.loading import monster_names  # Seldom needed.

    if cursor.scope.roster.game.has_hit_points:
        yield from ((slug(name), "a monster") for name in monster_names())


def _suggest_heroes(cursor: Cursor) -> Suggestions:
    from nsbu_cli.rules.book.loading import hero_names  # Seldom needed.

    if cursor.scope.roster.game.has_hit_points:
        yield from ((slug(name), "a ready hero") for name in hero_names())


SLOT_TYPES: SlotTypes = {
    ValueKind.TEMPLATE_SHEET: SlotType(
        either(read_book_entry, read_characters), "character", _suggest_heroes
    ),
    ValueKind.EFFECT: SlotType(list_of(read_held_effect), "effect", _suggest_held_effects),
    ValueKind.GAME: SlotType(
        read_game, "game", lambda _: ((n, g.tagline) for n, g in GAMES.items())
    ),
    "larger": SlotType(read_larger_die),
    **dict.fromkeys(
        ["on", "proficient", "expertise"],
        SlotType(either(read_checks, _read_new_skill), "check", suggest_checks, "check"),
    ),
    "effects": SlotType(read_invoked_effect, "effect", _suggest_held_effects),
    "held": SlotType(read_held_effect, "effect", _suggest_held_effects),
    "power": SlotType(read_power, "effect", _suggest_held_effects),
    "loan": SlotType(read_lending_effect),
    "listed": SlotType(read_catalogue_effect, "", suggest_known_effects),
    "helped": SlotType(read_helped),
    "effect": SlotType(list_of(read_known_effect), "effect", suggest_known_effects),
    "condition": SlotType(read_condition),
    "counter": SlotType(read_counter, "counter", suggest_counters),
    "clock": SlotType(read_clock, "counter", _suggest_clocks),
    "treasure": SlotType(read_treasure),
    "premade_hero": SlotType(read_premade_hero, "", _suggest_heroes),
    "monster": SlotType(read_monster, "", _suggest_monsters),
    "monsters": SlotType(read_monsters, "", _suggest_monsters),
    "first_game": SlotType(_read_first_game),
    "choice": SlotType(read_choice, "", _suggest_choices),
    "choice_or_number": SlotType(either(read_integer, read_choice), "number", _suggest_choices),
}
