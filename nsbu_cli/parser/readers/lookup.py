"""Building blocks for readers: looking a name up in a list, and reading several in a row."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from nsbu_cli.common.name_matching import Spellings, is_exact_match, match_names, shell_safe_name
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.parser.readers.characters import read_characters
from nsbu_cli.parser.slots import (
    AMBIGUOUS_COST,
    INEXACT_COST,
    MAX_NAME_TOKENS,
    Cursor,
    Reader,
    SlotMatch,
    SlotResults,
)
from nsbu_cli.parser.tokens import PUNCTUATION
from nsbu_cli.parser.vocabulary import is_grammar_word
from nsbu_cli.rules.sheets.check_names import prefer_abilities_to_saves
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile

SpellingSource = Callable[[Sequence[Sheet]], Spellings]
WordForms = Callable[[str], Iterable[str]]  # From a stem to the words that it may stand for.
_MAX_LISTS = 40
EXACT_ONLY = 1000  # A `min_length` that allows no abbreviation.


def _stem_only(stem: str) -> Iterable[str]:
    return (stem,)


def read_name(
    cursor: Cursor, spellings: Spellings, min_length: int = 3, forms: WordForms = _stem_only
) -> Iterator[SlotMatch]:
    """Read a name from this list, longest match first.

    It may be abbreviated to `min_length` letters (one in a shell), or end in one of `forms`.
    """
    line, start, at_prompt = cursor.line, cursor.position, cursor.scope.at_prompt
    min_length = min_length if at_prompt or min_length == EXACT_ONLY else 1
    found = []
    for end in range(start + 1, min(start + MAX_NAME_TOKENS, len(line)) + 1):
        last, typed = line.stems[end - 1], line.text_between(start, end)
        if last[:1] in ("+", "-", ";") or (end == start + 1 and last in PUNCTUATION):
            break
        if last in PUNCTUATION:
            continue
        matched, head = match_names(typed, spellings), line.text_between(start, end - 1)
        inflected = (f"{head} {form}" for form in forms(last) if last)
        is_prefix = matched and len(typed) >= min_length and "," not in typed
        if matched and is_exact_match(typed, spellings):
            found.append((end, matched, 0))
        elif name := next((n for n in inflected if is_exact_match(n, spellings)), None):
            found.append((end, match_names(name, spellings), INEXACT_COST))
        elif is_prefix and not (at_prompt and is_grammar_word(last)):
            found.append((end, matched, INEXACT_COST))
        if not matched:
            break
    for end, matched, cost in reversed(found):
        first, *others = names = prefer_abilities_to_saves(matched)
        if others:
            question = (
                f"{quoted(line.text_between(start, end))} could be {format_list(names, 'or')}."
            )
            choices = [shell_safe_name(name, spellings) for name in names]
            yield SlotMatch(end, first, AMBIGUOUS_COST, question, choices)
        else:
            yield SlotMatch(end, first, cost)


def on_sheet(source: SpellingSource, min_length: int = 3, forms: WordForms = _stem_only) -> Reader:
    """Return a reader of names on the subject's sheet, or on any while no subject is named."""

    def read(cursor: Cursor) -> Iterator[SlotMatch]:
        scope = cursor.scope
        found = [*read_name(cursor, source(cursor.sheets), min_length, forms)]
        yield from found
        if cursor.files_in("character"):
            return
        # If the words already have an exact meaning, another needs an owner later in the line.
        if any(not each.cost for each in chain(found[:1], read_characters(cursor))):
            files = _owners_after(cursor)
            spellings = source(scope.sheets_of(files)) if files else ()
        else:
            spellings = scope.cached(source, lambda: tuple(dict.fromkeys(source(scope.all_sheets))))
        others = read_name(cursor, spellings, min_length, forms)
        yield from (each._replace(cost=each.cost + 0.5) for each in others if each not in found)

    return read


def _owners_after(cursor: Cursor) -> Sequence[CharacterFile]:
    """Return the characters who may yet become the subject: those named later, or by a flag."""
    if not cursor.values.keys().isdisjoint({"who", "all"}):
        return cursor.scope.roster.characters
    files: list[CharacterFile] = []
    for position in range(cursor.position + 1, len(cursor.line)):
        if cursor.line.tokens[position].is_flag:
            return cursor.scope.roster.characters
        if longest := next(read_characters(cursor.at(position)), None):
            files += longest.value.files
    return files


def read_lists(read: Callable[[Cursor], SlotResults], cursor: Cursor) -> list[list[SlotMatch]]:
    """Read each list of items joined by commas or 'and', longest first."""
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
    """Return a reader that converts 'grit, burglar and lucky' to comma-separated text."""
    return lambda cursor: (
        items[-1]._replace(value=",".join(e.value for e in items), cost=sum(e.cost for e in items))
        for items in read_lists(read, cursor)
    )
