"""Reading an action's parameters and their `Option` annotations from its signature."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

REQUIRED = inspect.Parameter.empty


class ValueKind(Enum):
    """The kind of value that a parameter takes, which decides its completion and parsing."""

    WORD = auto()
    NAME = auto()  # A new name.
    TEXT = auto()
    AMOUNT = auto()  # A value or a change to one. It may span several words.
    ATTACK = auto()  # A name, a bonus and damage. It may span several words.
    DAMAGE = auto()
    DIE = auto()  # A size, such as d8.
    DICE = auto()  # Sizes, each with the name of its die.
    SCORES = auto()
    LIST = auto()
    DAMAGE_TYPES = auto()
    CHARACTER = auto()
    TEMPLATE_SHEET = auto()  # A character, or a sheet in the book.
    GROUP = auto()
    CHECK = auto()
    COUNTER = auto()
    EFFECT = auto()  # An effect on the sheet.
    CATALOGUE_ENTRY = auto()  # An effect in the catalogue.
    GAME = auto()
    DIFFICULTY = auto()


class Option(NamedTuple):
    """Marks a parameter that users can type. One without it is only for programs."""

    help: str
    example: str = "N"
    # Overrides the option's name. An argument is an option too only if this is set.
    cli_name: str = ""
    value_kind: ValueKind | tuple[str, ...] = ValueKind.WORD  # Or a tuple of the allowed words.


class Parameter(NamedTuple):
    """One parameter of a request."""

    name: str
    type: Any
    default: Any
    option: Option | None
    is_argument: bool = False

    @property
    def option_name(self) -> str:
        """The name of its command-line option, or an empty string if it has none."""
        if self.option is None:
            return ""
        return self.option.cli_name or ("" if self.is_argument else self.name.replace("_", "-"))

    @property
    def types(self) -> list[Any]:
        """The types that it accepts, other than None."""
        is_union = get_origin(self.type) in (Union, UnionType)
        return [t for t in (get_args(self.type) if is_union else [self.type]) if t is not NoneType]

    @property
    def is_repeatable(self) -> bool:
        return any(get_origin(each) is Sequence for each in self.types)


def parameters_of(function: Callable[..., object]) -> dict[str, Parameter]:
    """Return a function's parameters after the first, expanding an unpacked TypedDict."""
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
