"""Error and warning types. Messages name no CLI flag: each front end fills in its own."""

from collections.abc import Callable
from string import Formatter

from nsbu_cli.common.error_codes import ErrorCode
from nsbu_cli.common.requests import Request

# Maps a request parameter's name to a front end's name for it.
ParameterNamer = Callable[[str], str]


class MessageTemplate:
    """A message with {fields}. A field is one of the `facts`, or a request parameter's name."""

    def __init__(self, template: str, /, **facts: object) -> None:
        self._template = template
        self._facts = facts

    def render(self, name_of: ParameterNamer) -> str:
        fields = (field for _, field, _, _ in Formatter().parse(self._template) if field)
        return self._template.format_map({field: name_of(field) for field in fields} | self._facts)

    def __str__(self) -> str:
        return self.render("`{}`".format)


class Notice(str):
    """A warning. `steps` are the requests that resolve it, in order."""

    steps: tuple[Request, ...]

    def __new__(cls, message: str, *steps: Request) -> "Notice":
        notice = super().__new__(cls, message)
        notice.steps = steps
        return notice


class Refusal(ValueError):
    """The error for a request that cannot be carried out. Nothing has changed.

    `code` is stable, and the message is not. `way_out` is a request that may help, and `word` is
    a typed word that was not understood. It is a ValueError so that Pydantic reports the field.
    """

    code = ErrorCode.BAD_VALUE
    warnings: tuple[Notice, ...] = ()
    position: int | None = None  # Of several requests, the one that was refused.
    suggestions: tuple[str, ...] = ()  # At the prompt: valid lines to suggest.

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
        self.field = field  # The invalid parameter, for a form to highlight.

    def sentence(self, name_of: ParameterNamer = str) -> str:
        """Return the message as a full sentence. Messages about one value are fragments."""
        text = (
            self._message.render(name_of)
            if isinstance(self._message, MessageTemplate)
            else str(self)
        )
        is_whole = "\n" in text or text.endswith((".", "?"))
        return text if is_whole else f"{text[:1].upper()}{text[1:]}."


class UsageError(Refusal):
    """The error for an invalid combination of values, whatever the sheets hold."""

    code = ErrorCode.MISUSE
