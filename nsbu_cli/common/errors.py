"""Error and warning types. Messages name no CLI flag: each front end fills in its own."""

from collections.abc import Callable, Mapping
from enum import StrEnum, auto
from string import Formatter

from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.requests import Request

# Maps a request parameter's name to a front end's name for it.
ParameterNamer = Callable[[str], str]


class ErrorCode(StrEnum):
    """The code that a `Refusal` carries. Programs rely on these, so none may change."""

    @staticmethod
    def _generate_next_value_(name: str, *_: object) -> str:
        return name.lower().replace("_", "-")

    # A value cannot be read, is out of range, or does not go with another.
    BAD_VALUE = auto()
    BAD_PHRASE = auto()
    BAD_DICE = auto()
    TOO_LARGE = auto()
    MISUSE = auto()

    # A name is unknown, ambiguous or already in use.
    UNKNOWN_ABILITY = auto()
    UNKNOWN_ADDED_CHECK = auto()
    UNKNOWN_ATTACK = auto()
    UNKNOWN_CHARACTER = auto()
    UNKNOWN_CHECK = auto()
    UNKNOWN_CONSEQUENCE = auto()
    UNKNOWN_COUNTER = auto()
    UNKNOWN_DIE = auto()
    UNKNOWN_DIFFICULTY = auto()
    UNKNOWN_EFFECT = auto()
    UNKNOWN_END = auto()
    UNKNOWN_GAME = auto()
    UNKNOWN_HOUSE_RULE = auto()
    UNKNOWN_INJURY_LEVEL = auto()
    UNKNOWN_KEY = auto()
    UNKNOWN_KIND = auto()
    UNKNOWN_KIND_OF_PURCHASE = auto()
    UNKNOWN_MOMENT = auto()
    UNKNOWN_NIGHT = auto()
    UNKNOWN_PERIOD = auto()
    UNKNOWN_SKILL = auto()
    UNKNOWN_TARGET = auto()
    UNKNOWN_TERM = auto()
    AMBIGUOUS_NAME = auto()
    NAME_TAKEN = auto()

    # It is not clear who is meant.
    WHO = auto()
    NOBODY = auto()
    EMPTY_TABLE = auto()
    GROUP_ROLL = auto()

    # Something more has to be given.
    OUT_OF_FACES = auto()
    NEEDS_SKILL = auto()
    NEEDS_CONSEQUENCE = auto()
    FATAL_CHOICE = auto()

    # The roll does not allow it.
    NO_OPEN_ROLL = auto()
    NO_SUCH_SPEND = auto()
    TOO_FEW_TOKENS = auto()
    TOO_LATE = auto()
    OWN_ROLL = auto()
    TAKES_NO_DC = auto()
    STALE_ROLL = auto()
    STALE_CALL = auto()

    # The game does not allow it.
    OTHER_GAME = auto()
    DOES_NOT_APPLY = auto()
    NO_USES_LEFT = auto()
    LOCKED = auto()
    CANNOT_ACT = auto()
    NOT_HURT = auto()
    NO_TURNS = auto()
    NOTHING_TO_DO = auto()

    # A file is invalid, has changed, is locked or cannot be accessed.
    BROKEN_SHEET = auto()
    CHANGED_SINCE = auto()
    SHEET_CHANGED = auto()
    DAMAGED_HISTORY = auto()
    BUSY = auto()
    CANNOT_READ = auto()
    CANNOT_SAVE = auto()

    # Serving and sharing.
    BAD_REQUEST = auto()
    BODY_TOO_LARGE = auto()
    FORBIDDEN = auto()
    NO_KEY = auto()
    NO_ROUTE = auto()
    TOO_FAST = auto()
    UNAVAILABLE = auto()
    CANNOT_LISTEN = auto()
    NOT_SHARED = auto()
    WEBHOOK_GONE = auto()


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
        answers: Mapping[str, str | Request] = FrozenDict(),
    ) -> None:
        super().__init__(str(message))
        self._message = message
        self.code = code or self.code
        self.way_out = way_out
        self.word = word
        self.field = field  # The invalid parameter, for a form to highlight.
        self.answers = answers  # If this is a question: the line or request that each answer runs.

    def sentence(self, name_of: ParameterNamer = str) -> str:
        """Return the message as a full sentence. Messages about one value are fragments."""
        message = self._message
        text = message.render(name_of) if isinstance(message, MessageTemplate) else str(self)
        is_whole = "\n" in text or text.endswith((".", "?"))
        return text if is_whole else f"{text[:1].upper()}{text[1:]}."


class UsageError(Refusal):
    """The error for an invalid combination of values, whatever the sheets hold."""

    code = ErrorCode.MISUSE
