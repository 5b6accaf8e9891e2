"""The results of parsing a line."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nsbu_cli.common.errors import ErrorCode, Refusal, UsageError
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.requests import Request
from nsbu_cli.parser.slots import MAX_CHOICES

Colours = Mapping[str, str]  # By word in lower case: "name", "check" or "number".


class Parsed(NamedTuple):
    """A line that was understood. Either all of its requests are run, or none."""

    requests: tuple[Request, ...]
    colours: Colours = FrozenDict()
    is_secret: bool = False  # Whether it asks for secrecy.


class Question(NamedTuple):
    """A line with one unresolved argument."""

    message: str
    answers: Mapping[str, str]  # Each possible argument, and the line with it filled in.
    code: ErrorCode = ErrorCode.BAD_PHRASE
    word: str | None = None  # The word that the question is about.
    colours: Colours = FrozenDict()

    def refusal(self) -> Refusal:
        error_type = UsageError if self.code is ErrorCode.MISUSE else Refusal
        refusal = error_type(self.message, self.code, word=self.word, answers=self.answers)
        if len(self.answers) <= MAX_CHOICES:
            refusal.suggestions = tuple(self.answers.values())
        return refusal


class NotUnderstood(NamedTuple):
    """A line that could not be parsed, and has no correction to offer."""

    message: str
    code: ErrorCode = ErrorCode.BAD_PHRASE
    word: str | None = None  # The word at which parsing failed.
    usage: Sequence[str] = ()  # Some patterns of the verb that was recognized.
    colours: Colours = FrozenDict()

    def refusal(self) -> Refusal:
        lines = [self.message, *(["These forms work:"] if self.usage else [])]
        error_type = UsageError if self.code is ErrorCode.MISUSE else Refusal
        message = "\n".join([*lines, *(f"  {form}" for form in self.usage)])
        return error_type(message, self.code, word=self.word)


Outcome = Parsed | Question | NotUnderstood
