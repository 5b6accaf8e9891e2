"""The kinds of value that a slot can hold: how each is read, completed and asked for."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, get_origin

from nsbu_cli.common.name_matching import shell_safe_name, slug
from nsbu_cli.common.parameters import Parameter, ValueKind
from nsbu_cli.parser import fight_names, names, numbers
from nsbu_cli.parser import free_text as text
from nsbu_cli.parser.patterns import Slot
from nsbu_cli.parser.people import read_people
from nsbu_cli.parser.scope import Cursor, Reading, Readings
from nsbu_cli.parser.tokens import PUNCTUATION
from nsbu_cli.rules.games.catalogue import load_catalogue
from nsbu_cli.rules.games.definitions import GAMES
from nsbu_cli.rules.sheets.effects import parse_effect

Suggestions = Iterable[tuple[str, str]]  # Each word, with a short description.


class Kind(NamedTuple):
    read: Callable[[Cursor], Readings]
    noun: str = ""  # As in "There is no check 'x'". Empty if any word could be one.
    suggest: Callable[[Cursor], Suggestions] = lambda _: ()
    colour: str = ""


def _either(*readers: Callable[[Cursor], Readings]) -> Callable[[Cursor], Readings]:
    return lambda at: (reading for read in readers for reading in read(at))


def _villains(at: Cursor) -> Iterator[Reading]:
    return (e for e in read_people(at) if all(seat.has_value("villain") for seat in e.value.seats))


def _heroes_as_one(at: Cursor) -> Iterator[Reading]:
    everybody = tuple(at.scope.roster.present_heroes)
    return (e for e in read_people(at) if e.value.is_group and e.value.seats == everybody)


def _whole_name(at: Cursor) -> Iterator[Reading]:
    """A name that is a line by itself needs three letters, as a check does."""
    is_long = len(at.line.text_between(at.position, len(at.line))) > 2
    named = (each for each in read_people(at) if is_long or not each.cost)
    return (
        each
        for each in named
        if each.end == len(at.line) and not (at.position or each.value.is_group)
    )


def _anything(at: Cursor) -> Iterator[Reading]:
    return (Reading(end, None) for end in range(at.position, len(at.line) + 1))


def _rest_as_typed(at: Cursor) -> Iterator[Reading]:
    if at.position < len(at.line):
        token = at.line.tokens[at.position]
        is_whole = at.position + 1 == len(at.line)
        yield Reading(len(at.line), token.text if is_whole else at.line.text[token.start :])


def _file(at: Cursor) -> Iterator[Reading]:
    """Its name may have spaces, so it goes on until an option starts."""
    options = {value.option_name for value in at.signature.parameters.values() if value.option_name}
    for end in range(at.position + 1, len(at.line) + 1):
        is_a_word = at.position < end - 1 < len(at.line) - 1 and at.line.starts_word(end - 1)
        if at.line.tokens[end - 1].is_flag or (is_a_word and at.line.stems[end - 1] in options):
            return
        if at.line.starts_word(end):
            yield Reading(end, at.line.text_between(at.position, end), end / 100)


def _characters(at: Cursor) -> Suggestions:
    """After an attacker's name, the other side comes first."""
    roster, own = at.scope.roster, at.seats_in("character")
    is_villain = bool(own and own[0].has_value("villain"))
    for seat in sorted(roster.playable, key=lambda s: s.sheet.villain == (is_villain or not own)):
        sheet = seat.sheet
        facts = [
            "villain" if sheet.villain else "hero",
            sheet.hp and f"hp {sheet.hp}",
            sheet.injury,
        ]
        if seat not in own:
            word = roster.short_name(seat) if at.scope.at_prompt else shell_safe_name(seat.name)
            yield word, ", ".join(filter(None, facts))
    yield from [("everyone", "all the heroes")] * bool(roster.present_heroes[1:] and not own)


def _attacks(at: Cursor) -> Suggestions:
    for name, attack in at.sheets[0].attacks.items():
        save = attack.save and f"{attack.save.check} DC {attack.save.dc}, {attack.save.damage}"
        yield name, (save or f"{attack.bonus:+}, {attack.damage}").rstrip(", ")


def _checks(at: Cursor) -> Suggestions:
    """Attacks, and then the checks at which the character is best."""
    sheet = at.sheets[0]
    yield from _attacks(at)
    bonuses = sheet.check_bonuses
    for check in sorted(bonuses, key=lambda check: -bonuses[check] - sheet.size_of(check) / 2):
        yield check, f"d{sheet.size_of(check)}" + f" {bonuses[check]:+}" * bool(bonuses[check])
    yield from [("death-save", "d20")] * sheet.needs_death_saves


def _held(at: Cursor) -> Suggestions:
    return ((shell_safe_name(effect.name), effect.description) for effect in at.sheets[0].effects)


def _known_effects(at: Cursor) -> Suggestions:
    for name, listing in load_catalogue(at.sheets[0].ruleset.catalogue).entries.items():
        yield shell_safe_name(name), parse_effect(listing.values).description


def _clocks(at: Cursor) -> Suggestions:
    return ((name, str(count)) for name, count in at.scope.roster.clocks.counters.items())


def _counters(at: Cursor) -> Suggestions:
    yield from ((name, str(count)) for name, count in at.sheets[0].counters.items())
    yield from () if "character" in at.values else _clocks(at)


def _spells(at: Cursor) -> Suggestions:
    casting = at.sheets[0].spellcasting
    return ((slug(name), "a spell") for name in (casting.spells if casting else ()))


def _read_ordinal(at: Cursor) -> Readings:
    found = re.fullmatch("([1-9])(?:st|nd|rd|th)(?:-level)?", at.text.lower())
    return [Reading(at.position + 1, int(found[1]))] if found else []


def _levels(at: Cursor) -> Suggestions:
    return ((name, f"{step:+}") for name, step in at.sheets[0].ruleset.difficulties.items())


def _choices(at: Cursor) -> Suggestions:
    return ((word, "") for word in at.listed_words)


def _book(*, monsters: bool) -> Callable[[Cursor], Suggestions]:
    def suggest(at: Cursor) -> Suggestions:
        from nsbu_cli.rules.book.loading import hero_names, monster_names  # Seldom needed.

        found = monster_names() if monsters else hero_names()
        about = "a monster" if monsters else "a ready hero"
        return ((slug(name), about) for name in found if at.scope.roster.game.has_hit_points)

    return suggest


def _number(read: Callable[[Cursor], Readings], noun: str = "number") -> Kind:
    return Kind(read, noun, colour="number")


def _check(read: Callable[[Cursor], Readings], suggest: Callable[[Cursor], Suggestions]) -> Kind:
    return Kind(read, "check", suggest, "check")


def _opening_game(at: Cursor) -> Readings:
    return () if at.scope.roster.characters else names.read_game(at)


def _any_word_after_a_flag(at: Cursor) -> Readings:
    """A new skill has no sheet yet to be found on."""
    is_list = at.line.stem_at(at.position + 1) in PUNCTUATION
    return numbers.read_word(at) if is_list or at.signature.name == "new_character" else ()


_CHARACTER = Kind(read_people, "character", _characters, "name")
_NEW_EFFECT = _either(names.list_of(names.read_known_effect), text.read_new_effect)
KINDS: dict[str | ValueKind, Kind] = {
    # By what a parameter's declaration says that it holds.
    ValueKind.CHARACTER: _CHARACTER,
    ValueKind.GROUP: _CHARACTER,
    ValueKind.TEMPLATE_SHEET: Kind(
        _either(names.read_book_entry, read_people), "character", _book(monsters=False)
    ),
    ValueKind.CHECK: _check(names.read_check, _checks),
    ValueKind.EFFECT: Kind(names.list_of(names.read_held), "effect", _held),
    ValueKind.CATALOGUE_ENTRY: Kind(_NEW_EFFECT, "effect", _known_effects),
    ValueKind.COUNTER: Kind(_either(names.read_counter, text.read_new_name), "counter", _counters),
    ValueKind.GAME: Kind(
        names.read_game, "game", lambda _: ((n, g.tagline) for n, g in GAMES.items())
    ),
    ValueKind.DIFFICULTY: Kind(
        _either(names.read_level, numbers.read_difficulty), "difficulty", _levels
    ),
    ValueKind.NAME: Kind(text.read_new_names),
    ValueKind.TEXT: Kind(text.read_option_text),
    ValueKind.AMOUNT: _number(_either(numbers.read_amount, numbers.read_sum), "amount"),
    ValueKind.DAMAGE: _number(numbers.read_damage, "amount"),
    ValueKind.ATTACK: Kind(_either(numbers.read_attack_numbers, numbers.read_settings)),
    ValueKind.DIE: _number(_either(numbers.read_die, numbers.notation("all|[0-9]+"))),
    ValueKind.DICE: Kind(_either(numbers.read_die_sizes, numbers.read_settings)),
    ValueKind.SCORES: _number(numbers.read_scores),
    ValueKind.DAMAGE_TYPES: Kind(numbers.read_defences),
    ValueKind.LIST: Kind(numbers.notation(r"[^ ,]+(?:, ?[^ ,]+)+")),
    ValueKind.WORD: Kind(numbers.read_word),
    # By the name of a parameter, or after the colon in a pattern's slot.
    "character": _CHARACTER,
    "villain": _CHARACTER._replace(read=_villains),
    "whole": Kind(_whole_name, colour="name"),
    "party": Kind(_heroes_as_one, colour="name"),
    "attack": _check(names.read_attack, _attacks),
    "usual_attack": Kind(names.usual_attack(names.any_attack)),
    "usual_shot": Kind(names.usual_attack(lambda sheet: names.weapons(sheet, ranged=True))),
    "usual_blade": Kind(names.usual_attack(lambda sheet: names.weapons(sheet, ranged=False))),
    "usual_shove": Kind(names.usual_attack(lambda _: ("athletics", "brawl", "fight"))),
    "any_check": _check(names.read_check, _checks),
    "larger": Kind(names.read_larger_die),
    "strike": _check(names.read_strike, _attacks),
    "usual_punch": Kind(names.usual_attack(lambda _: ("brawl", "fight"))),
    "their_check": Kind(names.read_their_check, "check", colour="check"),
    **dict.fromkeys(
        ["on", "proficient", "expertise"],
        _check(_either(names.read_checks, _any_word_after_a_flag), _checks),
    ),
    "level": Kind(names.read_level, "", _levels),
    "effects": Kind(names.read_invoked, "effect", _held),
    "held": Kind(names.read_held, "effect", _held),
    "power": Kind(names.read_power, "effect", _held),
    "loan": Kind(names.read_loan),
    "listed": Kind(names.read_listed, "", _known_effects),
    "helped": Kind(names.read_helped),
    "effect": Kind(names.list_of(names.read_known_effect), "effect", _known_effects),
    "condition": Kind(names.read_condition),
    "spell": Kind(fight_names.read_unlisted_spell),
    "listed_spell": Kind(fight_names.read_spell, "", _spells),
    "split": Kind(fight_names.read_split_targets, colour="name"),
    "legendary": Kind(fight_names.read_legendary_action),
    "out_of_turn": Kind(fight_names.read_action_out_of_turn),
    "usual_breath": Kind(names.usual_attack(lambda s: [n for n in s.attacks if "breath" in n])),
    "other_action": Kind(fight_names.read_other_action),
    "ordinal": _number(_read_ordinal, ""),
    "counter": Kind(names.read_counter, "counter", _counters),
    "clock": Kind(names.read_clock, "counter", _clocks),
    "treasure": Kind(names.read_treasure),
    "ready": Kind(names.read_ready_hero, "", _book(monsters=False)),
    "monster": Kind(names.read_monster, "", _book(monsters=True)),
    "monsters": Kind(names.read_monsters, "", _book(monsters=True)),
    "opening": Kind(_opening_game),
    "choice": Kind(names.read_choice, "", _choices),
    "choice_or_number": Kind(_either(numbers.read_integer, names.read_choice), "number", _choices),
    "new": Kind(text.read_new_name),
    "proper": Kind(text.read_proper_names),
    "plural": Kind(text.read_plural),
    "text": Kind(text.read_text),
    "quoted": Kind(text.read_quoted),
    "after_dc": Kind(text.read_note),
    "story": Kind(text.read_story),
    "prelude": Kind(text.read_prelude),
    "reason": Kind(text.read_reason),
    "wound": Kind(text.read_wound),
    "line": Kind(_rest_as_typed),
    **dict.fromkeys(["file", "url"], Kind(_file)),
    "anything": Kind(_anything),
    "integer": _number(numbers.read_integer),
    "number": _number(numbers.read_number),
    "count": _number(numbers.read_count),
    "signed": _number(numbers.read_bonus, ""),
    "bonus": _number(_either(numbers.read_bonus, numbers.read_sum)),
    "move": _number(numbers.read_move, "amount"),
    "loss": _number(numbers.signed("-", numbers.read_damage), "amount"),
    "gain": _number(numbers.signed("+", numbers.read_sum), "amount"),
    "up": _number(numbers.signed("+", numbers.read_count)),
    "down": _number(numbers.signed("-", numbers.read_count)),
    "dice_sum": _number(numbers.read_save_damage, ""),
    "expression": _number(numbers.read_dice_expression, ""),
    **dict.fromkeys(["faces", "their_faces"], _number(numbers.read_faces)),
    "sizes": Kind(lambda at: (e for e in numbers.read_die_sizes(at) if not e.cost)),
    "fraction": _number(numbers.notation("[0-9]+/[0-9]+"), ""),
    "added": _number(numbers.read_added_dice, ""),
    "duration": _number(numbers.read_duration, ""),
    "times": _number(numbers.read_times, ""),
    "segments": _number(numbers.read_segments, ""),
    "range": _number(numbers.read_range, ""),
    "settings": Kind(numbers.read_settings),
}
_BY_PARAMETER = {"character", "their_check", "on", "proficient", "expertise", "effects", "bonus"}
_BY_PARAMETER |= {"faces", "their_faces", "expression", "line", "file", "url", "spell"}


def kind_of(slot: Slot, parameter: Parameter | None) -> Kind:
    """The kind that the slot names, or else the one that suits the parameter's declaration."""
    if slot.kind or slot.parameter in _BY_PARAMETER:
        return KINDS[slot.kind or slot.parameter]
    assert parameter, slot
    holds = parameter.option.value_kind if parameter.option else ValueKind.WORD
    if isinstance(holds, tuple):
        return KINDS["choice_or_number" if int in parameter.types else "choice"]
    if holds is ValueKind.TEXT and parameter.is_argument:
        return KINDS["text"]
    if holds is ValueKind.WORD and parameter.types == [int]:
        return KINDS["integer"]
    is_settings = any(get_origin(each) is Mapping for each in parameter.types)
    return KINDS["settings" if is_settings and holds is ValueKind.WORD else holds]
