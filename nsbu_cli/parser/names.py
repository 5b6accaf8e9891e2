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
    AMBIGUOUS,
    INEXACT,
    LONGEST_NAME,
    Cursor,
    Each,
    Reading,
    Readings,
    Several,
)
from nsbu_cli.parser.tokens import PUNCTUATION
from nsbu_cli.rules.counters.updating import CURRENCY_COUNTERS
from nsbu_cli.rules.effects.applying_to_rolls import (
    effect_name_spellings,
    effect_spellings,
)
from nsbu_cli.rules.effects.conditions import NAMED_ON_A_ROLL
from nsbu_cli.rules.games.catalogue import catalogue_effect_names
from nsbu_cli.rules.games.definitions import GAMES, difficulty_names
from nsbu_cli.rules.games.die_sizes import next_die_size
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, MULTIATTACK
from nsbu_cli.rules.sheets.check_names import prefer_abilities_to_saves
from nsbu_cli.rules.sheets.damage_notation import CONDITIONS
from nsbu_cli.rules.sheets.effects import GROUPS_OF_CHECKS
from nsbu_cli.rules.sheets.sheet import Sheet, all_check_spellings

Reader = Callable[[Cursor], Iterator[Reading]]
Source = Callable[[Sequence[Sheet]], Spellings]
_VERBS = {"sneak": "stealth", "persuade": "persuasion", "intimidate": "intimidation"}
_VERBS |= {"deceive": "deception", "investigate": "investigation", "hack": "tech"}
_VERBS |= {"tough-save": "tough", "wits-save": "wits", "stunts-save": "stunts"}
_MOST_LISTS = 40
WHOLE = 1000  # As the shortest abbreviation: none is allowed.

_TREASURE = [*identity_spellings(CURRENCY_COUNTERS), ("gold-pieces", "gold"), ("experience", "xp")]
_USUAL_COUNTERS = [*identity_spellings(["hp", "temp-hp", "ac", "stress"]), *_TREASURE]
_USUAL_COUNTERS += [("hit-points", "hp"), ("health", "hp"), ("armor-class", "ac")]
_USUAL_COUNTERS += [
    *identity_spellings(["tokens", "injury"]),
    *((f"{x}-tokens", "tokens") for x in ("flux", "turbo")),
]


def read_name(
    at: Cursor,
    spellings: Spellings,
    shortest: int = 3,
    forms: Callable[[str], Iterable[str]] = lambda stem: (stem,),
) -> Iterator[Reading]:
    """A name from this list. A shell allows any abbreviation that is unique."""
    shortest = shortest if at.scope.at_prompt or shortest == WHOLE else 1
    for end, meant, cost in at.names(spellings, shortest, forms):
        first, *others = meant = prefer_abilities_to_saves(meant)
        if others:
            question = f"{quoted(at.line.text_between(at.position, end))} could be "
            choices = [shell_safe_name(name, spellings) for name in meant]
            yield Reading(end, first, AMBIGUOUS, f"{question}{format_list(meant, 'or')}.", choices)
        else:
            yield Reading(end, first, cost)


def on_sheet(
    source: Source, shortest: int = 3, **options: Callable[[str], Iterable[str]]
) -> Reader:
    """A name on the subject's sheet. While nobody is named, it may be on anyone's."""

    def read(at: Cursor) -> Iterator[Reading]:
        found = [*read_name(at, source(at.sheets), shortest, **options)]
        yield from found
        is_settled = found and found[0].cost == 0 and found[0].end == len(at.line)
        if not (is_settled or at.seats_in("character")):
            others = read_name(at, source(at.scope.all_sheets), shortest, **options)
            yield from (each._replace(cost=each.cost + 0.5) for each in others if each not in found)

    return read


def read_lists(read: Callable[[Cursor], Readings], at: Cursor) -> list[list[Reading]]:
    """Each list of such items that starts here, joined by commas or 'and', the longest first."""
    found: dict[int, list[Reading]] = {}  # By where each ends.
    waiting = [(at.position, list[Reading]())]
    while waiting and len(found) < _MOST_LISTS:
        start, earlier = waiting.pop(0)
        for item in sorted(
            (e for e in read(at.at(start)) if isinstance(e, Reading)), key=lambda e: e.cost
        ):
            if item.end not in found and not (earlier and item.question):
                found[item.end] = [*earlier, item]
                following = item.end + (at.line.stem_at(item.end) == ",")
                following += at.line.stem_at(following) == "and"
                if item.end < following < len(at.line) and not item.question:
                    waiting.append((following, found[item.end]))
    return [found[end] for end in sorted(found, reverse=True)]


def list_of(read: Reader) -> Reader:
    """'grit, burglar and lucky', as the comma-separated text that an action takes."""
    return lambda at: (
        items[-1]._replace(value=",".join(e.value for e in items), cost=sum(e.cost for e in items))
        for items in read_lists(read, at)
    )


def _effect_forms(stem: str) -> Iterable[str]:
    """'blessed' is Bless, 'blind' is Blinded, and 'dodges' is Dodging."""
    return stem, re.sub("e?d$", "", stem), stem[:-1], f"{stem}ed", f"{stem.removesuffix('e')}ing"


def held_effects(sheets: Sequence[Sheet]) -> Spellings:
    return [pair for sheet in sheets for pair in effect_spellings(sheet)]


def known_effects(at: Cursor) -> Spellings:
    """The catalogue's, and any that someone at the table has."""
    holders = [seat for seat in at.scope.roster.characters if seat.has_value("effects")]
    names = catalogue_effect_names(sheet.ruleset for sheet in at.sheets)
    names += [effect.name for seat in holders for effect in seat.sheet.effects]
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
        *_USUAL_COUNTERS,
    ]


def _checks(sheets: Sequence[Sheet]) -> Spellings:
    """With their verbs. Where a game has no saves, a 'tough save' is a Tough check."""
    own = [*dict.fromkeys(all_check_spellings(sheets)), *_attacks(sheets), (DEATH_SAVE, DEATH_SAVE)]
    names = {name for name, _ in own}
    return own + [(v, check) for v, check in _VERBS.items() if check in names and v not in names]


read_check = on_sheet(_checks)
read_attack = on_sheet(_attacks, WHOLE)
read_strike = on_sheet(
    lambda s: [*_attacks(s), *identity_spellings(s[0].ruleset.attack_skills)], WHOLE
)
read_checks = list_of(
    on_sheet(lambda s: [*all_check_spellings(s), *identity_spellings(GROUPS_OF_CHECKS)])
)
read_held = on_sheet(held_effects, forms=_effect_forms)
read_power = on_sheet(_powers)
_read_sheet_counter = on_sheet(_counters, WHOLE)


def read_known_effect(at: Cursor) -> Iterator[Reading]:
    return read_name(at, known_effects(at), WHOLE, _effect_forms)


def read_listed(at: Cursor) -> Iterator[Reading]:
    return read_name(
        at,
        effect_name_spellings(catalogue_effect_names(s.ruleset for s in at.scope.all_sheets)),
        WHOLE,
    )


def read_condition(at: Cursor) -> Iterator[Reading]:
    """One that needs no verb ('ogre prone'), or that is its own verb ('brann dodges')."""
    listed = catalogue_effect_names(sheet.ruleset for sheet in at.sheets)
    names = identity_spellings(n for n in listed if n.endswith("ing") or n.lower() in CONDITIONS)
    return read_name(at, names, WHOLE, lambda stem: [f"{stem.removesuffix('e')}ing"])


def read_invoked(at: Cursor) -> Iterator[Reading]:
    """An effect that is used with a roll. In a contest it may be the other side's."""
    holders = [seat.sheet for seat in at.scope.roster.characters if seat.has_value("effects")]
    yield from read_held(at)
    if at.sheets[0].ruleset.has_hit_points:
        held = {each.name.split()[-1].lower(): each.name for each in at.sheets[0].effects}
        names = [(word, held.get(word, name)) for word, name in NAMED_ON_A_ROLL]
        yield from (e._replace(cost=0.75) for e in read_name(at, names, WHOLE))
    yield from (
        e._replace(cost=e.cost + INEXACT) for e in read_name(at, held_effects(holders), WHOLE)
    )


def read_their_check(at: Cursor) -> Iterator[Reading]:
    """What the other side meets a roll with: a check, or a counter such as its AC."""
    sheets = at.scope.sheets_of(at.seats_in("versus"))
    counters = identity_spellings(["ac", *(name for sheet in sheets for name in sheet.counters)])
    yield from read_name(at, all_check_spellings([*sheets, *at.sheets]))
    yield from read_name(at, counters, WHOLE)


def read_clock(at: Cursor) -> Iterator[Reading]:
    names = identity_spellings(at.scope.roster.clocks.counters)
    return read_name(at, [*names, *trailing_word_spellings(names)], WHOLE)


def read_counter(at: Cursor) -> Iterator[Reading]:
    yield from _read_sheet_counter(at)
    yield from () if "character" in at.values else read_clock(at)


def read_treasure(at: Cursor) -> Iterator[Reading]:
    """What a party can own together."""
    yield from (*read_clock(at), *read_name(at, _TREASURE, WHOLE))


def read_level(at: Cursor) -> Iterator[Reading]:
    """A named difficulty. A game that has none gets to say so."""
    return read_name(at, difficulty_names(sheet.ruleset for sheet in at.sheets))


def read_game(at: Cursor) -> Iterator[Reading]:
    aliases = [("dnd", "5e"), ("dnd-5e", "5e"), ("d&d", "5e"), ("fifth-edition", "5e")]
    return read_name(at, [*identity_spellings(GAMES), *aliases])


def read_choice(at: Cursor) -> Iterator[Reading]:
    """One of the words that the parameter's declaration lists. 'severely' is severe."""
    words = identity_spellings(at.listed_words)
    for reading in read_name(at, words, forms=lambda stem: (stem.removesuffix("ly"),)):
        yield reading._replace(cost=reading.cost + (reading.value == "everyone"))  # Else a group.


def usual_attack(choose: Callable[[Sheet], Sequence[str]]) -> Reader:
    """The attack that a verb implies, which takes no words. With a choice of several, it asks."""

    def read(at: Cursor) -> Iterator[Reading]:
        sheet = at.sheets[0]
        names = [name for name in choose(sheet) if name in (*sheet.die_by_check, MULTIATTACK)]
        if names[1:]:
            choices = [f"with {shell_safe_name(name, sheet.spellings)}" for name in names]
            question = f"What does {sheet.name} attack with?"
            yield Reading(at.position, names[0], AMBIGUOUS, question, choices)
        elif names:
            yield Reading(at.position, names[0])

    return read


def any_attack(sheet: Sheet) -> Sequence[str]:
    """A villain's multiattack or its first attack. A hero who has a choice must make it."""
    rolled = [name for name, attack in sheet.attacks.items() if not attack.save]
    if sheet.villain and rolled:
        return [MULTIATTACK] if sheet.multiattack else rolled[:1]
    return [*sheet.attacks] or sheet.ruleset.attack_skills


def weapons(sheet: Sheet, *, ranged: bool) -> Sequence[str]:
    attacks = sheet.attacks.items()
    return [name for name, it in attacks if it.ranged == ranged and not it.save] or ["weapons"]


def _in_book(at: Cursor, *, monster: bool) -> Iterator[Reading]:
    from nsbu_cli.rules.book import search  # Only a line that seats someone needs it.

    named = search.find_monster_name if monster else search.find_hero_name
    for end in range(min(at.position + LONGEST_NAME // 2, len(at.line)), at.position, -1):
        typed = at.line.text_between(at.position, end)
        if at.line.stems[end - 1] not in PUNCTUATION and (name := named(typed)):
            yield Reading(end, search.matching_alias(name, typed))


def read_book_entry(at: Cursor) -> Iterator[Reading]:
    yield from (*_in_book(at, monster=True), *_in_book(at, monster=False))


def read_ready_hero(at: Cursor) -> Iterator[Reading]:
    return _in_book(at, monster=False) if at.scope.roster.game.has_hit_points else iter(())


def read_monster(at: Cursor) -> Iterator[Reading]:
    """The book's, or a kind of villain that is seated: Goon, for Goon 2."""
    kinds = {
        strip_trailing_number(sheet.name): None for sheet in at.scope.all_sheets if sheet.villain
    }
    yield from read_name(at, identity_spellings(kinds), WHOLE)
    yield from _in_book(at, monster=True) if at.scope.roster.game.has_hit_points else ()


def read_monsters(at: Cursor) -> Iterator[Reading]:
    """'2 ghouls and an ogre'."""
    for items in read_lists(_read_counted_monster, at):
        value = Each(item.value for item in items) if items[1:] else items[0].value
        yield Reading(items[-1].end, value, INEXACT)


def _read_counted_monster(at: Cursor) -> Iterator[Reading]:
    """One of a kind that is already seated gets a number."""
    counts = [each for each in read_count(at) if at.stem not in ("a", "an")]
    start = counts[0].end if counts else at.position
    while at.line.stem_at(start) in ("a", "an", "the", "more", "x"):
        start += 1
    for kind in read_monster(at.at(start)):
        is_seated = any(
            strip_trailing_number(seat.name) == kind.value for seat in at.scope.roster.characters
        )
        count = {"count": counts[0].value} if counts else {"_usual_count": 1} if is_seated else {}
        yield Reading(kind.end, Several(name=kind.value, **count))


def read_loan(at: Cursor) -> Iterator[Reading]:
    """The effect by which a die is lent. If the lender has only one, it need not be named."""
    names = [effect.name for effect in at.sheets[0].effects if effect.lends]
    yield from read_name(at, identity_spellings(names), WHOLE)
    question, choices = "With which ability?" * bool(names[1:]), [f'"{name}"' for name in names]
    yield from (
        Reading(at.position, name, AMBIGUOUS * bool(question), question, choices)
        for name in names[:1]
    )


def read_larger_die(at: Cursor) -> Iterator[Reading]:
    """A check, as the setting that makes its die one size larger."""
    sheet = at.sheets[0]
    for check in read_name(at, identity_spellings(sheet.all_dice), WHOLE):
        yield check._replace(value=f"{check.value}=d{next_die_size(sheet.size_of(check.value))}")


def read_helped(at: Cursor) -> Iterator[Reading]:
    """In 5e, to help is to give an effect. It takes no words."""
    return (Reading(at.position, name) for name, _ in known_effects(at) if name == "Helped")
