"""The values of a request, as an action's signature describes them to every front end."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

REQUIRED = inspect.Parameter.empty


class ValueKind(Enum):
    """What a value names, which tells how it is completed and how it is said."""

    WORD = auto()
    NAME = auto()  # One that is being given.
    TEXT = auto()
    AMOUNT = auto()  # A value or a move, which may be spread over several words.
    ATTACK = auto()  # A name, a bonus and damage, which may be too.
    DAMAGE = auto()
    DIE = auto()  # A size, such as d8.
    DICE = auto()  # Sizes, each with the name of its die.
    SCORES = auto()
    LIST = auto()
    DAMAGE_TYPES = auto()  # Of damage.
    CHARACTER = auto()
    TEMPLATE_SHEET = auto()  # A character, or a sheet in the book.
    GROUP = auto()
    CHECK = auto()
    COUNTER = auto()
    EFFECT = auto()  # One on the sheet.
    CATALOGUE_ENTRY = auto()  # One in the catalogue.
    GAME = auto()
    DIFFICULTY = auto()


class Option(NamedTuple):
    """Annotates a value that people can type. One without it is for programs alone."""

    help: str
    example: str = "N"
    cli_name: str = (
        ""  # What a terminal calls it, if not by its name. An argument has none otherwise.
    )
    value_kind: ValueKind | tuple[str, ...] = ValueKind.WORD  # Or the very words that it may be.


class Parameter(NamedTuple):
    """One parameter of a request."""

    name: str
    type: Any
    default: Any
    option: Option | None
    is_argument: bool = False

    @property
    def option_name(self) -> str:
        """Its name as an option. Empty if it is not one."""
        if self.option is None:
            return ""
        return self.option.cli_name or ("" if self.is_argument else self.name.replace("_", "-"))

    @property
    def types(self) -> list[Any]:
        """Each of the types that it may have, besides None."""
        is_union = get_origin(self.type) in (Union, UnionType)
        return [t for t in (get_args(self.type) if is_union else [self.type]) if t is not NoneType]

    @property
    def is_repeatable(self) -> bool:
        return any(get_origin(each) is Sequence for each in self.types)


def parameters_of(function: Callable[..., object]) -> dict[str, Parameter]:
    """Its parameters after the first, with those of an unpacked TypedDict spelt out."""
    return {value.name: value for value in _iter_parameters(function)}


def _iter_parameters(function: Callable[..., object]) -> Iterator[Parameter]:
    _, *parameters = inspect.signature(function).parameters.values()
    for each in parameters:
        if each.kind is each.VAR_KEYWORD:
            [options] = get_args(each.annotation)
            for name, annotation in options.__annotations__.items():
                plain, option = _split_annotation(annotation)
                yield Parameter(name, plain, False if plain is bool else None, option)
        else:
            plain, option = _split_annotation(each.annotation)
            yield Parameter(
                each.name, plain, each.default, option, each.kind is not each.KEYWORD_ONLY
            )


def _split_annotation(annotation: Any) -> tuple[Any, Option | None]:
    return get_args(annotation)[:2] if get_origin(annotation) is Annotated else (annotation, None)
