"""The error codes that a `Refusal` carries. Programs rely on them, so none may change."""

from enum import StrEnum, auto


class ErrorCode(StrEnum):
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
