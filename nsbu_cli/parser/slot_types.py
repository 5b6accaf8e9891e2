"""The kinds of value that a slot can hold: how each is read, completed and asked for."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, get_origin

from nsbu_cli.common.name_matching import shell_safe_name, slug
from nsbu_cli.common.parameters import Parameter, ValueKind
from nsbu_cli.parser import free_text as text
from nsbu_cli.parser import names, numbers, spells_and_actions
from nsbu_cli.parser.characters import read_characters
from nsbu_cli.parser.patterns import Slot
from nsbu_cli.parser.scope import Cursor, SlotMatch, SlotResults
from nsbu_cli.parser.tokens import PUNCTUATION
from nsbu_cli.rules.games.catalogue import load_catalogue
from nsbu_cli.rules.games.definitions import GAMES
from nsbu_cli.rules.sheets.effects import parse_effect

Suggestions = Iterable[tuple[str, str]]  # Each word, with a short description.


class SlotType(NamedTuple):
    read: Callable[[Cursor], SlotResults]
    noun: str = ""  # As in "There is no check 'x'". Empty if any word could be one.
    suggest: Callable[[Cursor], Suggestions] = lambda _: ()
    colour: str = ""


def _either(*readers: Callable[[Cursor], SlotResults]) -> Callable[[Cursor], SlotResults]:
    return lambda cursor: (result for read in readers for result in read(cursor))


def _read_villains(cursor: Cursor) -> Iterator[SlotMatch]:
    return (
        e
        for e in read_characters(cursor)
        if all(character.has_value("villain") for character in e.value.characters)
    )


def _read_party(cursor: Cursor) -> Iterator[SlotMatch]:
    everybody = tuple(cursor.scope.roster.present_heroes)
    return (
        e for e in read_characters(cursor) if e.value.is_group and e.value.characters == everybody
    )


def _read_lone_name(cursor: Cursor) -> Iterator[SlotMatch]:
    """A name that is a line by itself needs three letters, as a check does."""
    is_long = len(cursor.line.text_between(cursor.position, len(cursor.line))) > 2
    named = (each for each in read_characters(cursor) if is_long or not each.cost)
    return (
        each
        for each in named
        if each.end == len(cursor.line) and not (cursor.position or each.value.is_group)
    )


def _read_anything(cursor: Cursor) -> Iterator[SlotMatch]:
    return (SlotMatch(end, None) for end in range(cursor.position, len(cursor.line) + 1))


def _read_rest_of_line(cursor: Cursor) -> Iterator[SlotMatch]:
    if cursor.position < len(cursor.line):
        token = cursor.line.tokens[cursor.position]
        is_whole = cursor.position + 1 == len(cursor.line)
        yield SlotMatch(
            len(cursor.line), token.text if is_whole else cursor.line.text[token.start :]
        )


def _read_file_name(cursor: Cursor) -> Iterator[SlotMatch]:
    """Its name may have spaces, so it goes on until an option starts."""
    options = {
        value.option_name for value in cursor.signature.parameters.values() if value.option_name
    }
    for end in range(cursor.position + 1, len(cursor.line) + 1):
        is_a_word = cursor.position < end - 1 < len(cursor.line) - 1 and cursor.line.starts_word(
            end - 1
        )
        if cursor.line.tokens[end - 1].is_flag or (
            is_a_word and cursor.line.stems[end - 1] in options
        ):
            return
        if cursor.line.starts_word(end):
            yield SlotMatch(end, cursor.line.text_between(cursor.position, end), end / 100)


def _suggest_characters(cursor: Cursor) -> Suggestions:
    """After an attacker's name, the other side comes first."""
    roster, own = cursor.scope.roster, cursor.characters_in("character")
    is_villain = bool(own and own[0].has_value("villain"))
    for character in sorted(
        roster.playable, key=lambda s: s.sheet.villain == (is_villain or not own)
    ):
        sheet = character.sheet
        facts = [
            "villain" if sheet.villain else "hero",
            sheet.hp and f"hp {sheet.hp}",
            sheet.injury,
        ]
        if character not in own:
            word = (
                roster.short_name(character)
                if cursor.scope.at_prompt
                else shell_safe_name(character.name)
            )
            yield word, ", ".join(filter(None, facts))
    yield from [("everyone", "all the heroes")] * bool(roster.present_heroes[1:] and not own)


def _suggest_attacks(cursor: Cursor) -> Suggestions:
    for name, attack in cursor.sheets[0].attacks.items():
        save = attack.save and f"{attack.save.check} DC {attack.save.dc}, {attack.save.damage}"
        yield name, (save or f"{attack.bonus:+}, {attack.damage}").rstrip(", ")


def _suggest_checks(cursor: Cursor) -> Suggestions:
    """Attacks, and then the checks at which the character is best."""
    sheet = cursor.sheets[0]
    yield from _suggest_attacks(cursor)
    bonuses = sheet.check_bonuses
    for check in sorted(bonuses, key=lambda check: -bonuses[check] - sheet.size_of(check) / 2):
        yield check, f"d{sheet.size_of(check)}" + f" {bonuses[check]:+}" * bool(bonuses[check])
    yield from [("death-save", "d20")] * sheet.needs_death_saves


def _suggest_held_effects(cursor: Cursor) -> Suggestions:
    return (
        (shell_safe_name(effect.name), effect.description) for effect in cursor.sheets[0].effects
    )


def _suggest_known_effects(cursor: Cursor) -> Suggestions:
    for name, listing in load_catalogue(cursor.sheets[0].ruleset.catalogue).entries.items():
        yield shell_safe_name(name), parse_effect(listing.values).description


def _suggest_clocks(cursor: Cursor) -> Suggestions:
    return ((name, str(count)) for name, count in cursor.scope.roster.clocks.counters.items())


def _suggest_counters(cursor: Cursor) -> Suggestions:
    yield from ((name, str(count)) for name, count in cursor.sheets[0].counters.items())
    yield from () if "character" in cursor.values else _suggest_clocks(cursor)


def _suggest_spells(cursor: Cursor) -> Suggestions:
    casting = cursor.sheets[0].spellcasting
    return ((slug(name), "a spell") for name in (casting.spells if casting else ()))


def _read_ordinal(cursor: Cursor) -> SlotResults:
    found = re.fullmatch("([1-9])(?:st|nd|rd|th)(?:-level)?", cursor.text.lower())
    return [SlotMatch(cursor.position + 1, int(found[1]))] if found else []


def _suggest_difficulties(cursor: Cursor) -> Suggestions:
    return ((name, f"{step:+}") for name, step in cursor.sheets[0].ruleset.difficulties.items())


def _suggest_choices(cursor: Cursor) -> Suggestions:
    return ((word, "") for word in cursor.listed_words)


def _book_suggester(*, monsters: bool) -> Callable[[Cursor], Suggestions]:
    def suggest(cursor: Cursor) -> Suggestions:
        from nsbu_cli.rules.book.loading import hero_names, monster_names  # Seldom needed.

        found = monster_names() if monsters else hero_names()
        description = "a monster" if monsters else "a ready hero"
        return (
            (slug(name), description) for name in found if cursor.scope.roster.game.has_hit_points
        )

    return suggest


def _number_type(read: Callable[[Cursor], SlotResults], noun: str = "number") -> SlotType:
    return SlotType(read, noun, colour="number")


def _check_type(
    read: Callable[[Cursor], SlotResults], suggest: Callable[[Cursor], Suggestions]
) -> SlotType:
    return SlotType(read, "check", suggest, "check")


def _read_first_game(cursor: Cursor) -> SlotResults:
    return () if cursor.scope.roster.characters else names.read_game(cursor)


def _read_new_skill(cursor: Cursor) -> SlotResults:
    """A new skill has no sheet yet to be found on."""
    is_list = cursor.line.stem_at(cursor.position + 1) in PUNCTUATION
    return numbers.read_word(cursor) if is_list or cursor.signature.name == "new_character" else ()


_CHARACTER = SlotType(read_characters, "character", _suggest_characters, "name")
_NEW_EFFECT = _either(names.list_of(names.read_known_effect), text.read_new_effect)
SLOT_TYPES: dict[str | ValueKind, SlotType] = {
    # By what a parameter's declaration says that it holds.
    ValueKind.CHARACTER: _CHARACTER,
    ValueKind.GROUP: _CHARACTER,
    ValueKind.TEMPLATE_SHEET: SlotType(
        _either(names.read_book_entry, read_characters),
        "character",
        _book_suggester(monsters=False),
    ),
    ValueKind.CHECK: _check_type(names.read_check, _suggest_checks),
    ValueKind.EFFECT: SlotType(
        names.list_of(names.read_held_effect), "effect", _suggest_held_effects
    ),
    ValueKind.CATALOGUE_ENTRY: SlotType(_NEW_EFFECT, "effect", _suggest_known_effects),
    ValueKind.COUNTER: SlotType(
        _either(names.read_counter, text.read_new_name), "counter", _suggest_counters
    ),
    ValueKind.GAME: SlotType(
        names.read_game, "game", lambda _: ((n, g.tagline) for n, g in GAMES.items())
    ),
    ValueKind.DIFFICULTY: SlotType(
        _either(names.read_difficulty_name, numbers.read_difficulty),
        "difficulty",
        _suggest_difficulties,
    ),
    ValueKind.NAME: SlotType(text.read_new_names),
    ValueKind.TEXT: SlotType(text.read_option_text),
    ValueKind.AMOUNT: _number_type(_either(numbers.read_amount, numbers.read_sum), "amount"),
    ValueKind.DAMAGE: _number_type(numbers.read_damage, "amount"),
    ValueKind.ATTACK: SlotType(_either(numbers.read_attack_numbers, numbers.read_settings)),
    ValueKind.DIE: _number_type(_either(numbers.read_die, numbers.regex_reader("all|[0-9]+"))),
    ValueKind.DICE: SlotType(_either(numbers.read_die_sizes, numbers.read_settings)),
    ValueKind.SCORES: _number_type(numbers.read_scores),
    ValueKind.DAMAGE_TYPES: SlotType(numbers.read_defences),
    ValueKind.LIST: SlotType(numbers.regex_reader(r"[^ ,]+(?:, ?[^ ,]+)+")),
    ValueKind.WORD: SlotType(numbers.read_word),
    # By the name of a parameter, or after the colon in a pattern's slot.
    "character": _CHARACTER,
    "villain": _CHARACTER._replace(read=_read_villains),
    "lone_name": SlotType(_read_lone_name, colour="name"),
    "party": SlotType(_read_party, colour="name"),
    "attack": _check_type(names.read_attack, _suggest_attacks),
    "default_attack": SlotType(names.default_attack(names.default_attack_names)),
    "default_shot": SlotType(names.default_attack(lambda sheet: names.weapons(sheet, ranged=True))),
    "default_blade": SlotType(
        names.default_attack(lambda sheet: names.weapons(sheet, ranged=False))
    ),
    "default_shove": SlotType(names.default_attack(lambda _: ("athletics", "brawl", "fight"))),
    "any_check": _check_type(names.read_check, _suggest_checks),
    "larger": SlotType(names.read_larger_die),
    "strike": _check_type(names.read_strike, _suggest_attacks),
    "default_punch": SlotType(names.default_attack(lambda _: ("brawl", "fight"))),
    "their_check": SlotType(names.read_their_check, "check", colour="check"),
    **dict.fromkeys(
        ["on", "proficient", "expertise"],
        _check_type(_either(names.read_checks, _read_new_skill), _suggest_checks),
    ),
    "level": SlotType(names.read_difficulty_name, "", _suggest_difficulties),
    "effects": SlotType(names.read_invoked_effect, "effect", _suggest_held_effects),
    "held": SlotType(names.read_held_effect, "effect", _suggest_held_effects),
    "power": SlotType(names.read_power, "effect", _suggest_held_effects),
    "loan": SlotType(names.read_lending_effect),
    "listed": SlotType(names.read_catalogue_effect, "", _suggest_known_effects),
    "helped": SlotType(names.read_helped),
    "effect": SlotType(names.list_of(names.read_known_effect), "effect", _suggest_known_effects),
    "condition": SlotType(names.read_condition),
    "spell": SlotType(spells_and_actions.read_unlisted_spell),
    "listed_spell": SlotType(spells_and_actions.read_spell, "", _suggest_spells),
    "split": SlotType(spells_and_actions.read_split_targets, colour="name"),
    "legendary": SlotType(spells_and_actions.read_legendary_action),
    "out_of_turn": SlotType(spells_and_actions.read_action_out_of_turn),
    "default_breath": SlotType(
        names.default_attack(lambda s: [n for n in s.attacks if "breath" in n])
    ),
    "other_action": SlotType(spells_and_actions.read_other_action),
    "ordinal": _number_type(_read_ordinal, ""),
    "counter": SlotType(names.read_counter, "counter", _suggest_counters),
    "clock": SlotType(names.read_clock, "counter", _suggest_clocks),
    "treasure": SlotType(names.read_treasure),
    "premade_hero": SlotType(names.read_premade_hero, "", _book_suggester(monsters=False)),
    "monster": SlotType(names.read_monster, "", _book_suggester(monsters=True)),
    "monsters": SlotType(names.read_monsters, "", _book_suggester(monsters=True)),
    "first_game": SlotType(_read_first_game),
    "choice": SlotType(names.read_choice, "", _suggest_choices),
    "choice_or_number": SlotType(
        _either(numbers.read_integer, names.read_choice), "number", _suggest_choices
    ),
    "new": SlotType(text.read_new_name),
    "proper": SlotType(text.read_proper_names),
    "plural": SlotType(text.read_plural),
    "text": SlotType(text.read_text),
    "quoted": SlotType(text.read_quoted),
    "after_dc": SlotType(text.read_note),
    "narration": SlotType(text.read_narration),
    "prelude": SlotType(text.read_prelude),
    "reason": SlotType(text.read_reason),
    "wound": SlotType(text.read_wound),
    "line": SlotType(_read_rest_of_line),
    **dict.fromkeys(["file", "url"], SlotType(_read_file_name)),
    "anything": SlotType(_read_anything),
    "integer": _number_type(numbers.read_integer),
    "number": _number_type(numbers.read_number),
    "count": _number_type(numbers.read_count),
    "signed": _number_type(numbers.read_bonus, ""),
    "bonus": _number_type(_either(numbers.read_bonus, numbers.read_sum)),
    "change": _number_type(numbers.read_change, "amount"),
    "loss": _number_type(numbers.signed("-", numbers.read_damage), "amount"),
    "gain": _number_type(numbers.signed("+", numbers.read_sum), "amount"),
    "up": _number_type(numbers.signed("+", numbers.read_count)),
    "down": _number_type(numbers.signed("-", numbers.read_count)),
    "dice_sum": _number_type(numbers.read_save_damage, ""),
    "expression": _number_type(numbers.read_dice_expression, ""),
    **dict.fromkeys(["faces", "their_faces"], _number_type(numbers.read_faces)),
    "sizes": SlotType(lambda cursor: (e for e in numbers.read_die_sizes(cursor) if not e.cost)),
    "fraction": _number_type(numbers.regex_reader("[0-9]+/[0-9]+"), ""),
    "added": _number_type(numbers.read_added_dice, ""),
    "duration": _number_type(numbers.read_duration, ""),
    "times": _number_type(numbers.read_times, ""),
    "segments": _number_type(numbers.read_segments, ""),
    "range": _number_type(numbers.read_range, ""),
    "settings": SlotType(numbers.read_settings),
}
_BY_PARAMETER = {"character", "their_check", "on", "proficient", "expertise", "effects", "bonus"}
_BY_PARAMETER |= {"faces", "their_faces", "expression", "line", "file", "url", "spell"}


def slot_type_for(slot: Slot, parameter: Parameter | None) -> SlotType:
    """The kind that the slot names, or else the one that suits the parameter's declaration."""
    if slot.type_name or slot.parameter in _BY_PARAMETER:
        return SLOT_TYPES[slot.type_name or slot.parameter]
    assert parameter, slot
    value_kind = parameter.option.value_kind if parameter.option else ValueKind.WORD
    if isinstance(value_kind, tuple):
        return SLOT_TYPES["choice_or_number" if int in parameter.types else "choice"]
    if value_kind is ValueKind.TEXT and parameter.is_argument:
        return SLOT_TYPES["text"]
    if value_kind is ValueKind.WORD and parameter.types == [int]:
        return SLOT_TYPES["integer"]
    is_settings = any(get_origin(each) is Mapping for each in parameter.types)
    return SLOT_TYPES["settings" if is_settings and value_kind is ValueKind.WORD else value_kind]
