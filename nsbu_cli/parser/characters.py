"""Reading who is meant: 'jen', 'jen and vic', 'everyone but bo', 'the goons', 'goon 1 and 2'."""

import re
from collections.abc import Iterator
from functools import lru_cache

from nsbu_cli.actions.framework.context import EVERYONE, GROUP_WORDS, VILLAINS
from nsbu_cli.common.name_matching import (
    fold_to_alphanumeric,
    number_word_to_digits,
    slug,
    strip_trailing_number,
)
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.parser.scope import (
    AMBIGUOUS_COST,
    INEXACT_COST,
    MAX_CHOICES,
    MAX_NAME_TOKENS,
    PROSE_COST,
    Cursor,
    Selection,
    SlotMatch,
)
from nsbu_cli.parser.tokens import PUNCTUATION
from nsbu_cli.parser.vocabulary import NUMBERS, PRONOUNS, REFLEXIVES, is_grammar_word
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.table_folder import is_sheet_file_name

EVERYBODY = "everybody"  # The heroes present, unless the action's own group is wider.
_GROUPS = {
    word: EVERYBODY if group == EVERYONE or word == "all" else group
    for word, group in GROUP_WORDS.items()
}
_QUANTIFIERS = (
    "all",
    "both",
    "of",
    "the",
    "whole",
    "entire",
    "remaining",
    "other",
    "each",
    "every",
)
SUBJECT_PARAMETERS = ("character", "giver", "friend", "_actor")
_MAX_LISTS = 60


def read_characters(cursor: Cursor) -> Iterator[SlotMatch]:
    """Each list of characters that starts here, the longest first."""
    lists, found = list(_read_one_or_group(cursor)), list[SlotMatch]()
    while lists and len(found) < _MAX_LISTS:
        found += lists
        lists = [extended for result in lists for extended in _extend_list(cursor, result)]
    return iter(found[::-1])


def _extend_list(cursor: Cursor, result: SlotMatch) -> Iterator[SlotMatch]:
    """The list with one more name, or without those after 'but'."""
    line, end, selection = cursor.line, result.end, result.value
    conjunction = line.stem_at(end)
    if conjunction in ("but", "except") and selection.is_group:
        for excluded in read_characters(cursor.at(end + 1 + (line.stem_at(end + 1) == "for"))):
            characters = tuple(
                character
                for character in selection.characters
                if character not in excluded.value.characters
            )
            if characters and not excluded.question:
                yield excluded._replace(value=_select_group(characters))
    elif conjunction in (",", "and") and not result.question:
        start = end + 1 + (conjunction == "," and line.stem_at(end + 1) == "and")
        # With only a comma, the next name may well start another clause.
        cost = PROSE_COST if line.stems[start - 1] == "," and line.starts_word(start) else 0
        for more in (
            *_read_one_or_group(cursor.at(start)),
            *_read_sibling_number(cursor.at(start), selection.characters),
        ):
            both = Selection(
                selection.characters + more.value.characters,
                selection.names + more.value.names,
                True,
            )
            before = line.text_between(cursor.position, start)
            choices = [f"{before} {choice}" for choice in more.choices]
            total = result.cost % PROSE_COST + more.cost + cost
            yield more._replace(value=both, cost=total, choices=choices)


def _read_sibling_number(cursor: Cursor, earlier: tuple[CharacterFile, ...]) -> Iterator[SlotMatch]:
    """The 2 of 'goon 1 and 2'."""
    name = earlier[-1].name if earlier else ""
    sibling = f"{strip_trailing_number(name)} {NUMBERS.get(cursor.stem or '', cursor.stem)}"
    if name != strip_trailing_number(name) and (
        character := cursor.scope.roster.find_exact(sibling)
    ):
        yield SlotMatch(cursor.position + 1, cursor.scope.select(character))


def _read_one_or_group(cursor: Cursor) -> list[SlotMatch]:
    if cursor.stem in REFLEXIVES:
        subject = next(
            (cursor.values[name] for name in SUBJECT_PARAMETERS if name in cursor.values), None
        )
        return [SlotMatch(cursor.position + 1, subject)] if isinstance(subject, Selection) else []
    key = cursor.line, cursor.position
    if key not in cursor.scope.character_matches:
        cursor.scope.character_matches[key] = [*_read_named(cursor)]
    pronoun = cursor.scope.pronoun if cursor.stem in PRONOUNS else None
    return [
        *cursor.scope.character_matches[key],
        *([SlotMatch(cursor.position + 1, pronoun)] if pronoun else []),
    ]


def _read_named(cursor: Cursor) -> Iterator[SlotMatch]:
    line, roster, first = cursor.line, cursor.scope.roster, cursor.position
    if first == len(line) or line.stems[first] in PUNCTUATION:
        return
    if is_sheet_file_name(cursor.text) and (character := cursor.scope.find(cursor.text)):
        yield SlotMatch(first + 1, Selection((character,), (str(character.path),), False))
    while line.stem_at(first) in _QUANTIFIERS and first + 1 < len(line):
        first += 1
    starts = _name_prefixes(tuple(character.name for character in roster.characters))
    for start in dict.fromkeys([cursor.position, first]):
        for end in range(start + 1, min(start + MAX_NAME_TOKENS, len(line)) + 1):
            last = line.tokens[end - 1]
            if last.stem[:1] in ("+", "-", ";"):
                break
            if last.stem not in PUNCTUATION:
                is_every = line.stem_at(start - 1) in ("each", "every") and start > cursor.position
                typed = line.text_between(start, end) + "s" * is_every
                yield from _resolve_text(cursor, typed, end, starts)
            if fold_to_alphanumeric(last.text) not in starts and last.stem not in ("number", "'s"):
                break


def _resolve_text(
    cursor: Cursor, typed: str, end: int, starts: frozenset[str]
) -> Iterator[SlotMatch]:
    scope, roster, last = cursor.scope, cursor.scope.roster, cursor.line.tokens[end - 1]
    if character := roster.find_exact(typed):
        yield SlotMatch(end, scope.select(character))
    elif last.stem and (group := _GROUPS.get(slug(typed))):
        characters = roster.villains if group == VILLAINS else roster.present_heroes
        yield SlotMatch(end, Selection(tuple(characters), (group,), True))
    elif not re.search(r"[^\W\d]|[^\x00-\x7f]", typed) or last.stem == "'s":
        return  # A bare 2 is a number, and never Goon 2.
    elif typed[-1:] in ("s", "S", "n", "i") and (characters := roster.find_numbered_group(typed)):
        yield SlotMatch(end, _select_group(tuple(characters)))
    elif (
        fold_to_alphanumeric(last.text).rstrip("0123456789") in starts
        or last.stem in NUMBERS
        or not last.stem
    ):
        found, word = roster.find_matches(typed), slug(number_word_to_digits(typed))
        is_whole = all(f"-{word}-" in f"-{slug(character.name)}-" for character in found)
        is_reserved = last.stem in _QUANTIFIERS or (not is_whole and is_grammar_word(last.stem))
        if not found or (is_reserved and (scope.at_prompt or last.stem in _QUANTIFIERS)):
            return
        result = SlotMatch(
            end, scope.select(found[0]), INEXACT_COST / 2 if is_whole else INEXACT_COST
        )
        if found[1:]:
            candidates = format_list((character.name for character in found), "or")
            question = f"{quoted(typed)} could be {candidates}."
            choices = [*map(roster.short_name, found)] if len(found) <= MAX_CHOICES else []
            result = result._replace(cost=AMBIGUOUS_COST, question=question, choices=choices)
        yield result


def _select_group(characters: tuple[CharacterFile, ...]) -> Selection:
    return Selection(characters, tuple(character.file for character in characters), True)


@lru_cache(maxsize=8)
def _name_prefixes(names: tuple[str, ...]) -> frozenset[str]:
    """Most words are in nobody's name, and this tells so without a search."""
    words = {
        fold_to_alphanumeric(word) for name in names for word in (name, *slug(name).split("-"))
    }
    return frozenset(word[:length] for word in words for length in range(len(word) + 1))
