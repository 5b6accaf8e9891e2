"""Validates guests' names, which the GM must be able to type without ambiguity.

A refusal depends only on what players can see, except that no two characters share a name.
"""

import re
from collections.abc import Iterator

from nsbu_cli.actions.framework.action_registry import all_actions
from nsbu_cli.actions.framework.context import GROUP_WORDS
from nsbu_cli.actions.players.player_view import public_clocks, public_sheet
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.lookalike_names import (
    has_accents,
    has_invisible_characters,
    mixes_alphabets,
    visible_slug,
)
from nsbu_cli.common.name_matching import (
    identity_spellings,
    is_exact_match,
    match_names,
    names_matching_plural,
    parse_name,
    slug,
    trailing_word_spellings,
)
from nsbu_cli.common.secrecy_phrases import match_secrecy_phrase
from nsbu_cli.dice.notation import looks_like_dice
from nsbu_cli.rules.effects.applying_to_rolls import effect_name_spellings
from nsbu_cli.rules.games.catalogue import load_catalogue
from nsbu_cli.rules.games.definitions import GAMES
from nsbu_cli.rules.sheets.sheet import blank_sheet
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.table_folder import is_sheet_file_name

# Words of the command grammar that no action, game or sheet declares.
_EXTRA_RESERVED_WORDS = """
    a an the and or but except of to for from on at in by with vs versus against is are has it that
    this me my his her their no not yes plus minus check save token tokens damage dmg
    one two three four five six seven eight nine ten
    hp ac gold gp xp stress injury pass fail hit miss blow-up turn round scene session
    help quit exit explain play serve share watch completion give call oops status
    half advantage disadvantage secretly in-secret again actually long short
    make makes take takes get gets rolls attack attacks
"""


def validate_guest_name(typed: str, roster: Roster) -> str:
    name = parse_name(typed)
    if has_invisible_characters(name):
        raise Refusal("That name contains an invisible character. Type it again.")
    if not any(map(str.isalpha, name)):
        raise Refusal("A name needs a letter, so that the GM can type it.")
    if mixes_alphabets(name):
        message = "That name mixes Latin with Greek or Cyrillic letters in one word."
        raise Refusal(f"{message} Write each word in one alphabet.", ErrorCode.NAME_TAKEN)
    visible = visible_slug(name)
    if _clashes_with_character(visible, roster) or _reads_as_command(visible, roster):
        # One message for every clash, so that a guest cannot discover hidden names.
        message = "That name is taken, or too similar to another name or a word the game uses."
        raise Refusal(f"{message} Choose another, or add a word.", ErrorCode.NAME_TAKEN)
    return name


def reserved_words(roster: Roster) -> Iterator[str]:
    """Yield every public word that means something other than a name in a GM's command."""
    yield from (*_EXTRA_RESERVED_WORDS.split(), *GROUP_WORDS, *GAMES)
    yield from public_clocks(roster.clocks).counters
    for action in all_actions():
        yield from (action.name, *action.command_words)
        for value in action.parameters.values():
            value_kind = value.option and value.option.value_kind
            yield from (value.option_name, *(value_kind if isinstance(value_kind, tuple) else ()))
    heroes = [public_sheet(file.sheet) for file in roster.heroes]
    for sheet in [*map(blank_sheet, GAMES.values()), *heroes]:
        effects = [*load_catalogue(sheet.ruleset.catalogue).entries]
        effects += [effect.name for effect in sheet.effects]
        yield from (word for word, _ in (*sheet.spellings, *effect_name_spellings(effects)))
        yield from (*sheet.ruleset.difficulties, *sheet.counters)


def _clashes_with_character(name: str, roster: Roster) -> bool:
    """Whether the name equals or abbreviates a character's, or matches a numbered group of foes."""
    if is_sheet_file_name(name) or name in (visible_slug(file.name) for file in roster.characters):
        return True
    known_names = identity_spellings(file.name for file in (*roster.heroes, *roster.foes))
    foe_kinds = {_unnumbered_slug(file.name) for file in roster.foes}
    if names_matching_plural(name, known_names) or _unnumbered_slug(name) in foe_kinds:
        return True
    spellings = [*known_names, *trailing_word_spellings(known_names)]
    if has_accents(name):  # The GM may omit accents, but will not type different ones.
        return any(slug(spelling).startswith(name) for spelling, _ in spellings)
    return bool(match_names(name, spellings))


def _reads_as_command(name: str, roster: Roster) -> bool:
    """Whether it is a reserved word, or has nothing but such words, numbers, dice and heroes."""
    heroes = [word for file in roster.heroes for word in slug(file.name).split("-")]
    reserved = identity_spellings(set(filter(None, reserved_words(roster))))
    if is_exact_match(name, reserved):
        return True
    words = re.findall(r"\w+", slug(re.sub("['\u2019]s\\b", "", name)))
    if (asking := match_secrecy_phrase(words)) and asking.length == len(words):
        return True
    is_numbered_hero = len(words) == 2 and words[0] in heroes and words[1].isdigit()
    return not is_numbered_hero and all(
        word.isdigit() or word in heroes or looks_like_dice(word) or is_exact_match(word, reserved)
        for word in words
    )


def _unnumbered_slug(name: str) -> str:
    return re.sub(r"-[0-9]+$", "", slug(name))
