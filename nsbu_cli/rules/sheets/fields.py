"""Readers for the parts of a sheet, which take each value as people type it."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, PlainValidator

from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import Spellings, own_spellings, slug, unknown, valid_name, valid_slug
from nsbu_cli.words.text import plain_text, quoted
from nsbu_cli.words.values import as_integer, switch, whole_number

FORMATS = (1, 2)
Value = TypeVar("Value")
PurchaseKind = Literal["ability", "tool", "skill"]
PURCHASE_KINDS: tuple[PurchaseKind, ...] = ("ability", "tool", "skill")


def read_format(value: object) -> int:
    number = as_integer(value)
    if number is not None and number > FORMATS[-1]:
        raise Refusal(f"format {quoted(number)} is from a newer nsbu; upgrade to open this sheet")
    if number is None or number not in FORMATS:
        raise Refusal(f"it must be 1 or 2, not {quoted(value)}")
    return number


def exact_names(spellings: Spellings, noun: str) -> Callable[[object], str]:
    """A reader of whole names. A stored prefix could change its meaning as a sheet grows."""
    by_slug = {slug(spelling): meaning for spelling, meaning in spellings}

    def read(value: object) -> str:
        if meaning := by_slug.get(slug(str(value))):
            return meaning
        raise unknown(str(value), spellings, noun)

    return read


def read_entries(
    entries: object, read_key: Callable[[object], str], read_value: Callable[[str, Any], Value]
) -> dict[str, Value]:
    """Read an object of named values, refusing two spellings of one name."""
    if not isinstance(entries, Mapping):
        raise Refusal("it must be names and values in { }")
    result: dict[str, Value] = {}
    for typed, value in entries.items():
        key = read_key(typed)
        if key in result:
            raise Refusal(f"{key} is given twice")
        try:
            result[key] = read_value(key, value)
        except Refusal as refusal:
            raise Refusal(f"for {key}, {refusal}") from None
    return result


def read_skills(names: object) -> tuple[str, ...]:
    if not isinstance(names, list | tuple) or not names:
        raise Refusal("it must be a list of at least one name")
    skills = tuple(map(valid_slug, names))
    commonest, count = Counter(skills).most_common(1)[0]
    if count > 1:
        raise Refusal(f"{commonest} is given twice")
    return skills


Name = Annotated[str, PlainValidator(valid_name)]
Switch = Annotated[bool, PlainValidator(lambda value: switch(value))]
Tokens = Annotated[int, PlainValidator(lambda value: whole_number(value, limits.TOKENS))]
read_kind = exact_names(own_spellings(PURCHASE_KINDS), "kind of purchase")


class Consequence(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    text: Annotated[str, PlainValidator(lambda value: plain_text(value))]
    permanent: Switch = False


class Purchase(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    name: Name
    kind: Annotated[PurchaseKind, PlainValidator(read_kind)] = "ability"
    cost: Tokens = 0
