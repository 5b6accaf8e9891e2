"""Readers for characters: 'jen and vic', 'everyone but bo', 'the goons', 'goon 1 and 2'."""

from collections.abc import Iterator
from functools import lru_cache, partial
from operator import attrgetter

from nsbu_cli.actions.framework.context import EVERYONE, GROUP_WORDS, VILLAINS
from nsbu_cli.common.name_matching import (
    fold_to_alphanumeric,
    number_word_to_digits,
    shell_safe_name,
    singulars,
    slug,
    strip_trailing_number,
)
from nsbu_cli.common.parameters import ValueKind
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.parser.patterns import SUBJECT_PARAMETERS
from nsbu_cli.parser.scope import Scope, Selection
from nsbu_cli.parser.slots import (
    AMBIGUOUS_COST,
    INEXACT_COST,
    MAX_CHOICES,
    MAX_NAME_TOKENS,
    PROSE_COST,
    Cursor,
    SlotMatch,
    SlotType,
    SlotTypes,
    Suggestions,
)
from nsbu_cli.parser.tokens import PUNCTUATION
from nsbu_cli.parser.vocabulary import NUMBERS, PRONOUNS, REFLEXIVES, is_grammar_word, stems
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.table_folder import is_sheet_file_name

EVERYBODY = "everybody"  # The heroes present, unless the action's own group is wider.
_GROUPS = {
    word: EVERYBODY if group == EVERYONE or word == "all" else group
    for word, group in GROUP_WORDS.items()
}
_QUANTIFIERS = stems("all both of the whole entire remaining other each every")
_MAX_LISTS = 60


def read_characters(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read each list of characters that starts here, longest first.

    Shorter names are looked up only on demand: 'goblin' needs a search, and 'goblin 2' does not.
    """
    for first in _read_one_or_group(cursor):
        lists, found = [first], list[SlotMatch]()
        while lists and len(found) < _MAX_LISTS:
            found += lists
            lists = [extended for each in lists for extended in _extend_list(cursor, each)]
        yield from reversed(found)


def is_at_a_character(cursor: Cursor) -> bool:
    """Whether a character or a group is named here, in whole words and unambiguously."""
    return any(each.cost < INEXACT_COST for each in read_characters(cursor))


def _extend_list(cursor: Cursor, result: SlotMatch) -> Iterator[SlotMatch]:
    """Extend a list by one name, or remove the names after 'but' from it."""
    line, end, selection = cursor.line, result.end, result.value
    conjunction = line.stem_at(end)
    if conjunction in ("but", "except") and selection.is_group:
        for excluded in read_characters(cursor.at(end + 1 + (line.stem_at(end + 1) == "for"))):
            files = tuple(file for file in selection.files if file not in excluded.value.files)
            if files and not excluded.question:
                yield excluded._replace(value=Selection.group(files))
    elif conjunction in (",", "and") and not result.question:
        start = end + 1 + (conjunction == "," and line.stem_at(end + 1) == "and")
        # With only a comma, the next name may well start another clause.
        cost = PROSE_COST if line.stems[start - 1] == "," and line.starts_word(start) else 0
        item = cursor.at(start)
        for more in (*_read_one_or_group(item), *_read_sibling_number(item, selection.files)):
            files, names = selection.files + more.value.files, selection.names + more.value.names
            before = line.text_between(cursor.position, start)
            choices = [f"{before} {choice}" for choice in more.choices]
            total = result.cost % PROSE_COST + more.cost + cost
            yield more._replace(value=Selection(files, names, True), cost=total, choices=choices)


def _read_sibling_number(cursor: Cursor, earlier: tuple[CharacterFile, ...]) -> Iterator[SlotMatch]:
    """Read a number that continues the previous name, such as the 2 of 'goon 1 and 2'."""
    name = earlier[-1].name if earlier else ""
    sibling = f"{strip_trailing_number(name)} {NUMBERS.get(cursor.stem or '', cursor.stem)}"
    if name != strip_trailing_number(name) and (file := cursor.scope.roster.find_exact(sibling)):
        yield SlotMatch(cursor.position + 1, cursor.scope.select(file))


def _read_one_or_group(cursor: Cursor) -> Iterator[SlotMatch]:
    scope, values, end = cursor.scope, cursor.values, cursor.position + 1
    if cursor.stem in REFLEXIVES:
        subject = next((values[name] for name in SUBJECT_PARAMETERS if name in values), None)
        yield from [SlotMatch(end, subject)] if isinstance(subject, Selection) else ()
        return
    if scope.pronoun and cursor.stem in PRONOUNS:
        yield SlotMatch(end, scope.pronoun)
    for span in scope.cached((cursor.line, cursor.position), lambda: [*_name_spans(cursor)][::-1]):
        if result := scope.cached((cursor.line, span), partial(_resolve_name, cursor, *span)):
            yield result
    if is_sheet_file_name(cursor.text) and (file := scope.find(cursor.text)):
        yield SlotMatch(end, Selection((file,), (str(file.path),), False))


def _name_spans(cursor: Cursor) -> Iterator[tuple[str, int]]:
    """Yield the text and the end of each run of tokens here that could be a name."""
    line, first = cursor.line, cursor.position
    if first == len(line) or line.stems[first] in PUNCTUATION:
        return
    while line.stem_at(first) in _QUANTIFIERS and first + 1 < len(line):
        first += 1
    for start in dict.fromkeys([cursor.position, first]):
        is_every = line.stem_at(start - 1) in ("each", "every") and start > cursor.position
        for end in range(start + 1, min(start + MAX_NAME_TOKENS, len(line)) + 1):
            last = line.tokens[end - 1]
            if last.stem[:1] in ("+", "-", ";"):
                break
            if last.stem not in PUNCTUATION:
                yield line.text_between(start, end) + "s" * is_every, end
            if not (_is_name_prefix(cursor.scope, last.text) or last.stem in ("number", "'s")):
                break


def _resolve_name(cursor: Cursor, typed: str, end: int) -> SlotMatch | None:
    scope, roster, last = cursor.scope, cursor.scope.roster, cursor.line.tokens[end - 1]
    if file := roster.find_exact(typed):
        return SlotMatch(end, scope.select(file))
    if last.stem and (group := _GROUPS.get(slug(typed))):
        files = roster.villains if group == VILLAINS else roster.present_heroes
        return SlotMatch(end, Selection(tuple(files), (group,), True))
    if last.stem == "'s" or (typed.isascii() and not any(map(str.isalpha, typed))):
        return None  # A bare 2 is a number, and never Goon 2.
    is_plural = any(_is_name_prefix(scope, each) for each in singulars(typed))
    if is_plural and (files := roster.find_numbered_group(typed)):
        return SlotMatch(end, Selection.group(files))
    word = fold_to_alphanumeric(last.text).rstrip("0123456789")
    if last.stem and last.stem not in NUMBERS and not _is_name_prefix(scope, word):
        return None
    found, word = roster.find_matches(typed), slug(number_word_to_digits(typed))
    is_whole_word = all(f"-{word}-" in f"-{slug(file.name)}-" for file in found)
    is_reserved = scope.at_prompt and not is_whole_word and is_grammar_word(last.stem)
    if not found or is_reserved or last.stem in _QUANTIFIERS:
        return None
    if len(found) == 1:
        return SlotMatch(end, scope.select(found[0]), INEXACT_COST / (1 + is_whole_word))
    question = f"{quoted(typed)} could be {format_list((file.name for file in found), 'or')}."
    choices = [*map(roster.short_name, found)] if len(found) <= MAX_CHOICES else []
    return SlotMatch(end, scope.select(found[0]), AMBIGUOUS_COST, question, choices)


def _is_name_prefix(scope: Scope, text: str) -> bool:
    """Whether a name, or a word of one, starts so. This saves searching for most words."""
    files = scope.roster.characters
    words = scope.cached(_name_words, lambda: _name_words(tuple(map(attrgetter("name"), files))))
    return f"\n{fold_to_alphanumeric(text)}" in words


@lru_cache(maxsize=8)
def _name_words(names: tuple[str, ...]) -> str:
    """Return each name and each word of one, folded, with a newline before it."""
    words = {word for name in names for word in (name, *slug(name).split("-"))}
    return "".join(f"\n{fold_to_alphanumeric(word)}" for word in words)


def _read_villains(cursor: Cursor) -> Iterator[SlotMatch]:
    return (each for each in read_characters(cursor) if each.value.are_villains)


def _read_party(cursor: Cursor) -> Iterator[SlotMatch]:
    everybody = tuple(cursor.scope.roster.present_heroes)
    return (e for e in read_characters(cursor) if e.value.is_group and e.value.files == everybody)


def _read_lone_name(cursor: Cursor) -> Iterator[SlotMatch]:
    """Read a name that is the whole line. An abbreviation needs three letters."""
    line = cursor.line
    for each in () if cursor.position else read_characters(cursor):
        is_long_enough = not each.cost or len(line.text_between(0, each.end)) > 2
        if each.end == len(line) and is_long_enough and not each.value.is_group:
            yield each


def _suggest_characters(cursor: Cursor) -> Suggestions:
    """Suggest characters, with the subject's opponents first."""
    roster, own = cursor.scope.roster, cursor.files_in("character")
    is_villain = bool(own and own[0].has_value("villain"))
    for file in sorted(roster.playable, key=lambda s: s.sheet.villain == (is_villain or not own)):
        sheet = file.sheet
        side = "villain" if sheet.villain else "hero"
        facts = [side, sheet.hp and f"hp {sheet.hp}", sheet.injury]
        if file not in own:
            word = roster.short_name(file) if cursor.scope.at_prompt else shell_safe_name(file.name)
            yield word, ", ".join(filter(None, facts))
    yield from [("everyone", "all the heroes")] * bool(roster.present_heroes[1:] and not own)


_CHARACTER = SlotType(read_characters, "character", _suggest_characters, "name")


SLOT_TYPES: SlotTypes = {
    ValueKind.CHARACTER: _CHARACTER,
    ValueKind.GROUP: _CHARACTER,
    "character": _CHARACTER,
    "villain": _CHARACTER._replace(read=_read_villains),
    "lone_name": SlotType(_read_lone_name, colour="name"),
    "party": SlotType(_read_party, colour="name"),
}
