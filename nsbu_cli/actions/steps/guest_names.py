"""Which names a guest may take: those that the GM can say, and says for nothing else.

A refusal depends only on what players can see, except that no two characters share a name.
"""

import re
from collections.abc import Iterator

from nsbu_cli.actions.framework.action_registry import all_actions
from nsbu_cli.actions.framework.context import GROUP_WORDS
from nsbu_cli.actions.players.player_view import seen_clocks, seen_sheet
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.lookalike_names import (
    has_accents,
    hides_characters,
    mixes_alphabets,
    visible_slug,
)
from nsbu_cli.common.name_matching import (
    by_later_words,
    is_whole_name,
    meanings,
    numbered_under,
    own_spellings,
    slug,
    valid_name,
)
from nsbu_cli.common.secrecy_phrases import asking_at
from nsbu_cli.dice.notation import looks_like_dice
from nsbu_cli.rules.effects.applying_to_rolls import name_spellings
from nsbu_cli.rules.games.catalogue import catalogue_named
from nsbu_cli.rules.games.definitions import GAMES
from nsbu_cli.rules.sheets.sheet import stand_in
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.table_folder import is_sheet_name

# The words of a GM's line that no action, game or sheet declares.
_UNDECLARED = """
    a an the and or but except of to for from on at in by with vs versus against is are has it that
    this me my his her their no not yes plus minus check save token tokens damage dmg
    one two three four five six seven eight nine ten
    hp ac gold gp xp stress injury pass fail hit miss blow-up turn round scene session
    help quit exit explain play serve share watch completion give call oops status
    half advantage disadvantage secretly in-secret again actually long short
    make makes take takes get gets rolls attack attacks
"""


def guest_name(typed: str, roster: Roster) -> str:
    name = valid_name(typed)
    if hides_characters(name):
        raise Refusal("That name holds a character that cannot be seen. Type it again.")
    if not any(map(str.isalpha, name)):
        raise Refusal("A name needs a letter, so that the GM can type it.")
    if mixes_alphabets(name):
        message = "That name mixes Latin with Greek or Cyrillic letters in one word."
        raise Refusal(f"{message} Write each word in one alphabet.", Code.NAME_TAKEN)
    visible = visible_slug(name)
    if _is_someone_else(visible, roster) or _is_a_line(visible, roster):
        # One answer for all, since a guest must not learn who or what has a name.
        message = "That name is taken, or too like another name or a word of the game."
        raise Refusal(f"{message} Choose another, or add a word.", Code.NAME_TAKEN)
    return name


def reserved_words(roster: Roster) -> Iterator[str]:
    """All that a GM's line may use for something other than a name, and that is no secret."""
    yield from (*_UNDECLARED.split(), *GROUP_WORDS, *GAMES)
    yield from seen_clocks(roster.clocks).counters
    for action in all_actions():
        yield from (action.name, *action.words)
        for value in action.values.values():
            holds = value.option and value.option.holds
            yield from (value.word, *(holds if isinstance(holds, tuple) else ()))
    heroes = [seen_sheet(seat.sheet) for seat in roster.heroes]
    for sheet in [*map(stand_in, GAMES.values()), *heroes]:
        effects = [*catalogue_named(sheet.ruleset.catalogue).listings]
        effects += [effect.name for effect in sheet.effects]
        yield from (word for word, _ in (*sheet.spellings, *name_spellings(effects)))
        yield from (*sheet.ruleset.difficulties, *sheet.counters)


def _is_someone_else(name: str, roster: Roster) -> bool:
    """It equals a name here, or is how the GM already types one, or would join the Goons."""
    if is_sheet_name(name) or any(name == visible_slug(seat.name) for seat in roster.characters):
        return True
    met = own_spellings(seat.name for seat in (*roster.heroes, *roster.foes))
    if numbered_under(name, met) or _kind(name) in {_kind(seat.name) for seat in roster.foes}:
        return True
    spellings = [*met, *by_later_words(met)]
    if has_accents(name):  # The GM may leave accents out, but does not type different ones.
        return any(slug(spelling).startswith(name) for spelling, _ in spellings)
    return bool(meanings(name, spellings))


def _is_a_line(name: str, roster: Roster) -> bool:
    """Whether it is a reserved word, or has nothing but such words, numbers, dice and heroes."""
    heroes = [word for seat in roster.heroes for word in slug(seat.name).split("-")]
    reserved = own_spellings(set(filter(None, reserved_words(roster))))
    if is_whole_name(name, reserved):
        return True
    words = re.findall(r"\w+", slug(re.sub("['\u2019]s\\b", "", name)))
    if (asking := asking_at(words)) and asking.length == len(words):
        return True
    is_numbered_hero = len(words) == 2 and words[0] in heroes and words[1].isdigit()
    return not is_numbered_hero and all(
        word.isdigit() or word in heroes or looks_like_dice(word) or is_whole_name(word, reserved)
        for word in words
    )


def _kind(name: str) -> str:
    return re.sub(r"-[0-9]+$", "", slug(name))
