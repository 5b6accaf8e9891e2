"""What a reader of slots takes and returns, and the lookup of slot types by name."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, get_origin

from nsbu_cli.common.errors import ErrorCode
from nsbu_cli.common.parameters import Parameter, ValueKind
from nsbu_cli.parser.patterns import Signature, Slot
from nsbu_cli.parser.scope import Scope, Selection
from nsbu_cli.parser.tokens import Line
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile

# The costs of inexact matches. Of all the ways to parse a line, the cheapest wins.
INEXACT_COST = 1  # An abbreviation or an inflection.
NEW_NAME_COST = 2
AMBIGUOUS_COST = 4
PROSE_COST = 10  # From here up, the line is first tried as several clauses.

MAX_NAME_TOKENS = 12
MAX_CHOICES = 6  # A question with more answers than this lists none.


class NamedValues(dict[str, Any]):
    """The values of several parameters, read by one slot."""


class ItemList(tuple[Mapping[str, Any], ...]):
    """Several items for a single-value parameter. Each becomes a request of its own."""

    __slots__ = ()


class SlotMatch(NamedTuple):
    """One possible value of a slot, with the position after it."""

    end: int
    value: Any
    cost: float = 0
    question: str = ""  # If the words could mean several things.
    choices: Sequence[str] = ()  # The words that would settle it, in place of these.


class SlotError(NamedTuple):
    """The reason why a slot cannot match a token."""

    position: int
    message: str
    code: ErrorCode = ErrorCode.BAD_PHRASE


SlotResults = Iterable[SlotMatch | SlotError]


class Cursor(NamedTuple):
    """A position in a line, with the context that a reader needs."""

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
        """The parameter's declared choices, if it has any."""
        value_kind = self.parameter and self.parameter.option and self.parameter.option.value_kind
        return value_kind if isinstance(value_kind, tuple) else ()

    def files_in(self, parameter: str) -> Sequence[CharacterFile]:
        named = self.values.get(parameter)
        if isinstance(named, str):  # A flag's value.
            return [*filter(None, [self.scope.find(named)])]
        return named.files if isinstance(named, Selection) else ()

    @property
    def sheets(self) -> list[Sheet]:
        """The sheets of the subject, or else of the default character, or else of everyone."""
        files = self.files_in("character") or [*filter(None, [self.scope.default])]
        return self.scope.sheets_of(files) if files else self.scope.all_sheets


Reader = Callable[[Cursor], Iterator[SlotMatch]]

Suggestions = Iterable[tuple[str, str]]  # Each word, with a short description.


class SlotType(NamedTuple):
    read: Callable[[Cursor], SlotResults]
    noun: str = ""  # As in "There is no check 'x'". Empty if any word could be one.
    suggest: Callable[[Cursor], Suggestions] = lambda _: ()
    colour: str = ""


SlotTypes = Mapping[str | ValueKind, SlotType]
# Each has a SLOT_TYPES table. They are imported in this order, and only as far as a line needs.
_READER_MODULES = ("characters", "checks", "numbers", "names", "free_text", "combat")
# These parameters have a slot type of the same name.
_SELF_TYPED = {"character", "their_check", "on", "proficient", "expertise", "effects", "bonus"}
_SELF_TYPED |= {"faces", "their_faces", "expression", "line", "file", "url", "spell"}


@cache
def slot_type_named(name: str | ValueKind) -> SlotType:
    """Return the type for a name after a slot's colon, or for a parameter's value kind."""
    modules = (import_module(f"{__package__}.readers.{each}") for each in _READER_MODULES)
    tables: Iterator[SlotTypes] = (module.SLOT_TYPES for module in modules)
    return next(table[name] for table in tables if name in table)


def slot_type_for(slot: Slot, parameter: Parameter | None) -> SlotType:
    """Return the type that the slot names, or else the one for the parameter's declaration."""
    if slot.type_name or slot.parameter in _SELF_TYPED:
        return slot_type_named(slot.type_name or slot.parameter)
    assert parameter, slot
    kind = parameter.option.value_kind if parameter.option else ValueKind.WORD
    if isinstance(kind, tuple):
        return slot_type_named("choice_or_number" if int in parameter.types else "choice")
    if kind is ValueKind.TEXT and parameter.is_argument:
        return slot_type_named("text")
    if kind is ValueKind.WORD and parameter.types == [int]:
        return slot_type_named("integer")
    is_settings = kind is ValueKind.WORD and any(get_origin(t) is Mapping for t in parameter.types)
    return slot_type_named("settings" if is_settings else kind)


def either(*readers: Callable[[Cursor], SlotResults]) -> Callable[[Cursor], SlotResults]:
    return lambda cursor: (result for read in readers for result in read(cursor))


def has_dc(values: Mapping[str, Any]) -> bool:
    """Whether these values give a roll something to beat."""
    return not values.keys().isdisjoint(("dc", "difficulty", "versus"))
