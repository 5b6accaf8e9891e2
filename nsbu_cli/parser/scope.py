"""What the words of a line can refer to: the table, and the values read so far."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import Spellings, is_exact_match, match_names
from nsbu_cli.common.parameters import Parameter
from nsbu_cli.parser.patterns import Signature
from nsbu_cli.parser.tokens import PUNCTUATION, Line
from nsbu_cli.parser.vocabulary import is_grammar_word
from nsbu_cli.rules.sheets.sheet import Sheet, blank_sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.table_folder import sheet_path

# What a reading costs. Of all the ways to read a line, the cheapest wins.
INEXACT_COST = 1  # An abbreviation or an inflection.
NEW_NAME_COST = 2
AMBIGUOUS_COST = 4
PROSE_COST = 10  # From here up, the line is first tried as several clauses.

MAX_NAME_TOKENS = 12  # In tokens.
MAX_CHOICES = 6  # A question with more answers than this lists none.


class Selection(NamedTuple):
    """The characters that some words name."""

    characters: tuple[CharacterFile, ...]
    names: tuple[str, ...]  # As a request's `who` takes them.
    is_group: bool


class NamedValues(dict[str, Any]):
    """The values of several parameters, which one slot has read."""


class ItemList(tuple[Mapping[str, Any], ...]):
    """A list where one thing fits. The clause becomes one request for each item."""

    __slots__ = ()


class SlotMatch(NamedTuple):
    """One way to read a slot."""

    end: int
    value: Any
    cost: float = 0
    question: str = ""  # If the words could mean several things.
    choices: Sequence[str] = ()  # The words that would settle it, in place of these.


class SlotError(NamedTuple):
    """Why a slot cannot take a token."""

    position: int
    message: str
    code: ErrorCode = ErrorCode.BAD_PHRASE


SlotResults = Iterable[SlotMatch | SlotError]


class Scope:
    """The table that one clause is read against."""

    def __init__(
        self, roster: Roster, default_name: str | None = None, *, at_prompt: bool = True
    ) -> None:
        """`usual` is who a line is for when it names nobody, in place of the active character."""
        self.roster = roster
        self.default_name = default_name
        self.at_prompt = at_prompt
        self.pronoun: Selection | None = None  # Who "he", "she" or "it" is.
        self.character_matches: dict[
            tuple[Line, int], list[SlotMatch]
        ] = {}  # A cache, by position.

    @cached_property
    def default(self) -> CharacterFile | None:
        """Who a line that names nobody is for, if that is clear."""
        return (
            self.find(self.default_name)
            if self.default_name
            else self._try(self.roster.default_character)
        )

    @cached_property
    def all_sheets(self) -> list[Sheet]:
        return self.sheets_of(self.roster.characters)

    def find(self, name: str) -> CharacterFile | None:
        file = sheet_path(name)
        return self._try(lambda: self.roster.find(file.name if file else name))

    def sheets_of(self, characters: Iterable[CharacterFile]) -> list[Sheet]:
        return [character.sheet for character in characters if not character.problem] or [
            blank_sheet(self.roster.game)
        ]

    def select(self, character: CharacterFile) -> Selection:
        name = self.roster.short_name(
            character
        )  # A bare file name could be one in the working folder.
        return Selection(
            (character,), (str(character.path) if name == character.file else name,), False
        )

    @staticmethod
    def _try(find: Callable[[], CharacterFile]) -> CharacterFile | None:
        with suppress(Refusal):
            return find()
        return None


class Cursor(NamedTuple):
    """Where a slot is being read."""

    line: Line
    position: int
    scope: Scope
    signature: Signature
    values: Mapping[str, Any]  # Read so far.
    parameter: Parameter | None = None

    def at(self, position: int) -> "Cursor":
        return self._replace(position=position)

    @property
    def stem(self) -> str | None:
        return self.line.stem_at(self.position)

    @property
    def text(self) -> str:
        return self.line.tokens[self.position].text if self.position < len(self.line) else ""

    @property
    def listed_words(self) -> tuple[str, ...]:
        """Those that the parameter's declaration allows, if it lists them."""
        value_kind = self.parameter and self.parameter.option and self.parameter.option.value_kind
        return value_kind if isinstance(value_kind, tuple) else ()

    def characters_in(self, parameter: str) -> Sequence[CharacterFile]:
        named = self.values.get(parameter)
        if isinstance(named, str):  # A flag's value.
            return [*filter(None, [self.scope.find(named)])]
        return named.characters if isinstance(named, Selection) else ()

    @property
    def sheets(self) -> list[Sheet]:
        """Those of the characters named so far, or else the active character's."""
        characters = self.characters_in("character") or [*filter(None, [self.scope.default])]
        return self.scope.sheets_of(characters) if characters else self.scope.all_sheets

    def names(
        self,
        spellings: Spellings,
        min_length: int = 3,
        forms: Callable[[str], Iterable[str]] = lambda stem: (stem,),
    ) -> Iterator[tuple[int, list[str], int]]:
        """The end, the possible meanings and the cost of each name here, the longest first.

        A name may be cut to its first `shortest` letters, or end in one of the `forms` of a stem.
        """
        line, start, found = self.line, self.position, []
        for end in range(start + 1, min(start + MAX_NAME_TOKENS, len(line)) + 1):
            last, typed = line.stems[end - 1], line.text_between(start, end)
            if last[:1] in ("+", "-", ";") or (end == start + 1 and last in PUNCTUATION):
                break
            matched = match_names(typed, spellings)
            if last in PUNCTUATION:
                continue
            is_reserved = bool(matched) and self.scope.at_prompt and is_grammar_word(last)
            head = line.text_between(start, end - 1)
            inflected = (f"{head} {form}" for form in forms(last) if last)
            if matched and is_exact_match(typed, spellings):
                found.append((end, matched, 0))
            elif name := next((n for n in inflected if is_exact_match(n, spellings)), None):
                found.append((end, match_names(name, spellings), INEXACT_COST))
            elif matched and len(typed) >= min_length and "," not in typed and not is_reserved:
                found.append((end, matched, INEXACT_COST))
            if not matched:
                break
        return reversed(found)

    def regex(self, pattern: str) -> tuple[re.Match[str], int] | None:
        """Match from here, in lower case, up to the end of a token. Gives that position too."""
        text, ends = "", {}
        for position in range(self.position, min(self.position + 40, len(self.line))):
            token = self.line.tokens[position]
            if not token.stem and text:
                break
            text += " " * bool(text and self.line.starts_word(position))
            text += re.sub(r"[\u2010-\u2015\u2212]", "-", token.text.lower())
            ends[len(text)] = position + 1
        found = re.match(rf"(?:{pattern})(?![\w/=+-])", text)
        return (found, ends[found.end()]) if found and found.end() in ends else None
