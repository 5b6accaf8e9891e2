"""Reading the names of things that exist: checks, effects, counters and the book's entries."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from nsbu_cli.common.name_matching import (
    Spellings,
    identity_spellings,
    shell_safe_name,
    strip_trailing_number,
    trailing_word_spellings,
)
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.parser.numbers import read_count
from nsbu_cli.parser.scope import (
    AMBIGUOUS_COST,
    INEXACT_COST,
    MAX_NAME_TOKENS,
    Cursor,
    ItemList,
    NamedValues,
    SlotMatch,
    SlotResults,
)
from nsbu_cli.parser.tokens import PUNCTUATION
from nsbu_cli.rules.effects.applying_to_rolls import (
    effect_name_spellings,
    effect_spellings,
)
from nsbu_cli.rules.effects.conditions import NAMED_ON_A_ROLL
from nsbu_cli.rules.games.catalogue import catalogue_effect_names
from nsbu_cli.rules.games.definitions import GAMES, difficulty_names
from nsbu_cli.rules.games.ruleset import next_die_size
from nsbu_cli.rules.sheets.attacks import CURRENCY_COUNTERS, DEATH_SAVE, MULTIATTACK
from nsbu_cli.rules.sheets.check_names import prefer_abilities_to_saves
from nsbu_cli.rules.sheets.damage_notation import CONDITIONS
from nsbu_cli.rules.sheets.effects import GROUPS_OF_CHECKS
from nsbu_cli.rules.sheets.sheet import Sheet, all_check_spellings

Reader = Callable[[Cursor], Iterator[SlotMatch]]
SpellingSource = Callable[[Sequence[Sheet]], Spellings]
_CHECK_ALIASES = {"sneak": "stealth", "persuade": "persuasion", "intimidate": "intimidation"}
_CHECK_ALIASES |= {"deceive": "deception", "investigate": "investigation", "hack": "tech"}
_CHECK_ALIASES |= {"tough-save": "tough", "wits-save": "wits", "stunts-save": "stunts"}
_MAX_LISTS = 40
EXACT_ONLY = 1000  # As the shortest abbreviation: none is allowed.

_TREASURE = [*identity_spellings(CURRENCY_COUNTERS), ("gold-pieces", "gold"), ("experience", "xp")]
_STANDARD_COUNTERS = [*identity_spellings(["hp", "temp-hp", "ac", "stress"]), *_TREASURE]
_STANDARD_COUNTERS += [("hit-points", "hp"), ("health", "hp"), ("armor-class", "ac")]
_STANDARD_COUNTERS += [
    *identity_spellings(["tokens", "injury"]),
    *((f"{x}-tokens", "tokens") for x in ("flux", "turbo")),
]


def read_name(
    cursor: Cursor,
    spellings: Spellings,
    min_length: int = 3,
    forms: Callable[[str], Iterable[str]] = lambda stem: (stem,),
) -> Iterator[SlotMatch]:
    """A name from this list. A shell allows any abbreviation that is unique."""
    min_length = min_length if cursor.scope.at_prompt or min_length == EXACT_ONLY else 1
    for end, matched, cost in cursor.names(spellings, min_length, forms):
        first, *others = matched = prefer_abilities_to_saves(matched)
        if others:
            question = f"{quoted(cursor.line.text_between(cursor.position, end))} could be "
            choices = [shell_safe_name(name, spellings) for name in matched]
            yield SlotMatch(
                end, first, AMBIGUOUS_COST, f"{question}{format_list(matched, 'or')}.", choices
            )
        else:
            yield SlotMatch(end, first, cost)


def on_sheet(
    source: SpellingSource, min_length: int = 3, **options: Callable[[str], Iterable[str]]
) -> Reader:
    """A name on the subject's sheet. While nobody is named, it may be on anyone's."""

    def read(cursor: Cursor) -> Iterator[SlotMatch]:
        found = [*read_name(cursor, source(cursor.sheets), min_length, **options)]
        yield from found
        is_exact = found and found[0].cost == 0 and found[0].end == len(cursor.line)
        if not (is_exact or cursor.characters_in("character")):
            others = read_name(cursor, source(cursor.scope.all_sheets), min_length, **options)
            yield from (each._replace(cost=each.cost + 0.5) for each in others if each not in found)

    return read


def read_lists(read: Callable[[Cursor], SlotResults], cursor: Cursor) -> list[list[SlotMatch]]:
    """Each list of such items that starts here, joined by commas or 'and', the longest first."""
    found: dict[int, list[SlotMatch]] = {}  # By where each ends.
    queue = [(cursor.position, list[SlotMatch]())]
    while queue and len(found) < _MAX_LISTS:
        start, earlier = queue.pop(0)
        for item in sorted(
            (e for e in read(cursor.at(start)) if isinstance(e, SlotMatch)), key=lambda e: e.cost
        ):
            if item.end not in found and not (earlier and item.question):
                found[item.end] = [*earlier, item]
                following = item.end + (cursor.line.stem_at(item.end) == ",")
                following += cursor.line.stem_at(following) == "and"
                if item.end < following < len(cursor.line) and not item.question:
                    queue.append((following, found[item.end]))
    return [found[end] for end in sorted(found, reverse=True)]


def list_of(read: Reader) -> Reader:
    """'grit, burglar and lucky', as the comma-separated text that an action takes."""
    return lambda cursor: (
        items[-1]._replace(value=",".join(e.value for e in items), cost=sum(e.cost for e in items))
        for items in read_lists(read, cursor)
    )


def _effect_forms(stem: str) -> Iterable[str]:
    """'blessed' is Bless, 'blind' is Blinded, and 'dodges' is Dodging."""
    return stem, re.sub("e?d$", "", stem), stem[:-1], f"{stem}ed", f"{stem.removesuffix('e')}ing"


def held_effects(sheets: Sequence[Sheet]) -> Spellings:
    return [pair for sheet in sheets for pair in effect_spellings(sheet)]


def known_effects(cursor: Cursor) -> Spellings:
    """The catalogue's, and any that someone at the table has."""
    holders = [
        character for character in cursor.scope.roster.characters if character.has_value("effects")
    ]
    names = catalogue_effect_names(sheet.ruleset for sheet in cursor.sheets)
    names += [effect.name for character in holders for effect in character.sheet.effects]
    return [
        *effect_name_spellings(dict.fromkeys(names)),
        *(("inspiration", n) for n in names if n.endswith(" Inspiration")),
    ]


def _attacks(sheets: Sequence[Sheet]) -> Spellings:
    own = (name for sheet in sheets for name in sheet.attacks)
    return identity_spellings([*own, *(MULTIATTACK for sheet in sheets if sheet.multiattack)])


def _powers(sheets: Sequence[Sheet]) -> Spellings:
    return effect_name_spellings(e.name for s in sheets for e in s.effects if e.kind != "condition")


def _counters(sheets: Sequence[Sheet]) -> Spellings:
    return [
        *identity_spellings(name for sheet in sheets for name in sheet.counters),
        *_STANDARD_COUNTERS,
    ]


def _checks(sheets: Sequence[Sheet]) -> Spellings:
    """With their verbs. Where a game has no saves, a 'tough save' is a Tough check."""
    own = [*dict.fromkeys(all_check_spellings(sheets)), *_attacks(sheets), (DEATH_SAVE, DEATH_SAVE)]
    names = {name for name, _ in own}
    return own + [
        (v, check) for v, check in _CHECK_ALIASES.items() if check in names and v not in names
    ]


read_check = on_sheet(_checks)
read_attack = on_sheet(_attacks, EXACT_ONLY)
read_strike = on_sheet(
    lambda s: [*_attacks(s), *identity_spellings(s[0].ruleset.attack_skills)], EXACT_ONLY
)
read_checks = list_of(
    on_sheet(lambda s: [*all_check_spellings(s), *identity_spellings(GROUPS_OF_CHECKS)])
)
read_held_effect = on_sheet(held_effects, forms=_effect_forms)
read_power = on_sheet(_powers)
_read_sheet_counter = on_sheet(_counters, EXACT_ONLY)


def read_known_effect(cursor: Cursor) -> Iterator[SlotMatch]:
    return read_name(cursor, known_effects(cursor), EXACT_ONLY, _effect_forms)


def read_catalogue_effect(cursor: Cursor) -> Iterator[SlotMatch]:
    return read_name(
        cursor,
        effect_name_spellings(catalogue_effect_names(s.ruleset for s in cursor.scope.all_sheets)),
        EXACT_ONLY,
    )


def read_condition(cursor: Cursor) -> Iterator[SlotMatch]:
    """One that needs no verb ('ogre prone'), or that is its own verb ('brann dodges')."""
    listed = catalogue_effect_names(sheet.ruleset for sheet in cursor.sheets)
    names = identity_spellings(n for n in listed if n.endswith("ing") or n.lower() in CONDITIONS)
    return read_name(cursor, names, EXACT_ONLY, lambda stem: [f"{stem.removesuffix('e')}ing"])


def read_invoked_effect(cursor: Cursor) -> Iterator[SlotMatch]:
    """An effect that is used with a roll. In a contest it may be the other side's."""
    holders = [
        character.sheet
        for character in cursor.scope.roster.characters
        if character.has_value("effects")
    ]
    yield from read_held_effect(cursor)
    if cursor.sheets[0].ruleset.has_hit_points:
        held = {each.name.split()[-1].lower(): each.name for each in cursor.sheets[0].effects}
        names = [(word, held.get(word, name)) for word, name in NAMED_ON_A_ROLL]
        yield from (e._replace(cost=0.75) for e in read_name(cursor, names, EXACT_ONLY))
    yield from (
        e._replace(cost=e.cost + INEXACT_COST)
        for e in read_name(cursor, held_effects(holders), EXACT_ONLY)
    )


def read_their_check(cursor: Cursor) -> Iterator[SlotMatch]:
    """What the other side meets a roll with: a check, or a counter such as its AC."""
    sheets = cursor.scope.sheets_of(cursor.characters_in("versus"))
    counters = identity_spellings(["ac", *(name for sheet in sheets for name in sheet.counters)])
    yield from read_name(cursor, all_check_spellings([*sheets, *cursor.sheets]))
    yield from read_name(cursor, counters, EXACT_ONLY)


def read_clock(cursor: Cursor) -> Iterator[SlotMatch]:
    names = identity_spellings(cursor.scope.roster.clocks.counters)
    return read_name(cursor, [*names, *trailing_word_spellings(names)], EXACT_ONLY)


def read_counter(cursor: Cursor) -> Iterator[SlotMatch]:
    yield from _read_sheet_counter(cursor)
    yield from () if "character" in cursor.values else read_clock(cursor)


def read_treasure(cursor: Cursor) -> Iterator[SlotMatch]:
    """What a party can own together."""
    yield from (*read_clock(cursor), *read_name(cursor, _TREASURE, EXACT_ONLY))


def read_difficulty_name(cursor: Cursor) -> Iterator[SlotMatch]:
    """A named difficulty. A game that has none gets to say so."""
    return read_name(cursor, difficulty_names(sheet.ruleset for sheet in cursor.sheets))


def read_game(cursor: Cursor) -> Iterator[SlotMatch]:
    aliases = [("dnd", "5e"), ("dnd-5e", "5e"), ("d&d", "5e"), ("fifth-edition", "5e")]
    return read_name(cursor, [*identity_spellings(GAMES), *aliases])


def read_choice(cursor: Cursor) -> Iterator[SlotMatch]:
    """One of the words that the parameter's declaration lists. 'severely' is severe."""
    words = identity_spellings(cursor.listed_words)
    for result in read_name(cursor, words, forms=lambda stem: (stem.removesuffix("ly"),)):
        yield result._replace(cost=result.cost + (result.value == "everyone"))  # Else a group.


def default_attack(choose: Callable[[Sheet], Sequence[str]]) -> Reader:
    """The attack that a verb implies, which takes no words. With a choice of several, it asks."""

    def read(cursor: Cursor) -> Iterator[SlotMatch]:
        sheet = cursor.sheets[0]
        names = [name for name in choose(sheet) if name in (*sheet.die_by_check, MULTIATTACK)]
        if names[1:]:
            choices = [f"with {shell_safe_name(name, sheet.spellings)}" for name in names]
            question = f"What does {sheet.name} attack with?"
            yield SlotMatch(cursor.position, names[0], AMBIGUOUS_COST, question, choices)
        elif names:
            yield SlotMatch(cursor.position, names[0])

    return read


def default_attack_names(sheet: Sheet) -> Sequence[str]:
    """A villain's multiattack or its first attack. A hero who has a choice must make it."""
    rolled = [name for name, attack in sheet.attacks.items() if not attack.save]
    if sheet.villain and rolled:
        return [MULTIATTACK] if sheet.multiattack else rolled[:1]
    return [*sheet.attacks] or sheet.ruleset.attack_skills


def weapons(sheet: Sheet, *, ranged: bool) -> Sequence[str]:
    attacks = sheet.attacks.items()
    return [name for name, it in attacks if it.ranged == ranged and not it.save] or ["weapons"]


def _read_book_name(cursor: Cursor, *, monster: bool) -> Iterator[SlotMatch]:
    from nsbu_cli.rules.book import search  # Only a line that seats someone needs it.

    named = search.find_monster_name if monster else search.find_hero_name
    for end in range(
        min(cursor.position + MAX_NAME_TOKENS // 2, len(cursor.line)), cursor.position, -1
    ):
        typed = cursor.line.text_between(cursor.position, end)
        if cursor.line.stems[end - 1] not in PUNCTUATION and (name := named(typed)):
            yield SlotMatch(end, search.matching_alias(name, typed))


def read_book_entry(cursor: Cursor) -> Iterator[SlotMatch]:
    yield from (*_read_book_name(cursor, monster=True), *_read_book_name(cursor, monster=False))


def read_premade_hero(cursor: Cursor) -> Iterator[SlotMatch]:
    return (
        _read_book_name(cursor, monster=False)
        if cursor.scope.roster.game.has_hit_points
        else iter(())
    )


def read_monster(cursor: Cursor) -> Iterator[SlotMatch]:
    """The book's, or a kind of villain that is seated: Goon, for Goon 2."""
    present = {
        strip_trailing_number(sheet.name): None
        for sheet in cursor.scope.all_sheets
        if sheet.villain
    }
    yield from read_name(cursor, identity_spellings(present), EXACT_ONLY)
    yield from (
        _read_book_name(cursor, monster=True) if cursor.scope.roster.game.has_hit_points else ()
    )


def read_monsters(cursor: Cursor) -> Iterator[SlotMatch]:
    """'2 ghouls and an ogre'."""
    for items in read_lists(_read_counted_monster, cursor):
        value = ItemList(item.value for item in items) if items[1:] else items[0].value
        yield SlotMatch(items[-1].end, value, INEXACT_COST)


def _read_counted_monster(cursor: Cursor) -> Iterator[SlotMatch]:
    """One of a kind that is already seated gets a number."""
    counts = [each for each in read_count(cursor) if cursor.stem not in ("a", "an")]
    start = counts[0].end if counts else cursor.position
    while cursor.line.stem_at(start) in ("a", "an", "the", "more", "x"):
        start += 1
    for monster in read_monster(cursor.at(start)):
        is_present = any(
            strip_trailing_number(character.name) == monster.value
            for character in cursor.scope.roster.characters
        )
        count = (
            {"count": counts[0].value} if counts else {"_default_count": 1} if is_present else {}
        )
        yield SlotMatch(monster.end, NamedValues(name=monster.value, **count))


def read_lending_effect(cursor: Cursor) -> Iterator[SlotMatch]:
    """The effect by which a die is lent. If the lender has only one, it need not be named."""
    names = [effect.name for effect in cursor.sheets[0].effects if effect.lends]
    yield from read_name(cursor, identity_spellings(names), EXACT_ONLY)
    question, choices = "With which ability?" * bool(names[1:]), [f'"{name}"' for name in names]
    yield from (
        SlotMatch(cursor.position, name, AMBIGUOUS_COST * bool(question), question, choices)
        for name in names[:1]
    )


def read_larger_die(cursor: Cursor) -> Iterator[SlotMatch]:
    """A check, as the setting that makes its die one size larger."""
    sheet = cursor.sheets[0]
    for check in read_name(cursor, identity_spellings(sheet.all_dice), EXACT_ONLY):
        yield check._replace(value=f"{check.value}=d{next_die_size(sheet.size_of(check.value))}")


def read_helped(cursor: Cursor) -> Iterator[SlotMatch]:
    """In 5e, to help is to give an effect. It takes no words."""
    return (
        SlotMatch(cursor.position, name) for name, _ in known_effects(cursor) if name == "Helped"
    )
