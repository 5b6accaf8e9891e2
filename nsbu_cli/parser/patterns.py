"""The pattern language, and the patterns that follow from a command's signature.

    give|award          one of these words, in any form; `=give` only as written
    hit_point           a phrase
    <amount>            a parameter, read as its declaration says
    <amount:loss>       the same, read as that slot type (see `slots.py`)
    <_actor:character>  a value that is read, and that the action has no use for
    tokens?  [to <x>]   optional parts
    ...                 any words; only questions use it

Elements match in order. A request's options may follow them in any order.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from nsbu_cli.common.parameters import REQUIRED, Parameter
from nsbu_cli.parser.tokens import stem


class Signature(NamedTuple):
    """The name and parameters of an action, or of a command that has none, such as `serve`."""

    name: str
    words: Sequence[str]  # Its command, such as ["turns", "start"].
    parameters: Mapping[str, Parameter]
    summary: str = ""
    is_action: bool = True
    extras: Collection[str] = ()  # The parameters that only the command line has.


class Words(NamedTuple):
    phrases: Mapping[str, Sequence[Sequence[str]]]  # By their first stem, the longest first.
    written: Sequence[str]  # The usual one first.


class Slot(NamedTuple):
    parameter: str
    type_name: str  # Empty if the parameter's declaration decides.


class OptionalGroup(NamedTuple):
    elements: tuple["Element", ...]


Element = Words | Slot | OptionalGroup
SUBJECT_PARAMETERS = ("character", "giver", "friend", "_actor")
ANY_WORDS = Slot("_", "anything")


class Pattern:
    """One phrasing of an action or an option. `values` are the arguments that it implies."""

    def __init__(self, action: str, source: str, values: Mapping[str, Any]) -> None:
        self.action = action
        self.source = source
        self.values = values

    @cached_property
    def elements(self) -> tuple[Element, ...]:
        return _compile(self.source)

    @cached_property
    def verb(self) -> Words | None:
        """The first required word."""
        return next((each for each in self.elements if isinstance(each, Words)), None)

    @cached_property
    def first_words(self) -> frozenset[str]:
        """The words that it can start with. Empty if it can start with a slot."""
        words: set[str] = set()
        for element in self.elements:
            first = element.elements[0] if isinstance(element, OptionalGroup) else element
            if not isinstance(first, Words):
                break
            words |= first.phrases.keys()
            if first is element:
                return frozenset(words)
        return frozenset()

    @cached_property
    def subject(self) -> str | None:
        """The parameter for a character's name at the start of the pattern."""
        return next(
            (each for each in SUBJECT_PARAMETERS if self.source.startswith(f"<{each}")), None
        )

    @cached_property
    def parameters(self) -> frozenset[str]:
        names = (*re.findall(r"<(\w+)", self.source), *self.values)
        return frozenset(name for name in names if not name.startswith("_"))

    def usage(self, typed: Collection[str] = ()) -> str:
        """Format a usage line, with the verb that was typed: 'give WHO AMOUNT'."""
        return " ".join(filter(None, (_usage(each, typed) for each in self.elements)))


def patterns(action: str, *sources: str, **values: object) -> list[Pattern]:
    return [Pattern(action, source, values) for source in sources]


def command_patterns(signature: Signature) -> list[Pattern]:
    """Return the patterns for a command's own name, with a character before or after it."""
    names = dict.fromkeys(["-".join(signature.words), signature.name.replace("_", "-")])
    verb = "|".join(f"={form}" for name in names for form in (name, name.replace("-", "_")))
    source = f"{verb} {arguments_source(signature)}"
    if not signature.parameters.keys() & {"character", "who"}:
        return patterns(signature.name, source)
    named_after = f"{verb} <character> {arguments_source(signature)}"
    return patterns(signature.name, named_after, f"<character>? {source}", _name_may_end=True)


def arguments_source(signature: Signature) -> str:
    return " ".join(
        _argument(value)
        for name, value in signature.parameters.items()
        if value.is_argument and value.option and name not in ("character", "who")
    )


def option_patterns(signature: Signature) -> Iterator[Pattern]:
    """Yield a pattern for each option's name without its dashes."""
    for name, value in signature.parameters.items():
        if value.option_name and name not in ("secret", "dir", "all"):
            word = f"={value.option_name}|={value.option_name.replace('-', '_')}"
            if value.type is bool:
                yield Pattern("", word, {name: True})
            else:
                yield Pattern("", f"{word} <{name}>", {})


# A check as it is said anywhere: "a dc 15 dex saving throw", "a hard stunts check".
CHECK = "[dc <dc>] <difficulty:level>? <check> check|roll|test|throw?"


def _argument(value: Parameter) -> str:
    source = CHECK if value.name == "check" else f"<{value.name}>"
    return source if value.default is REQUIRED and not value.option_name else f"[ {source} ]"


@cache
def _compile(source: str) -> tuple[Element, ...]:
    groups: list[list[Element]] = [[]]
    for part in re.findall(r"[\[\]]|[^\s\[\]]+", source):
        if part == "[":
            groups.append([])
        elif part == "]":
            inner = tuple(groups.pop())
            groups[-1].append(OptionalGroup(inner))
        else:
            groups[-1].append(_element(part))
    return tuple(groups[0])


@cache
def _element(part: str) -> Element:
    if part == "...":
        return ANY_WORDS
    if part.endswith("?"):
        return OptionalGroup((_element(part[:-1]),))
    if part.startswith("<"):
        parameter, _, type_name = part[1:-1].partition(":")
        return Slot(parameter, type_name)
    phrases: dict[str, list[list[str]]] = {}
    for phrase in sorted(dict.fromkeys(part.split("|")), key=lambda each: -each.count("_")):
        words = phrase.removeprefix("=").replace("'s", "_'s").split("_")
        forms = [f"={word}" if phrase[0] == "=" else stem(word) for word in words]
        phrases.setdefault(stem(words[0]), []).append(forms)
    return Words(phrases, [each.removeprefix("=").replace("_", " ") for each in part.split("|")])


def _usage(element: Element, typed: Collection[str]) -> str:
    match element:
        case Words(_, written):
            return next((each for each in written if stem(each) in typed), written[0])
        case Slot(parameter, type_name):
            is_character = (
                parameter in (*SUBJECT_PARAMETERS, "versus", "who") or type_name == "character"
            )
            is_implied = type_name.startswith("default") or type_name in (
                "anything",
                "loan",
                "helped",
            )
            return "" if is_implied else "WHO" if is_character else parameter.strip("_").upper()
        case OptionalGroup((Slot(parameter, _) as slot,)) if parameter != "difficulty":
            return f"[{_usage(slot, typed)}]"
        case OptionalGroup((*_, Slot("check", _), _)):
            return "[CHECK]"
        case OptionalGroup((Words(_, ["token" | "hp" as noun, *_]),)):
            return f"[{noun.replace('token', 'tokens')}]"
    return ""
