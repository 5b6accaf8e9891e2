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
    AMBIGUOUS,
    INEXACT,
    LONGEST_NAME,
    MOST_CHOICES,
    PROSE,
    Cursor,
    People,
    Reading,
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
_SUBJECTS = ("character", "giver", "friend", "_actor")
_MOST_LISTED = 60


def read_people(at: Cursor) -> Iterator[Reading]:
    """Each list of characters that starts here, the longest first."""
    lists, found = list(_one_or_group(at)), list[Reading]()
    while lists and len(found) < _MOST_LISTED:
        found += lists
        lists = [longer for reading in lists for longer in _extended(at, reading)]
    return iter(found[::-1])


def _extended(at: Cursor, reading: Reading) -> Iterator[Reading]:
    """The list with one more name, or without those after 'but'."""
    line, end, people = at.line, reading.end, reading.value
    joiner = line.stem_at(end)
    if joiner in ("but", "except") and people.is_group:
        for spared in read_people(at.at(end + 1 + (line.stem_at(end + 1) == "for"))):
            seats = tuple(seat for seat in people.seats if seat not in spared.value.seats)
            if seats and not spared.question:
                yield spared._replace(value=_group(seats))
    elif joiner in (",", "and") and not reading.question:
        start = end + 1 + (joiner == "," and line.stem_at(end + 1) == "and")
        # With only a comma, the next name may well start another clause.
        cost = PROSE if line.stems[start - 1] == "," and line.starts_word(start) else 0
        for more in (*_one_or_group(at.at(start)), *_by_number(at.at(start), people.seats)):
            both = People(
                people.seats + more.value.seats, people.members + more.value.members, True
            )
            before = line.text_between(at.position, start)
            choices = [f"{before} {choice}" for choice in more.choices]
            total = reading.cost % PROSE + more.cost + cost
            yield more._replace(value=both, cost=total, choices=choices)


def _by_number(at: Cursor, earlier: tuple[CharacterFile, ...]) -> Iterator[Reading]:
    """The 2 of 'goon 1 and 2'."""
    name = earlier[-1].name if earlier else ""
    sibling = f"{strip_trailing_number(name)} {NUMBERS.get(at.stem or '', at.stem)}"
    if name != strip_trailing_number(name) and (seat := at.scope.roster.find_exact(sibling)):
        yield Reading(at.position + 1, at.scope.one(seat))


def _one_or_group(at: Cursor) -> list[Reading]:
    if at.stem in REFLEXIVES:
        subject = next((at.values[name] for name in _SUBJECTS if name in at.values), None)
        return [Reading(at.position + 1, subject)] if isinstance(subject, People) else []
    key = at.line, at.position
    if key not in at.scope.people:
        at.scope.people[key] = [*_named(at)]
    pronoun = at.scope.pronoun if at.stem in PRONOUNS else None
    return [*at.scope.people[key], *([Reading(at.position + 1, pronoun)] if pronoun else [])]


def _named(at: Cursor) -> Iterator[Reading]:
    line, roster, first = at.line, at.scope.roster, at.position
    if first == len(line) or line.stems[first] in PUNCTUATION:
        return
    if is_sheet_file_name(at.text) and (seat := at.scope.find(at.text)):
        yield Reading(first + 1, People((seat,), (str(seat.path),), False))
    while line.stem_at(first) in _QUANTIFIERS and first + 1 < len(line):
        first += 1
    starts = _starts_of_words(tuple(seat.name for seat in roster.characters))
    for start in dict.fromkeys([at.position, first]):
        for end in range(start + 1, min(start + LONGEST_NAME, len(line)) + 1):
            last = line.tokens[end - 1]
            if last.stem[:1] in ("+", "-", ";"):
                break
            if last.stem not in PUNCTUATION:
                is_every = line.stem_at(start - 1) in ("each", "every") and start > at.position
                typed = line.text_between(start, end) + "s" * is_every
                yield from _meant_by(at, typed, end, starts)
            if fold_to_alphanumeric(last.text) not in starts and last.stem not in ("number", "'s"):
                break


def _meant_by(at: Cursor, typed: str, end: int, starts: frozenset[str]) -> Iterator[Reading]:
    scope, roster, last = at.scope, at.scope.roster, at.line.tokens[end - 1]
    if seat := roster.find_exact(typed):
        yield Reading(end, scope.one(seat))
    elif last.stem and (group := _GROUPS.get(slug(typed))):
        seats = roster.villains if group == VILLAINS else roster.present_heroes
        yield Reading(end, People(tuple(seats), (group,), True))
    elif not re.search(r"[^\W\d]|[^\x00-\x7f]", typed) or last.stem == "'s":
        return  # A bare 2 is a number, and never Goon 2.
    elif typed[-1:] in ("s", "S", "n", "i") and (seats := roster.find_numbered_group(typed)):
        yield Reading(end, _group(tuple(seats)))
    elif (
        fold_to_alphanumeric(last.text).rstrip("0123456789") in starts
        or last.stem in NUMBERS
        or not last.stem
    ):
        found, word = roster.find_matches(typed), slug(number_word_to_digits(typed))
        is_whole = all(f"-{word}-" in f"-{slug(seat.name)}-" for seat in found)
        is_small_word = last.stem in _QUANTIFIERS or (not is_whole and is_grammar_word(last.stem))
        if not found or (is_small_word and (scope.at_prompt or last.stem in _QUANTIFIERS)):
            return
        reading = Reading(end, scope.one(found[0]), INEXACT / 2 if is_whole else INEXACT)
        if found[1:]:
            question = (
                f"{quoted(typed)} could be {format_list((seat.name for seat in found), 'or')}."
            )
            choices = [*map(roster.short_name, found)] if len(found) <= MOST_CHOICES else []
            reading = reading._replace(cost=AMBIGUOUS, question=question, choices=choices)
        yield reading


def _group(seats: tuple[CharacterFile, ...]) -> People:
    return People(seats, tuple(seat.file for seat in seats), True)


@lru_cache(maxsize=8)
def _starts_of_words(names: tuple[str, ...]) -> frozenset[str]:
    """Most words are in nobody's name, and this tells so without a search."""
    words = {
        fold_to_alphanumeric(word) for name in names for word in (name, *slug(name).split("-"))
    }
    return frozenset(word[:length] for word in words for length in range(len(word) + 1))
