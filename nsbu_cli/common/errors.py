"""Refusals and warnings. They name no flag or command line: each front end words those."""

from collections.abc import Callable
from string import Formatter

from nsbu_cli.common.error_codes import ErrorCode
from nsbu_cli.common.requests import Request

ParameterNamer = Callable[
    [str], str
]  # From the name of a request's value to a front end's word for it.


class MessageTemplate:
    """A message with {fields}. Each is one of the `facts`, or else names a value of the request."""

    def __init__(self, template: str, /, **facts: object) -> None:
        self._template = template
        self._facts = facts

    def render(self, name_of: ParameterNamer) -> str:
        fields = (field for _, field, _, _ in Formatter().parse(self._template) if field)
        return self._template.format_map({field: name_of(field) for field in fields} | self._facts)

    def __str__(self) -> str:
        return self.render("`{}`".format)


class Notice(str):
    """A warning. Its `steps`, taken in order, deal with it."""

    steps: tuple[Request, ...]

    def __new__(cls, message: str, *steps: Request) -> "Notice":
        notice = super().__new__(cls, message)
        notice.steps = steps
        return notice


class Refusal(ValueError):
    """A request that cannot be met. Nothing has changed.

    `code` is stable, and the message is not. `way_out` is a request that may help, and `word` is
    a typed word that had no place. Being a ValueError lets pydantic name the field at fault.
    """

    code = ErrorCode.BAD_VALUE
    warnings: tuple[Notice, ...] = ()
    position: int | None = None  # Of several requests, the one that was refused.
    suggestions: tuple[str, ...] = ()  # At the prompt: lines that would be obeyed.

    def __init__(
        self,
        message: str | MessageTemplate,
        code: ErrorCode | None = None,
        way_out: Request | None = None,
        *,
        word: str | None = None,
        field: str | None = None,
    ) -> None:
        super().__init__(str(message))
        self._message = message
        self.code = code or self.code
        self.way_out = way_out
        self.word = word
        self.field = field  # The request's value that is at fault, for a form to point at.

    def sentence(self, name_of: ParameterNamer = str) -> str:
        """The message, made whole: one about a single value is a fragment, to follow its name."""
        text = (
            self._message.render(name_of)
            if isinstance(self._message, MessageTemplate)
            else str(self)
        )
        is_whole = "\n" in text or text.endswith((".", "?"))
        return text if is_whole else f"{text[:1].upper()}{text[1:]}."


class UsageError(Refusal):
    """Values that make no sense together, whatever the sheets hold."""

    code = ErrorCode.MISUSE
